"""Battles as arrays, and their bootstrap. Resampling works on counts of outcomes, never on rows."""

from typing import NamedTuple

import numpy as np

from pytest_llmeval.stats.intervals import Floats, Indexes

_SCORES = (0, 0.5, 1)


class Battles(NamedTuple):
    """A battle, or a kind of battle, at each position. Models are numbered from 0."""

    first: Indexes
    second: Indexes
    scores: Floats
    """The first model's: 1, 0.5 or 0."""
    model_count: int


class Outcomes:
    """The distinct ways in which battles ended, whatever their seats, and how often each did."""

    def __init__(self, battles: Battles) -> None:
        size = battles.model_count
        is_swapped = battles.first > battles.second
        lower = np.where(is_swapped, battles.second, battles.first)
        higher = np.where(is_swapped, battles.first, battles.second)
        half_points = np.where(is_swapped, 2 - 2 * battles.scores, 2 * battles.scores).astype(int)
        # One number for each outcome, since NumPy finds distinct numbers much faster than distinct rows.
        codes = (lower * size + higher) * len(_SCORES) + half_points
        distinct, self._outcome_of_battle, self.counts = np.unique(codes, return_inverse=True, return_counts=True)
        pairs, half_points = np.divmod(distinct, len(_SCORES))
        self.distinct = Battles(pairs // size, pairs % size, half_points / 2, size)

    def win_tables(self, counts: Indexes) -> Floats:
        """For each row of counts, how often each model beat each other. A tie is half a win for both."""
        first, second, scores, size = self.distinct
        tables = np.zeros((len(counts), size, size))
        for score in _SCORES:
            ended_so = scores == score
            tables[:, first[ended_so], second[ended_so]] += counts[:, ended_so] * score
            tables[:, second[ended_so], first[ended_so]] += counts[:, ended_so] * (1 - score)
        return tables

    def resample_battles(self, rounds: int, generator: "np.random.Generator") -> Indexes:
        """A row of counts for each round."""
        total = len(self._outcome_of_battle)
        return generator.multinomial(total, self.counts / total, rounds)

    def resample_questions(self, question_of_battle: Indexes, rounds: int, generator: "np.random.Generator") -> Indexes:
        """The same, where a question is drawn with all of its battles."""
        questions = int(question_of_battle.max()) + 1
        # A cell holds the battles of one outcome on one question.
        cells, cell_sizes = np.unique(self._outcome_of_battle * questions + question_of_battle, return_counts=True)
        outcome_of_cell, question_of_cell = np.divmod(cells, questions)
        # Cells with the same outcome lie side by side, so one pass sums them.
        outcome_starts = np.flatnonzero(np.diff(outcome_of_cell, prepend=-1))
        battles_in_cell = cell_sizes.astype(np.int32)
        needs_weighting = bool((cell_sizes > 1).any())
        resampled = np.empty((rounds, len(self.counts)), dtype=np.intp)
        for row in resampled:
            drawn = generator.integers(questions, size=questions)
            times_drawn = np.bincount(drawn, minlength=questions).astype(np.int32)
            by_cell = times_drawn.take(question_of_cell)
            if needs_weighting:
                by_cell *= battles_in_cell
            row[:] = np.add.reduceat(by_cell, outcome_starts, dtype=np.int32)
        return resampled
