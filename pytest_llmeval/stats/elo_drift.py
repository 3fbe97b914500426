"""The final Elo ratings of many shuffled resamples of a long log, without playing each of them.

Every battle moves two ratings a little, so over a long log all resamples stay close to one mean path. Near that path,
a battle's effect on the final ratings depends only on its outcome and on when it is played. So a resample ends at the
end of the path, plus the mean effects of the battles that it has more or fewer of, plus the luck of its order, which
is normal.
"""

import math

import numpy as np

from pytest_llmeval.model.elo import Scale
from pytest_llmeval.stats.bradley_terry import laplacian
from pytest_llmeval.stats.elo import Indexes
from pytest_llmeval.stats.intervals import Floats

_FEWEST_BATTLES, _MOST_MODELS = 20_000, 100
"""Beyond these, playing the battles is as quick."""
_LARGEST_STEP, _FURTHEST_RESAMPLES = 0.05, 0.15
"""In log-odds: a K of 8, and a standard deviation of 26 points. Beyond these, resamples stray too far from the path."""
# In one stride, no rating closes more than this share of its distance from where the battles point.
_STRIDE = 0.15
_FEWEST_STRIDES = 50


class _Log:
    """Each outcome (first, second, score) and how often it occurs. Ratings are in log-odds."""

    def __init__(self, first: Indexes, second: Indexes, scores: Floats, counts: Floats, size: int, step: float) -> None:
        self.first, self.second, self.scores, self.counts = first, second, scores, counts
        self.size, self.step = size, step

    def moves(self, ratings: Floats, spread: Floats) -> tuple[Floats, Floats]:
        """What each outcome adds to its first model, and how fast that falls as the model's lead grows."""
        a, b = self.first, self.second
        chances = 1 / (1 + np.exp(ratings[b] - ratings[a]))
        slopes = chances * (1 - chances)
        # A lead that wavers wins a little less often than a steady one.
        wavering = spread[a, a] + spread[b, b] - 2 * spread[a, b]
        return self.step * (self.scores - chances - slopes * (0.5 - chances) * wavering), self.step * slopes

    def total(self, moves: Floats) -> Floats:
        weights = self.counts * moves
        return (np.bincount(self.first, weights, self.size) - np.bincount(self.second, weights, self.size)).astype(
            float
        )

    def between(self, values: Floats) -> Floats:
        """The sum, over the battles, of each one's value times the square of the direction in which it moves."""
        table = np.bincount(self.first * self.size + self.second, self.counts * values, self.size**2)
        square = table.reshape(self.size, self.size).astype(float)
        return laplacian(square + square.T)


def drifted(
    first: Indexes, second: Indexes, scores: Floats, counts: Indexes, size: int, scale: Scale, seed: int
) -> Floats | None:
    """What `elo.shuffled` would give, or None for a log that has to be played."""
    log = _Log(first, second, scores, counts.mean(axis=0), size, scale.k / scale.points)
    if log.counts.sum() < _FEWEST_BATTLES or size > _MOST_MODELS or log.step > _LARGEST_STEP:
        return None
    fastest = np.linalg.eigvalsh(log.between(np.full(len(scores), log.step / 4))).max()
    strides = max(math.ceil(fastest / _STRIDE), _FEWEST_STRIDES)
    ratings, spread, identity = np.zeros(size), np.zeros((size, size)), np.eye(size)
    path = []
    for _ in range(strides):
        halfway = ratings + log.total(log.moves(ratings, spread)[0]) / strides / 2
        moves, slopes = log.moves(halfway, spread)
        pull, drift = log.between(slopes) / strides / 2, log.total(moves)
        kept = identity - pull + pull @ pull / 2  # of a deviation, after half a stride
        noise = (log.between(moves**2) - np.outer(drift, drift) / log.counts.sum()) / strides
        ratings, spread = ratings + drift / strides, kept @ (kept @ spread @ kept + noise) @ kept
        path.append((halfway, kept))
    effects, carried = np.zeros((len(scores), size)), identity
    for halfway, kept in reversed(path):
        carried = kept @ carried
        effects += log.moves(halfway, spread)[0][:, None] / strides * (carried[first] - carried[second])
        carried = kept @ carried
        if np.abs(carried - carried.mean(axis=0)).max() < 1e-4:  # Elo has forgotten all that came before
            break
    explained = (counts - log.counts) @ effects
    if explained.std(axis=0).max() > _FURTHEST_RESAMPLES:
        return None
    # `spread` is that of battles drawn afresh at each step. What a resample's own counts explain is no luck of order.
    mean = log.counts @ effects
    luck = spread - (effects.T * log.counts) @ effects + np.outer(mean, mean) / log.counts.sum()
    variances, directions = np.linalg.eigh(luck)
    draws = np.random.default_rng(seed).standard_normal((len(counts), size)) * np.sqrt(np.maximum(variances, 0))
    finals = ratings + explained + draws @ directions.T
    return np.asarray(finals * scale.points + scale.start)
