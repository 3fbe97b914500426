"""Tests on paired differences, one for each case, where a negative difference is a change for the worse."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from pytest_llmeval.stats.intervals import Floats, highest_mean, lowest_mean, t_quantile

_NORMAL = NormalDist()
_FINEST_STEP = 1 / 2520  # every fraction of up to ten repeats is a multiple of it
_MOST_STEPS = 16_384
_MOST_EXACT = 1000
"""With more changed cases than this, their sum is as good as normal."""


def sign_test(worse: int, better: int) -> float:
    """McNemar's exact test, one-sided: the chance of this many changes for the worse if both ways were as likely."""
    return binomial_tail(worse, worse + better, 0.5)


def binomial_tail(count: int, tries: int, chance: float) -> float:
    """The chance of at least this count."""
    terms = []
    for hits in range(count, tries + 1):
        log_ways = math.lgamma(tries + 1) - math.lgamma(hits + 1) - math.lgamma(tries - hits + 1)
        terms.append(math.exp(log_ways + hits * math.log(chance) + (tries - hits) * math.log1p(-chance)))
    return min(1.0, math.fsum(terms))


def sign_flip_test(differences: Floats) -> float:
    """The paired permutation test, one-sided. It is worked out, not drawn, so a worse case never raises it."""
    changed = np.sort(differences[np.abs(differences) > 1e-12])
    sizes = np.abs(changed)
    only_signs_differ = not len(changed) or np.ptp(sizes) < 1e-9 * sizes.max()
    if only_signs_differ:
        return sign_test(int((changed < 0).sum()), int((changed > 0).sum()))
    if len(changed) > _MOST_EXACT:
        return _NORMAL.cdf(float(changed.sum() / np.sqrt(np.square(changed).sum())))
    steps = (sizes / _grid_step(sizes)).round().astype(int)
    gained = steps[changed > 0].sum()
    # The chance of each total gain up to that seen, as one change after another goes either way.
    chances = np.zeros(gained + 1)
    chances[0] = 1
    for size in steps[steps > 0].tolist():
        chances[size:] += chances[:-size].copy()
        chances /= 2
    return min(float(chances.sum()), 1.0)


def _grid_step(sizes: Floats) -> float:
    """A step of which every size is a multiple, unless it would take too many. Then the sizes are rounded."""
    finest_affordable = float(sizes.sum() / _MOST_STEPS)
    if sizes.min() < _FINEST_STEP or sizes.max() >= 1e6:
        return finest_affordable
    multiples = sizes / _FINEST_STEP
    if np.abs(multiples - multiples.round()).max() >= 1e-3:
        return finest_affordable
    common_divisor = float(np.gcd.reduce(multiples.round().astype(int)) * _FINEST_STEP)
    return max(finest_affordable, common_divisor)


class _Flips(NamedTuple):
    worse: float
    better: float
    n: int


def _count_flips(flips: Floats) -> _Flips:
    return _Flips(float(-flips[flips < 0].sum()), float(flips[flips > 0].sum()), len(flips))


def _tango_score(flips: _Flips, change: float) -> float:
    """Tango's (1998) score statistic for the hypothesis that a paired rate changed by `change`."""
    worse, better, n = flips
    # Under the hypothesis, the likeliest share of cases that get worse is the root of a quadratic.
    linear = -worse - better + (2 * n - better + worse) * change
    constant = -worse * change * (1 - change)
    share_worse = (math.sqrt(max(linear**2 - 8 * n * constant, 0)) - linear) / (4 * n)
    variance = n * (2 * share_worse + change * (1 - change))
    excess = better - worse - n * change
    if variance > 0:
        return excess / math.sqrt(variance)
    if excess:
        return math.copysign(math.inf, excess)
    return 0.0


def flip_p_value(flips: Floats, margin: float) -> float:
    """For differences of -1, 0 and 1, against the hypothesis that the rate dropped by `margin` at most."""
    if not margin:
        return sign_flip_test(flips)
    return _NORMAL.cdf(_tango_score(_count_flips(flips), -min(margin, 1)))


