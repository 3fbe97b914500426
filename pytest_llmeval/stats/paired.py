"""Tests on paired differences, one for each case, where a negative difference is a change for the worse."""

import math
from statistics import NormalDist

import numpy as np

from pytest_llmeval.stats.intervals import Floats, t_quantile

_NORMAL = NormalDist()
_RESAMPLES = 20_000
_MOST_SIZES = 200


def sign_test(worse: int, better: int) -> float:
    """McNemar's exact test, one-sided: the chance of this many changes for the worse if both ways were as likely."""
    changed = worse + better
    whole = math.lgamma(changed + 1) - changed * math.log(2)
    terms = (math.exp(whole - math.lgamma(k + 1) - math.lgamma(changed - k + 1)) for k in range(worse, changed + 1))
    return min(1.0, math.fsum(terms))


def sign_flip_test(differences: Floats, seed: int = 0) -> float:
    """The paired permutation test, one-sided. It is exact where all changes are of one size."""
    changed = differences[np.abs(differences) > 1e-12]
    sizes, counts = np.unique(np.abs(changed).round(9), return_counts=True)
    if len(sizes) <= 1:
        return sign_test(int((changed < 0).sum()), int((changed > 0).sum()))
    if len(sizes) > _MOST_SIZES:  # so many terms that their sum is normal
        return _NORMAL.cdf(float(changed.sum() / np.sqrt(np.square(changed).sum())))
    heads = np.random.default_rng(seed).binomial(counts, 0.5, (_RESAMPLES, len(sizes)))
    as_low = int(((2 * heads - counts) @ sizes <= changed.sum() + 1e-6).sum())
    return (as_low + 1) / (_RESAMPLES + 1)


def tango_score(worse: float, better: float, n: int, change: float) -> float:
    """Tango's (1998) score statistic for the hypothesis that a paired rate changed by `change`."""
    linear = -worse - better + (2 * n - better + worse) * change
    constant = -worse * change * (1 - change)
    share_worse = (math.sqrt(max(linear**2 - 8 * n * constant, 0)) - linear) / (4 * n)
    variance = n * (2 * share_worse + change * (1 - change))
    excess = better - worse - n * change
    return excess / math.sqrt(variance) if variance > 0 else math.copysign(math.inf, excess) if excess else 0.0


def _moves(differences: Floats) -> tuple[float, float, int]:
    return float(-differences[differences < 0].sum()), float(differences[differences > 0].sum()), len(differences)


def drop_p_value(differences: Floats, margin: float, is_rate: bool, seed: int = 0) -> float:
    """Against the hypothesis that the mean dropped by `margin` at most."""
    if is_rate and margin:
        return _NORMAL.cdf(tango_score(*_moves(differences), -min(margin, 1)))
    return sign_flip_test(differences + margin, seed)


def lower_bound(differences: Floats, confidence: float, is_rate: bool) -> float:
    """The one-sided bound of the mean difference: Tango's for rates, Student's for scores."""
    if not is_rate:
        if len(differences) < 2:
            return -math.inf
        error = float(differences.std(ddof=1)) / math.sqrt(len(differences))
        return float(differences.mean()) - t_quantile(confidence, len(differences) - 1) * error
    moves, z = _moves(differences), _NORMAL.inv_cdf(confidence)
    low, high = -1.0, float(differences.mean())
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if tango_score(*moves, middle) > z else (low, middle)
    return low


def cases_to_settle(differences: Floats, tolerance: float, margin: float, alpha: float) -> int | None:
    """About how many cases like these would either rule out the tolerance or make the drop significant."""
    drop, spread = -float(differences.mean()), float(differences.std())
    gaps = ((tolerance - drop, 0.95), (drop - margin, 1 - alpha))
    needs = [(_NORMAL.inv_cdf(level) * spread / gap) ** 2 for gap, level in gaps if gap > 1e-9]
    return max(math.ceil(1.2 * min(needs)), math.ceil(1.5 * len(differences)), 10) if needs else None


def holm(p_values: list[float]) -> list[float]:
    """Adjusted so that the chance of any false alarm among them all is that of one."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, position in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, p_values[position] * (len(p_values) - rank))
        adjusted[position] = min(highest, 1.0)
    return adjusted


class Wager:
    """A test that may be read after every case (Ville's inequality): it bets that cases get worse, and a fair game
    multiplies its stake by 1/alpha with a chance of alpha at most."""

    _BETS = (0.25, 0.5, 0.75)

    def __init__(self) -> None:
        self._wealth = [0.1, 0.8, 0.1]

    def observe(self, difference: float) -> None:
        """`difference` lies between -1 and 1."""
        self._wealth = [wealth * (1 - bet * difference) for wealth, bet in zip(self._wealth, self._BETS, strict=True)]

    def establishes_drop(self, alpha: float) -> bool:
        return sum(self._wealth) * alpha >= 1
