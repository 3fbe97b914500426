"""What the hosted protocols share: a request before it is worded, and the parts of a reply."""

import json
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from pytest_llmeval.core.errors import CallError, TransientError
from pytest_llmeval.model.calls import Json, Message, Reply
from pytest_llmeval.model.messages import calls_of_the_service
from pytest_llmeval.providers.hosted.prices import FAST
from pytest_llmeval.providers.stops import Stop


@dataclass
class Asked:
    model: str
    messages: list[Message]
    """In the shape of chat completions."""
    parameters: Json
    schema: Json | None = None
    """Empty for any JSON object."""
    tools: list[Json] = field(default_factory=list)
    stream: bool = False


class TokenCounts(NamedTuple):
    """As the server gave them, so each may be missing, or be no number."""

    input: Any
    output: Any
    total: Any = None
    cache_read: Any = None
    cache_write: Any = None
    cache_write_1h: Any = None


class Dialect:
    path: ClassVar[str]
    names: ClassVar[Mapping[str, str | None]] = {}
    """Its own dotted name for one of our parameters, or None if it has no such thing."""

    def own_parameters(self, judging: bool, stream: bool) -> Json:
        """What we add, unasked."""
        return {"temperature": 0} if judging else {}

    def body(self, asked: Asked) -> Json:
        raise NotImplementedError

    def read(self, body: Any) -> Reply:
        raise NotImplementedError

    async def assemble(self, events: AsyncIterator[Json], on_token: Callable[[], None]) -> Json:
        """A stream, as the body that the same reply would have had whole."""
        raise NotImplementedError

    def _opening(self, asked: Asked) -> Json:
        body: Json = {"model": asked.model}
        if asked.stream:
            body["stream"] = True
        for name, value in asked.parameters.items():
            outer, _, inner = (self.names.get(name) or name).partition(".")
            if inner:
                body[outer] = {**body.get(outer, {}), inner: value}
            else:
                body[outer] = value
        return body


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def records(value: Any) -> list[Json]:
    if not isinstance(value, list):
        return []
    return [member for member in value if isinstance(member, dict)]


def count(value: Any) -> int | None:
    return value if isinstance(value, int) and value >= 0 else None


def text_of(content: Any, kind: str = "text") -> str:
    if isinstance(content, list):
        return "".join(text_of(part.get("text")) for part in records(content) if part.get("type") == kind)
    return content if isinstance(content, str) else ""


def tool_call(identifier: Any, name: Any, arguments: Any) -> Json:
    """Arguments that are not JSON stay text: that is the model's mistake, for a check to find."""
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments or "{}")
    if arguments is None:
        arguments = {}
    return {"id": str(identifier or ""), "name": str(name or ""), "args": arguments}


def served_calls(parts: list[Json]) -> list[Json] | None:
    return [dict(call) for call in calls_of_the_service(parts)] or None


def billed(body: Json, tokens: TokenCounts) -> Reply:
    """A reply that so far holds only its bill."""
    reply = Reply(
        "",
        model_version=text_of(body.get("model")) or None,
        cache_tokens=_cache_tokens(tokens),
        service_tier=_unusual_tier(body),
    )
    read = count(tokens.input)
    if not read:  # every prompt has tokens, so a server that says none is not counting
        return reply
    written = count(tokens.output)
    total = count(tokens.total)
    if total is not None and total - read > (written or 0):  # some services count thinking in the total alone
        written = total - read
    reply.input_tokens = read
    reply.output_tokens = written
    return reply


def _cache_tokens(tokens: TokenCounts) -> dict[str, int] | None:
    by_name = {
        "cache_read_tokens": tokens.cache_read,
        "cache_write_tokens": tokens.cache_write,
        "cache_write_1h_tokens": tokens.cache_write_1h,
    }
    return {name: number for name, number in by_name.items() if count(number)} or None


def _unusual_tier(body: Json) -> str | None:
    usage = mapping(body.get("usage"))
    if usage.get("speed") == FAST:
        return FAST
    tier = body.get("service_tier") or usage.get("service_tier")
    if isinstance(tier, str) and tier not in ("default", "standard", "auto"):
        return tier
    return None


def finished(reply: Reply, stop: Stop, why: Any, text: str | None, refusal: str, calls: list[Json]) -> Reply:
    """A reply that is no answer raises, and still costs what it cost."""
    failure = None
    if stop == "filtered":
        failure = CallError(f"a content filter blocked the reply ({why})")
    elif stop == "aborted":
        failure = TransientError(f"the server gave up partway ({why})")
    elif text is None and not (refusal or calls or stop == "length"):
        failure = CallError("the reply has no content")
    if failure:
        failure.billed_reply = reply
        raise failure
    if stop == "length":
        reply.finish = "length"
    elif refusal and not text:
        reply.finish = "refusal"
    reply.text = text or refusal
    reply.tool_calls = calls or None
    return reply
