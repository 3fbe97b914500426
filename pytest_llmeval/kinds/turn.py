"""One turn of a system: a request, and for a bare model with tools, the scripted steps that follow it."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Any

from pytest_llmeval.model.calls import Json, Reply, Request, Reuse, Source
from pytest_llmeval.model.transcript import calling, returning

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
    tools: list[Json] = field(default_factory=list)
    results: Callable[[Json], Any] | None = None
    """The scripted result of a call. Without a script, the calls are the answer."""
    max_steps: int = 1


def wire_name(name: str) -> str:
    """Services refuse a dot in a tool's name."""
    return re.sub(r"[^\w-]", "_", name, flags=re.ASCII)


async def take_steps(request: Request, turn: Turn, call: Call) -> tuple[list[tuple[Reply, Source]], list[Json]]:
    """Every reply, and the messages that lead to the last. We never run a tool ourselves."""
    names = {wire_name(tool["name"]): tool["name"] for tool in turn.tools}
    request.tools = [{**tool, "name": wire_name(tool["name"])} for tool in turn.tools]
    replies, steps = [], list[Json]()
    for _ in range(turn.max_steps):
        replies.append(await call(request))
        if not (reply := replies[-1][0]).tool_calls:
            break
        sent = [{**each, "id": each["id"] or f"call_{len(steps)}_{at}"} for at, each in enumerate(reply.tool_calls)]
        calls = [{**each, "name": names.get(each["name"], each["name"])} for each in sent]
        steps.append(calling(calls, reply.text))
        if turn.results is None:
            break
        found = (turn.results(each) for each in calls)
        results = [
            returning(each["id"], _UNSCRIPTED if got is None else got) for each, got in zip(calls, found, strict=True)
        ]
        steps += results
        asked = calling(sent, reply.text) | ({"native": reply.native} if reply.native else {})
        request = replace(request, messages=[*request.messages, asked, *results])
    return replies, steps


def as_sent(steps: list[Json]) -> list[Json]:
    """Earlier turns' steps, for a bare model. A call that got no result cannot be sent back."""
    answered = {step["tool_call_id"] for step in steps if step["role"] == "tool"}
    sent = []
    for step in steps:
        calls = [
            {**each["function"], "id": each["id"]} for each in step.get("tool_calls", ()) if each["id"] in answered
        ]
        if calls:
            sent.append(calling([{**each, "name": wire_name(each["name"])} for each in calls], step["content"]))
        elif step["role"] == "tool":
            sent.append(step)
    return sent
