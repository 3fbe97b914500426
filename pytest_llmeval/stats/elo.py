"""Sequential Elo ratings: in one given order, and over many shuffled resamples at once."""

import math

import numpy as np
from numpy.typing import NDArray

from pytest_llmeval.model.elo import Scale
from pytest_llmeval.stats.intervals import Floats

Indexes = NDArray[np.intp]
_BLOCK_CELLS = 2_000_000
_STEPS_IN_CACHE = 16


def online(first: Indexes, second: Indexes, scores: Floats, size: int, scale: Scale, every: int) -> Floats:
    """The ratings at the start, after every `every` battles, and at the end."""
    ratings = [float(scale.start)] * size
    history = []
    for played, (a, b, score) in enumerate(zip(first.tolist(), second.tolist(), scores.tolist(), strict=True)):
        if played % every == 0:
            history.append(ratings.copy())
        change = scale.k * (score - 1 / (1 + 10 ** min((ratings[b] - ratings[a]) / scale.scale, 300)))
        ratings[a] += change
        ratings[b] -= change
    return np.array([*history, ratings])


def shuffled(
    first: Indexes, second: Indexes, scores: Floats, counts: Indexes, size: int, scale: Scale, seed: int
) -> Floats:
    """Final ratings for each row of `counts`, which says how often each outcome (first, second, score) is played.

    All rows advance together, one battle a step. The order is dealt in blocks, which bounds the memory.
    """
    generator = np.random.default_rng(seed)
    rounds, outcomes = counts.shape
    # A spare model that plays itself pads the shorter rows.
    firsts, seconds = np.append(first, size), np.append(second, size)
    # The expected score is (1 + tanh(gap)) / 2, when ratings are kept in units of two log-odds.
    margins = np.append(2 * scores - 1, 0).astype(np.float32)
    gain = np.float32(scale.k / scale.points / 4)
    ratings = np.zeros(rounds * (size + 1), dtype=np.float32)
    offsets = np.arange(rounds) * (size + 1)
    left = counts.copy()
    for blocks_left in range(math.ceil(counts.sum() / _BLOCK_CELLS), 0, -1):
        dealt = generator.binomial(left, 1 / blocks_left)
        left -= dealt
        lengths = dealt.sum(axis=1)
        padded = np.column_stack([dealt, lengths.max() - lengths])
        order = np.repeat(np.tile(np.arange(outcomes + 1), rounds), padded.ravel()).reshape(rounds, -1)
        generator.permuted(order, axis=1, out=order)
        for start in range(0, order.shape[1], _STEPS_IN_CACHE):
            steps = np.ascontiguousarray(order[:, start : start + _STEPS_IN_CACHE].T)
            a_steps, b_steps = firsts.take(steps), seconds.take(steps)
            a_steps += offsets
            b_steps += offsets
            for a, b, change in zip(a_steps, b_steps, margins.take(steps), strict=True):
                rating_a, rating_b = ratings.take(a), ratings.take(b)
                change -= np.tanh(rating_a - rating_b)
                change *= gain
                ratings[a] = rating_a + change
                ratings[b] = rating_b - change
    return np.asarray(ratings.reshape(rounds, size + 1)[:, :size].astype(float) * 2 * scale.points + scale.start)
