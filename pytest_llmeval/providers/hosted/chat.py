"""Chat completions. The SDK checks nothing, and compatible servers vary."""

import re
from collections.abc import AsyncIterator, Callable
from typing import Any

from pytest_llmeval.core.errors import CallError, TransientError
from pytest_llmeval.model.calls import Json, Reply
from pytest_llmeval.providers.failures import classify
from pytest_llmeval.providers.hosted.dialect import (
    Asked,
    Dialect,
    Stop,
    billed,
    cut_short,
    finished,
    mapping,
    records,
    text_of,
    tool_call,
)

_STOPS: dict[Stop, re.Pattern[str]] = {
    "filtered": re.compile("filter|safety|prohibited|recitation|blocklist|spii|guardrail|model_armor|^refusal$"),
    "aborted": re.compile("abort|cancelled|timeout|insufficient_system_resource|error|malformed"),
    "length": re.compile("length|max_tokens"),
}
_THOUGHTS = ("reasoning_content", "reasoning")


class OnlyThought(CallError):
    """The whole reply stands in the reasoning field, where some servers put what a schema constrains."""


class Chat(Dialect):
    path = "/chat/completions"

    def own_parameters(self, judging: bool, stream: bool) -> Json:
        return super().own_parameters(judging, stream) | ({"stream_options": {"include_usage": True}} if stream else {})

    def body(self, asked: Asked) -> Json:
        # What a server added to its tool calls, such as a signature, has to come back with them.
        messages = [
            {name: value for name, value in each.items() if name != "native"} | {"tool_calls": each["native"]}
            if "native" in each
            else each
            for each in asked.messages
        ]
        body = {**self._opening(asked), "messages": messages}
        if asked.schema:
            schema = {"name": "judgement", "schema": asked.schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif asked.schema is not None:
            body["response_format"] = {"type": "json_object"}
        if asked.tools:
            body["tools"] = [{"type": "function", "function": tool} for tool in asked.tools]
        return body

    def read(self, body: Any) -> Reply:
        choice = _first_choice(body)
        why = str(choice.get("finish_reason") or mapping(body.get("promptFeedback")).get("blockReason") or "")
        stop: Stop = next((stop for stop, pattern in _STOPS.items() if pattern.search(why.lower())), "stop")
        if not isinstance(choice.get("message"), dict) and stop != "filtered":
            raise TransientError("the reply holds no message")
        message, usage = mapping(choice.get("message")), mapping(body.get("usage"))
        details = mapping(usage.get("prompt_tokens_details"))
        reply = billed(
            body,
            *(usage.get(f"{name}_tokens") for name in ("prompt", "completion", "total")),
            read=details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens"),
            write=details.get("cache_write_tokens") or usage.get("cache_creation_input_tokens"),
        )
        made = records(message.get("tool_calls"))
        calls = [
            tool_call(each.get("id"), *map(mapping(each.get("function")).get, ("name", "arguments"))) for each in made
        ]
        text = None if message.get("content") is None else text_of(message["content"])
        if stop == "stop" and not (calls or (text or "").strip()) and any(message.get(name) for name in _THOUGHTS):
            failure = OnlyThought("the reply has reasoning and no content. Turn the server's reasoning off")
            failure.billed_reply = reply
            raise failure
        reply.native = made if any("extra_content" in each for each in made) else None
        return finished(reply, stop, why, text, text_of(message.get("refusal")), calls)

    async def assemble(self, events: AsyncIterator[Json], on_token: Callable[[], None]) -> Json:
        body: Json = {}
        texts: dict[str, list[str]] = {name: [] for name in ("content", "refusal", *_THOUGHTS)}
        calls: dict[Any, Json] = {}
        finish = None
        async for chunk in events:
            if chunk.get("type") == "done":
                finish = finish or "stop"
            choice = _first_choice(chunk)
            body |= {key: chunk[key] for key in ("usage", "model", "service_tier") if chunk.get(key)}
            delta, finish = mapping(choice.get("delta")), choice.get("finish_reason") or finish
            for name, pieces in texts.items():
                pieces.append(text_of(delta.get(name)))
            for piece in records(delta.get("tool_calls")):
                call = calls.setdefault(
                    piece.get("index", piece.get("id")), {"function": {"name": "", "arguments": ""}}
                )
                call |= {key: value for key, value in piece.items() if value and key not in ("function", "index")}
                for name in call["function"]:
                    call["function"][name] += text_of(mapping(piece.get("function")).get(name))
            if texts["content"][-1] or texts["refusal"][-1] or calls:
                on_token()
        if finish is None:
            raise cut_short()
        message = {name: "".join(pieces) or None for name, pieces in texts.items()}
        return body | {"choices": [{"message": {**message, "tool_calls": [*calls.values()]}, "finish_reason": finish}]}


def _first_choice(body: Any) -> Json:
    if not isinstance(body, dict) or body.get("error") or body.get("object") == "error":
        raise classify(200, body, {})
    choice = next(iter(records(body.get("choices"))), {})
    if choice.get("error"):
        raise classify(200, choice, {})
    return choice
