"""What an answer's own context shows: whether it invents, whether retrieval worked, and so where a miss comes from."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pytest_llmeval.checks.base import CaseFields
from pytest_llmeval.checks.grounded import context_recall, faithful
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.trag.relevance import Grades
from pytest_llmeval.model.metric import Metric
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
    cutoffs: list[int]
    least_grade: float
    asked_for: Collection[str]

    def score(self, answer: Sample, grades: Grades, result: Result) -> bool | None:
        """Whether any relevant passage was retrieved."""
        names = retrieval.names(self.cutoffs)
        if answer.context_ids is None and answer.context != []:
            if any(name in self.asked_for for name in names):
                raise Unscored(_NO_IDS)
            result.scores = {name: value for name, value in result.scores.items() if name not in names}
            return None
        result.scores |= (found := retrieval.measures(answer.context_ids or [], grades, self.cutoffs, self.least_grade))
        return found["mrr"] > 0


async def score_faithfulness(answer: Sample, case: CaseFields, evaluation: Evaluation) -> None:
    result = evaluation.result
    score = None if result.data["verdict"] in ("abstained", "empty") else await faithful(answer, case, evaluation)
    if score is None or score.value is None:
        del result.scores["faithfulness"], result.scores["hallucination_rate"]
        return
    result.scores |= {"faithfulness": score.value, "hallucination_rate": float(not score.passed)}
    if not score.passed:
        result.decide(False, score.reason if result.outcome != "bad" else f"{result.reason}\n{score.reason}")


async def score_context(answer: Sample, case: CaseFields, evaluation: Evaluation) -> None:
    evaluation.result.scores[CONTEXT_RECALL.name] = float((await context_recall(answer, case, evaluation)).passed)


def notes_on(results: Sequence[Result], measures_faithfulness: bool) -> list[str]:
    notes = []
    for model in dict.fromkeys(result.model for result in results):
        own = [result for result in results if result.model == model]
        if (blamed := Counter(result.blame for result in own if result.blame)).total():
            causes = f"{blamed['retrieval']:,} retrieval, {blamed['generation']:,} generation"
            notes.append(f"Blame for the answerable misses of {model}: {causes}.")
        ranked = [result for result in own if result.scores.get("mrr") is not None and result.answers[0].context_ids]
        if ranked and not any(result.scores["mrr"] for result in ranked):
            example = (ranked[0].answers[0].context_ids or [""])[0]
            notes.append(f"No id that {model} returned, such as '{example}', is a relevant one. Check their spelling.")
        if silent := measures_faithfulness and sum("faithfulness" not in result.scores for result in own):
            notes.append(
                f"Faithfulness leaves out {silent:,} of the answers of {model}, which abstain or state nothing."
            )
    return notes
