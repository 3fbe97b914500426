"""What an own test counts as, from what pytest saw of it."""

import pytest

from pytest_llmeval.model.own_tests import CheckOutcome, OwnTestOutcome
from pytest_llmeval.plugin.conclusion import Conclusion, Observed, Terms, conclude, joined
from pytest_llmeval.plugin.outcomes import RESULT, attach_test_outcome, read_test_outcome

PLAIN = Terms()
GATED = Terms(has_gate=True)
CRITICAL = Terms(has_gate=True, is_critical=True)
STRICT = Terms(has_gate=True, errors_are_misses=True)

PASSED = CheckOutcome("correct", {"answer": "5"}, passed=True, label="correct", served={"judge": "v1"})
DOWN = CheckOutcome("correct", {"answer": "5"}, error="down")
SNAPSHOT_DOWN = CheckOutcome("snapshot", {"answer": "5"}, error="snapshot down")

ASSERTED = Observed("failed", AssertionError("wrong"))
RAISED = Observed("failed", ValueError("broken."))
XFAILED = Observed("skipped", AssertionError("known"), was_xfail=True)
HINT = ' To count an exception as a miss, give the marker on_error="miss".'


def unjudged(reason, is_excused=False):
    return Conclusion("unscored", reason, is_excused, is_error=True, is_unjudged=True)


CONCLUSIONS = {
    "a pass": (Observed("passed", checks=[PASSED]), GATED, Conclusion("good")),
    "a skip": (Observed("skipped", pytest.skip.Exception("later")), GATED, Conclusion("skipped")),
    "a failed assertion": (ASSERTED, PLAIN, Conclusion("bad", "wrong")),
    "a failed assertion is left to the gate": (ASSERTED, GATED, Conclusion("bad", "wrong", is_excused=True)),
    "a critical case is not": (ASSERTED, CRITICAL, Conclusion("bad", "wrong")),
    "a bare assertion": (Observed("failed", AssertionError()), PLAIN, Conclusion("bad", "The test failed.")),
    "pytest.fail": (Observed("failed", pytest.fail.Exception("no")), PLAIN, Conclusion("bad", "no")),
    "a timeout": (
        Observed("failed", pytest.fail.Exception("Timeout >1s")),
        STRICT,
        Conclusion("unscored", f"Failed: Timeout >1s.{HINT}", is_excused=True, is_error=True),
    ),
    "an exception": (RAISED, PLAIN, Conclusion("unscored", f"ValueError: broken.{HINT}", has_raised=True)),
    "an exception, gated": (RAISED, GATED, Conclusion("unscored", f"ValueError: broken.{HINT}", True, has_raised=True)),
    "an exception, as a miss": (RAISED, STRICT, Conclusion("bad", "broken.", is_excused=True)),
    "nothing in set-up is a miss": (
        Observed("failed", AssertionError("wrong"), in_setup=True),
        STRICT,
        Conclusion("unscored", "AssertionError: wrong.", is_excused=True, has_raised=True),
    ),
    "but for pytest.xfail": (
        Observed("skipped", pytest.xfail.Exception("known"), in_setup=True, was_xfail=True),
        GATED,
        Conclusion("bad", "known"),
    ),
    "an xfail is a skip": (XFAILED, PLAIN, Conclusion("skipped")),
    "an xfail counts against a gate": (XFAILED, GATED, Conclusion("bad", "known")),
    "a strict xfail that passed": (Observed("failed"), PLAIN, Conclusion("bad", "The test failed.")),
    "a strict xfail that passed, gated": (Observed("failed"), GATED, Conclusion("good")),
    "a judge's failure": (Observed("failed", Exception("down"), checks=[DOWN]), PLAIN, unjudged("down")),
    "a judge's failure, caught": (Observed("passed", checks=[DOWN]), PLAIN, Conclusion("good")),
    "caught under a gate": (Observed("passed", checks=[DOWN, PASSED]), GATED, unjudged("down", is_excused=True)),
    "caught in a critical case": (Observed("passed", checks=[DOWN]), CRITICAL, unjudged("down")),
    "caught by syrupy": (Observed("passed", checks=[SNAPSHOT_DOWN, DOWN]), PLAIN, unjudged("snapshot down")),
    "the last failure is given": (Observed("passed", checks=[SNAPSHOT_DOWN, DOWN]), CRITICAL, unjudged("down")),
}


@pytest.mark.parametrize("name", CONCLUSIONS)
def test_what_a_test_counts_as(name):
    seen, terms, expected = CONCLUSIONS[name]
    assert conclude(seen, terms) == expected


@pytest.mark.parametrize(
    ("earlier", "later", "outcome", "reason"),
    [
        ("good", "skipped", "skipped", "later"),
        ("unscored", "skipped", "unscored", "earlier"),
        ("unscored", "bad", "bad", "later"),
        ("bad", "bad", "bad", "earlier"),
    ],
)
def test_a_test_is_as_bad_as_its_worst_subtest(earlier, later, outcome, reason):
    whole = joined(OwnTestOutcome(earlier, "earlier", [PASSED]), OwnTestOutcome(later, "later", [DOWN]))
    assert whole == OwnTestOutcome(outcome, reason, [PASSED, DOWN])


def test_an_outcome_comes_off_a_report_as_it_went_on():
    report = pytest.TestReport("test_it", ("", 0, ""), {}, "passed", None, "call")
    outcome = OwnTestOutcome("unscored", "down", [PASSED, DOWN])
    attach_test_outcome(report, outcome)
    read = read_test_outcome(getattr(report, RESULT))
    assert read == outcome
    assert read.checks[1].as_evidence() == {"check": "correct", "inputs": {"answer": "5"}, "error": "down"}
