"""Sequential Elo ratings: in one given order, and over many shuffled resamples at once."""

import math
from collections.abc import Iterator

import numpy as np

from pytest_llmeval.model.elo import Scale
from pytest_llmeval.stats.battles import Battles
from pytest_llmeval.stats.intervals import Floats, Indexes

_BLOCK_CELLS = 2_000_000
_STEPS_IN_CACHE = 16
_LARGEST_EXPONENT = 300  # of ten, short of what overflows a float


def online(battles: Battles, scale: Scale, every: int) -> Floats:
    """The ratings at the start, after every `every` battles, and at the end."""
    ratings = [float(scale.start)] * battles.model_count
    history = []
    in_order = zip(battles.first.tolist(), battles.second.tolist(), battles.scores.tolist(), strict=True)
    for played, (first, second, score) in enumerate(in_order):
        if played % every == 0:
            history.append(ratings.copy())
        deficit = (ratings[second] - ratings[first]) / scale.scale
        expected = 1 / (1 + 10 ** min(deficit, _LARGEST_EXPONENT))
        change = scale.k * (score - expected)
        ratings[first] += change
        ratings[second] -= change
    return np.array([*history, ratings])


def shuffled(outcomes: Battles, counts: Indexes, scale: Scale, seed: int) -> Floats:
    """Final ratings for each row of `counts`, which says how often each outcome is played.

    All rows advance together, one battle a step.
    """
    rounds = len(counts)
    # A spare model, which ties with itself, gives the outcome that pads the shorter rows.
    spare = outcomes.model_count
    firsts = np.append(outcomes.first, spare)
    seconds = np.append(outcomes.second, spare)
    # The expected score is (1 + tanh(gap)) / 2, when ratings are kept in units of two log-odds.
    margins = np.append(2 * outcomes.scores - 1, 0).astype(np.float32)
    gain = np.float32(scale.k / scale.points / 4)
    # The rows lie end to end in one array.
    row_length = spare + 1
    ratings = np.zeros(rounds * row_length, dtype=np.float32)
    row_starts = np.arange(rounds) * row_length
    for steps in _deal(counts, np.random.default_rng(seed)):
        first_by_step = firsts.take(steps)
        second_by_step = seconds.take(steps)
        first_by_step += row_starts
        second_by_step += row_starts
        for first, second, change in zip(first_by_step, second_by_step, margins.take(steps), strict=True):
            first_rating = ratings.take(first)
            second_rating = ratings.take(second)
            change -= np.tanh(first_rating - second_rating)
            change *= gain
            ratings[first] = first_rating + change
            ratings[second] = second_rating - change
    finals = ratings.reshape(rounds, row_length)[:, :spare].astype(float)
    return np.asarray(finals * 2 * scale.points + scale.start)


def _deal(counts: Indexes, generator: "np.random.Generator") -> Iterator[Indexes]:
    """Each row's outcomes in a random order, a few steps at a time, by step and then by row.

    They are dealt in blocks, which bounds the memory. The outcome after the last pads a block's shorter rows.
    """
    rounds, outcome_count = counts.shape
    left = counts.copy()
    for blocks_left in range(math.ceil(counts.sum() / _BLOCK_CELLS), 0, -1):
        dealt = generator.binomial(left, 1 / blocks_left)
        left -= dealt
        lengths = dealt.sum(axis=1)
        padded = np.column_stack([dealt, lengths.max() - lengths])
        every_outcome = np.tile(np.arange(outcome_count + 1), rounds)
        order = np.repeat(every_outcome, padded.ravel()).reshape(rounds, -1)
        generator.permuted(order, axis=1, out=order)
        for start in range(0, order.shape[1], _STEPS_IN_CACHE):
            yield np.ascontiguousarray(order[:, start : start + _STEPS_IN_CACHE].T)
