"""Once merged, a baseline that its own system does not meet would fail the next change, however innocent."""

from collections import defaultdict
from typing import NamedTuple

from pytest_llmeval.gate.rules import gated_checks
from pytest_llmeval.metrics.systems import scores_vary
from pytest_llmeval.model.contract import Measure
from pytest_llmeval.model.decision import Decision
from pytest_llmeval.model.reasons import BaselineOutdated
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
    gated = {*run.policy.baseline_rules, *gated_checks(run)}
    can_ask_again = run.info.most_rounds > 1
    is_steady = can_ask_again and not (kept.varies or scores_vary(run.results))
    for measure, cases in kept.promises:
        metric = run.metrics.get(measure.metric)
        if metric is None or metric.name not in gated or metric.best != 1 or not cases:
            continue
        missing = _always_missing(run, measure, set(cases))
        is_sure = is_steady or any(len(tries) >= _MISSES_TO_BE_SURE for tries in missing)
        if missing and (is_sure or binomial_tail(len(missing), len(cases), _SLIPS_BY_CHANCE) < _RARELY):
            reason = BaselineOutdated(metric.name, len(missing))
            outdated = Decision(id="baseline-outdated", metric="baseline", status="inconclusive", reason=reason)
            return Promises([outdated], {})
        if can_ask_again and measure.model not in run.info.saved_models:
            wanted |= {tries[0].id: 1 for tries in missing}
    return Promises([], wanted)


def _always_missing(run: SuiteRun, measure: Measure, cases: set[str]) -> list[list[Result]]:
    """The tries of each such case."""
    by_case: dict[str, dict[int, Result]] = defaultdict(dict)
    for pair in run.pairs:
        now = pair.now
        if now.case in cases and (now.model, now.prompt or "") == (measure.model, measure.prompt):
            by_case[now.case] |= {result.repeat: result for result in (now, *pair.follow_ups)}
    every_case = [list(tries.values()) for tries in by_case.values()]
    return [tries for tries in every_case if all(_has_missed(result, measure.metric) for result in tries)]


def _has_missed(result: Result, metric: str) -> bool:
    return result.scores.get(metric) == 0 or result.has_raised
