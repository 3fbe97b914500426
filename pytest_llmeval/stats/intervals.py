"""Estimates with 95% intervals, clustered where one case gives several observations."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Z95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None
    high: float | None
    n: int
    unscored: int = 0
    """Observations that were due and could not be made."""


NOTHING = Estimate(None, None, None, 0)


def t_quantile(probability: float, freedom: int) -> float:
    """Student's t for a probability above a half: exact to two degrees of freedom, then Abramowitz–Stegun 26.7.5."""
    if freedom == 1:
        return math.tan(math.pi * (probability - 0.5))
    if freedom == 2:
        return (2 * probability - 1) / math.sqrt(2 * probability * (1 - probability))
    z = NormalDist().inv_cdf(probability)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / math.pow(freedom, power) for power, term in enumerate(terms, 1))


def wilson(share: float, n: float) -> tuple[float, float]:
    spread = Z95**2 / n
    centre = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return (0.0 if share == 0 else centre - half), (1.0 if share == 1 else centre + half)


def index_of(keys: Sequence[Hashable]) -> NDArray[np.intp]:
    """Number the distinct keys in order of appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def _variance_of_mean(values: Floats, clusters: Sequence[Hashable] | None) -> tuple[float, int]:
    """The cluster-robust variance, and the number of clusters."""
    residuals = values - values.mean()
    sums = residuals if clusters is None else np.bincount(index_of(clusters), residuals)
    count = len(sums)
    variance = float(np.square(sums).sum()) / len(values) ** 2 * count / max(count - 1, 1)
    return (variance if variance > 1e-24 else 0.0), count


def rate(values: Sequence[float], clusters: Sequence[Hashable] | None = None) -> Estimate:
    """Wilson's interval, on the number of independent observations that the clusters are worth."""
    if not len(values):
        return NOTHING
    array = np.asarray(values, dtype=float)
    share = float(array.mean())
    variance, count = _variance_of_mean(array, clusters)
    worth = min(max(share * (1 - share) / variance, count), len(array)) if variance else count
    return Estimate(share, *wilson(share, worth), len(array))


def mean(
    values: Sequence[float],
    clusters: Sequence[Hashable] | None = None,
    scale: tuple[float, float] = (-math.inf, math.inf),
) -> Estimate:
    """Student's interval, kept within the scale."""
    if not len(values):
        return NOTHING
    array = np.asarray(values, dtype=float)
    centre = math.fsum(values) / len(array)
    variance, count = _variance_of_mean(array, clusters)
    bottom, top = scale
    if not variance and math.isfinite(top - bottom):
        # Identical scores do not prove certainty: this share of cases could lie anywhere and go unseen.
        unseen = 1 - 0.025 ** (1 / count)
        return Estimate(centre, centre - unseen * (centre - bottom), centre + unseen * (top - centre), len(array))
    if count == 1:
        return Estimate(centre, None, None, len(array))
    half = t_quantile(0.975, count - 1) * math.sqrt(variance)
    return Estimate(centre, max(bottom, centre - half), min(top, centre + half), len(array))


def quantile(values: Sequence[float], level: float, clusters: Sequence[Hashable] | None = None) -> Estimate:
    """Woodruff's interval: the interval of the share below the quantile, mapped back to values."""
    if not len(values):
        return NOTHING
    array = np.asarray(values, dtype=float)
    value = float(np.quantile(array, level))
    variance, count = _variance_of_mean((array <= value).astype(float), clusters)
    worth = min(max(level * (1 - level) / variance, count), len(array)) if variance else count
    low, high = wilson(level, worth)
    return Estimate(
        value,
        float(np.quantile(array, low, method="lower")),
        float(np.quantile(array, high, method="higher")),
        len(array),
    )


def percentile_interval(value: float, draws: Floats, n: int) -> Estimate:
    """The middle 95% of resampled values. Draws that are NaN had nothing to say."""
    known = draws[~np.isnan(draws)]
    if not len(known):
        return Estimate(value, None, None, n)
    low, high = np.quantile(known, [0.025, 0.975])
    return Estimate(value, min(float(low), value), max(float(high), value), n)
