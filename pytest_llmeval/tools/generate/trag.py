"""Drafts cases from a user's passages, and keeps those that pass a check."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.text import digest, is_near_duplicate
from pytest_llmeval.judge.judge import Judge, settle
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.prompts.answers import ANSWERABLE
from pytest_llmeval.judge.prompts.probes import either
from pytest_llmeval.judge.small import Draft, Probe, SmallForm, SmallJudge, one_line
from pytest_llmeval.model.calls import Inputs, Json
from pytest_llmeval.search.base import Hit

_MOST_ROUNDS = 5
_POOL = "The pool opens at 6 am and closes at 8 pm. A day ticket costs 5 euros."
_ASKED = "Text: {{context}}\nAlready asked: {{earlier}}"
_STYLE = (
    "Word it as a customer would, in the language of the context, so that it makes sense to someone who has not seen "
    "the context. It must differ from the earlier questions. Give the question as the query."
)
_IS_IN_TEXT = Probe(
    "Text: {{context}}\n\nQuestion: {{question}}\n\nDoes the text give the answer to the question? Reply Yes or No.",
    yes=({"context": _POOL, "question": "When does the pool close?"},),
    no=({"context": _POOL, "question": "How deep is the pool?"},),
)


async def _leaves_open(judge: SmallJudge, inputs: Inputs) -> Json:
    return either(await judge.probability(_IS_IN_TEXT, **inputs), "fail", "pass")


def _asking(name: str, task: str, example: str) -> Judgement:
    draft = Draft(task, _ASKED, (({"context": _POOL, "earlier": ""}, example),), 32, "\n")
    return Judgement(name, f"{task} {_STYLE}", ("context", "earlier"), field="query", small=one_line("query", draft))


_ASK = {
    True: _asking(
        "draft_answerable",
        "Write one question that the context clearly answers.",
        "How much is a day ticket for the pool?",
    ),
    False: _asking(
        "draft_unanswerable",
        "Write one question on the context's own subject, about a detail that the context neither states nor implies.",
        "How much is a yearly ticket for the pool?",
    ),
}
_ANSWER_TASK = "Answer the question from the context alone, briefly and completely, in the language of the question."
_ANSWER = Judgement(
    "draft_reference",
    f"{_ANSWER_TASK} Give the answer as the fact.",
    ("context", "question"),
    field="fact",
    small=one_line(
        "fact",
        Draft(
            _ANSWER_TASK,
            "Text: {{context}}\nQuestion: {{question}}",
            (({"context": _POOL, "question": "When does the pool open?"}, "At 6 am."),),
            48,
            "\n",
        ),
    ),
)
_LEAVES_OPEN = Judgement(
    "check_unanswerable",
    "The question is meant to be unanswerable from the context.\n"
    "- pass: the context neither states nor implies the answer, and general knowledge does not settle it.\n"
    "- fail: a careful reader could answer it.",
    ("context", "question"),
    ("pass", "fail"),
    small=SmallForm(_leaves_open, (_IS_IN_TEXT,)),
)
JUDGEMENTS = (*_ASK.values(), _ANSWER, _LEAVES_OPEN, ANSWERABLE)


class Drafter:
    def __init__(self, judge: Judge, passages: Sequence[Hit], seed: int) -> None:
        self.cases: list[dict[str, Any]] = []
        self.dropped: Counter[str] = Counter()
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
        """Passages take turns. It gives up, short of the count, when rounds bring nothing new."""
        wanted, barren = len(self.cases) + count, 0
        while len(self.cases) < wanted and barren < _MOST_ROUNDS:
            before, size = len(self.cases), min(wanted - len(self.cases), len(self._passages))
            passages = [self._passages[(self._turn + step) % len(self._passages)] for step in range(size)]
            self._turn += size
            for case in await settle(self._one(passage, answerable) for passage in passages):
                if isinstance(case, Unscored):
                    self.dropped["failed calls"] += 1
                    self.failure = case
                elif case is None:
                    self.dropped["failed checks"] += 1
                elif is_near_duplicate(case["question"], (each["question"] for each in self.cases)):
                    self.dropped["duplicates"] += 1
                else:
                    self.cases.append(case)
            barren = barren + 1 if len(self.cases) == before else 0

    async def _one(self, passage: Hit, answerable: bool) -> dict[str, Any] | None:
        ask, context = self._judge.ask, f"{passage.title}\n{passage.text}".strip()
        question = (await ask(_ASK[answerable], {"context": context, "earlier": "\n".join(self._asked[passage])})).value
        self._asked[passage].append(question)
        inputs, reference = {"context": context, "question": question}, ""
        if answerable:
            reference = (await ask(_ANSWER, inputs)).value
        verdict = await (ask(ANSWERABLE, {**inputs, "answer": reference}) if answerable else ask(_LEAVES_OPEN, inputs))
        if verdict.value not in ("correct", "pass"):
            return None
        return {
            "question": question,
            "reference": reference,
            "answerable": answerable,
            "context": context,
            "source": passage.url,
        }
