"""The suites that an acceptance is not about. A noisy one always has some cases that dip, and those are no losses."""

from collections.abc import Mapping

from pytest_llmeval.baseline.accept import fallen_cases
from pytest_llmeval.baseline.drift import Shift, shifts_in
from pytest_llmeval.gate.gate import decide
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.decision import Conditions
from pytest_llmeval.model.metric import Source
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.suite.suite import Suite

_DRIFT_BY_CHANCE = 0.04
_DIP_BY_CHANCE = 0.5
"""Both are shares of a metric's scale: the first of the suite's mean, and the second of one case's."""


def untouched_suites(runs: Mapping[Suite, SuiteRun], own: Mapping[Suite, Baseline]) -> set[Suite]:
    """Empty unless another suite has a loss, so that an acceptance is never spent on nothing."""
    if len(runs) < 2:
        return set()
    untouched = {suite for suite, run in runs.items() if _has_lost_nothing(run, own[suite])}
    return untouched if len(untouched) < len(runs) else set()


def _has_lost_nothing(run: SuiteRun, own: Baseline) -> bool:
    """Since its baseline, or in the plain updates that made that."""
    if not own.results:
        return True
    if own.unaccepted or decide([run], Conditions()).status != "passed":
        return False
    contract = run.info.contract
    shifts = list(shifts_in(run, dict(contract.drift) if contract.is_with_base else own.drift))
    fallen = fallen_cases(own.results, shifts)
    for shift in shifts:
        model, prompt, name = shift.measure
        best = {case: fallen.get((model, prompt, case), {}).get(name) for case in shift.cases}
        if not _is_by_chance(shift, best):
            return False
    return True


def _is_by_chance(shift: Shift, best: Mapping[str, float | None]) -> bool:
    if shift.metric.source is not Source.SCORES or not shift.metric.is_bounded:
        return not shift.drift
    dips = [abs(score - shift.cases[case].now) for case, score in best.items() if score is not None]
    span = shift.metric.span
    return shift.drift <= _DRIFT_BY_CHANCE * span and max(dips, default=0) < _DIP_BY_CHANCE * span
