"""The user's own tests as a kind: their pass rate, and the judgements that they can ask for."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_llmeval.judge.general import RUBRIC, SNAPSHOT
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.kinds.arena.judgements import BATTLE, DEFAULT_CRITERIA
from pytest_llmeval.kinds.arena.play import compare
from pytest_llmeval.kinds.base import Kind
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.metrics import Metric
from pytest_llmeval.kinds.safe.kind import Safe, SafeConfig
from pytest_llmeval.kinds.trag.case import TragCase
from pytest_llmeval.kinds.trag.judgements import ANSWERABLE, UNANSWERABLE
from pytest_llmeval.suite.config import SuiteConfig

KIND = "test"


class Assertions(Kind[SuiteConfig, TragCase]):
    """pytest runs these items, so it has nothing to evaluate."""

    case_type = TragCase

    def metrics(self) -> list[Metric]:
        return [Metric("pass_rate", is_rate=True, is_verdict=True)]


@dataclass(frozen=True)
class Check:
    """One method of the `llmeval` fixture. `run` decides the evaluation's result, and returns the label."""

    judgements: Sequence[Judgement]
    run: Callable[[Evaluation, dict[str, Any]], Awaitable[str]]
    uses_search: bool = False


def _graded(judgement: Judgement) -> Check:
    async def run(evaluation: Evaluation, inputs: dict[str, Any]) -> str:
        if not inputs["answer"].strip():
            evaluation.result.decide(False, "The answer is empty.")
            return "empty"
        texts = {**inputs, "context": "\n\n".join(inputs.get("context", ()))}
        verdict = await evaluation.grade(judgement, **{name: texts.get(name, "") for name in judgement.inputs})
        evaluation.result.decide(verdict.value == judgement.labels[0], verdict.reason)
        return str(verdict.value)

    return Check([judgement], run)


async def _factual(evaluation: Evaluation, inputs: dict[str, Any]) -> str:
    config = SafeConfig(kind="safe", min_precision=inputs["min_precision"], max_steps=1 if inputs["context"] else None)
    await Safe(config).check_text(evaluation, inputs["question"], inputs["answer"])
    return "supported" if evaluation.result.outcome == "good" else "not_supported"


async def _better(evaluation: Evaluation, inputs: dict[str, Any]) -> str:
    texts = {
        "criteria": inputs["criteria"] or DEFAULT_CRITERIA,
        "question": inputs["question"],
        "reference": inputs["reference"],
    }
    winner, verdicts = await compare(evaluation, (inputs["answer"], inputs["than"]), (False, True), **texts)
    evaluation.result.evidence["verdicts"] = verdicts
    reason = (
        "The two seat orders disagree." if verdicts[0]["winner"] != verdicts[1]["winner"] else verdicts[0]["reason"]
    )
    evaluation.result.decide(winner == "model_a", str(reason))
    return {"model_a": "better", "model_b": "worse"}.get(winner, winner)


CHECKS = {
    "correct": _graded(ANSWERABLE),
    "abstains": _graded(UNANSWERABLE),
    "rubric": _graded(RUBRIC),
    "snapshot": _graded(SNAPSHOT),
    "factual": Check(Safe(SafeConfig(kind="safe")).judgements_needed(), _factual, uses_search=True),
    "better": Check([BATTLE], _better),
}
