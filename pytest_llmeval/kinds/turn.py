"""One turn of a system: a request, and for a bare model with tools, the scripted steps that follow it."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pytest_llmeval.model.calls import Json, Message, Reply, Request, Reuse, Source
from pytest_llmeval.model.transcript import calling, returning, steps_of_calls

Call = Callable[[Request], Awaitable[tuple[Reply, Source]]]
_UNSCRIPTED = {"error": "This tool is not available now."}


@dataclass(frozen=True)
class Turn:
    """What a kind says of a request, beyond its messages."""

    question: str | None = None
    """What the user says, if that is not the case's question."""
    number: int = 0
    """From 1, in a conversation of several turns."""
    conversation: str = ""
    session: str = ""
    reuse: Reuse = "any"
    keeps_steps: bool = False
    """Whether tool calls are part of the answer. Otherwise, a reply that calls one is unscored."""
    tools: list[Json] = field(default_factory=list)
    results: Callable[[Json], Any] | None = None
    """The scripted result of a call. Without a script, the calls are the answer."""
    max_steps: int = 1


class Taken(NamedTuple):
    """A turn that has been taken."""

    replies: list[Reply]
    source: Source
    """Of the last reply."""
    steps: list[Message]
    """The calls and results that led to the last reply."""
    sent_steps: list[Message]
    """Those of them that the service was sent back, as it was."""


def wire_name(name: str) -> str:
    """Services refuse a dot in a tool's name."""
    return re.sub(r"[^\w-]", "_", name, flags=re.ASCII)


async def take_steps(request: Request, turn: Turn, call: Call) -> Taken:
    """We never run a tool ourselves: a call gets its scripted result, and the model is asked again."""
    own_names = {wire_name(tool["name"]): tool["name"] for tool in turn.tools}
    request.tools = [{**tool, "name": wire_name(tool["name"])} for tool in turn.tools]
    opening = len(request.messages)
    replies = []
    steps: list[Message] = []
    for _ in range(turn.max_steps):
        reply, source = await call(request)
        replies.append(reply)
        steps += steps_of_calls(reply.served_calls or [])
        if not reply.tool_calls:
            break
        on_the_wire = _with_ids(reply.tool_calls, len(steps))
        calls = [{**made, "name": own_names.get(made["name"], made["name"])} for made in on_the_wire]
        steps.append(calling(calls, reply.text))
        if turn.results is None:
            break
        results = [_returning(made, turn.results(made)) for made in calls]
        steps += results
        asked = calling(on_the_wire, reply.text)
        if reply.native:
            asked["native"] = reply.native
        request = replace(request, messages=[*request.messages, asked, *results])
    return Taken(replies, source, steps, request.messages[opening:])


def _with_ids(calls: list[Json], step: int) -> list[Json]:
    """Some services give a call none. These are the same in every run, since they go into the next request's key."""
    identified = []
    for position, call in enumerate(calls):
        identified.append({**call, "id": call["id"] or f"call_{step}_{position}"})
    return identified


def _returning(call: Json, scripted: Any) -> Message:
    return returning(call["id"], _UNSCRIPTED if scripted is None else scripted)
