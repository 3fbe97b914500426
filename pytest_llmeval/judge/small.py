"""Judging with a small local model, which cannot write JSON reliably but can rank two labels by likelihood."""

import asyncio
import json
import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from pytest_llmeval.calls.broker import Broker
from pytest_llmeval.files.template import fill
from pytest_llmeval.judge.editions import Edition
from pytest_llmeval.judge.editions.records import Draft, Probe
from pytest_llmeval.model.calls import Inputs, Message, Request
from pytest_llmeval.providers.base import Provider

_WIDEST_MARGIN = 50  # keeps the exponential from overflowing


def probe_messages(edition: Edition, probe: Probe, values: Inputs) -> list[Message]:
    messages = [
        {"role": "system", "content": edition.probe_system},
        {"role": "user", "content": fill(probe.template, {**probe.given, **values})},
    ]
    if probe.begun:
        messages.append({"role": "assistant", "content": probe.begun})
    return messages


def draft_messages(draft: Draft, values: Inputs) -> list[Message]:
    messages = [{"role": "system", "content": draft.instructions}]
    for example in draft.examples:
        messages.append({"role": "user", "content": fill(draft.template, example.given)})
        messages.append({"role": "assistant", "content": example.written})
    messages.append({"role": "user", "content": fill(draft.template, values)})
    return messages


class SmallJudge:
    def __init__(self, broker: Broker, provider: Provider[Any], edition: Edition) -> None:
        self._broker = broker
        self._provider = provider
        self._edition = edition
        self._leans: dict[str, float] = {}

    async def probability(self, probe_name: str, /, **values: str) -> float:
        """How likely the probe's first choice is, once the model's lean is taken off."""
        probe = self._edition.probe(probe_name)
        margin = await self._margin(probe, values)
        if probe_name not in self._leans:
            self._leans[probe_name] = await self._lean(probe)
        shortfall = self._leans[probe_name] - margin
        return 1 / (1 + math.exp(max(-_WIDEST_MARGIN, min(_WIDEST_MARGIN, shortfall))))

    async def _lean(self, probe: Probe) -> float:
        """The margin at which the model is undecided."""
        yes = await self._mean_margin(probe, probe.yes_examples)
        no = await self._mean_margin(probe, probe.no_examples)
        return no + probe.bar * (yes - no)

    async def _mean_margin(self, probe: Probe, examples: Sequence[Inputs]) -> float:
        return fmean(await asyncio.gather(*(self._margin(probe, example) for example in examples)))

    async def _margin(self, probe: Probe, values: Inputs) -> float:
        first, second = await self.likelihoods(probe_messages(self._edition, probe, values), probe.choices)
        return first - second

    async def likelihoods(self, messages: list[Message], choices: Sequence[str]) -> list[float]:
        stand_in = json.dumps([0] * len(choices))
        request = Request(
            messages, choices=tuple(choices), judging=True, stand_in=stand_in, edition=self._edition.number
        )
        reply, _ = await self._broker.call(self._provider, request, "judge")
        return [float(score) for score in json.loads(reply.text)]

    async def write(self, draft_name: str, /, **values: str) -> list[str]:
        """The lines written, less one that the token cap cut off."""
        draft = self._edition.draft(draft_name)
        request = Request(
            draft_messages(draft, values),
            max_tokens=draft.max_tokens,
            stop=draft.stop,
            judging=True,
            stand_in="word {{key}}",
            edition=self._edition.number,
        )
        reply, _ = await self._broker.call(self._provider, request, "judge")
        lines = [line.strip() for line in reply.text.splitlines() if line.strip()]
        if reply.finish == "length" and len(lines) > 1:
            return lines[:-1]
        return lines
