"""The final Elo ratings of many shuffled resamples of a long log, without playing each of them.

Every battle moves two ratings a little, so over a long log all resamples stay close to one mean path. Near that path,
a battle's effect on the final ratings depends only on its outcome and on when it is played. So a resample ends at the
end of the path, plus the mean effects of the battles that it has more or fewer of, plus the luck of its order, which
is normal.
"""

import math
from typing import NamedTuple

import numpy as np

from pytest_llmeval.model.elo import Scale
from pytest_llmeval.stats.battles import Battles
from pytest_llmeval.stats.bradley_terry import laplacian
from pytest_llmeval.stats.intervals import Floats, Indexes

# Beyond these, playing the battles is as quick.
_FEWEST_BATTLES = 20_000
_MOST_MODELS = 100
# Beyond these, resamples stray too far from the path. Both are in log-odds.
_LARGEST_STEP = 0.05  # a K of 8
_FURTHEST_RESAMPLES = 0.15  # a standard deviation of 26 points
# In one stride, no rating closes more than this share of its distance from where the battles point.
_STRIDE = 0.15
_FEWEST_STRIDES = 50


class _Moves(NamedTuple):
    """One value for each outcome."""

    gains: Floats
    """What it adds to its first model, and takes from its second."""
    slopes: Floats
    """How fast that falls as the first model's lead grows."""


class _Stride(NamedTuple):
    halfway: Floats
    """The ratings at its middle."""
    decay: Floats
    """The matrix that gives what is left of a deviation from the path, after half of the stride."""


class _Path(NamedTuple):
    strides: list[_Stride]
    ratings: Floats
    """At its end."""
    covariance: Floats
    """Of the ratings at its end, were each battle drawn afresh."""


class _MeanLog:
    """Each outcome, and how often it occurs in the mean resample. Ratings, and the step K, are in log-odds."""

    def __init__(self, outcomes: Battles, counts: Floats, step: float) -> None:
        self.first, self.second, self.scores, self.size = outcomes
        self.counts = counts
        self.battles = counts.sum()
        self.step = step

    def moves(self, ratings: Floats, covariance: Floats) -> _Moves:
        first = self.first
        second = self.second
        chances = 1 / (1 + np.exp(ratings[second] - ratings[first]))
        slopes = chances * (1 - chances)
        # A lead that wavers wins a little less often than a steady one.
        lead_variances = covariance[first, first] + covariance[second, second] - 2 * covariance[first, second]
        surprises = self.scores - chances - slopes * (0.5 - chances) * lead_variances
        return _Moves(self.step * surprises, self.step * slopes)

    def net_gains(self, gains: Floats) -> Floats:
        """Of each model, over all the battles."""
        weights = self.counts * gains
        as_first = np.bincount(self.first, weights, self.size)
        as_second = np.bincount(self.second, weights, self.size)
        return (as_first - as_second).astype(float)

    def sum_of_squares(self, values: Floats) -> Floats:
        """The sum, over the battles, of each one's value times the square of the direction in which it moves."""
        by_pair = np.bincount(self.first * self.size + self.second, self.counts * values, self.size**2)
        table = by_pair.reshape(self.size, self.size).astype(float)
        return laplacian(table + table.T)


def drifted(outcomes: Battles, counts: Indexes, scale: Scale, seed: int) -> Floats | None:
    """What `elo.shuffled` would give, or None for a log that has to be played."""
    log = _MeanLog(outcomes, counts.mean(axis=0), scale.k / scale.points)
    if log.battles < _FEWEST_BATTLES or log.size > _MOST_MODELS or log.step > _LARGEST_STEP:
        return None
    path = _mean_path(log)
    effects = _final_effects(log, path)
    from_counts = (counts - log.counts) @ effects
    if from_counts.std(axis=0).max() > _FURTHEST_RESAMPLES:
        return None
    from_order = _luck_of_order(log, path, effects, len(counts), np.random.default_rng(seed))
    finals = path.ratings + from_counts + from_order
    return np.asarray(finals * scale.points + scale.start)


def _mean_path(log: _MeanLog) -> _Path:
    """By the midpoint method, in strides of many battles."""
    steepest_slopes = np.full(len(log.scores), log.step / 4)
    fastest_decay = np.linalg.eigvalsh(log.sum_of_squares(steepest_slopes)).max()
    count = max(math.ceil(fastest_decay / _STRIDE), _FEWEST_STRIDES)
    identity = np.eye(log.size)
    ratings = np.zeros(log.size)
    covariance = np.zeros((log.size, log.size))
    strides = []
    for _ in range(count):
        halfway = ratings + log.net_gains(log.moves(ratings, covariance).gains) / count / 2
        moves = log.moves(halfway, covariance)
        drift = log.net_gains(moves.gains)
        pull = log.sum_of_squares(moves.slopes) / count / 2
        decay = identity - pull + pull @ pull / 2  # exp(-pull), to the second order
        noise = (log.sum_of_squares(moves.gains**2) - np.outer(drift, drift) / log.battles) / count
        ratings = ratings + drift / count
        covariance = decay @ (decay @ covariance @ decay + noise) @ decay
        strides.append(_Stride(halfway, decay))
    return _Path(strides, ratings, covariance)


def _final_effects(log: _MeanLog, path: _Path) -> Floats:
    """What one battle of each outcome does to each final rating, on average over when it is played."""
    effects = np.zeros((len(log.scores), log.size))
    left_at_end = np.eye(log.size)  # of a change to each rating at this stride
    for stride in reversed(path.strides):
        left_at_end = stride.decay @ left_at_end
        gains = log.moves(stride.halfway, path.covariance).gains
        effects += gains[:, None] / len(path.strides) * (left_at_end[log.first] - left_at_end[log.second])
        left_at_end = stride.decay @ left_at_end
        is_forgotten = np.abs(left_at_end - left_at_end.mean(axis=0)).max() < 1e-4
        if is_forgotten:  # and so is all that came before
            break
    return effects


def _luck_of_order(
    log: _MeanLog, path: _Path, effects: Floats, rounds: int, generator: "np.random.Generator"
) -> Floats:
    """Normal draws, with the path's covariance less the part that a resample's own counts explain."""
    total_effect = log.counts @ effects
    covariance = (
        path.covariance - (effects.T * log.counts) @ effects + np.outer(total_effect, total_effect) / log.battles
    )
    variances, directions = np.linalg.eigh(covariance)
    draws = generator.standard_normal((rounds, log.size)) * np.sqrt(np.maximum(variances, 0))
    return np.asarray(draws @ directions.T)
