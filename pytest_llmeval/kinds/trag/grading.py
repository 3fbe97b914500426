"""Evaluates one TRAG item: asks for the answer, has it graded and rated, and says what a miss is due to."""

from dataclasses import dataclass
from typing import NamedTuple

from pytest_llmeval.checks.base import CaseFields
from pytest_llmeval.checks.judged import abstains, correct, rating
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.judge.judge import settle
from pytest_llmeval.judge.prompts.answers import RATING
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.prompt import Prompt
from pytest_llmeval.kinds.trag.case import Constraints, TragCase
from pytest_llmeval.kinds.trag.grounding import CONTEXT_RECALL, Ranking, score_context, score_faithfulness
from pytest_llmeval.kinds.trag.prompts import OWN_FIELDS, messages_for
from pytest_llmeval.kinds.trag.relevance import Grades
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample


class Task(NamedTuple):
    """The `detail` of a TRAG item."""

    prompt: Prompt
    constraints: Constraints
    """The suite's, overridden by the case's."""
    grades: Grades | None
    """Of the case's relevant passages."""


@dataclass(frozen=True)
class Grader:
    ranking: Ranking
    rates: bool
    measures_faithfulness: bool

    async def evaluate(self, item: Item, evaluation: Evaluation) -> None:
        case: TragCase = item.case
        task: Task = item.detail
        result = evaluation.result
        answer = await _ask(item, evaluation)
        violations = task.constraints.violations(answer.text)
        if "constraint_rate" in result.scores:
            result.scores["constraint_rate"] = float(not violations)
        failures = []
        found_relevant = None
        if task.grades and "mrr" in result.scores:
            try:
                found_relevant = self.ranking.score(answer, task.grades, result)
            except Unscored as failure:
                failures.append(failure)
        failures += await self._judge(item, answer, evaluation)
        if violations and result.outcome == "good":
            result.decide(False, f"A constraint is broken: {'; '.join(violations)}.")
        if case.answerable and result.outcome == "bad":
            result.blame = _blame(result, found_relevant)
        # An answer known to be wrong stays wrong, though its rating is missing.
        if failures and result.outcome != "bad":
            raise failures[0]

    async def _judge(self, item: Item, answer: Sample, evaluation: Evaluation) -> list[Unscored]:
        """Asks the judge all its questions side by side, and returns those that failed."""
        case: TragCase = item.case
        task: Task = item.detail
        expected = dict(case)
        if not case.answerable:
            expected["reference"] = ""
        # An application is held to what it retrieved, and to the case's context only if it was given that.
        seen = expected if evaluation.models[item.model].is_given_context else {**expected, "context": []}
        questions = [self._grade(answer, expected, seen, evaluation)]
        if CONTEXT_RECALL.name in evaluation.result.scores:
            questions.append(score_context(answer, seen, evaluation))
        if self.rates:
            questions.append(_rate(answer, expected, task.constraints, evaluation))
        outcomes = await settle(questions)
        return [outcome for outcome in outcomes if isinstance(outcome, Unscored)]

    async def _grade(self, answer: Sample, case: CaseFields, seen: CaseFields, evaluation: Evaluation) -> None:
        result = evaluation.result
        if case["answerable"]:
            score = await correct(answer, case, evaluation)
            result.scores["answerable_accuracy"] = float(score.passed)
            result.scores["over_refusal"] = float(score.label in ("abstained", "empty"))
        else:
            score = await abstains(answer, case, evaluation)
            result.scores["unanswerable_accuracy"] = float(score.passed)
        result.data["verdict"] = score.label
        result.decide(score.passed, score.reason)
        if self.measures_faithfulness:
            await score_faithfulness(answer, score.label, seen, evaluation)


async def _ask(item: Item, evaluation: Evaluation) -> Sample:
    case: TragCase = item.case
    task: Task = item.detail
    evidence = evaluation.result.evidence
    evidence["reference"] = case.reference
    evidence["answerable"] = case.answerable
    takes_context = evaluation.models[item.model].takes_context
    messages = messages_for(task.prompt, case, task.constraints.instructions(), takes_context)
    columns = task.prompt.columns - OWN_FIELDS
    evaluation.result.provenance.inputs = case.hashes_of(sorted(columns)) if columns else {}
    answer = await evaluation.answer(item.model, case, messages)
    if case.context and not answer.context:
        was_sent = any(case.context[0] in message["content"] for message in messages)
        if not was_sent:  # so only the judge sees it, and a reader would not
            evidence["context"] = "\n\n".join(case.context)
    return answer


async def _rate(answer: Sample, case: CaseFields, constraints: Constraints, evaluation: Evaluation) -> None:
    note = "" if case["answerable"] else evaluation.edition.instructions("rating_unanswerable")
    score = await rating(answer, {**case, "constraints": constraints.instructions(), "note": note}, evaluation)
    scores = evaluation.result.scores
    for name in RATING.sub_ratings:  # a judge need not give the parts
        scores.pop(name, None)
    scores["judge_rating"] = score.value
    scores.update(score.parts)


def _blame(result: Result, found_relevant: bool | None) -> str | None:
    """Whether the context held the answer tells more than whether a relevant id was retrieved."""
    recall = result.scores.get(CONTEXT_RECALL.name)
    was_found = found_relevant if recall is None else bool(recall)
    if was_found is None:
        return None
    return "generation" if was_found else "retrieval"
