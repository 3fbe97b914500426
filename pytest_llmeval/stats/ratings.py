"""Ratings with intervals from a list of battles."""

import math
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pytest_llmeval.model.elo import Scale
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.stats import bradley_terry, elo, elo_drift
from pytest_llmeval.stats.battles import Battles, Outcomes
from pytest_llmeval.stats.intervals import Z95, Floats, Indexes, index_of, percentile_interval

FEW_BATTLES = 30
FEW_QUESTIONS = 10
_TABLE_CELLS = 500_000
_HISTORY_POINTS = 50
# Elo closes the gap to a rating by a factor of e in each of these.
_TIME_CONSTANTS = 4


class History(NamedTuple):
    played: list[int]
    """Numbers of battles."""
    ratings: Floats
    """A row of Elo ratings after each of those."""


class WinRates(NamedTuple):
    """Shares of points, row against column. NaN where there is nothing to say."""

    actual: Floats
    predicted: Floats


class Ratings:
    """Each list and table has the models in the order of `models`."""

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
        self._rounds = rounds
        self._seed = seed
        number_of = {model: number for number, model in enumerate(self.models)}
        self._log = Battles(
            first=np.array([number_of[model] for model in first]),
            second=np.array([number_of[model] for model in second]),
            scores=np.array(scores, dtype=float),
            model_count=len(self.models),
        )
        self._questions = _number_questions(questions)
        self._outcomes = Outcomes(self._log)
        self.wins: Floats = self._outcomes.win_tables(self._outcomes.counts[None])[0]
        self.games: Floats = self.wins + self.wins.T
        self.battles: list[int] = self.games.sum(axis=1).astype(int).tolist()
        self._same_group = bradley_terry.connected(self.wins)
        first_of_group = self._same_group.argmax(axis=1)
        self.groups: list[int] = index_of(first_of_group.tolist()).tolist()
        self.one_sided = bradley_terry.one_sided(self.wins)
        self.strengths = bradley_terry.fit(self.wins)

    @cached_property
    def _resampled_counts(self) -> Indexes:
        generator = np.random.default_rng(self._seed)
        if self._questions is None:
            return self._outcomes.resample_battles(self._rounds, generator)
        return self._outcomes.resample_questions(self._questions, self._rounds, generator)

    @cached_property
    def _resampled_strengths(self) -> Floats:
        """NaN where a resample leaves a model out, or cuts it off from most of its group."""
        batches = []
        batch_size = max(_TABLE_CELLS // len(self.models) ** 2, 1)
        for start in range(0, self._rounds, batch_size):
            tables = self._outcomes.win_tables(self._resampled_counts[start : start + batch_size])
            same_group = bradley_terry.connected(tables)
            group_sizes = same_group.sum(axis=-1)
            # A fit centres each group on zero. It belongs where its members stand in the whole log.
            group_means = same_group @ self.strengths / group_sizes
            strengths = bradley_terry.fit(tables, self.strengths) + group_means
            keeps_most = 2 * group_sizes > self._same_group.sum(axis=-1)
            batches.append(np.where(keeps_most, strengths, np.nan))
        return np.vstack(batches)

    def is_uncertain(self, model: int) -> bool:
        has_few_questions = self._questions is not None and self._questions.max() + 1 < FEW_QUESTIONS
        return bool(self.battles[model] < FEW_BATTLES or has_few_questions or self.one_sided[model].any())

    @cached_property
    def _curvature(self) -> Floats:
        return bradley_terry.information(bradley_terry.with_finite_maximum(self.wins), self.strengths)

    @cached_property
    def bradley_terry(self) -> list[Estimate]:
        covariance = np.linalg.pinv(self._curvature, 1e-10, hermitian=True)
        errors = np.sqrt(np.maximum(np.diag(covariance), 0))
        return [self._bradley_terry_of(model, error) for model, error in enumerate(errors)]

    def _bradley_terry_of(self, model: int, error: float) -> Estimate:
        strength = self.strengths[model]
        draws = self._resampled_strengths[:, model]
        # Maximum likelihood overstates gaps a little, and a resample does so again: plain percentiles would lie
        # twice that bias out, so they are moved back by it twice.
        if not np.isnan(draws).all():
            bias = np.nanmedian(draws) - strength
            draws = draws - 2 * bias
        resampled = percentile_interval(strength, draws, 0)
        low = strength if resampled.low is None else resampled.low
        high = strength if resampled.high is None else resampled.high
        # Resampling a handful of battles, or only wins, understates the doubt; the likelihood's curvature does not.
        if self.is_uncertain(model) or high - low < 1e-6:
            low = min(low, strength - Z95 * error)
            high = max(high, strength + Z95 * error)
        return self._estimate(model, strength, low, high)

    def _estimate(self, model: int, strength: float, low: float, high: float) -> Estimate:
        return Estimate(self._in_points(strength), self._in_points(low), self._in_points(high), self.battles[model])

    def _in_points(self, strength: float) -> float:
        return float(self.scale.start + self.scale.points * strength)

    @cached_property
    def elo(self) -> list[Estimate]:
        """The median over shuffled resamples, so that no one order of the battles decides."""
        outcomes = self._outcomes.distinct
        finals = elo_drift.drifted(outcomes, self._resampled_counts, self.scale, self._seed)
        if finals is None:
            finals = elo.shuffled(outcomes, self._resampled_counts, self.scale, self._seed)
        return [self._elo_of(model, finals[:, model]) for model in range(len(self.models))]

    def _elo_of(self, model: int, finals: Floats) -> Estimate:
        outcomes = self._outcomes.distinct
        is_its_outcome = (outcomes.first == model) | (outcomes.second == model)
        has_played = self._resampled_counts[:, is_its_outcome].any(axis=1)
        draws = finals[has_played]
        value = np.median(draws) if len(draws) else self.history.ratings[-1, model]
        resampled = percentile_interval(float(value), draws, self.battles[model])
        covered = _known_figures(resampled)
        # Elo moves by K a battle at most, so on few it is sure to lag. Its interval reaches where they point.
        time_constants = self._curvature[model, model] * self.scale.k / self.scale.points
        if time_constants < _TIME_CONSTANTS:
            covered += _known_figures(self.bradley_terry[model])
        return Estimate(resampled.value, min(covered), max(covered), resampled.n)

    @cached_property
    def history(self) -> History:
        """Elo ratings as the battles are played in the order given."""
        total = len(self._log.scores)
        every = math.ceil(total / _HISTORY_POINTS)
        return History([*range(0, total, every), total], elo.online(self._log, self.scale, every))

    @cached_property
    def ranks(self) -> list[int]:
        """One more than the number of models in the group whose whole interval lies higher."""
        lows = np.array([estimate.low for estimate in self.bradley_terry])
        highs = np.array([estimate.high for estimate in self.bradley_terry])
        is_outranked_by = (lows[None, :] > highs[:, None]) & self._same_group
        return [int(above) + 1 for above in is_outranked_by.sum(axis=1)]

    def stability(self) -> Estimate:
        """Kendall's tau between each resample's order and the order found."""
        first, second = np.nonzero(np.triu(self._same_group, 1))

        def order_of_pairs(strengths: Floats) -> Floats:
            return np.sign((strengths[..., first] - strengths[..., second]).round(6))

        agreement = order_of_pairs(self._resampled_strengths) * order_of_pairs(self.strengths)
        known_pairs = (~np.isnan(agreement)).sum(axis=1)
        has_pairs = known_pairs > 0
        taus = np.nansum(agreement, axis=1)[has_pairs] / known_pairs[has_pairs]
        value = float(taus.mean()) if len(taus) else 0.0
        return percentile_interval(value, taus, len(self._log.scores))

    def win_rates(self) -> WinRates:
        actual = np.where(self.games > 0, self.wins / np.maximum(self.games, 1), np.nan)
        comparable = self._same_group & ~np.eye(len(self.models), dtype=bool)
        predicted = np.where(comparable, bradley_terry.win_chances(self.strengths), np.nan)
        return WinRates(actual, predicted)

    def length_controlled(self, first_lengths: Sequence[int], second_lengths: Sequence[int]) -> list[Estimate]:
        """Ratings as if every pair of answers had been equally long."""
        first = np.array(first_lengths, dtype=float)
        second = np.array(second_lengths, dtype=float)
        lead_in_length = (first - second) / np.maximum(first + second, 1)
        clusters = np.arange(len(first)) if self._questions is None else self._questions
        log = self._log
        fitted = bradley_terry.fit_with_covariate(log.first, log.second, log.scores, lead_in_length, clusters)
        estimates = []
        for model, strength in enumerate(fitted.values):
            half_width = Z95 * fitted.errors[model]
            estimates.append(self._estimate(model, strength, strength - half_width, strength + half_width))
        return estimates


def _number_questions(questions: Sequence[Hashable] | None) -> Indexes | None:
    """None unless there are several, since resampling one question would always give the same log."""
    if questions is None:
        return None
    numbers = index_of(questions)
    return numbers if numbers.max() > 0 else None


def _known_figures(estimate: Estimate) -> list[float]:
    return [figure for figure in (estimate.value, estimate.low, estimate.high) if figure is not None]
