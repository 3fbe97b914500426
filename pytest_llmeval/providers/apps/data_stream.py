"""The data stream of the AI SDK up to version 4: lines such as `0:"text"`, sent as plain text."""

import json
import re
from typing import Any

HEADER = "x-vercel-ai-data-stream"
_LINE = re.compile(r"([0-9a-k]):(.+)")


def is_data_stream(headers: Any, text: str) -> bool:
    """A proxy may drop the header. No prose has only such lines, with a start or a finish among them."""
    lines = text.strip().split("\n")
    has_its_form = all(map(_LINE.fullmatch, lines)) and any(line.startswith(("d:{", "f:{")) for line in lines)
    return HEADER in headers or has_its_form


def records_in(text: str) -> list[dict[str, Any]]:
    """As events under our own keys. Raises ValueError if a line is torn."""
    records: list[dict[str, Any]] = [{"type": "start-step", "tool_calls": []}]
    calls = {}
    for line in filter(None, text.split("\n")):
        code, _, content = line.partition(":")
        value = json.loads(content)
        if code == "0":
            records.append({"answer": value})
        elif code == "3":
            records.append({"type": "error", "error": value})
        elif code == "9":
            calls[value["toolCallId"]] = value
            records.append({"tool_calls": [value]})
        elif code == "a" and value["toolCallId"] in calls:
            calls[value["toolCallId"]]["result"] = value["result"]
        elif code == "d":
            counted = value.get("usage") or {}
            usage = {"input_tokens": counted.get("promptTokens"), "output_tokens": counted.get("completionTokens")}
            records.append({"type": "finish", "finishReason": value.get("finishReason"), "usage": usage})
        elif code in "28h":  # the application's own data, annotations and sources
            records.append({"data": value})
    return records
