"""What the hosted protocols share: a request before it is worded, and the parts of a reply."""

import json
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from pytest_llmeval.core.errors import CallError, TransientError
from pytest_llmeval.model.calls import Finish, Json, Message, Reply

Stop = Literal["stop", "length", "filtered", "aborted"]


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
        body: Json = {"model": asked.model, **({"stream": True} if asked.stream else {})}
        for name, value in asked.parameters.items():
            outer, _, inner = (self.names.get(name) or name).partition(".")
            body[outer] = {**body.get(outer, {}), inner: value} if inner else value
        return body


def cut_short() -> TransientError:
    return TransientError("the stream ended before the reply did")


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def records(value: Any) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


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
    return {"id": str(identifier or ""), "name": str(name or ""), "args": {} if arguments is None else arguments}


def billed(body: Json, read: Any, written: Any, total: Any = None, /, **cache: Any) -> Reply:
    """A reply that so far holds only its bill. Some services count thinking in the total alone."""
    read, written, total = count(read), count(written), count(total)
    if not read:  # every prompt has tokens, so a server that says none is not counting
        read = written = None
    if read is not None and total is not None and total - read > (written or 0):
        written = total - read
    tier = body.get("service_tier") or mapping(body.get("usage")).get("service_tier")
    return Reply(
        "",
        input_tokens=read,
        output_tokens=written,
        model_version=text_of(body.get("model")) or None,
        cache_tokens={f"cache_{name}_tokens": tokens for name, tokens in cache.items() if count(tokens)} or None,
        service_tier=tier if isinstance(tier, str) and tier not in ("default", "standard", "auto") else None,
    )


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
    finish: Finish = "length" if stop == "length" else "refusal" if refusal and not text else "stop"
    reply.text, reply.finish, reply.tool_calls = text or refusal, finish, calls or None
    return reply
