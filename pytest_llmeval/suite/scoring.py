"""Scores one item: the kind evaluates it, and then the suite's checks follow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pytest_llmeval.checks.listing import run_checks
from pytest_llmeval.core.errors import Unscored, with_place
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.findings import fields_for_checks, record
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.suite.suite import Suite


async def score_item(suite: Suite, item: Item, judge: Judge, answers: Sequence[Sample] | None = None) -> Result:
    """With `answers`, no model is asked. It never raises: a failure leaves the result unscored."""
    result = suite.blank_result(item)
    evaluation = Evaluation(result, judge, suite.models, suite.search, answers)
    checks = suite.checks.of(item.case)
    if checks:
        result.provenance.checks = checks.version()
    with _unscored_on_failure(result):
        await suite.kind.evaluate(item, evaluation)
    has_answer = result.answers and not evaluation.is_unanswered
    if checks and has_answer and not suite.kind.runs_checks:
        with _unscored_on_failure(result):
            findings = await run_checks(checks.whole, result.answers[0], fields_for_checks(item.case), evaluation)
            record(result, findings, is_whole_verdict=False)
    result.end_as(result.outcome, result.reason)  # a kind may have skipped it
    return result


@contextmanager
def _unscored_on_failure(result: Result) -> Iterator[None]:
    try:
        yield
    except Unscored as failure:
        result.end_as("unscored", str(failure))
    except Exception as error:
        result.end_as("unscored", with_place(error))
