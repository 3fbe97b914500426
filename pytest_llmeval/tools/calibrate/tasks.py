"""The judgements that can be calibrated: their fields, their labels, and the trivial rules that a judge should beat."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pytest_llmeval.checks.base import Check
from pytest_llmeval.checks.grounded import faithful
from pytest_llmeval.checks.judged import abstains, correct, rating, supported
from pytest_llmeval.checks.preference import better
from pytest_llmeval.checks.rubrics import rubric
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.kinds.case import REFERENCE_NAMES, Case
from pytest_llmeval.kinds.labels import NO_ANSWER, SPELLINGS
from pytest_llmeval.model.calls import Inputs
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.tools.calibrate import rules
from pytest_llmeval.tools.calibrate.rules import TrivialRule

_ANSWER_NAMES = ("answer", "answers", "คำตอบ", "output")
FIELDS: dict[str, tuple[str, ...]] = {
    "question": Case.synonyms["question"],
    "context": ("contexts", "passages"),
    "reference": (*(name for name in REFERENCE_NAMES if name not in _ANSWER_NAMES), "references"),
    "answer": ("response", "actual_output", *_ANSWER_NAMES),
    "rubric": ("criterion",),
    "check": (),
    "claim": ("fact", "statement"),
    "evidence": (),
    "answer_a": ("output_1", "response_a", "answer_1"),
    "answer_b": ("output_2", "response_b", "answer_2"),
    "label": ("stance", "winner", "verdict", "correct", "abstained", "supported", "rating", "score", "human"),
}
PASS_OR_FAIL = {"pass": ("correct", *SPELLINGS["correct"]), "fail": ("incorrect", *SPELLINGS["incorrect"])}
_PREFERENCES = {"better": "A", "worse": "B", "both_bad": "tie"}
"""What the check `better` says of the first answer, as people would label the pair."""


class Opinion(NamedTuple):
    label: str
    """As people would write it."""
    reason: str


@dataclass(frozen=True)
class Task:
    check: Check
    required: tuple[str, ...]
    """The fields that an example needs. Length bias goes by the last."""
    spellings: Mapping[str, tuple[str, ...]]
    """Each label, and how people write it. The first is the one that yes stands for."""
    rules: Sequence[TrivialRule] = ()

    @property
    def judgement(self) -> Judgement:
        return self.check.judgements[0]

    @property
    def labels(self) -> list[str]:
        return list(self.spellings)

    @property
    def is_yes_or_no(self) -> bool:
        return len(self.spellings) == 2

    @property
    def is_rating(self) -> bool:
        return self.check is rating

    @property
    def is_preference(self) -> bool:
        return self.check is better

    def label_for(self, is_yes: bool) -> str:
        yes, no = self.labels
        return yes if is_yes else no

    def judgements(self, examples: Iterable[Inputs]) -> list[Judgement]:
        """All that the judge will be asked about these examples."""
        needed = list(self.check.judgements)
        if any(_is_unanswerable(inputs) for inputs in examples):
            needed += abstains.judgements
        return needed

    async def ask(self, inputs: Inputs, judge: Judging) -> Opinion:
        check = self.check
        if check is correct and _is_unanswerable(inputs):
            check = abstains
        case = {**inputs, "context": [inputs.get("context", "")], "than": inputs.get("answer_b")}
        score = await check(Sample(_judged_text(inputs)), case, judge)
        if self.is_yes_or_no:
            return Opinion(self.label_for(bool(score.passed)), score.reason)
        return Opinion(_PREFERENCES.get(score.label, score.label), score.reason)


def _is_unanswerable(inputs: Inputs) -> bool:
    return inputs.get("reference") == NO_ANSWER


def _judged_text(inputs: Inputs) -> str:
    for field in ("answer_a", "claim", "answer"):
        if field in inputs:
            return inputs[field]
    return ""


TASKS = {
    "better": Task(
        better,
        ("question", "answer_a", "answer_b"),
        {"A": ("1", "model_a", "left", "first"), "B": ("2", "model_b", "right", "second"), "tie": ("0", "both_bad")},
        [rules.LONGER_ANSWER],
    ),
    "supported": Task(
        supported,
        ("claim", "evidence"),
        {
            "supported": ("completely-support", "support", "supports", "entailment"),
            "not_supported": (
                "partially-support",
                "partially_supported",
                "refute",
                "refutes",
                "irrelevant",
                "unsupported",
                "contradiction",
                "neutral",
            ),
        },
        [rules.claim_overlap(share) for share in (0.5, 0.6, 0.7, 0.8, 0.9)],
    ),
    "correct": Task(correct, ("question", "answer"), SPELLINGS, [rules.STRING_MATCH]),
    "faithful": Task(
        faithful,
        ("context", "answer"),
        {"faithful": ("supported",), "hallucinated": ("unfaithful", "not_supported", "partially_supported")},
        [rules.answer_overlap(share) for share in (0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)],
    ),
    "rubric": Task(rubric, ("rubric", "answer"), PASS_OR_FAIL),
    "abstained": Task(abstains, ("question", "answer"), {"abstained": ("refused",), "answered": ()}),
    "rating": Task(rating, ("question", "answer"), {str(number): (f"{number}.0",) for number in range(1, 11)}),
}
