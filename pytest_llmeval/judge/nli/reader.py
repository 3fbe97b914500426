"""Asks an NLI model whether one text follows from another."""

import asyncio
import json
from collections.abc import Iterable
from typing import NamedTuple

from pytest_llmeval.calls.broker import Broker
from pytest_llmeval.core.errors import NotStored
from pytest_llmeval.judge.nli.thresholds import thresholds_of
from pytest_llmeval.model.calls import Request
from pytest_llmeval.providers.local.base import can_run_models
from pytest_llmeval.providers.local.nli import Entailment


class Pair(NamedTuple):
    premise: str
    hypothesis: str


class Reading(NamedTuple):
    """The model's chances for one pair. The greatest reading is the one that entails most."""

    entails: float
    contradicts: float
    premise: str

    def __str__(self) -> str:
        return f"(entailment {self.entails:.0%}, contradiction {self.contradicts:.0%})"


class Finding(NamedTuple):
    holds: bool
    reason: str
    is_contradicted: bool = False
    is_sure: bool = False
    """No stronger judge need look at it."""


class Span(NamedTuple):
    """Words of a text that may answer a question."""

    text: str
    odds: float
    """In logarithms, against there being no answer."""


class Reader:
    def __init__(self, broker: Broker, provider: Entailment, edition: int) -> None:
        self.thresholds = thresholds_of(provider)
        self._broker = broker
        self._provider = provider
        self._edition = edition

    async def read(self, premise: str, hypothesis: str) -> Reading:
        messages = [{"role": "user", "content": premise}, {"role": "user", "content": hypothesis}]
        request = Request(messages, judging=True, stand_in="[1, 0]", edition=self._edition)
        reply, _ = await self._broker.call(self._provider, request, "judge")
        entails, contradicts = json.loads(reply.text)
        return Reading(entails, contradicts, premise)

    async def answer_in(self, text: str, question: str) -> Span | None:
        """None without an extractor, or if only stored replies can be had, and this is not among them."""
        extractor = self._provider.options.extractor
        if extractor is None:
            return None
        messages = [{"role": "system", "content": extractor}]
        messages += [{"role": "user", "content": question}, {"role": "user", "content": text}]
        request = Request(messages, judging=True, stand_in="[]", edition=self._edition)
        if self._broker.options.replay or not can_run_models():
            request.reuse = "only"
        try:
            reply, _ = await self._broker.call(self._provider, request, "judge")
        except NotStored:
            return None
        spans = json.loads(reply.text)
        return Span(*spans[0]) if spans else None

    async def read_all(self, pairs: Iterable[Pair]) -> list[Reading]:
        """One reading for each distinct pair, in order."""
        return await asyncio.gather(*(self.read(pair.premise, pair.hypothesis) for pair in dict.fromkeys(pairs)))
