"""Judging with a small local model, which cannot write JSON reliably but can rank two labels by likelihood."""

import asyncio
import json
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from pytest_llmeval.calls.broker import Broker
from pytest_llmeval.core.errors import Unreadable
from pytest_llmeval.files.template import fill
from pytest_llmeval.model.calls import Inputs, Json, Message, Request
from pytest_llmeval.providers.base import Provider

_SYSTEM = {"role": "system", "content": "You are a careful grader."}


@dataclass(frozen=True)
class Probe:
    """A two-way question. A small model leans to one side by an amount that swings with the wording, so the lean is
    measured on examples of each side, and taken off."""

    template: str
    yes: tuple[dict[str, str], ...]
    no: tuple[dict[str, str], ...]
    choices: tuple[str, str] = ("Yes", "No")
    begun: str = ""
    """The start of the reply, which the choice continues."""
    bar: float = 0.5
    """Where the threshold lies, from the no examples (0) to the yes examples (1). Real wrong answers are nearer misses
    than the examples are, so it is tuned on people's labels."""


@dataclass(frozen=True)
class Draft:
    """A request for plain text, taught by examples."""

    instructions: str
    template: str
    examples: tuple[tuple[dict[str, str], str], ...]
    max_tokens: int
    stop: str | None = None


@dataclass(frozen=True)
class SmallForm:
    """The same judgement in short steps that a small local model can manage."""

    decide: Callable[["SmallJudge", Inputs], Awaitable[Json]]
    prompts: tuple[Probe | Draft, ...]


class SmallJudge:
    def __init__(self, broker: Broker, provider: Provider[Any]) -> None:
        self._broker = broker
        self._provider = provider
        self._leans: dict[tuple[str, float], float] = {}

    async def probability(self, probe: Probe, **values: str) -> float:
        """How likely the first choice is, once the model's lean is taken off."""
        margin = await self._margin(probe, values)
        if (key := (probe.template, probe.bar)) not in self._leans:
            yes, no = [
                await asyncio.gather(*(self._margin(probe, each) for each in side)) for side in (probe.yes, probe.no)
            ]
            self._leans[key] = fmean(no) + probe.bar * (fmean(yes) - fmean(no))
        return 1 / (1 + math.exp(max(-50, min(50, self._leans[key] - margin))))

    async def _margin(self, probe: Probe, values: dict[str, str]) -> float:
        messages = [_SYSTEM, {"role": "user", "content": fill(probe.template, values)}]
        if probe.begun:
            messages.append({"role": "assistant", "content": probe.begun})
        first, second = await self.likelihoods(messages, probe.choices)
        return first - second

    async def likelihoods(self, messages: list[Message], choices: Sequence[str]) -> list[float]:
        request = Request(messages, choices=tuple(choices), judging=True, stand_in=json.dumps([0] * len(choices)))
        reply, _ = await self._broker.call(self._provider, request, "judge")
        return [float(score) for score in json.loads(reply.text)]

    async def write(self, draft: Draft, **values: str) -> list[str]:
        """The lines written, less one that the token cap cut off."""
        messages = [{"role": "system", "content": draft.instructions}]
        for example, written in draft.examples:
            messages += [
                {"role": "user", "content": fill(draft.template, example)},
                {"role": "assistant", "content": written},
            ]
        messages.append({"role": "user", "content": fill(draft.template, values)})
        request = Request(messages, max_tokens=draft.max_tokens, stop=draft.stop, judging=True, stand_in="word {{key}}")
        reply, _ = await self._broker.call(self._provider, request, "judge")
        lines = [line.strip() for line in reply.text.splitlines() if line.strip()]
        return lines[:-1] if reply.finish == "length" and len(lines) > 1 else lines


def one_line(field: str, draft: Draft) -> SmallForm:
    """The small form of a judgement that asks for a line of text."""

    async def decide(judge: SmallJudge, inputs: Inputs) -> Json:
        if not (lines := await judge.write(draft, **inputs)):
            raise Unreadable("the model wrote nothing")
        return {field: lines[0]}

    return SmallForm(decide, (draft,))


def chosen(label: str, probability: float) -> dict[str, Any]:
    """A verdict whose only reason is its likelihood."""
    return {"reason": f"Picked by likelihood ({probability:.0%}); a local judge gives no reasons.", "verdict": label}
