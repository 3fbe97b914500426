"""Anthropic's Messages protocol."""

from collections.abc import AsyncIterator, Callable
from typing import Any

from pytest_llmeval.core.errors import TransientError
from pytest_llmeval.model.calls import Json, Message, Reply
from pytest_llmeval.providers.failures import classify, cut_short
from pytest_llmeval.providers.hosted.adapting import without_bounds
from pytest_llmeval.providers.hosted.dialect import (
    Asked,
    Dialect,
    TokenCounts,
    billed,
    count,
    finished,
    mapping,
    records,
    served_calls,
    text_of,
    tool_call,
)
from pytest_llmeval.providers.stops import stop_of

_PIECES = ("text", "partial_json", "thinking", "signature")


class Messages(Dialect):
    path = "/v1/messages"
    names = {
        "seed": None,
        "frequency_penalty": None,
        "presence_penalty": None,
        "max_completion_tokens": "max_tokens",
        "stop": "stop_sequences",
        "reasoning_effort": "output_config.effort",
    }

    def own_parameters(self, judging: bool, stream: bool) -> Json:
        """Current models refuse a temperature, and the protocol requires a cap."""
        return {"max_tokens": 8192}

    def body(self, asked: Asked) -> Json:
        body = self._opening(asked)
        body["messages"] = _turns(asked.messages)
        system = "\n\n".join(message["content"] for message in asked.messages if message["role"] == "system")
        if system:
            body["system"] = system
        if asked.schema:
            form = {"type": "json_schema", "schema": without_bounds(asked.schema)}
            body["output_config"] = {**body.get("output_config", {}), "format": form}
        if asked.tools:
            body["tools"] = [_as_tool(tool) for tool in asked.tools]
        return body

    def read(self, body: Any) -> Reply:
        if not isinstance(body, dict) or body.get("error"):
            raise classify(200, body, {})
        if not isinstance(body.get("content"), list):
            raise TransientError("the reply holds no message")
        reply = billed(body, _token_counts(mapping(body.get("usage"))))
        blocks = records(body["content"])
        calls = [_read_call(block) for block in blocks if block.get("type") == "tool_use"]
        if calls:
            reply.native = _to_send_back(blocks) or None
        reply.served_calls = served_calls(blocks)
        why = body.get("stop_reason")
        has_text = any(block.get("type") == "text" for block in blocks)
        has_ended_in_silence = why == "end_turn" and not blocks
        text = text_of(blocks) if has_text or has_ended_in_silence else None
        return finished(reply, stop_of(why), why, text, "", calls)

    async def assemble(self, events: AsyncIterator[Json], on_token: Callable[[], None]) -> Json:
        body: Json = {}
        blocks: dict[Any, Json] = {}
        async for event in events:
            kind = event.get("type")
            delta = mapping(event.get("delta"))
            if kind == "message_start":
                body = mapping(event.get("message"))
            elif kind == "content_block_start":
                blocks[event.get("index")] = mapping(event.get("content_block"))
            elif kind == "content_block_delta":
                _extend(blocks.setdefault(event.get("index"), {"type": "text"}), delta)
                if delta.get("text") or delta.get("partial_json"):
                    on_token()
            elif kind == "message_delta":
                counted = {name: value for name, value in mapping(event.get("usage")).items() if value is not None}
                usage = mapping(body.get("usage")) | counted
                body.update(delta, usage=usage)
            elif kind == "message_stop":
                return body | {"content": list(blocks.values())}
        raise cut_short()


def _to_send_back(blocks: list[Json]) -> list[Json]:
    """The thinking alone, where the turn can be made again from that, its text and its calls. Otherwise all of it."""
    thinking = [block for block in blocks if "thinking" in str(block.get("type"))]
    rest = [block.get("type") for block in blocks[len(thinking) :]]
    if set(rest[1:] if rest[0] == "text" else rest) == {"tool_use"} and blocks[: len(thinking)] == thinking:
        return thinking
    whole = []
    for block in blocks:
        if "partial_json" in block:
            given = {key: value for key, value in block.items() if key != "partial_json"}
            whole.append(given | {"input": mapping(_read_call(block)["args"])})
        elif block.get("text") != "":  # which the service sends, and refuses
            whole.append(block)
    return whole


def _extend(block: Json, delta: Json) -> None:
    for name in _PIECES:
        if name in delta:
            block[name] = text_of(block.get(name)) + text_of(delta[name])


def _token_counts(usage: Json) -> TokenCounts:
    """Its `input_tokens` leaves out what was read from its cache, or written to it."""
    cache_read = count(usage.get("cache_read_input_tokens")) or 0
    cache_write = count(usage.get("cache_creation_input_tokens")) or 0
    input_tokens = count(usage.get("input_tokens"))
    if input_tokens is not None:
        input_tokens += cache_read + cache_write
    return TokenCounts(
        input=input_tokens,
        output=usage.get("output_tokens"),
        cache_read=cache_read,
        cache_write=cache_write,
        cache_write_1h=mapping(usage.get("cache_creation")).get("ephemeral_1h_input_tokens"),
    )


def _read_call(block: Json) -> Json:
    return tool_call(block.get("id"), block.get("name"), block.get("partial_json") or block.get("input"))


def _as_tool(tool: Json) -> Json:
    renamed = {}
    for key, value in tool.items():
        name = "input_schema" if key == "parameters" else key
        renamed[name] = value
    return renamed


def _turns(messages: list[Message]) -> list[Json]:
    turns: list[Json] = []
    for message in messages:
        if message["role"] == "tool":
            result = {"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": message["content"]}
            if turns[-1]["role"] != "user":  # the results of one step go in one turn
                turns.append({"role": "user", "content": []})
            turns[-1]["content"].append(result)
        elif "tool_calls" in message:
            turns.append({"role": "assistant", "content": _blocks_with_calls(message)})
        elif message["role"] == "assistant" and not message["content"].strip():
            continue  # the service refuses an empty turn, even its own
        elif message["role"] != "system":
            turns.append({"role": message["role"], "content": message["content"]})
    return turns


def _blocks_with_calls(message: Message) -> list[Json]:
    blocks = list(message.get("native", ()))
    if any(block.get("type") == "tool_use" for block in blocks):
        return blocks
    if message["content"].strip():
        blocks.append({"type": "text", "text": message["content"]})
    for made in message["tool_calls"]:
        call = tool_call(made["id"], **made["function"])
        blocks.append({"type": "tool_use", "id": call["id"], "name": call["name"], "input": mapping(call["args"])})
    return blocks
