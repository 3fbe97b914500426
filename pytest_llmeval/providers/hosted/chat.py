"""Chat completions. The SDK checks nothing, and compatible servers vary."""

from collections.abc import AsyncIterator, Callable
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
    text_of,
    tool_call,
)
from pytest_llmeval.providers.stops import stop_of

_THOUGHTS = ("reasoning_content", "reasoning")
_SIGNED_THOUGHTS = ("reasoning_details", "thinking_blocks")
"""OpenRouter's and LiteLLM's."""
_BESIDE_CALLS = "beside_calls"
"""In a reply's `native`, this record has fields of the message. Any other is a call."""


class OnlyThought(CallError):
    """The whole reply stands in the reasoning field, where some servers put what a schema constrains."""


class Chat(Dialect):
    path = "/chat/completions"

    def own_parameters(self, judging: bool, stream: bool) -> Json:
        parameters = super().own_parameters(judging, stream)
        if stream:
            parameters["stream_options"] = {"include_usage": True}
        return parameters

    def body(self, asked: Asked) -> Json:
        body = self._opening(asked)
        body["messages"] = [_as_sent(message) for message in asked.messages]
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
        stop = stop_of(why)
        if not isinstance(choice.get("message"), dict) and stop != "filtered":
            raise TransientError("the reply holds no message")
        message = mapping(choice.get("message"))
        reply = billed(body, _token_counts(mapping(body.get("usage"))))
        native_calls = records(message.get("tool_calls"))
        calls = [_read_call(call) for call in native_calls]
        text = None if message.get("content") is None else text_of(message["content"])
        if stop == "stop" and not calls and _has_only_thought(message):
            failure = OnlyThought("the reply has reasoning and no content. Turn the server's reasoning off")
            failure.billed_reply = reply
            raise failure
        thoughts = {name: message[name] for name in (*_THOUGHTS, *_SIGNED_THOUGHTS) if message.get(name)}
        if calls and thoughts:
            reply.native = [{_BESIDE_CALLS: thoughts}]
        if any("extra_content" in call for call in native_calls):
            reply.native = [*(reply.native or ()), *native_calls]
        return finished(reply, stop, why, text, text_of(message.get("refusal")), calls)

    async def assemble(self, events: AsyncIterator[Json], on_token: Callable[[], None]) -> Json:
        body: Json = {}
        message = _StreamedMessage()
        finish = None
        async for chunk in events:
            if chunk.get("type") == "done":
                finish = finish or "stop"
            choice = _first_choice(chunk)
            finish = choice.get("finish_reason") or finish
            for key in ("usage", "model", "service_tier"):
                if chunk.get(key):
                    body[key] = chunk[key]
            message.add(mapping(choice.get("delta")))
            if message.is_answering:
                on_token()
        if finish is None:
            raise cut_short()
        body["choices"] = [{"message": message.whole(), "finish_reason": finish}]
        return body


class _StreamedMessage:
    def __init__(self) -> None:
        self._texts: dict[str, list[str]] = {name: [] for name in ("content", "refusal", *_THOUGHTS)}
        self._calls: list[Json] = []
        self._latest_at: dict[Any, Json] = {}
        """By index. Some servers send all calls under one."""
        self._details: list[Json] = []
        self._blocks: list[Json] = []

    @property
    def is_answering(self) -> bool:
        """Whether it has got beyond thinking."""
        return bool(self._texts["content"] or self._texts["refusal"] or self._calls)

    def add(self, delta: Json) -> None:
        for name, pieces in self._texts.items():
            if text := text_of(delta.get(name)):
                pieces.append(text)
        for piece in records(delta.get("tool_calls")):
            self._add_to_call(piece)
        self._details += records(delta.get("reasoning_details"))
        for piece in records(delta.get("thinking_blocks")):
            self._add_to_thinking(piece)

    def _add_to_thinking(self, piece: Json) -> None:
        """A block ends with its signature."""
        last = self._blocks[-1] if self._blocks else {}
        if last.get("type") == piece.get("type") == "thinking" and not last.get("signature"):
            piece = piece | {"thinking": text_of(self._blocks.pop().get("thinking")) + text_of(piece.get("thinking"))}
        self._blocks.append(piece)

    def _call_of(self, piece: Json) -> Json:
        index = piece.get("index")
        call = self._latest_at.get(index)
        if call is None or _begins_another(piece, call):
            call = self._latest_at[index] = {"function": {"name": "", "arguments": ""}}
            self._calls.append(call)
        return call

    def _add_to_call(self, piece: Json) -> None:
        call = self._call_of(piece)
        for key, value in piece.items():
            if value and key not in ("function", "index"):
                call.setdefault(key, value)
        function = mapping(piece.get("function"))
        if function.get("name") != call["function"]["name"]:  # some repeat it in each piece
            call["function"]["name"] += text_of(function.get("name"))
        call["function"]["arguments"] += text_of(function.get("arguments"))

    def whole(self) -> Json:
        message: Json = {name: "".join(pieces) or None for name, pieces in self._texts.items()}
        message["tool_calls"] = self._calls
        message["reasoning_details"] = self._details
        message["thinking_blocks"] = self._blocks
        return message


def _begins_another(piece: Json, call: Json) -> bool:
    """A call begins with its name. Where there are no ids, only the arguments so far show that one has ended."""
    if not mapping(piece.get("function")).get("name"):
        return False
    if piece.get("id") or call.get("id"):
        return piece.get("id") not in (None, "", call.get("id"))
    return bool(call["function"]["arguments"])


def _as_sent(message: Message) -> Json:
    """What a server sent with its tool calls, such as reasoning or a signature, has to come back with them."""
    if "native" not in message:
        return message
    sent = dict(message)
    calls = []
    for record in sent.pop("native"):
        if _BESIDE_CALLS in record:
            sent |= record[_BESIDE_CALLS]
        else:
            calls.append(record)
    sent["tool_calls"] = calls or sent["tool_calls"]
    return sent


def _first_choice(body: Any) -> Json:
    if not isinstance(body, dict) or body.get("error") or body.get("object") == "error":
        raise classify(200, body, {})
    choices = records(body.get("choices"))
    choice = choices[0] if choices else {}
    if choice.get("error"):
        raise classify(200, choice, {})
    return choice


def _token_counts(usage: Json) -> TokenCounts:
    details = mapping(usage.get("prompt_tokens_details"))
    return TokenCounts(
        input=usage.get("prompt_tokens"),
        output=usage.get("completion_tokens"),
        total=usage.get("total_tokens"),
        cache_read=details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens"),
        cache_write=details.get("cache_write_tokens") or usage.get("cache_creation_input_tokens"),
    )


def _read_call(call: Json) -> Json:
    function = mapping(call.get("function"))
    return tool_call(call.get("id"), function.get("name"), function.get("arguments"))


def _has_only_thought(message: Json) -> bool:
    if text_of(message.get("content")).strip():
        return False
    return any(message.get(name) for name in _THOUGHTS)
