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
        self._judge, self._search = judge, search
        self._evidence: Json = {}
        self._version = judge.judges.version
        self._agreements: list[bool] = []
        self.served: dict[str, str] = {}
        """The version that each judge said it was."""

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
        rulings = await self._judge.ask_each(judgement, shared, items, batch_size)
        return [self._noted(each) if isinstance(each, Ruling) else each for each in rulings]

    async def grade(self, judgement: Judgement, **inputs: str) -> Ruling:
        """Ask, and keep the ruling in the evidence."""
        ruling = await self.ask(judgement, **inputs)
        kept = self.evidence.setdefault("verdicts", [])
        kept.append(ruling.evidence(judgement))
        kept.sort(key=lambda each: ("rating" in each, each["judgement"]))
        return ruling

    def scores_alone(self, judgement: Judgement) -> bool:
        """Local judges score one answer at a time, so they have no seat bias that could be measured."""
        judges = self._judge.judges
        by_likelihood = judgement.name not in judges.prompts and all(
            each.scores_labels for each in judges.panel(judgement)
        )
        return by_likelihood or judges.infers(judgement.role)

    def _noted(self, ruling: Ruling) -> Ruling:
        if ruling.is_of_earlier_method:
            self._version = self._version.partition("+")[0]
        self.served |= ruling.served
        votes = [vote for vote in ruling.votes if isinstance(vote, str)]
        self._agreements += [one == other for one, other in combinations(votes, 2)]
        return ruling

    async def search(self, query: str) -> list[Hit]:
        if self._search is None:
            raise Unscored("no search engine is set. Add `search` to llmeval.yaml")
        reply, _ = await self._judge.broker.call(self._search, search_request(query), "search")
        return read_hits(reply)
