"""An audit's status, from its trials."""

import pytest

from pytest_llmeval.model.result import Result
from pytest_llmeval.run.damage import refusal, spacing
from pytest_llmeval.tools.audit.counting import TrialOutcomes
from pytest_llmeval.tools.audit.trials import Trial


def trial(change, outcome):
    original = Result("support", "c0", "c0", "prod", outcome="good")
    changed = Result("support", "c0", "c0", "prod", outcome=outcome)
    return Trial(change, original, changed, is_noticed=outcome == "bad")


@pytest.mark.parametrize(
    ("outcomes", "status"),
    [
        ("bad good", "passed"),
        ("bad good good", "failed"),
        ("bad unscored", "passed"),
        ("bad good unscored", "inconclusive"),
        ("good good unscored", "failed"),
        ("", "inconclusive"),
    ],
)
def test_unscored_damage_decides_nothing(outcomes, status):
    trials = [trial(refusal, outcome) for outcome in outcomes.split()]
    harmless = [trial(spacing, "bad"), trial(spacing, "unscored")]
    assert TrialOutcomes([*trials, *harmless]).status(min_caught=0.5) == status
