"""OpenAI's Responses protocol."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from pytest_llmeval.core.errors import TransientError
from pytest_llmeval.model.calls import Json, Message, Reply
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

_INCOMPLETE: dict[Any, Stop] = {"max_output_tokens": "length", "content_filter": "filtered"}
_TOKENS = ("response.output_text.delta", "response.refusal.delta", "response.function_call_arguments.delta")


class Responses(Dialect):
    path = "/responses"
    names = {
        **dict.fromkeys(("max_tokens", "max_completion_tokens"), "max_output_tokens"),
        **dict.fromkeys(("seed", "stop", "frequency_penalty", "presence_penalty")),
        "reasoning_effort": "reasoning.effort",
    }

    def own_parameters(self, judging: bool, stream: bool) -> Json:
        """Unless told not to, the service keeps every request."""
        return super().own_parameters(judging, stream) | {"store": False}

    def body(self, asked: Asked) -> Json:
        body = {**self._opening(asked), "input": [item for message in asked.messages for item in _items(message)]}
        if asked.schema:
            form = {"type": "json_schema", "name": "judgement", "schema": asked.schema, "strict": True}
            body["text"] = {"format": form}
        elif asked.schema is not None:
            body["text"] = {"format": {"type": "json_object"}}
        if asked.tools:
            body["tools"] = [{"type": "function", **tool, "strict": False} for tool in asked.tools]
        return body

    def read(self, body: Any) -> Reply:
        if not isinstance(body, dict) or body.get("error"):
            raise classify(200, body, {})
        if not isinstance(body.get("output"), list):
            raise TransientError("the reply holds no output")
        usage, items = mapping(body.get("usage")), records(body["output"])
        details = mapping(usage.get("input_tokens_details"))
        reply = billed(
            body,
            *(usage.get(f"{name}_tokens") for name in ("input", "output", "total")),
            read=details.get("cached_tokens"),
            write=details.get("cache_write_tokens"),
        )
        said = [item for item in items if item.get("type") == "message" and item.get("phase") != "commentary"]
        parts = [part for item in said for part in records(item.get("content"))]
        calls = [
            tool_call(item.get("call_id"), item.get("name"), item.get("arguments"))
            for item in items
            if item.get("type") == "function_call"
        ]
        reply.native = [item for item in items if item.get("encrypted_content") and calls] or None
        why = mapping(body.get("incomplete_details")).get("reason") or body.get("status")
        stop = "stop" if why in (None, "completed") else _INCOMPLETE.get(why, "aborted")
        refusal = "".join(text_of(part.get("refusal")) for part in parts)
        return finished(reply, stop, why, text_of(parts, "output_text") if parts else None, refusal, calls)

    async def assemble(self, events: AsyncIterator[Json], on_token: Callable[[], None]) -> Json:
        async for event in events:
            if event.get("type") == "error" or event.get("error"):
                raise classify(200, event, {})
            if event.get("type") in _TOKENS:
                on_token()
            if event.get("type") in ("response.completed", "response.incomplete", "response.failed"):
                return mapping(event.get("response"))
        raise cut_short()


def _items(message: Message) -> Iterator[Json]:
    if message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
        return
    yield from message.get("native", ())
    if message["content"] or "tool_calls" not in message:
        yield {"type": "message", "role": message["role"], "content": message["content"]}
    for call in message.get("tool_calls", ()):
        yield {"type": "function_call", "call_id": call["id"], **call["function"]}
