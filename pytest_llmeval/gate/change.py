"""How a metric changed over paired cases, with what is missing taken one way or the other."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from itertools import chain
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np

from pytest_llmeval.gate.evidence import CaseEvidence
from pytest_llmeval.metrics.observation import Observation
from pytest_llmeval.model.decision import CaseState
from pytest_llmeval.model.metric import ROUNDING, Metric
from pytest_llmeval.stats import paired
from pytest_llmeval.stats.intervals import Floats, index_of, quantile_bounds

# A tail can grow anywhere above the old quantile, so it is looked for at each of these multiples of it.
_TAIL_MULTIPLES = (1, 1.5, 2, 4)
# Two bounds, one on each side, add up to more than their own confidence.
_EACH_SIDE = 0.78
_BY_CONTEXTS_ALONE = 0.01


class Assuming(Enum):
    """What is taken for the tries that have no value."""

    NOTHING = auto()
    """They are left out."""
    BEST = auto()
    """Whatever most favours this run. A refusal is never taken for a good answer, so it is left out."""
    WORST = auto()
    """Whatever least favours it."""


class CaseValues(NamedTuple):
    evidence: CaseEvidence
    before: list[float]
    now: list[float]


def change_in(metric: Metric, cases: Sequence[CaseEvidence], assuming: Assuming) -> "Change":
    filled = []
    for case in cases:
        values = _filled_in(metric, case, assuming)
        if values.before and values.now:
            filled.append(values)
    if metric.quantile is not None:
        return QuantileChange(metric, filled)
    return Change(metric, filled, edits_offset_each_other=assuming is Assuming.BEST)


def _filled_in(metric: Metric, case: CaseEvidence, assuming: Assuming) -> CaseValues:
    if assuming is Assuming.WORST:
        before = [seen.at_best(metric) for seen in case.before]
        now = [seen.at_worst(metric) for seen in case.now]
    elif assuming is Assuming.BEST:
        before = [seen.at_worst(metric) for seen in case.before if not _is_bare_refusal(seen)]
        now = [seen.at_best(metric) for seen in case.now if not _is_bare_refusal(seen)]
    else:
        before = [seen.value for seen in case.before if seen.value is not None]
        now = [seen.value for seen in case.now if seen.value is not None]
    return CaseValues(case, before, now)


def _is_bare_refusal(seen: Observation) -> bool:
    return seen.value is None and seen.is_refusal


class Change:
    """Of a mean. A gain is positive and a drop is a loss, whichever way the metric runs."""

    def __init__(self, metric: Metric, cases: list[CaseValues], edits_offset_each_other: bool = False) -> None:
        self.metric = metric
        self.cases = cases
        self._edits_offset_each_other = edits_offset_each_other
        self.before, self.now = self._means(evenly=False)
        """Each case's mean on each side."""

        names = [case.evidence.now[0].case for case in cases]
        contexts = [case.evidence.now[0].result.cluster for case in cases]
        self._unit_of_case = index_of(names)
        self._context_of_case = index_of([context or name for name, context in zip(names, contexts, strict=True)])
        self.units = len(set(self._unit_of_case.tolist()))

        is_one_try_each = self.units == len(cases) and all(len(case.before) == len(case.now) == 1 for case in cases)
        self._are_flips = metric.is_rate and is_one_try_each and bool(np.isin([self.before, self.now], (0, 1)).all())

    def _means(self, evenly: bool) -> tuple[Floats, Floats]:
        """With `evenly`, over as many tries of a case on one side as on the other."""
        rows = []
        for case in self.cases:
            tries = min(len(case.before), len(case.now)) if evenly else None
            rows.append((fmean(case.before[:tries]), fmean(case.now[:tries])))
        table = np.array(rows).reshape(-1, 2)
        before = table[:, 0]
        return before, self._without_unearned_gains(before, table[:, 1])

    def _without_unearned_gains(self, before: Floats, now: Floats) -> Floats:
        """An edited case may show a loss, and never a gain.

        Chance moves cases both ways, so its losses alone would look like a drop. To fail a run, the edited cases
        therefore have to show a loss taken together.
        """
        is_edited = np.array([case.evidence.state is CaseState.EDITED for case in self.cases], dtype=bool)
        gains = self.metric.sign * (now - before)
        if not self._edits_offset_each_other:
            return np.where(is_edited & (gains > 0), before, now)
        return np.where(is_edited, before, now) if gains[is_edited].sum() > 0 else now

    @property
    def level_before(self) -> float:
        return float(self.before.mean())

    @property
    def level_now(self) -> float:
        return float(self.now.mean())

    @property
    def gains(self) -> Floats:
        return (self.metric.sign * (self.now - self.before)).round(12)

    @property
    def drop(self) -> float:
        return self.metric.sign * (self.level_before - self.level_now)

    @property
    def room_to_fall(self) -> float:
        return abs(self.level_before - self.metric.worst)

    def relative(self, drop: float) -> float:
        """For times, as a share of the earlier one."""
        return drop / max(self.level_before, 1e-9) if self.metric.is_time else drop

    def is_nothing_worse(self, margin: float) -> bool:
        """Times always vary, so within the margin they are the same."""
        slack = self.before * margin if self.metric.is_time else 0
        return bool((self.gains + slack).min() >= 0)

    @property
    def is_widespread(self) -> bool:
        """Questions on one context may miss together, so a drop in a few contexts may be one accident each."""
        by_context = np.bincount(self._context_of_case, self.gains)
        if len(by_context) == self.units:
            return True
        is_in_most = 2 * int((by_context < -ROUNDING).sum()) > len(by_context)
        return is_in_most or paired.sign_flip_test(by_context.astype(float)) <= _BY_CONTEXTS_ALONE

    def p_value(self, margin: float) -> float:
        """Against the hypothesis that it dropped by `margin` at most. For times, that is a share."""
        before, now = self._testable_means()
        gains = self.metric.sign * (now - before)
        if self._are_flips:
            return paired.flip_p_value(gains, margin)
        if margin and self.metric.is_bounded:
            return paired.margin_p_value(self._weighted_by_unit(gains), margin, self.metric.span - self.room_to_fall)
        slack = margin * before if self.metric.is_time else margin
        return paired.sign_flip_test(self._summed_by_unit(gains + slack))

    def _testable_means(self) -> tuple[Floats, Floats]:
        """Under no change, a mean of ten repeats less a single try is lopsided. Only like with like can be tested."""
        if all(len(case.before) == len(case.now) for case in self.cases):
            return self.before, self.now
        return self._means(evenly=True)

    def largest_drop(self, confidence: float) -> float:
        """That the cases leave possible. For times, as a share."""
        gains = self._gains_less_one_accident()
        if self._are_flips:
            return -paired.tango_bound(gains, confidence)
        return self.relative(-paired.lower_bound(self._weighted_by_unit(gains), confidence, -self.room_to_fall))

    def smallest_drop(self, confidence: float) -> float:
        if self._are_flips:
            return paired.tango_bound(-self.gains, confidence)
        # However high these cases stood, another could have risen as far as one of them can fall.
        room_to_rise = self.metric.span if self.metric.is_bounded else abs(self.level_before - self.metric.best)
        return self.relative(paired.lower_bound(-self._weighted_by_unit(self.gains), confidence, -room_to_rise))

    def _gains_less_one_accident(self) -> Floats:
        """Where questions share contexts, the one that rose most may have flaked in the baseline."""
        gains = self.gains
        by_context = np.bincount(self._context_of_case, gains)
        if 1 < len(by_context) < self.units and by_context.max() > 0:
            rose = (self._context_of_case == by_context.argmax()) & (gains > 0)
            gains[rose] *= 1 - by_context.max() / gains[rose].sum()
        return gains

    def _summed_by_unit(self, gains: Floats) -> Floats:
        return np.bincount(self._unit_of_case, gains).astype(float)

    def _weighted_by_unit(self, gains: Floats) -> Floats:
        """Their mean is that of the cases."""
        return (self._summed_by_unit(gains) * self.units / len(gains)).round(12)


