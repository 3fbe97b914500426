"""Drafts cases from a user's passages, and keeps those that pass a check."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.text import digest, is_near_duplicate
from pytest_llmeval.judge.judge import Judge, settle
from pytest_llmeval.judge.judgement import BuiltIn, Judgement
from pytest_llmeval.judge.prompts.answers import ANSWERABLE
from pytest_llmeval.search.base import Hit

_MOST_BARREN_ROUNDS = 5


def _asking(name: str) -> Judgement:
    return Judgement(name, BuiltIn(name), inputs=("context", "earlier"), field="query")


_ASK_ANSWERABLE = _asking("draft_answerable")
_ASK_UNANSWERABLE = _asking("draft_unanswerable")
_ANSWER = Judgement(
    "draft_reference",
    BuiltIn("draft_reference"),
    inputs=("context", "question"),
    field="fact",
)
_LEAVES_OPEN = Judgement(
    "check_unanswerable",
    BuiltIn("check_unanswerable"),
    inputs=("context", "question"),
    labels=("pass", "fail"),
)
JUDGEMENTS = (_ASK_ANSWERABLE, _ASK_UNANSWERABLE, _ANSWER, _LEAVES_OPEN, ANSWERABLE)


@dataclass(frozen=True)
class DraftedCase:
    """Its fields are the columns of the file."""

    question: str
    reference: str
    answerable: bool
    context: str
    source: str


class Drafter:
    def __init__(self, judge: Judge, passages: Sequence[Hit], seed: int) -> None:
        self.cases: list[DraftedCase] = []
        self.dropped: Counter[str] = Counter()
        """By cause."""
        self.failure: Unscored | None = None
        self._judge = judge
        self._passages = sorted(passages, key=lambda passage: digest(seed, passage.text))
        self._asked: dict[Hit, list[str]] = {passage: [] for passage in passages}
        self._turn = 0

    async def draft(self, count: int) -> None:
        unanswerable = (count + 1) // 3
        await self._draft(count - unanswerable, answerable=True)
        await self._draft(unanswerable, answerable=False)

    async def _draft(self, count: int, answerable: bool) -> None:
        """It gives up, short of the count, when several rounds in a row bring nothing new."""
        draft_one = self._answerable_case if answerable else self._unanswerable_case
        wanted = len(self.cases) + count
        barren_rounds = 0
        while len(self.cases) < wanted and barren_rounds < _MOST_BARREN_ROUNDS:
            before = len(self.cases)
            passages = self._next_passages(wanted - before)
            for outcome in await settle(draft_one(passage) for passage in passages):
                self._keep_or_drop(outcome)
            if len(self.cases) > before:
                barren_rounds = 0
            else:
                barren_rounds += 1

    def _next_passages(self, most: int) -> list[Hit]:
        """Passages take turns, and none comes twice in a round."""
        passages = []
        for _ in range(min(most, len(self._passages))):
            passages.append(self._passages[self._turn % len(self._passages)])
            self._turn += 1
        return passages

    def _keep_or_drop(self, outcome: DraftedCase | Unscored | None) -> None:
        if isinstance(outcome, Unscored):
            self.dropped["failed calls"] += 1
            self.failure = outcome
        elif outcome is None:
            self.dropped["failed checks"] += 1
        elif is_near_duplicate(outcome.question, [case.question for case in self.cases]):
            self.dropped["duplicates"] += 1
        else:
            self.cases.append(outcome)

    async def _answerable_case(self, passage: Hit) -> DraftedCase | None:
        """None if the context does not bear out the reference that was written for it."""
        context = _context(passage)
        question = await self._new_question(_ASK_ANSWERABLE, passage)
        inputs = {"context": context, "question": question}
        reference = await self._judge.ask(_ANSWER, inputs)
        check = await self._judge.ask(ANSWERABLE, {**inputs, "answer": reference.value})
        if check.value != "correct":
            return None
        return DraftedCase(question, reference.value, answerable=True, context=context, source=passage.url)

    async def _unanswerable_case(self, passage: Hit) -> DraftedCase | None:
        """None if the context answers the question after all."""
        context = _context(passage)
        question = await self._new_question(_ASK_UNANSWERABLE, passage)
        check = await self._judge.ask(_LEAVES_OPEN, {"context": context, "question": question})
        if check.value != "pass":
            return None
        return DraftedCase(question, reference="", answerable=False, context=context, source=passage.url)

    async def _new_question(self, asking: Judgement, passage: Hit) -> str:
        earlier = self._asked[passage]
        ruling = await self._judge.ask(asking, {"context": _context(passage), "earlier": "\n".join(earlier)})
        question: str = ruling.value
        earlier.append(question)
        return question


def _context(passage: Hit) -> str:
    return f"{passage.title}\n{passage.text}".strip()
