"""What a check is given to judge with: the judges, the search engine, and a record of what they said."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.judge.judge import BATCH_SIZE, Judge
from pytest_llmeval.judge.judgement import Judgement, Ruling
from pytest_llmeval.model.calls import Inputs, Json
from pytest_llmeval.search.base import Hit, SearchEngine, read_hits, search_request


class Judging:
    def __init__(self, judge: Judge, search: SearchEngine[Any] | None = None) -> None:
        self.served: dict[str, str] = {}
        """The version that each judge said it was."""
        self.has_ruled = False
        self.unrated_facts: int | None = None
        """None until an answer's facts have been checked."""
        self._judge = judge
        self._search = search
        self._evidence: Json = {}
        self._version = judge.judges.version
        self._agreements: list[bool] = []
        self._handed_on: list[bool] = []

    @property
    def evidence(self) -> Json:
        """What a reader needs in order to check the score."""
        return self._evidence

    @property
    def judge_version(self) -> str:
        return self._version

    async def ask(self, judgement: Judgement, **inputs: str) -> Ruling:
        return self._noted(await self._judge.ask(judgement, inputs))

    async def ask_each(
        self, judgement: Judgement, items: Sequence[Inputs], batch_size: int = BATCH_SIZE, /, **shared: str
    ) -> list[Ruling | Unscored]:
        """One ruling for each item, with up to `batch_size` of them to a call."""
        outcomes = await self._judge.ask_each(judgement, shared, items, batch_size)
        for outcome in outcomes:
            if isinstance(outcome, Ruling):
                self._noted(outcome)
        return outcomes

    async def grade(self, judgement: Judgement, **inputs: str) -> Ruling:
        """Ask, and keep the ruling in the evidence."""
        ruling = await self.ask(judgement, **inputs)
        verdicts = self.evidence.setdefault("verdicts", [])
        verdicts.append(ruling.evidence(judgement))
        # Replies come in any order, and the evidence must be the same in every run. Ratings go last.
        verdicts.sort(key=lambda verdict: ("rating" in verdict, verdict["judgement"]))
        return ruling

    def scores_alone(self, judgement: Judgement) -> bool:
        """An NLI judge scores one answer at a time, so it has no seat bias that could be measured."""
        return self._judge.judges.infers(judgement.role)

    async def search(self, query: str) -> list[Hit]:
        if self._search is None:
            raise Unscored("no search engine is set. Add `search` to llmeval.yaml")
        reply, _ = await self._judge.broker.call(self._search, search_request(query), "search")
        return read_hits(reply)

    def _noted(self, ruling: Ruling) -> Ruling:
        if ruling.was_stored_whole:
            self._version = self._judge.judges.version_of_stored_verdicts
        self.has_ruled = True
        self.served |= ruling.served
        if ruling.was_handed_on is not None:
            self._handed_on.append(ruling.was_handed_on)
        labels = [vote for vote in ruling.votes if isinstance(vote, str)]
        for one, other in combinations(labels, 2):
            self._agreements.append(one == other)
        return ruling
