"""Checks a text fact by fact: split, make self-contained, judge relevance, search, and reason to a verdict."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal

from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.sentences import Sentence, split_sentences
from pytest_llmeval.core.text import fold, trigrams
from pytest_llmeval.judge.judge import BATCH_SIZE, settle, settle_all
from pytest_llmeval.judge.judgement import Judgement, Ruling
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts.facts import EXTRACT, FAITHFUL, QUERY, RELEVANCE, REVISE, SPLIT, SUPPORT
from pytest_llmeval.search.base import Hit

Method = Literal["fast", "paper"]
DEFAULT_STEPS = {"paper": 5, "fast": 2}
_SENTENCES_A_CALL = 10
_EARLIER_CHARACTERS, _OPENING_CHARACTERS, _LONGEST_WHOLE = 1500, 500, 8000


@dataclass
class Fact:
    text: str
    sentence: str = ""
    start: int = 0
    end: int = 0
    verdict: Literal["supported", "not_supported", "irrelevant", "repeated", "unrated"] | None = None
    basis: Literal["contradicted", "no_evidence"] | None = None
    reason: str = ""
    queries: list[str] = field(default_factory=list)
    sources: list[Hit] = field(default_factory=list)

    @property
    def evidence(self) -> str:
        return "\n\n".join(f"{hit.title}\n{hit.text}".strip() for hit in self.sources)

    def give_up(self, failure: Unscored) -> None:
        self.verdict, self.basis, self.reason = "unrated", None, str(failure)

    def rule(self, verdict: Ruling | Unscored) -> None:
        if isinstance(verdict, Unscored):
            self.give_up(verdict)
            return
        self.verdict, self.reason = verdict.value, verdict.reason
        refuted = verdict.details.get("contradicted")
        self.basis = None if self.verdict == "supported" else "contradicted" if refuted else "no_evidence"


class FactChecker:
    def __init__(self, judge: Judging, method: Method, max_steps: int | None) -> None:
        self._judge = judge
        self._paper = method == "paper"
        self._steps = max_steps or DEFAULT_STEPS[method]

    async def check(self, question: str, response: str) -> list[Fact]:
        facts = await self.split(question, response)
        if self._paper:
            await asyncio.gather(*(self._revise(fact, question, response) for fact in facts))
        _mark_repeats(facts)
        await self._weed_out_irrelevant([fact for fact in facts if not fact.verdict], question, response)
        await self.verify([fact for fact in facts if not fact.verdict])
        return facts

    async def check_against(self, question: str, response: str, evidence: str) -> list[Fact]:
        """Every fact, relevant or not, by this evidence alone. It takes two calls, however long the response."""
        facts = await self.split(question, response, sentences_a_call=len(response))
        _mark_repeats(facts)
        claims = [{"claim": fact.text} for fact in facts if not fact.verdict]
        rulings: Sequence[Ruling | Unscored] = [Ruling("not_supported", "Nothing was retrieved.")] * len(claims)
        if evidence and claims:
            rulings = await self._judge.ask_each(FAITHFUL, claims, len(claims), evidence=evidence)
        for fact, ruling in zip([fact for fact in facts if not fact.verdict], rulings, strict=True):
            fact.rule(ruling)
        return facts

    async def split(self, question: str, response: str, sentences_a_call: int = _SENTENCES_A_CALL) -> list[Fact]:
        """Raises Unscored if any part cannot be split, since nobody knows then how many facts are missing."""
        sentences = split_sentences(response)
        size = 1 if self._paper else sentences_a_call
        groups = [sentences[start : start + size] for start in range(0, len(sentences), size)]
        listed = await settle_all(self._list(question, response, group) for group in groups)
        return [_placed(text, group) for group, facts in zip(groups, listed, strict=True) for text in facts.value]

    async def _list(self, question: str, response: str, group: list[Sentence]) -> Ruling:
        sentences = "\n".join(sentence.text for sentence in group)
        if self._paper:
            return await self._judge.ask(SPLIT, question=question, sentences=sentences)
        earlier = response[: group[0].start][-_EARLIER_CHARACTERS:]
        return await self._judge.ask(EXTRACT, question=question, earlier=earlier, sentences=sentences)

    async def _revise(self, fact: Fact, question: str, response: str) -> None:
        try:
            around = _around([fact], response)
            fact.text = (await self._judge.ask(REVISE, question=question, response=around, fact=fact.text)).value
        except Unscored as failure:
            fact.give_up(failure)

    async def _ask(self, judgement: Judgement, items: list[dict[str, str]], **shared: str) -> list[Ruling | Unscored]:
        if self._paper:
            return await settle(self._judge.ask(judgement, **shared, **item) for item in items)
        return await self._judge.ask_each(judgement, items, **shared)

    async def _weed_out_irrelevant(self, facts: list[Fact], question: str, response: str) -> None:
        if not question:
            return
        size = max(len(facts), 1) if len(response) <= _LONGEST_WHOLE else 1 if self._paper else BATCH_SIZE
        asked = (
            self._ask(
                RELEVANCE, [{"fact": f.text} for f in group], question=question, response=_around(group, response)
            )
            for group in (facts[start : start + size] for start in range(0, len(facts), size))
        )
        for fact, verdict in zip(facts, chain(*await asyncio.gather(*asked)), strict=True):
            if isinstance(verdict, Unscored):
                fact.give_up(verdict)
            elif verdict.value == "irrelevant":
                fact.verdict, fact.reason = "irrelevant", verdict.reason

    async def verify(self, facts: list[Fact]) -> None:
        if self._paper:
            await asyncio.gather(*map(self._search_then_rate, facts))
            return
        for step in range(self._steps):
            # The fact itself is the first query, which saves a call. Only new evidence is worth a new verdict.
            found = await asyncio.gather(*(self._search(fact, fact.text if step == 0 else None) for fact in facts))
            await self._rate([fact for fact, is_new in zip(facts, found, strict=True) if is_new or not fact.verdict])
            facts = [fact for fact in facts if fact.basis == "no_evidence"]

    async def _search_then_rate(self, fact: Fact) -> None:
        for _ in range(self._steps):
            await self._search(fact)
            if fact.verdict == "unrated":
                return
        await self._rate([fact])

    async def _search(self, fact: Fact, query: str | None = None) -> bool:
        try:
            if query is None:
                inputs = {"claim": fact.text, "queries": "\n".join(fact.queries), "evidence": fact.evidence}
                query = (await self._judge.ask(QUERY, **inputs)).value
            fact.queries.append(query)
            hits = await self._judge.search(query)
        except Unscored as failure:
            fact.give_up(failure)
            return False
        new = [hit for hit in dict.fromkeys(hits) if hit not in fact.sources]
        fact.sources += new
        return bool(new)

    async def _rate(self, facts: list[Fact]) -> None:
        for fact in facts:
            if not fact.sources:
                fact.rule(Ruling("not_supported", "The search found nothing."))
        sourced = [fact for fact in facts if fact.sources]
        verdicts = await self._ask(SUPPORT, [{"claim": fact.text, "evidence": fact.evidence} for fact in sourced])
        for fact, verdict in zip(sourced, verdicts, strict=True):
            fact.rule(verdict)


def _around(facts: list[Fact], response: str) -> str:
    """Were a long response sent whole for each of its facts, the cost would grow with the square of its length."""
    if len(response) <= _LONGEST_WHOLE:
        return response
    start, end = max(min(fact.start for fact in facts) - _EARLIER_CHARACTERS, 0), max(fact.end for fact in facts)
    opening = f"{response[: min(start, _OPENING_CHARACTERS)]} […] " if start else ""
    return opening + response[start:end][-_LONGEST_WHOLE:]


def _placed(text: str, sentences: list[Sentence]) -> Fact:
    own = trigrams(text)

    def likeness(sentence: Sentence) -> float:
        other = trigrams(sentence.text)
        return len(own & other) / math.pow(len(other) + 1, 0.25)

    sentence = max(sentences, key=likeness)
    return Fact(text, sentence.text, sentence.start, sentence.end)


def _mark_repeats(facts: list[Fact]) -> None:
    seen = set()
    for fact in facts:
        wording = fold(fact.text).rstrip(".!。 ")
        if wording in seen:
            fact.verdict, fact.reason = "repeated", "It repeats an earlier fact, and counts once."
        seen.add(wording)
