"""Checks a text fact by fact: split, make self-contained, judge relevance, search, and reason to a verdict."""

import asyncio
from itertools import chain
from typing import Literal, TypeVar

from pytest_llmeval.checks.fact import Fact, locate, mark_repeats, undecided
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.sentences import Sentence, split_sentences
from pytest_llmeval.judge.judge import BATCH_SIZE, settle, settle_all
from pytest_llmeval.judge.judgement import Judgement, Ruling
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts.facts import EXTRACT, FAITHFUL, QUERY, RELEVANCE, REVISE, SPLIT, SUPPORT

T = TypeVar("T")
Method = Literal["fast", "paper"]
"""`paper` asks about one sentence or fact in each call, as SAFE's authors did. `fast` asks about many."""
DEFAULT_STEPS = {"paper": 5, "fast": 2}
_SENTENCES_A_CALL = 10
# In characters: the longest response that is sent whole, and what a longer one keeps around the part in question.
_LONGEST_WHOLE = 8000
_OPENING_CHARACTERS = 500
_EARLIER_CHARACTERS = 1500


class FactChecker:
    def __init__(self, judge: Judging, method: Method, max_steps: int | None) -> None:
        self._judge = judge
        self._follows_paper = method == "paper"
        self._steps = max_steps or DEFAULT_STEPS[method]

    async def check(self, question: str, response: str) -> list[Fact]:
        facts = await self.split(question, response)
        if self._follows_paper:
            await asyncio.gather(*(self._make_self_contained(fact, question, response) for fact in facts))
        mark_repeats(facts)
        await self._mark_irrelevant(undecided(facts), question, response)
        await self.verify(undecided(facts))
        return facts

    async def check_against(self, question: str, response: str, evidence: str) -> list[Fact]:
        """Every fact, relevant or not, by this evidence alone. It takes two calls, however long the response."""
        facts = await self.split(question, response, sentences_a_call=len(response))
        mark_repeats(facts)
        distinct = undecided(facts)
        if not evidence:
            for fact in distinct:
                fact.rule(Ruling("not_supported", "Nothing was retrieved."))
        elif distinct:
            claims = [{"claim": fact.text} for fact in distinct]
            rulings = await self._judge.ask_each(FAITHFUL, claims, len(claims), evidence=evidence)
            for fact, ruling in zip(distinct, rulings, strict=True):
                fact.rule(ruling)
        return facts

    async def split(self, question: str, response: str, sentences_a_call: int = _SENTENCES_A_CALL) -> list[Fact]:
        """Raises Unscored if any part cannot be split, since nobody knows then how many facts are missing."""
        groups = _in_groups(split_sentences(response), 1 if self._follows_paper else sentences_a_call)
        rulings = await settle_all(self._list_facts(question, response, group) for group in groups)
        facts = []
        for group, ruling in zip(groups, rulings, strict=True):
            for text in ruling.value:
                if text.strip():
                    facts.append(locate(text, group))
        return facts

    async def _list_facts(self, question: str, response: str, group: list[Sentence]) -> Ruling:
        sentences = "\n".join(sentence.text for sentence in group)
        if self._follows_paper:
            return await self._judge.ask(SPLIT, question=question, sentences=sentences)
        earlier = response[: group[0].start][-_EARLIER_CHARACTERS:]
        return await self._judge.ask(EXTRACT, question=question, earlier=earlier, sentences=sentences)

    async def _make_self_contained(self, fact: Fact, question: str, response: str) -> None:
        excerpt = _excerpt([fact], response)
        try:
            ruling = await self._judge.ask(REVISE, question=question, response=excerpt, fact=fact.text)
        except Unscored as failure:
            fact.give_up(failure)
        else:
            fact.text = ruling.value

    async def _mark_irrelevant(self, facts: list[Fact], question: str, response: str) -> None:
        if not question:
            return
        groups = _in_groups(facts, self._facts_an_excerpt(facts, response))
        by_group = await asyncio.gather(*(self._ask_relevance(group, question, response) for group in groups))
        for fact, ruling in zip(facts, chain.from_iterable(by_group), strict=True):
            if isinstance(ruling, Unscored):
                fact.give_up(ruling)
            elif ruling.value == "irrelevant":
                fact.verdict = "irrelevant"
                fact.reason = ruling.reason

    def _facts_an_excerpt(self, facts: list[Fact], response: str) -> int:
        if len(response) <= _LONGEST_WHOLE:
            return max(len(facts), 1)
        return 1 if self._follows_paper else BATCH_SIZE

    async def _ask_relevance(self, facts: list[Fact], question: str, response: str) -> list[Ruling | Unscored]:
        items = [{"fact": fact.text} for fact in facts]
        return await self._ask_each(RELEVANCE, items, question=question, response=_excerpt(facts, response))

    async def verify(self, facts: list[Fact]) -> None:
        """Searches for evidence on each fact, and rates it by that."""
        if self._follows_paper:
            await asyncio.gather(*map(self._search_then_rate, facts))
            return
        for step in range(self._steps):
            # The fact itself is the first query, which saves a call.
            searches = [self._search(fact, fact.text if step == 0 else None) for fact in facts]
            found_more = await asyncio.gather(*searches)
            to_rate = []
            for fact, has_new_evidence in zip(facts, found_more, strict=True):
                if has_new_evidence or not fact.verdict:
                    to_rate.append(fact)
            await self._rate(to_rate)
            facts = [fact for fact in facts if fact.basis == "no_evidence"]

    async def _search_then_rate(self, fact: Fact) -> None:
        for _ in range(self._steps):
            await self._search(fact)
            if fact.verdict == "unrated":
                return
        await self._rate([fact])

    async def _search(self, fact: Fact, query: str | None = None) -> bool:
        """Whether it found anything new. Without a query, the judge writes one."""
        try:
            if query is None:
                query = await self._next_query(fact)
            fact.queries.append(query)
            hits = await self._judge.search(query)
        except Unscored as failure:
            fact.give_up(failure)
            return False
        known = len(fact.sources)
        for hit in hits:
            if hit not in fact.sources:
                fact.sources.append(hit)
        return len(fact.sources) > known

    async def _next_query(self, fact: Fact) -> str:
        ruling = await self._judge.ask(QUERY, claim=fact.text, queries="\n".join(fact.queries), evidence=fact.evidence)
        return str(ruling.value)

    async def _rate(self, facts: list[Fact]) -> None:
        sourced = []
        for fact in facts:
            if fact.sources:
                sourced.append(fact)
            else:
                fact.rule(Ruling("not_supported", "The search found nothing."))
        claims = [{"claim": fact.text, "evidence": fact.evidence} for fact in sourced]
        for fact, ruling in zip(sourced, await self._ask_each(SUPPORT, claims), strict=True):
            fact.rule(ruling)

    async def _ask_each(
        self, judgement: Judgement, items: list[dict[str, str]], **shared: str
    ) -> list[Ruling | Unscored]:
        if self._follows_paper:
            return await settle(self._judge.ask(judgement, **shared, **item) for item in items)
        return await self._judge.ask_each(judgement, items, **shared)


def _in_groups(members: list[T], size: int) -> list[list[T]]:
    return [members[start : start + size] for start in range(0, len(members), size)]


def _excerpt(facts: list[Fact], response: str) -> str:
    """Were a long response sent whole for each of its facts, the cost would grow with the square of its length."""
    if len(response) <= _LONGEST_WHOLE:
        return response
    first = min(fact.start for fact in facts)
    start = max(first - _EARLIER_CHARACTERS, 0)
    end = max(fact.end for fact in facts)
    around = response[start:end][-_LONGEST_WHOLE:]
    if start == 0:
        return around
    opening = response[: min(start, _OPENING_CHARACTERS)]
    return f"{opening} […] {around}"
