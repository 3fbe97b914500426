"""Estimates with 95% intervals, clustered where one case gives several observations."""

import math
from collections.abc import Hashable, Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from pytest_llmeval.model.estimate import NOTHING, Estimate

Floats = NDArray[np.float64]
Z95 = NormalDist().inv_cdf(0.975)
_UNSEEN_TAIL = 2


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


def wilson(share: float, n: float, z: float = Z95) -> tuple[float, float]:
    spread = z**2 / n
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


def lowest_mean(values: Floats, z: float, floor: float = math.inf) -> float:
    """The empirical-likelihood bound (Owen, 1988): the lowest mean of any reweighting that the sample leaves likely.

    Weight may also go to `floor`, a value that is possible though it was not seen. So the bound holds for skewed and
    identical values, and it never rises when a value falls. This maximises its dual, which is concave.
    """
    distinct, counts = np.unique(values, return_counts=True)
    shares, slack = counts / len(values), z * z / 2 / len(values)
    edge = min(float(distinct[0]), floor)
    heights, span = distinct - edge, float(distinct[-1]) - edge
    if span < 1e-12:
        return edge
    low, high = -30.0, 12.0  # the log of the dual's distance below the edge, in spans
    for _ in range(24):
        middle = (low + high) / 2
        gaps = heights + span * math.exp(middle)
        centre = math.exp(float(shares @ np.log(gaps)) - slack)
        low, high = (middle, high) if centre * float(shares @ (1 / gaps)) > 1 else (low, middle)
    return edge + centre - span * math.exp(middle)


def mean(
    values: Sequence[float],
    clusters: Sequence[Hashable] | None = None,
    scale: tuple[float, float] = (-math.inf, math.inf),
) -> Estimate:
    """Student's interval if the scale has no end. Values near an end are skewed, and get empirical likelihood's."""
    if not len(values):
        return NOTHING
    array = np.asarray(values, dtype=float)
    centre = math.fsum(values) / len(array)
    variance, count = _variance_of_mean(array, clusters)
    bottom, top = scale
    if count == 1 and not math.isfinite(top - bottom):
        return Estimate(centre, None, None, len(array))
    z = t_quantile(0.975, max(count - 1, 4 if math.isfinite(top - bottom) else 1))
    if not math.isfinite(bottom):
        return Estimate(centre, centre - z * math.sqrt(variance), centre + z * math.sqrt(variance), len(array))
    pulls = array if clusters is None else centre + np.bincount(index_of(clusters), array - centre) * count / len(array)
    # Times, costs and counts have a long tail, which a sample has seldom shown whole.
    ceiling = top if math.isfinite(top) else bottom + _UNSEEN_TAIL * (float(pulls.max()) - bottom)
    low, high = max(lowest_mean(pulls, z, bottom), bottom), min(-lowest_mean(-pulls, z, -ceiling), top)
    return Estimate(centre, min(low, centre), max(high, centre) if ceiling > bottom else None, len(array))


def quantile_bounds(values: Floats, level: float, z: float, worth: float) -> tuple[float, float]:
    """The order statistics that enclose a quantile. An end that the sample is too small to reach is infinite."""
    ordered = np.concatenate([[-math.inf], np.sort(values), [math.inf]])
    half = z * math.sqrt(level * (1 - level) / worth)
    low, high = wilson(level, worth, z)
    reaches_the_top = level**worth <= NormalDist().cdf(-z)
    first = max(math.floor(min(low, level - half) * len(values) + 0.5), 0)
    last = min(math.ceil(max(high, level + half) * len(values) + 0.5), len(values) + (not reaches_the_top))
    return float(ordered[first]), float(ordered[last if reaches_the_top else -1])


def quantile(values: Sequence[float], level: float, clusters: Sequence[Hashable] | None = None) -> Estimate:
    """Of values from zero up. Its clusters are worth one observation each, which is on the safe side."""
    if not len(values):
        return NOTHING
    array = np.asarray(values, dtype=float)
    low, high = quantile_bounds(array, level, Z95, len(set(clusters)) if clusters else len(array))
    return Estimate(float(np.quantile(array, level)), max(low, 0.0), high if math.isfinite(high) else None, len(array))


def percentile_interval(value: float, draws: Floats, n: int) -> Estimate:
    """The middle 95% of resampled values. Draws that are NaN had nothing to say."""
    known = draws[~np.isnan(draws)]
    if not len(known):
        return Estimate(value, None, None, n)
    low, high = np.quantile(known, [0.025, 0.975])
    return Estimate(value, min(float(low), value), max(float(high), value), n)
