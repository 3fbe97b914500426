"""What an answer's own context shows: whether it invents, whether retrieval worked, and so where a miss comes from."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_llmeval.checks.base import CaseFields
from pytest_llmeval.checks.grounded import context_recall, faithful
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.text import digest
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.trag.relevance import Grades, ids_as_graded, spelled_like
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.notice import Notice, note
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.stats import retrieval

FAITHFULNESS = [
    Metric("faithfulness", min_coverage=0.5, leaves_out_refusals=True),
    Metric("hallucination_rate", is_rate=True, lower_is_better=True, min_coverage=0.5, leaves_out_refusals=True),
]
CONTEXT_RECALL = Metric("context_recall", is_rate=True)
_NO_IDS = (
    "its passages have no ids. Return each as {'id': ..., 'text': ...}; a reply that an earlier release stored needs "
    "--llmeval-refresh=answers"
)


@dataclass(frozen=True)
class Ranking:
    """The retrieval metrics, as a suite has set them."""

    cutoffs: list[int]
    least_grade: float
    asked_for: Collection[str]

    @cached_property
    def names(self) -> list[str]:
        return retrieval.names(self.cutoffs)

    def score(self, answer: Sample, grades: Grades, result: Result) -> bool | None:
        """Returns whether any relevant passage was retrieved, or None if the answer does not tell."""
        result.provenance.relevance = digest(grades, self.cutoffs, self.least_grade, length=10)
        if answer.context_ids and answer.context_aliases:
            answer.context_ids = ids_as_graded(answer.context_ids, answer.context_aliases, grades)
        grades = spelled_like(answer.context_ids or (), grades)
        result.grades = result.evidence["relevant_ids"] = grades
        if answer.context_ids is None and answer.context != []:
            if any(name in self.asked_for for name in self.names):
                raise Unscored(_NO_IDS)
            for name in self.names:
                result.scores.pop(name, None)
            return None
        measures = retrieval.measures(answer.context_ids or [], grades, self.cutoffs, self.least_grade)
        result.scores |= measures
        return measures["mrr"] > 0


async def score_faithfulness(answer: Sample, verdict: str, case: CaseFields, evaluation: Evaluation) -> None:
    """An answer that abstains, or states nothing, is left out of both metrics."""
    result = evaluation.result
    score = None
    if verdict not in ("abstained", "empty"):
        score = await faithful(answer, case, evaluation)
    if score is None or score.value is None:
        del result.scores["faithfulness"]
        del result.scores["hallucination_rate"]
        return
    result.scores["faithfulness"] = score.value
    result.scores["hallucination_rate"] = float(not score.passed)
    if not score.passed:
        reason = f"{result.reason}\n{score.reason}" if result.outcome == "bad" else score.reason
        result.decide(False, reason)


async def score_context(answer: Sample, case: CaseFields, evaluation: Evaluation) -> None:
    score = await context_recall(answer, case, evaluation)
    evaluation.result.scores[CONTEXT_RECALL.name] = float(score.passed)


def notes_on(results: Sequence[Result], measures_faithfulness: bool) -> list[Notice]:
    by_model: dict[str, list[Result]] = {}
    for result in results:
        by_model.setdefault(result.model, []).append(result)
    notes: list[Notice] = []
    for model, of_model in by_model.items():
        notes += _note_blame(model, of_model)
        notes += _note_unknown_ids(model, of_model)
        if measures_faithfulness:
            notes += _note_left_out(model, of_model)
    return notes


def _note_blame(model: str, results: list[Result]) -> Iterator[Notice]:
    blamed = Counter(result.blame for result in results if result.blame)
    if blamed:
        causes = f"{blamed['retrieval']:,} retrieval, {blamed['generation']:,} generation"
        yield note("blame", f"Blame for the answerable misses of {model}: {causes}.")


def _note_unknown_ids(model: str, results: list[Result]) -> Iterator[Notice]:
    example = None
    for result in results:
        if result.scores.get("mrr") is None:
            continue
        if result.scores["mrr"]:
            return
        example = example or result.answers[0].context_ids
    if example:
        text = f"No id that {model} returned, such as '{example[0]}', is a relevant one. Check their spelling."
        yield note("no-id-is-relevant", text)


def _note_left_out(model: str, results: list[Result]) -> Iterator[Notice]:
    left_out = [result for result in results if "faithfulness" not in result.scores]
    if left_out:
        text = f"Faithfulness leaves out {len(left_out):,} of the answers of {model}, which abstain or state nothing."
        yield note("faithfulness-leaves-out", text)
