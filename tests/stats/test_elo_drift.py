"""The shortcut for long logs, against playing every resample."""

import numpy as np
import pytest

from pytest_llmeval.model.elo import Scale
from pytest_llmeval.stats import elo, elo_drift
from pytest_llmeval.stats.battles import Battles


def resamples(models, battles, spread, skew=0):
    """Every outcome but a tie, and 400 rows of their counts. With `skew`, some models play far more than others."""
    generator = np.random.default_rng(models)
    strengths = generator.normal(0, spread, models)
    activity = np.exp(generator.normal(0, skew, models))
    first, second = np.repeat(np.triu_indices(models, 1), 2, axis=1)
    scores = np.tile([1.0, 0.0], len(first) // 2)
    winners_deficit = (strengths[second] - strengths[first]) * (2 * scores - 1)
    chances = activity[first] * activity[second] / (1 + np.exp(winners_deficit))
    return Battles(first, second, scores, models), generator.multinomial(battles, chances / chances.sum(), 400)


@pytest.mark.parametrize(("models", "spread", "skew", "k"), [(12, 1, 0, 4), (5, 3, 0, 8), (20, 1, 2.5, 4)])
def test_it_agrees_within_the_noise_of_resampling(models, spread, skew, k):
    outcomes, counts = resamples(models, 20_500, spread, skew)
    played = elo.shuffled(outcomes, counts, Scale(k=k), seed=0)
    drifted = elo_drift.drifted(outcomes, counts, Scale(k=k), seed=0)
    deviation = played.std(axis=0)
    assert (abs(played.mean(axis=0) - drifted.mean(axis=0)) < 3.5 * deviation * np.sqrt(2 / 400)).all()
    assert drifted.std(axis=0) == pytest.approx(deviation, rel=0.18)


def test_short_logs_large_steps_and_unlike_resamples_are_played():
    assert elo_drift.drifted(*resamples(5, 19_000, 1), Scale(), seed=0) is None
    outcomes, counts = resamples(5, 30_000, 1)
    assert elo_drift.drifted(outcomes, counts, Scale(k=32), seed=0) is None
    counts[::2, ::2] *= 3
    assert elo_drift.drifted(outcomes, counts, Scale(), seed=0) is None
