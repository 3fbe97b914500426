"""Small losses add up from one update to the next. The change that takes them to the tolerance fails."""

from pytest_llmeval.gate.contrast import Contrast
from pytest_llmeval.gate.noise import Noise
from pytest_llmeval.model.metric import ROUNDING
from pytest_llmeval.model.reasons import FellByTolerance


def last_straw(contrast: Contrast, noise: Noise) -> FellByTolerance | None:
    if not _reaches_the_tolerance(contrast, noise):
        return None
    test = contrast.test
    contract = test.run.info.contract
    drift = _drift(contrast)
    limit = contrast.tolerance - ROUNDING
    has_lost = may_be_the_last_straw(contrast, noise) and noise.cannot_explain_the_drop
    # A loss too small to show in one run still shows in the many tries of the change's own baseline.
    recorded = dict(contract.kept.drift).get(test.measure, 0.0) if contract.kept else 0.0
    has_recorded_a_loss = recorded >= limit and recorded > drift + ROUNDING
    return FellByTolerance(contrast.tolerance, drift) if has_lost or has_recorded_a_loss else None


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