def tango_bound(flips: Floats, confidence: float) -> float:
    """The one-sided lower bound of a paired rate's change."""
    counted = _count_flips(flips)
    z = _NORMAL.inv_cdf(confidence)
    ruled_out = -1.0
    plausible = float(flips.mean())
    for _ in range(40):
        change = (ruled_out + plausible) / 2
        if _tango_score(counted, change) > z:
            ruled_out = change
        else:
            plausible = change
    return ruled_out


def lower_bound(differences: Floats, confidence: float, floor: float) -> float:
    """The same for scores. `floor` is the worst change that a case can make, or infinite."""
    has_floor = math.isfinite(floor)
    # So few cases could all lie above their median by chance.
    are_too_few = 0.5 ** len(differences) > 1 - confidence
    if are_too_few and not has_floor:
        return -math.inf
    # Empirical likelihood is too sure of itself on few cases, and with a third less error it covers.
    z = t_quantile(1 - (1 - confidence) * 2 / 3, max(len(differences) - 1, 4))
    if has_floor:
        return lowest_mean(differences, z, floor)
    return lowest_mean(differences, z)


def margin_p_value(differences: Floats, margin: float, ceiling: float) -> float:
    """For scores, against the hypothesis that the mean dropped by `margin` at most."""
    # Bisect for the largest z at which even the upper bound is a greater drop than that.
    shown = 0.0
    not_shown = 8.0
    for _ in range(16):
        z = (shown + not_shown) / 2
        if highest_mean(differences, z, ceiling) < -margin:
            shown = z
        else:
            not_shown = z
    return _NORMAL.cdf(-shown)


def cases_to_settle(differences: Floats, tolerance: float, margin: float, alpha: float) -> int | None:
    """About how many cases like these would either rule out the tolerance or make the drop significant."""
    drop = -float(differences.mean())
    deviation = float(differences.std())

    def cases_to_show(gap: float, confidence: float) -> float:
        if gap > 1e-9:
            return (_NORMAL.inv_cdf(confidence) * deviation / gap) ** 2
        return math.inf

    needed = min(cases_to_show(tolerance - drop, 0.95), cases_to_show(drop - margin, 1 - alpha))
    if needed == math.inf:
        return None
    # The estimate is rough, so it errs on the high side, and never asks for only a few more.
    return max(math.ceil(1.2 * needed), math.ceil(1.5 * len(differences)), 10)


def holm(p_values: list[float]) -> list[float]:
    """Adjusted so that the chance of any false alarm among them all is that of one."""
    count = len(p_values)
    smallest_first = sorted(range(count), key=lambda position: p_values[position])
    adjusted = [1.0] * count
    highest = 0.0
    for rank, position in enumerate(smallest_first):
        highest = max(highest, p_values[position] * (count - rank))
        adjusted[position] = min(highest, 1.0)
    return adjusted


class Wager:
    """A test that may be read after every case (Ville's inequality): it bets that cases get worse, and a fair game
    multiplies its stake by 1/alpha with a chance of alpha at most."""

    _BETS = (0.25, 0.5, 0.75)

    def __init__(self) -> None:
        self._wealth = [0.1, 0.8, 0.1]  # a stake of 1, split among the bets

    def observe(self, difference: float) -> None:
        """`difference` lies between -1 and 1."""
        self._wealth = [wealth * (1 - bet * difference) for wealth, bet in zip(self._wealth, self._BETS, strict=True)]

    def establishes_drop(self, alpha: float) -> bool:
        return sum(self._wealth) * alpha >= 1


class WagerOnHeadroom:
    """The same the other way: it bets that cases clear a limit, with a tenth of its stake on each of ten bets."""

    _BETS = np.linspace(0.095, 0.95, 10)
    _ENOUGH = 20
    """Times its stake, which a fair game reaches once in as many."""

    def __init__(self) -> None:
        self._log_wealth = np.zeros(len(self._BETS))

    def observe(self, headroom: float) -> None:
        """`headroom` is at least -1."""
        self._log_wealth += np.log1p(self._BETS * max(headroom, -1))

    @property
    def is_won(self) -> bool:
        return bool(np.logaddexp.reduce(self._log_wealth) >= math.log(self._ENOUGH * len(self._BETS)))
