"""Chooses the battles that most reduce doubt about the order of the models."""

import math

import numpy as np
from numpy.typing import NDArray

from pytest_llmeval.stats import bradley_terry
from pytest_llmeval.stats.intervals import Floats

# A purely greedy choice chases its own noise, and its intervals then cover the truth too seldom.
UNIFORM_SHARE = 0.25
SETTLED_DOUBT = 0.005
_PRIOR_PRECISION = 0.1
_tail = np.vectorize(lambda z: math.erfc(z / math.sqrt(2)) / 2)


def _belief(wins: Floats) -> tuple[Floats, Floats]:
    strengths = bradley_terry.fit(wins, ridge=_PRIOR_PRECISION)
    precision = bradley_terry.information(wins, strengths) + np.eye(len(wins)) * _PRIOR_PRECISION
    return strengths, np.asarray(np.linalg.inv(precision), dtype=float)


def _of_differences(matrix: Floats) -> Floats:
    diagonal = np.diag(matrix)
    return np.asarray(diagonal[:, None] + diagonal[None, :] - 2 * matrix)


def is_settled(wins: Floats) -> bool:
    """Whether the expected share of pairs that are in the wrong order is negligible."""
    strengths, covariance = _belief(wins)
    a, b = np.triu_indices(len(wins), 1)
    wrong = _tail(np.abs(strengths[a] - strengths[b]) / np.sqrt(_of_differences(covariance)[a, b]))
    return bool(wrong.mean() < SETTLED_DOUBT)


def choose_pairs(
    wins: Floats, room: NDArray[np.intp], count: int, generator: np.random.Generator
) -> list[tuple[int, int]]:
    """Up to `count` pairs (i < j). `room[i, j]` is how many more times a pair may meet."""
    strengths, covariance = _belief(wins)
    chances = bradley_terry.win_chances(strengths)
    gain = chances * (1 - chances)
    gaps = np.square(strengths[:, None] - strengths[None, :])
    room, met = np.triu(room, 1), wins + wins.T
    chosen: list[tuple[int, int]] = []
    while len(chosen) < count and room.any():
        variances = _of_differences(covariance) + np.eye(len(wins))
        if not wins.any() or generator.random() < UNIFORM_SHARE:
            worth = generator.random(wins.shape) - (0 if wins.any() else met)
        else:
            # Each pair's doubt, weighted by how far one more battle between any two models would narrow it.
            doubt = np.exp(-gaps / variances / 2) / variances * (1 - np.eye(len(wins)))
            narrowed = _of_differences(covariance @ bradley_terry.laplacian(doubt) @ covariance)
            worth = gain * narrowed / (1 + gain * variances)
        a, b = divmod(int(np.where(room > 0, worth, -np.inf).argmax()), len(wins))
        chosen.append((a, b))
        room[a, b] -= 1
        met[a, b] += 1
        shift = covariance[a] - covariance[b]
        covariance = covariance - np.outer(shift, shift) * gain[a, b] / (1 + gain[a, b] * variances[a, b])
    return chosen
