"""Scores one item: the kind evaluates it, and then the suite's checks follow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from pytest_llmeval.calls.trail import trail_of
from pytest_llmeval.checks.listing import run_checks
from pytest_llmeval.core.errors import Unscored, with_place
from pytest_llmeval.core.text import digest
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.findings import fields_for_checks, record
from pytest_llmeval.metrics.table import SCORES_OF_ANY_ANSWER
from pytest_llmeval.model.provenance import SIMULATED_USER
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample, as_one
from pytest_llmeval.suite.suite import Suite


async def score_item(suite: Suite, item: Item, judge: Judge, answers: Sequence[Sample] | None = None) -> Result:
    """With `answers`, no model is asked. It never raises: a failure leaves the result unscored."""
    result = suite.blank_result(item)
    if suite.policy.is_further_try(item.repeat):
        judge = judge.afresh(item.repeat)
    with trail_of(result, suite.config.checks):
        await _fill_in(result, suite, item, judge, answers)
    return result


async def _fill_in(result: Result, suite: Suite, item: Item, judge: Judge, answers: Sequence[Sample] | None) -> None:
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
    if has_answer:
        _measure(result)
    _note_further_inputs(suite, item, result)
    result.end_as(result.outcome, result.reason)  # a kind may have skipped it


def _measure(result: Result) -> None:
    answer = as_one(result.answers)
    for metric in SCORES_OF_ANY_ANSWER:
        if metric.read and metric.name in result.scores:
            with suppress(Exception):  # the score stays unknown, as it does for None
                result.scores[metric.name] = float(metric.read(answer))  # type: ignore[arg-type]


def _note_further_inputs(suite: Suite, item: Item, result: Result) -> None:
    """What reaches the system besides its prompt is a part of the exam too."""
    inputs = {}
    if item.case and item.model in suite.models and suite.models[item.model].reads_case:
        inputs = item.case.hashes_of(item.case.metadata)
    if getattr(item.case, "simulate", None):  # only some kinds' cases have this
        players = [[member.name, member.system, member.settings()] for member in suite.judges.panels["user"]]
        inputs[SIMULATED_USER] = digest(players, suite.judges.prompts.get("user"), length=6)
    if inputs:
        result.provenance.inputs = inputs | (result.provenance.inputs or {})


@contextmanager
def _unscored_on_failure(result: Result) -> Iterator[None]:
    try:
        yield
    except Unscored as failure:
        result.end_as("unscored", str(failure))
    except Exception as error:
        result.end_as("unscored", with_place(error))
