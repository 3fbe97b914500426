"""OpenAI's Responses protocol."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from pytest_llmeval.core.errors import CallError, TransientError
from pytest_llmeval.model.calls import Json, Message, Reply
from pytest_llmeval.providers.failures import classify, cut_short
from pytest_llmeval.providers.hosted.dialect import (
    Asked,
    Dialect,
    TokenCounts,
    billed,
    finished,
    mapping,
    records,
    served_calls,
    text_of,
    tool_call,
)
from pytest_llmeval.providers.stops import Stop

_STOPS: dict[Any, Stop] = {
    None: "stop",
    "completed": "stop",
    "max_output_tokens": "length",
    "content_filter": "filtered",
}
_TOKENS = ("response.output_text.delta", "response.refusal.delta", "response.function_call_arguments.delta")


class Responses(Dialect):
    path = "/responses"
    names = {
        "max_tokens": "max_output_tokens",
        "max_completion_tokens": "max_output_tokens",
        "seed": None,
        "stop": None,
        "frequency_penalty": None,
        "presence_penalty": None,
        "reasoning_effort": "reasoning.effort",
    }

    def own_parameters(self, judging: bool, stream: bool) -> Json:
        """Unless told not to, the service keeps every request."""
        return super().own_parameters(judging, stream) | {"store": False}

    def body(self, asked: Asked) -> Json:
        body = self._opening(asked)
        body["input"] = []
        for message in asked.messages:
            body["input"].extend(_items(message))
        if asked.schema:
            form = {"type": "json_schema", "name": "judgement", "schema": asked.schema, "strict": True}
            body["text"] = {"format": form}
        elif asked.schema is not None:
            body["text"] = {"format": {"type": "json_object"}}
        if asked.tools:
            body["tools"] = [{"type": "function", "strict": False, **tool} for tool in asked.tools]
        return body

    def read(self, body: Any) -> Reply:
        if not isinstance(body, dict) or body.get("error"):
            raise classify(200, body, {})
        if not isinstance(body.get("output"), list):
            raise TransientError("the reply holds no output")
        reply = billed(body, _token_counts(mapping(body.get("usage"))))
        items = records(body["output"])
        calls = [_read_call(item) for item in items if item.get("type") == "function_call"]
        if calls:
            reply.native = _to_send_back(items) or None
        reply.served_calls = served_calls(items)
        parts = _parts_of_answer(items)
        text = text_of(parts, "output_text") if parts else None
        refusal = "".join(text_of(part.get("refusal")) for part in parts)
        why = mapping(body.get("incomplete_details")).get("reason") or body.get("status")
        if any(item.get("type") == "mcp_approval_request" for item in items):
            paused = CallError('the model waits for an approval. Give its MCP server `require_approval: "never"`')
            paused.billed_reply = reply
            raise paused
        return finished(reply, _STOPS.get(why, "aborted"), why, text, refusal, calls)

    async def assemble(self, events: AsyncIterator[Json], on_token: Callable[[], None]) -> Json:
        async for event in events:
            if event.get("type") == "error" or event.get("error"):
                raise classify(200, event, {})
            if event.get("type") in _TOKENS:
                on_token()
            if event.get("type") in ("response.completed", "response.incomplete", "response.failed"):
                return mapping(event.get("response"))
        raise cut_short()


def _token_counts(usage: Json) -> TokenCounts:
    details = mapping(usage.get("input_tokens_details"))
    return TokenCounts(
        input=usage.get("input_tokens"),
        output=usage.get("output_tokens"),
        total=usage.get("total_tokens"),
        cache_read=details.get("cached_tokens"),
        cache_write=details.get("cache_write_tokens"),
    )


def _read_call(item: Json) -> Json:
    return tool_call(item.get("call_id"), item.get("name"), item.get("arguments"))


def _to_send_back(items: list[Json]) -> list[Json]:
    """The reasoning alone, where the step can be made again from that, its text and its calls. Otherwise all of it.

    The service keeps nothing, so reasoning that it has not sent encrypted cannot go back.
    """
    kept = [item for item in items if item.get("type") != "reasoning" or item.get("encrypted_content")]
    reasoning = [item for item in kept if item.get("encrypted_content")]
    is_plain = not (served_calls(kept) or any(item.get("phase") for item in kept))
    if kept[: len(reasoning)] == reasoning and is_plain:
        return reasoning
    if len(kept) == len(items):
        return kept
    return [{key: value for key, value in item.items() if key != "id"} for item in kept]  # ids would name what is gone


def _parts_of_answer(items: list[Json]) -> list[Json]:
    parts = []
    for item in items:
        if item.get("type") == "message" and item.get("phase") != "commentary":
            parts += records(item.get("content"))
    return parts


def _items(message: Message) -> Iterator[Json]:
    if message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
        return
    native = message.get("native", ())
    yield from native
    if any(item.get("type") == "function_call" for item in native):
        return
    if message["content"] or "tool_calls" not in message:
        yield {"type": "message", "role": message["role"], "content": message["content"]}
    for call in message.get("tool_calls", ()):
        yield {"type": "function_call", "call_id": call["id"], **call["function"]}
