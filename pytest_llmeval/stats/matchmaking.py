"""Chooses the battles that most reduce doubt about the order of the models."""

import math
from typing import NamedTuple

import numpy as np

from pytest_llmeval.stats import bradley_terry
from pytest_llmeval.stats.intervals import Floats, Indexes

# A purely greedy choice chases its own noise, and its intervals then cover the truth too seldom.
UNIFORM_SHARE = 0.25
SETTLED_DOUBT = 0.005
_PRIOR_PRECISION = 0.1
_normal_tail = np.vectorize(lambda z: math.erfc(z / math.sqrt(2)) / 2)


class _Posterior(NamedTuple):
    """Laplace's normal approximation."""

    strengths: Floats
    covariance: Floats


def _posterior(wins: Floats) -> _Posterior:
    strengths = bradley_terry.fit(wins, ridge=_PRIOR_PRECISION)
    precision = bradley_terry.information(wins, strengths) + np.eye(len(wins)) * _PRIOR_PRECISION
    return _Posterior(strengths, np.asarray(np.linalg.inv(precision), dtype=float))


def _variances_of_gaps(covariance: Floats) -> Floats:
    """Between each model and each other."""
    variances = np.diag(covariance)
    return np.asarray(variances[:, None] + variances[None, :] - 2 * covariance)


def is_settled(wins: Floats) -> bool:
    """Whether the expected share of pairs that are in the wrong order is negligible."""
    strengths, covariance = _posterior(wins)
    first, second = np.triu_indices(len(wins), 1)
    gaps = np.abs(strengths[first] - strengths[second])
    errors = np.sqrt(_variances_of_gaps(covariance)[first, second])
    chances_of_wrong_order = _normal_tail(gaps / errors)
    return bool(chances_of_wrong_order.mean() < SETTLED_DOUBT)


def choose_pairs(wins: Floats, room: Indexes, count: int, generator: "np.random.Generator") -> list[tuple[int, int]]:
    """Up to `count` pairs (i < j). `room[i, j]` is how many more times a pair may meet."""
    size = len(wins)
    strengths, covariance = _posterior(wins)
    chances = bradley_terry.win_chances(strengths)
    information = chances * (1 - chances)  # that one battle gives on its pair's gap
    squared_gaps = np.square(strengths[:, None] - strengths[None, :])
    room = np.triu(room, 1)
    meetings = wins + wins.T
    chosen: list[tuple[int, int]] = []
    while len(chosen) < count and room.any():
        variances = _variances_of_gaps(covariance) + np.eye(size)  # the diagonal is unused, and must not be zero
        if not wins.any():  # nothing is known, so the pairs take turns
            worth = generator.random(wins.shape) - meetings
        elif generator.random() < UNIFORM_SHARE:
            worth = generator.random(wins.shape)
        else:
            # Each pair's doubt, weighted by how far one more battle between any two models would narrow it.
            doubt = np.exp(-squared_gaps / variances / 2) / variances
            np.fill_diagonal(doubt, 0)
            narrowed = _variances_of_gaps(covariance @ bradley_terry.laplacian(doubt) @ covariance)
            worth = information * narrowed / (1 + information * variances)
        best = int(np.where(room > 0, worth, -np.inf).argmax())
        pair = divmod(best, size)
        chosen.append(pair)
        room[pair] -= 1
        meetings[pair] += 1
        # However that battle ends, it narrows the posterior by this much (Sherman–Morrison).
        first, second = pair
        shift = covariance[first] - covariance[second]
        covariance = covariance - np.outer(shift, shift) * information[pair] / (1 + information[pair] * variances[pair])
    return chosen
