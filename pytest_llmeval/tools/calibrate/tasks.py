"""The judgements that can be calibrated: their fields, their labels, and the trivial rules that a judge should beat."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from pytest_llmeval.checks.base import Check
from pytest_llmeval.checks.grounded import faithful
from pytest_llmeval.checks.judged import abstains, correct, rating, supported
from pytest_llmeval.checks.preference import better
from pytest_llmeval.core.text import trigrams, words_only
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.kinds.case import REFERENCE_NAMES, Case
from pytest_llmeval.kinds.labels import NO_ANSWER, SPELLINGS
from pytest_llmeval.model.calls import Inputs
from pytest_llmeval.model.sample import Sample

_ANSWER_NAMES = ("answer", "answers", "คำตอบ", "output")
FIELDS: dict[str, tuple[str, ...]] = {
    "question": Case.synonyms["question"],
    "context": ("contexts", "passages"),
    "reference": (*(name for name in REFERENCE_NAMES if name not in _ANSWER_NAMES), "references"),
    "answer": ("response", "actual_output", *_ANSWER_NAMES),
    "claim": ("fact", "statement"),
    "evidence": (),
    "answer_a": ("output_1", "response_a", "answer_1"),
    "answer_b": ("output_2", "response_b", "answer_2"),
    "label": ("stance", "winner", "verdict", "correct", "abstained", "supported", "rating", "score", "human"),
}


@dataclass(frozen=True)
class Task:
    check: Check
    required: tuple[str, ...]
    spellings: Mapping[str, tuple[str, ...]]
    """Each label, and how people write it. The first is the one that yes stands for."""
    rules: Mapping[str, Callable[[Inputs], str]] = field(default_factory=dict)

    @property
    def judgement(self) -> Judgement:
        return self.check.judgements[0]

    def judgements(self, examples: Iterable[Inputs]) -> list[Judgement]:
        unanswerable = any(inputs.get("reference") == NO_ANSWER for inputs in examples)
        return [*self.check.judgements, *(abstains.judgements if unanswerable else ())]

    async def ask(self, inputs: Inputs, judge: Judging) -> tuple[str, str]:
        """The check's label as people would write it, and its reason."""
        sample = Sample(inputs.get("answer_a", inputs.get("claim", inputs.get("answer", ""))))
        case = {**inputs, "context": [inputs.get("context", "")], "than": inputs.get("answer_b")}
        check = abstains if self.check is correct and inputs.get("reference") == NO_ANSWER else self.check
        score, labels = await check(sample, case, judge), list(self.spellings)
        if len(labels) == 2:
            return labels[not score.passed], score.reason
        return {"better": "A", "worse": "B", "both_bad": "tie"}.get(score.label, score.label), score.reason


def _string_match(inputs: Inputs) -> str:
    answer = words_only(inputs["answer"])
    aliases = filter(None, map(words_only, inputs.get("reference", "").split("/")))
    return "correct" if any(alias in answer for alias in aliases) else "incorrect"


def _overlap_rule(share: float) -> Callable[[Inputs], str]:
    def rule(inputs: Inputs) -> str:
        spaced = inputs["claim"].count(" ") * 15 > len(inputs["claim"])
        claim, evidence = (
            set(words_only(inputs[n]).split()) if spaced else trigrams(inputs[n]) for n in ("claim", "evidence")
        )
        return "supported" if len(claim & evidence) >= share * len(claim) else "not_supported"

    return rule


def _faithful_overlap(share: float) -> Callable[[Inputs], str]:
    rule = _overlap_rule(share)
    return lambda inputs: (
        "faithful"
        if rule({"claim": inputs["answer"], "evidence": inputs["context"]}) == "supported"
        else "hallucinated"
    )


def _longer(inputs: Inputs) -> str:
    return "A" if len(inputs["answer_a"]) >= len(inputs["answer_b"]) else "B"


TASKS = {
    "better": Task(
        better,
        ("question", "answer_a", "answer_b"),
        {"A": ("1", "model_a", "left", "first"), "B": ("2", "model_b", "right", "second"), "tie": ("0", "both_bad")},
        {"the longer answer": _longer},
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
        {f"word overlap of {share:.0%}": _overlap_rule(share) for share in (0.5, 0.6, 0.7, 0.8, 0.9)},
    ),
    "correct": Task(
        correct,
        ("question", "answer"),
        SPELLINGS,
        {"string match": _string_match},
    ),
    "faithful": Task(
        faithful,
        ("context", "answer"),
        {"faithful": ("supported",), "hallucinated": ("unfaithful", "not_supported", "partially_supported")},
        {f"word overlap of {share:.0%}": _faithful_overlap(share) for share in (0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)},
    ),
    "abstained": Task(abstains, ("question", "answer"), {"abstained": ("refused",), "answered": ()}),
    "rating": Task(rating, ("question", "answer"), {str(n): (f"{n}.0",) for n in range(1, 11)}),
}
