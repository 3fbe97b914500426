"""Small losses add up from one update to the next. The change that takes them to the tolerance fails."""

from pytest_llmeval.gate.contrast import Contrast
from pytest_llmeval.gate.noise import Noise
from pytest_llmeval.model.metric import ROUNDING
from pytest_llmeval.model.reasons import FellByTolerance

_ERRORS_BEYOND_CHANCE = 1.64


def last_straw(contrast: Contrast, noise: Noise) -> FellByTolerance | None:
    if not _reaches_the_tolerance(contrast, noise):
        return None
    has_lost = may_be_the_last_straw(contrast, noise) and noise.cannot_explain_the_drop
    if has_lost or _has_recorded_a_loss(contrast, noise):
        return FellByTolerance(contrast.tolerance, _drift(contrast))
    return None


def _has_recorded_a_loss(contrast: Contrast, noise: Noise) -> bool:
    """A loss too small to show in one run still shows in the many tries of the change's own baseline.

    Two baselines of one system differ too, so either that step or the sum's excess has to be beyond chance.
    """
    kept = contrast.test.run.info.contract.kept
    recorded = dict(kept.drift).get(contrast.test.measure, 0.0) if kept else 0.0
    step = recorded - _drift(contrast)
    excess = recorded - contrast.tolerance
    by_chance = _ERRORS_BEYOND_CHANCE * noise.spread.error_between_baselines if noise.spread else 0.0
    return step > ROUNDING and excess >= -ROUNDING and max(step, excess) > by_chance


def may_be_the_last_straw(contrast: Contrast, noise: Noise) -> bool:
    """A drift that is past the tolerance already is no sum of small losses, and an update has put up with it."""
    return _reaches_the_tolerance(contrast, noise) and _drift(contrast) < contrast.tolerance - ROUNDING


def _reaches_the_tolerance(contrast: Contrast, noise: Noise) -> bool:
    drift = _drift(contrast)
    drop = contrast.at_best.drop
    if noise.streaks is None or contrast.test.accepted or not drift or drop <= ROUNDING:
        return False
    return drift + drop >= contrast.tolerance - ROUNDING


def _drift(contrast: Contrast) -> float:
    return dict(contrast.test.run.info.contract.drift).get(contrast.test.measure, 0.0)
