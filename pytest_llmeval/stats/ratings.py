"""Ratings with intervals from a list of battles. Resampling works on counts of outcomes, never on rows."""

from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np

from pytest_llmeval.model.elo import Scale
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.stats import bradley_terry, elo, elo_drift
from pytest_llmeval.stats.elo import Indexes
from pytest_llmeval.stats.intervals import Z95, Floats, index_of, percentile_interval

FEW_BATTLES = 30
FEW_QUESTIONS = 10
_TABLE_CELLS = 500_000
# Elo closes the gap to a rating by a factor of e in each of these.
_TIME_CONSTANTS = 4


class Ratings:
    def __init__(
        self,
        first: Sequence[str],
        second: Sequence[str],
        scores: Sequence[float],
        questions: Sequence[Hashable] | None = None,
        scale: Scale = Scale(),  # noqa: B008
        rounds: int = 1000,
        seed: int = 0,
    ) -> None:
        """`scores` are the first model's: 1, 0.5 or 0. There must be at least one battle."""
        self.models = sorted({*first, *second})
        self.scale = scale
        self._rounds, self._seed = rounds, seed
        number = {model: position for position, model in enumerate(self.models)}
        self._first = np.array([number[model] for model in first])
        self._second = np.array([number[model] for model in second])
        self._scores = np.array(scores, dtype=float)
        numbered = None if questions is None else index_of(questions)
        self._questions = numbered if numbered is not None and numbered.max() else None
        size = len(self.models)
        swap = self._first > self._second
        low, high = np.where(swap, self._second, self._first), np.where(swap, self._first, self._second)
        codes = (low * size + high) * 3 + np.where(swap, 2 - 2 * self._scores, 2 * self._scores).astype(int)
        outcomes, self._outcome_of, self._counts = np.unique(codes, return_inverse=True, return_counts=True)
        self._outcomes = (outcomes // 3 // size, outcomes // 3 % size, outcomes % 3 / 2)
        self.wins: Floats = self._tables(self._counts[None])[0]
        self.games: Floats = self.wins + self.wins.T
        self.battles = [int(count) for count in self.games.sum(axis=1)]
        self._together = bradley_terry.connected(self.wins)
        self.groups = [int(group) for group in index_of(self._together.argmax(axis=1).tolist())]
        self.one_sided = bradley_terry.one_sided(self.wins)
        self.strengths = bradley_terry.fit(self.wins)

    def _tables(self, counts: Indexes) -> Floats:
        low, high, score = self._outcomes
        tables = np.zeros((len(counts), len(self.models), len(self.models)))
        for value in (0, 0.5, 1):
            some = score == value
            tables[:, low[some], high[some]] += counts[:, some] * value
            tables[:, high[some], low[some]] += counts[:, some] * (1 - value)
        return tables

    @cached_property
    def _resampled_counts(self) -> Indexes:
        generator = np.random.default_rng(self._seed)
        if self._questions is None:
            return generator.multinomial(len(self._scores), self._counts / len(self._scores), self._rounds)
        count = int(self._questions.max()) + 1
        cells, repeats = np.unique(self._outcome_of * count + self._questions, return_counts=True)
        question_of, starts = cells % count, np.flatnonzero(np.diff(cells // count, prepend=-1))
        # Cells with the same outcome lie side by side, so one pass sums them.
        weights, repeated = repeats.astype(np.int32), bool((repeats > 1).any())
        resampled = np.empty((self._rounds, len(self._counts)), dtype=np.intp)
        for row in resampled:
            times = np.bincount(generator.integers(count, size=count), minlength=count).astype(np.int32)
            drawn = times.take(question_of)
            row[:] = np.add.reduceat(drawn * weights if repeated else drawn, starts, dtype=np.int32)
        return resampled

    @cached_property
    def _resampled_strengths(self) -> Floats:
        """NaN where a resample leaves a model out, or cuts it off from most of its group."""
        parts = []
        step = max(_TABLE_CELLS // len(self.models) ** 2, 1)
        for start in range(0, self._rounds, step):
            tables = self._tables(self._resampled_counts[start : start + step])
            together = bradley_terry.connected(tables)
            present = together.sum(axis=-1)
            strengths = bradley_terry.fit(tables, self.strengths) + together @ self.strengths / present
            parts.append(np.where(2 * present > self._together.sum(axis=-1), strengths, np.nan))
        return np.vstack(parts)

    def is_uncertain(self, model: int) -> bool:
        few_questions = self._questions is not None and self._questions.max() + 1 < FEW_QUESTIONS
        return bool(self.battles[model] < FEW_BATTLES or few_questions or self.one_sided[model].any())

    @cached_property
    def _curvature(self) -> Floats:
        return bradley_terry.information(bradley_terry.with_finite_maximum(self.wins), self.strengths)

    @cached_property
    def bradley_terry(self) -> list[Estimate]:
        errors = np.sqrt(np.maximum(np.diag(np.linalg.pinv(self._curvature, 1e-10, hermitian=True)), 0))
        estimates = []
        for model, strength in enumerate(self.strengths):
            draws = self._resampled_strengths[:, model]
            # Maximum likelihood overstates gaps a little, and a resample does so again: plain percentiles would lie
            # twice that bias out, so they are moved back by it twice.
            bias = np.nanmedian(draws) - strength if not np.isnan(draws).all() else 0
            found = percentile_interval(strength, draws - 2 * bias, 0)
            low, high = found.low or strength, found.high or strength
            # Resampling a handful of battles, or only wins, understates the doubt; the likelihood's curvature does not.
            if self.is_uncertain(model) or high - low < 1e-6:
                low, high = min(low, strength - Z95 * errors[model]), max(high, strength + Z95 * errors[model])
            estimates.append(self._in_points(strength, low, high, model))
        return estimates

    def _in_points(self, value: float, low: float, high: float, model: int) -> Estimate:
        value, low, high = (float(self.scale.start + self.scale.points * each) for each in (value, low, high))
        return Estimate(value, low, high, self.battles[model])

    @cached_property
    def elo(self) -> list[Estimate]:
        counts = self._resampled_counts
        resamples = (*self._outcomes, counts, len(self.models), self.scale, self._seed)
        if (finals := elo_drift.drifted(*resamples)) is None:
            finals = elo.shuffled(*resamples)
        low, high, _ = self._outcomes
        estimates = []
        for model, battles in enumerate(self.battles):
            played = finals[counts[:, (low == model) | (high == model)].any(axis=1), model]
            value = np.median(played) if len(played) else self.history[1][-1, model]
            found = percentile_interval(float(value), played, battles)
            # Elo moves by K a battle at most, so on few it is sure to lag. Its interval reaches where they point.
            lags = self._curvature[model, model] * self.scale.k / self.scale.points < _TIME_CONSTANTS
            reached = (found, self.bradley_terry[model]) if lags else (found,)
            ends = [end for each in reached for end in (each.value, each.low, each.high) if end is not None]
            estimates.append(Estimate(found.value, min(ends), max(ends), battles))
        return estimates

    @cached_property
    def history(self) -> tuple[list[int], Floats]:
        """Numbers of battles played, and the Elo ratings after each, in the order given."""
        total = len(self._scores)
        every = -(-total // 50)
        ratings = elo.online(self._first, self._second, self._scores, len(self.models), self.scale, every)
        return [*range(0, total, every), total], ratings

    @cached_property
    def ranks(self) -> list[int]:
        """One more than the number of models in the group whose whole interval lies higher."""
        lows = np.array([estimate.low for estimate in self.bradley_terry])
        highs = np.array([estimate.high for estimate in self.bradley_terry])
        return [int(above) + 1 for above in ((lows[None, :] > highs[:, None]) & self._together).sum(axis=1)]

    def stability(self) -> Estimate:
        """Kendall's tau between each resample's order and the order found."""
        a, b = np.nonzero(np.triu(self._together, 1))
        order = np.sign((self.strengths[a] - self.strengths[b]).round(6))
        agreement = np.sign((self._resampled_strengths[:, a] - self._resampled_strengths[:, b]).round(6)) * order
        known = (~np.isnan(agreement)).sum(axis=1)
        taus = np.nansum(agreement, axis=1)[known > 0] / known[known > 0]
        return percentile_interval(float(taus.mean()) if len(taus) else 0.0, taus, len(self._scores))

    def win_rates(self) -> tuple[Floats, Floats]:
        """Actual and predicted shares of points, row against column; NaN where there is nothing to say."""
        actual = np.where(self.games > 0, self.wins / np.maximum(self.games, 1), np.nan)
        comparable = self._together & ~np.eye(len(self.models), dtype=bool)
        return actual, np.where(comparable, bradley_terry.win_chances(self.strengths), np.nan)

    def length_controlled(self, first_lengths: Sequence[int], second_lengths: Sequence[int]) -> list[Estimate]:
        """Ratings as if every pair of answers had been equally long."""
        a, b = np.array(first_lengths, dtype=float), np.array(second_lengths, dtype=float)
        clusters = np.arange(len(a)) if self._questions is None else self._questions
        lead = (a - b) / np.maximum(a + b, 1)
        strengths, errors = bradley_terry.fit_with_covariate(self._first, self._second, self._scores, lead, clusters)
        return [
            self._in_points(strength, strength - Z95 * error, strength + Z95 * error, model)
            for model, (strength, error) in enumerate(zip(strengths, errors, strict=True))
        ]
