"""Estimates with 95% intervals, clustered where one case gives several observations."""

import math
from collections.abc import Hashable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pytest_llmeval.model.estimate import NOTHING, Estimate

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
Z95 = NormalDist().inv_cdf(0.975)
# Times, costs and counts have a long tail, which a sample has seldom shown whole. It may reach this many times as far.
_UNSEEN_TAIL = 2


class Bounds(NamedTuple):
    low: float
    high: float


class _Spread(NamedTuple):
    variance: float
    """Of the mean."""
    clusters: int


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


def wilson(share: float, n: float, z: float = Z95) -> Bounds:
    spread = z**2 / n
    centre = (share + spread / 2) / (1 + spread)
    half_width = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    # Rounding must not leave a share of none, or of all, outside its own interval.
    low = 0.0 if share == 0 else centre - half_width
    high = 1.0 if share == 1 else centre + half_width
    return Bounds(low, high)


def index_of(keys: Sequence[Hashable]) -> Indexes:
    """Number the distinct keys in order of appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def _spread_of_mean(values: Floats, clusters: Sequence[Hashable] | None) -> _Spread:
    """The cluster-robust variance. Without clusters, each value is one."""
    residuals = values - values.mean()
    by_cluster = residuals if clusters is None else np.bincount(index_of(clusters), residuals)
    count = len(by_cluster)
    variance = float(np.square(by_cluster).sum()) / len(values) ** 2 * count / max(count - 1, 1)
    return _Spread(variance if variance > 1e-24 else 0.0, count)  # anything less is rounding


def rate(values: Sequence[float], clusters: Sequence[Hashable] | None = None) -> Estimate:
    """Wilson's interval, on the number of independent observations that the clusters are worth."""
    if not len(values):
        return NOTHING
    array = np.asarray(values, dtype=float)
    share = float(array.mean())
    spread = _spread_of_mean(array, clusters)
    effective_n: float = spread.clusters
    if spread.variance:
        as_noisy_as = share * (1 - share) / spread.variance
        effective_n = min(max(as_noisy_as, spread.clusters), len(array))
    low, high = wilson(share, effective_n)
    return Estimate(share, low, high, len(array))


def lowest_mean(values: Floats, z: float, floor: float = math.inf) -> float:
    """The empirical-likelihood bound (Owen, 1988): the lowest mean of any reweighting that the sample leaves likely.

    Weight may also go to `floor`, a value that is possible though it was not seen. So the bound holds for skewed and
    identical values, and it never rises when a value falls. This maximises its dual, which is concave.
    """
    distinct, counts = np.unique(values, return_counts=True)
    shares = counts / len(values)
    slack = z * z / 2 / len(values)  # the log-likelihood that a reweighting may lose, for each value
    edge = min(float(distinct[0]), floor)
    heights = distinct - edge
    span = float(distinct[-1]) - edge
    if span < 1e-12:
        return edge
    # Bisect on the log of the dual's distance below the edge, in spans.
    low = -30.0
    high = 12.0
    for _ in range(24):
        middle = (low + high) / 2
        distance = span * math.exp(middle)
        gaps = heights + distance
        geometric_mean = math.exp(float(shares @ np.log(gaps)) - slack)
        is_still_rising = geometric_mean * float(shares @ (1 / gaps)) > 1
        if is_still_rising:
            low = middle
        else:
            high = middle
    return edge + geometric_mean - distance


def highest_mean(values: Floats, z: float, ceiling: float = -math.inf) -> float:
    """The same the other way."""
    return -lowest_mean(-values, z, -ceiling)


def mean(
    values: Sequence[float],
    clusters: Sequence[Hashable] | None = None,
    scale: tuple[float, float] = (-math.inf, math.inf),
) -> Estimate:
    """Student's interval if the scale has no end. Values near an end are skewed, and get empirical likelihood's."""
    if not len(values):
        return NOTHING
    array = np.asarray(values, dtype=float)
    n = len(array)
    centre = math.fsum(values) / n
    spread = _spread_of_mean(array, clusters)
    bottom, top = scale
    has_both_ends = math.isfinite(top - bottom)
    if spread.clusters == 1 and not has_both_ends:
        return Estimate(centre, None, None, n)
    least_freedom = 4 if has_both_ends else 1
    t = t_quantile(0.975, max(spread.clusters - 1, least_freedom))
    if not math.isfinite(bottom):
        half_width = t * math.sqrt(spread.variance)
        return Estimate(centre, centre - half_width, centre + half_width, n)

    independent = array
    if clusters is not None:  # one value for each cluster, which pulls on the mean as the cluster does
        independent = centre + np.bincount(index_of(clusters), array - centre) * spread.clusters / n
    ceiling = top
    if not math.isfinite(top):
        ceiling = bottom + _UNSEEN_TAIL * (float(independent.max()) - bottom)
    low = min(max(lowest_mean(independent, t, bottom), bottom), centre)
    high = max(min(highest_mean(independent, t, ceiling), top), centre)
    # Values that all lie at the bottom tell nothing of how high one can be.
    return Estimate(centre, low, high if ceiling > bottom else None, n)


def quantile_bounds(values: Floats, level: float, z: float, effective_n: float) -> Bounds:
    """The order statistics that enclose a quantile. An end that the sample is too small to reach is infinite."""
    n = len(values)
    by_rank = np.concatenate([[-math.inf], np.sort(values), [math.inf]])
    # The share of values below the quantile gets the wider of Wilson's interval and the normal one.
    by_wilson = wilson(level, effective_n, z)
    half_width = z * math.sqrt(level * (1 - level) / effective_n)
    lowest_share = min(by_wilson.low, level - half_width)
    highest_share = max(by_wilson.high, level + half_width)
    low = float(by_rank[max(math.floor(lowest_share * n + 0.5), 0)])
    chance_that_all_are_below = level**effective_n
    if chance_that_all_are_below > NormalDist().cdf(-z):
        return Bounds(low, math.inf)
    return Bounds(low, float(by_rank[min(math.ceil(highest_share * n + 0.5), n)]))


def value_at(values: Sequence[float] | Floats, level: float) -> float:
    """The same as `np.quantile`, whose first call imports numpy.ma, for a hundredth of a short run's time."""
    return float(np.interp(level * (len(values) - 1), np.arange(len(values)), np.sort(values)))


def quantile(values: Sequence[float], level: float, clusters: Sequence[Hashable] | None = None) -> Estimate:
    """Of values from zero up. Its clusters are worth one observation each, which is on the safe side."""
    if not len(values):
        return NOTHING
    array = np.asarray(values, dtype=float)
    effective_n = len(set(clusters)) if clusters else len(array)
    bounds = quantile_bounds(array, level, Z95, effective_n)
    high = bounds.high if math.isfinite(bounds.high) else None
    return Estimate(value_at(array, level), max(bounds.low, 0.0), high, len(array))


def percentile_interval(value: float, draws: Floats, n: int) -> Estimate:
    """The middle 95% of resampled values. Draws that are NaN had nothing to say."""
    known = draws[~np.isnan(draws)]
    if not len(known):
        return Estimate(value, None, None, n)
    low, high = np.quantile(known, [0.025, 0.975])
    return Estimate(value, min(float(low), value), max(float(high), value), n)
