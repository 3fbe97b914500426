"""How far the mean of these very cases moves by chance. Only the spread between their tries enters it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from pytest_llmeval.gate.change import CaseValues, Change
from pytest_llmeval.stats.tries import variance

_LEAST_KNOWN = 0.8


class Spread:
    def __init__(self, change: Change, before: list[float], now: list[float]) -> None:
        """`before` and `now` have the variance of one try, for each case."""
        self._change = change
        self._before = before
        self._now = now
        self._inflation = _inflation_by_contexts(change.cases)

    @classmethod
    def of(cls, change: Change) -> "Spread | None":
        """None unless most cases have several tries on a side. A side with one try goes by the other's."""
        own = [(variance(case.before), variance(case.now)) for case in change.cases]
        known = [fmean(side for side in sides if side is not None) for sides in own if sides != (None, None)]
        if not known or len(known) < _LEAST_KNOWN * len(own):
            return None
        usual = fmean(known)
        before = [_first_known(earlier, later, usual) for earlier, later in own]
        now = [_first_known(later, earlier, usual) for earlier, later in own]
        return cls(change, before, now)

    @property
    def error_between_baselines(self) -> float:
        """If the same system were recorded again."""
        cases = self._change.cases
        of_one = sum(own / len(case.before) for own, case in zip(self._before, cases, strict=True))
        return math.sqrt(2 * self._inflation * of_one) / len(cases)

    def error_if_dropped(self, drop: float) -> float:
        """With the spread that such a drop would bring, if that is more than was seen: a steady case would waver."""
        return self._error(self._before, [self._now, self._thinned_by(drop)])

    def error_if_unchanged(self, drop: float, is_baseline_exact: bool) -> float:
        """Where the rounds have shown no spread of today's, it is taken to be that of this drop."""
        if is_baseline_exact:
            return self._error(self._before, [self._now, self._thinned_by(drop)])
        pooled = []
        for case, before, now in zip(self._change.cases, self._before, self._now, strict=True):
            weights = [len(case.before) - 1, len(case.now) - 1]
            pooled.append(fmean([before, now], weights) if any(weights) else before)
        is_unseen = not any(pooled) or all(len(case.now) == 1 for case in self._change.cases)
        return self._error(pooled, [pooled, self._thinned_by(drop) if is_unseen else self._now])

    def _thinned_by(self, drop: float) -> list[float]:
        """If each try failed outright with the same small chance."""
        change = self._change
        chance = min(drop / change.room_to_fall, 0.5) if change.room_to_fall else 0
        levels = abs(change.before - change.metric.worst).tolist()
        return [(1 - chance) * (own + chance * level**2) for own, level in zip(self._before, levels, strict=True)]

    def _error(self, before: list[float], candidates_for_now: list[list[float]]) -> float:
        cases = self._change.cases
        of_before = sum(own / len(case.before) for own, case in zip(before, cases, strict=True))
        of_now = 0.0
        for now in candidates_for_now:
            of_now = max(of_now, sum(own / len(case.now) for own, case in zip(now, cases, strict=True)))
        return math.sqrt(self._inflation * (of_before + of_now)) / len(cases)


def _first_known(own: float | None, other: float | None, usual: float) -> float:
    if own is not None:
        return own
    return usual if other is None else other


def _inflation_by_contexts(cases: Sequence[CaseValues]) -> float:
    """Questions on one context may miss in the same rounds, and their total then varies more."""
    by_context = defaultdict(list)
    for case in cases:
        if context := case.evidence.now[0].result.cluster:
            by_context[context].append(case.before)
    together = 0.0
    apart = 0.0
    for members in by_context.values():
        together += variance([sum(of_round) for of_round in zip(*members, strict=False)]) or 0
        apart += sum(variance(tries) or 0 for tries in members)
    return max(together / apart, 1) if apart else 1
