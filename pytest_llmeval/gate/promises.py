"""The baseline that a change would merge. One that is too high would fail the next change, however innocent, and one
that is too low would pass it."""

from collections import defaultdict
from typing import NamedTuple

from pytest_llmeval.baseline.exams import Difference, difference, metrics_of
from pytest_llmeval.gate.rules import gated_checks
from pytest_llmeval.metrics.systems import scores_vary
from pytest_llmeval.model.contract import Measure
from pytest_llmeval.model.decision import Decision
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.reasons import (
    BaselineDeleted,
    BaselineOutdated,
    BaselineSetBack,
    BaselineTooLow,
    BrokenSinceAccepted,
    EditsNotRecorded,
    Reason,
)
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.stats.paired import binomial_tail

_SLIPS_BY_CHANCE = 0.09
_RARELY = 0.01
_MISSES_TO_BE_SURE = 6


class Promises(NamedTuple):
    broken: list[Decision]
    wanted: dict[str, int]
    """By the id of a first try that may have missed by chance, how many more it should get."""


def promises_in(run: SuiteRun) -> Promises:
    kept = run.info.contract.kept
    wanted: dict[str, int] = {}
    if not (kept and kept.promises and run.policy.rules):
        return Promises([], wanted)
    gated = _gated_metrics(run)
    can_ask_again = run.info.most_rounds > 1
    is_steady = can_ask_again and not (kept.varies or scores_vary(run.results))
    for measure, cases in kept.promises:
        metric = run.metrics.get(measure.metric)
        if metric is None or metric.name not in gated or metric.best != 1 or not cases:
            continue
        missing = _always_missing(run, measure, set(cases))
        is_askable = can_ask_again and measure.model not in run.info.saved_models
        if _is_beyond_chance(missing, metric.name, len(cases), is_steady, is_askable):
            return Promises([_outdated(BaselineOutdated(metric.name, len(missing)))], {})
        if is_askable:
            wanted |= {tries[0].id: 1 for tries in missing if _has_missed(tries[-1], metric.name)}
    return Promises([], wanted)


def _is_beyond_chance(
    missing: list[list[Result]], metric: str, promised: int, is_steady: bool, is_askable: bool
) -> bool:
    """A few tries that agree do not show a system to be steady, so that counts only where no more can be had."""
    if not missing:
        return False
    can_have_more = is_askable and all(tries[-1].is_scored for tries in missing)
    if is_steady and not can_have_more:
        return True
    if any(_misses_in(tries, metric) >= _MISSES_TO_BE_SURE for tries in missing):
        return True
    return binomial_tail(len(missing), promised, _SLIPS_BY_CHANCE) < _RARELY


def promises_withdrawn(run: SuiteRun) -> list[Decision]:
    kept = run.info.contract.kept
    if not (kept and run.policy.rules):
        return []
    if kept.is_deleted:
        return [_outdated(BaselineDeleted())]
    if kept.dropped_cases:
        return [_outdated(BaselineSetBack(kept.dropped_cases))]
    if kept.broken_since_accepted:
        return [_outdated(BrokenSinceAccepted(len(kept.broken_since_accepted)))]
    changed = {*run.info.contract.removed, *(pair.now.case for pair in run.pairs if _is_relabelled(pair, run))}
    if stranded := changed.intersection(kept.stranded):
        return [_outdated(EditsNotRecorded(len(stranded)))]
    gated = _gated_metrics(run)
    for measure, cases in kept.fallen:
        if measure.metric not in gated or run.metrics[measure.metric].best != 1:
            continue
        by_case = _tries_of(run, measure, set(cases))
        mended = sum(all(result.scores.get(measure.metric) == 1 for result in tries) for tries in by_case)
        if mended:
            return [_outdated(BaselineTooLow(measure.metric, mended))]
    return []


def _is_relabelled(pair: Pair, run: SuiteRun) -> bool:
    """One that is only reworded can go by its new wording from now on."""
    if not pair.edit:
        return False
    was = pair.earlier[0]
    return any(difference(metric, pair.now, was) is Difference.DEMAND for metric in metrics_of(was, run.metrics))


def _gated_metrics(run: SuiteRun) -> set[str]:
    return {*run.policy.baseline_rules, *gated_checks(run)}


def _outdated(reason: Reason) -> Decision:
    return Decision(id="baseline-outdated", metric="baseline", status="inconclusive", reason=reason)


def _always_missing(run: SuiteRun, measure: Measure, cases: set[str]) -> list[list[Result]]:
    """The tries of each such case. A later one that could not be scored does not clear it."""
    missing = []
    for tries in _tries_of(run, measure, cases):
        has_passed = any(result.is_scored and not _has_missed(result, measure.metric) for result in tries)
        if _has_missed(tries[0], measure.metric) and not has_passed:
            missing.append(tries)
    return missing


def _tries_of(run: SuiteRun, measure: Measure, cases: set[str]) -> list[list[Result]]:
    by_case: dict[str, dict[int, Result]] = defaultdict(dict)
    for pair in run.pairs:
        now = pair.now
        if now.case in cases and (now.model, now.prompt or "") == (measure.model, measure.prompt):
            by_case[now.case] |= {result.repeat: result for result in (now, *pair.follow_ups)}
    return [list(tries.values()) for tries in by_case.values()]


def _misses_in(tries: list[Result], metric: str) -> int:
    return sum(_has_missed(result, metric) for result in tries)


def _has_missed(result: Result, metric: str) -> bool:
    return result.scores.get(metric) == 0 or result.has_raised
