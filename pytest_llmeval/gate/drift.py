"""Small losses add up from one update to the next. The change that takes them to the tolerance fails."""

from pytest_llmeval.gate.contrast import Contrast
from pytest_llmeval.gate.noise import Noise
from pytest_llmeval.model.metric import ROUNDING
from pytest_llmeval.model.reasons import FellByTolerance


def last_straw(contrast: Contrast, noise: Noise) -> FellByTolerance | None:
    test = contrast.test
    contract = test.run.info.contract
    drift = dict(contract.drift).get(test.measure, 0.0)
    drop = contrast.at_best.drop
    limit = contrast.tolerance - ROUNDING
    if noise.streaks is None or test.accepted or not drift or drop <= ROUNDING or drift + drop < limit:
        return None
    # A larger drift is no sum of small losses, and an update has already put up with it.
    has_lost = drift < limit and noise.cannot_explain_the_drop
    # A loss too small to show in one run still shows in the many tries of the change's own baseline.
    recorded = dict(contract.kept.drift).get(test.measure, 0.0) if contract.kept else 0.0
    has_recorded_a_loss = recorded >= limit and recorded > drift + ROUNDING
    return FellByTolerance(contrast.tolerance, drift) if has_lost or has_recorded_a_loss else None