class QuantileChange(Change):
    """Of a quantile of times, which is taken over all the calls, repeats included."""

    def __init__(self, metric: Metric, cases: list[CaseValues]) -> None:
        super().__init__(metric, cases)
        self._quantile = metric.quantile or 0.5
        self._calls_before = np.fromiter(chain.from_iterable(case.before for case in cases), float)
        self._calls_now = np.fromiter(chain.from_iterable(case.now for case in cases), float)

    @property
    def level_before(self) -> float:
        return float(np.quantile(self._calls_before, self._quantile))

    @property
    def level_now(self) -> float:
        return float(np.quantile(self._calls_now, self._quantile))

    def p_value(self, margin: float) -> float:
        """Does a larger share of the calls pass a time at which the new quantile lies, or beyond it?"""
        smallest = 1.0
        for multiple in _TAIL_MULTIPLES:
            limit = self.level_before * multiple
            if limit < self.level_now / (1 + margin):
                gains = np.array([_fewer_slow_calls(case, limit, margin) for case in self.cases])
                smallest = min(smallest, paired.sign_flip_test(self._summed_by_unit(gains)) * len(_TAIL_MULTIPLES))
        return smallest

    def largest_drop(self, confidence: float) -> float:
        fastest_before, _ = self._bounds(self._calls_before, confidence)
        _, slowest_now = self._bounds(self._calls_now, confidence)
        return slowest_now / fastest_before - 1 if fastest_before > 0 else math.inf

    def smallest_drop(self, confidence: float) -> float:
        _, slowest_before = self._bounds(self._calls_before, confidence)
        fastest_now, _ = self._bounds(self._calls_now, confidence)
        return max(fastest_now, 0) / max(slowest_before, 1e-9) - 1

    def _bounds(self, calls: Floats, confidence: float) -> tuple[float, float]:
        return quantile_bounds(calls, self._quantile, _EACH_SIDE * NormalDist().inv_cdf(confidence), self.units)


def _fewer_slow_calls(case: CaseValues, limit: float, margin: float) -> float:
    """By how much the share of a case's calls that are over the limit has fallen."""
    tries = min(len(case.before), len(case.now))
    slow_before = sum(seconds > limit for seconds in case.before[:tries])
    slow_now = sum(seconds > limit * (1 + margin) for seconds in case.now[:tries])
    return (slow_before - slow_now) / tries
