"""Anthropic's Messages protocol."""

from collections.abc import AsyncIterator, Callable
from typing import Any

from pytest_llmeval.core.errors import TransientError
from pytest_llmeval.model.calls import Json, Message, Reply
from pytest_llmeval.providers.failures import classify
from pytest_llmeval.providers.hosted.adapting import without_bounds
from pytest_llmeval.providers.hosted.dialect import (
    Asked,
    Dialect,
    Stop,
    billed,
    count,
    cut_short,
    finished,
    mapping,
    records,
    text_of,
    tool_call,
)

_STOPS: dict[Any, Stop] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "filtered",  # a safety classifier stepped in; the model's own refusal is ordinary text
    "schema_enforcement_failed": "aborted",
    "pause_turn": "aborted",
}
_PIECES = ("text", "partial_json", "thinking", "signature")


class Messages(Dialect):
    path = "/v1/messages"
    names = {
        **dict.fromkeys(("seed", "frequency_penalty", "presence_penalty")),
        "max_completion_tokens": "max_tokens",
        "stop": "stop_sequences",
        "reasoning_effort": "output_config.effort",
    }

    def own_parameters(self, judging: bool, stream: bool) -> Json:
        """Current models refuse a temperature, and the protocol requires a cap."""
        return {"max_tokens": 8192}

    def body(self, asked: Asked) -> Json:
        body = {**self._opening(asked), "messages": _turns(asked.messages)}
        if system := "\n\n".join(each["content"] for each in asked.messages if each["role"] == "system"):
            body["system"] = system
        if asked.schema:
            form = {"type": "json_schema", "schema": without_bounds(asked.schema)}
            body["output_config"] = {**body.get("output_config", {}), "format": form}
        if asked.tools:
            body["tools"] = [
                {"input_schema" if key == "parameters" else key: value for key, value in tool.items()}
                for tool in asked.tools
            ]
        return body

    def read(self, body: Any) -> Reply:
        if not isinstance(body, dict) or body.get("error"):
            raise classify(200, body, {})
        if not isinstance(body.get("content"), list):
            raise TransientError("the reply holds no message")
        usage, blocks = mapping(body.get("usage")), records(body["content"])
        fresh, read, write = (
            count(usage.get(f"{name}input_tokens")) for name in ("", "cache_read_", "cache_creation_")
        )
        reply = billed(
            body,
            None if fresh is None else fresh + (read or 0) + (write or 0),
            usage.get("output_tokens"),
            read=read,
            write=write,
            write_1h=mapping(usage.get("cache_creation")).get("ephemeral_1h_input_tokens"),
        )
        calls = [
            tool_call(each.get("id"), each.get("name"), each.get("partial_json") or each.get("input"))
            for each in blocks
            if each.get("type") == "tool_use"
        ]
        reply.native = [each for each in blocks if "thinking" in str(each.get("type")) and calls] or None
        text = text_of(blocks) if any(each.get("type") == "text" for each in blocks) else None
        return finished(reply, _STOPS.get(body.get("stop_reason"), "stop"), body.get("stop_reason"), text, "", calls)

    async def assemble(self, events: AsyncIterator[Json], on_token: Callable[[], None]) -> Json:
        body: Json = {}
        blocks: dict[Any, Json] = {}
        async for event in events:
            kind, delta = event.get("type"), mapping(event.get("delta"))
            if kind == "message_start":
                body = mapping(event.get("message"))
            elif kind == "content_block_start":
                blocks[event.get("index")] = mapping(event.get("content_block"))
            elif kind == "content_block_delta":
                block = blocks.setdefault(event.get("index"), {"type": "text"})
                block |= {name: text_of(block.get(name)) + text_of(delta[name]) for name in _PIECES if name in delta}
                if delta.get("text") or delta.get("partial_json"):
                    on_token()
            elif kind == "message_delta":
                counted = {name: value for name, value in mapping(event.get("usage")).items() if value is not None}
                body |= {**delta, "usage": mapping(body.get("usage")) | counted}
            elif kind == "message_stop":
                return body | {"content": list(blocks.values())}
        raise cut_short()


def _turns(messages: list[Message]) -> list[Json]:
    turns: list[Json] = []
    for message in messages:
        if message["role"] == "tool":
            result = {"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": message["content"]}
            if turns[-1]["role"] != "user":  # the results of one step go in one turn
                turns.append({"role": "user", "content": []})
            turns[-1]["content"].append(result)
        elif "tool_calls" in message:
            calls = [tool_call(each["id"], **each["function"]) for each in message["tool_calls"]]
            uses = [
                {"type": "tool_use", "id": each["id"], "name": each["name"], "input": mapping(each["args"])}
                for each in calls
            ]
            said = [{"type": "text", "text": message["content"]}] if message["content"] else []
            turns.append({"role": "assistant", "content": [*message.get("native", ()), *said, *uses]})
        elif message["role"] != "system":
            turns.append({"role": message["role"], "content": message["content"]})
    return turns
