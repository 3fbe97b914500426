"""Decides what an own test counts as, from what pytest saw of it. Nothing here changes a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pytest

from pytest_llmeval.core.errors import is_a_services
from pytest_llmeval.model.own_tests import CheckOutcome, OwnTestOutcome
from pytest_llmeval.model.result import Outcome

_WORST_FIRST = ("bad", "unscored", "skipped", "good")


@dataclass(frozen=True)
class Observed:
    """A test, or one of its subtests, as it ended."""

    reported: str
    """What pytest made of it: `passed`, `failed` or `skipped`."""
    error: BaseException | None = None
    in_setup: bool = False
    was_xfail: bool = False
    checks: Sequence[CheckOutcome] = ()


@dataclass(frozen=True)
class Terms:
    """What the test's markers say."""

    has_gate: bool = False
    is_critical: bool = False
    errors_are_misses: bool = False

    @property
    def leaves_to_gate(self) -> bool:
        return self.has_gate and not self.is_critical


class Conclusion(NamedTuple):
    outcome: Outcome
    reason: str = ""
    is_excused: bool = False
    """It failed, and the gate is to decide whether that matters."""
    is_error: bool = False
    """pytest would show it as something other than the error that it is."""
    is_unjudged: bool = False
    """A check got no verdict. That fails the test, whatever pytest made of it."""
    has_raised: bool = False


def conclude(seen: Observed, terms: Terms) -> Conclusion:
    unjudged = _last_unjudged(seen, terms)
    if unjudged is not None:
        return Conclusion("unscored", unjudged, terms.leaves_to_gate, is_error=True, is_unjudged=True)
    if seen.reported == "passed":
        return Conclusion("good")
    is_known_miss = terms.leaves_to_gate and seen.was_xfail
    if seen.reported == "skipped" and not is_known_miss:
        return Conclusion("skipped")
    is_excused = terms.leaves_to_gate and seen.reported == "failed"
    if _is_miss(seen, terms):
        return Conclusion("bad", str(seen.error or "") or "The test failed.", is_excused)
    if seen.error is None:  # a strict xfail that passed, which pytest fails by itself
        return Conclusion("good")
    reason = f"{type(seen.error).__name__}: {str(seen.error).rstrip('.')}."
    if not seen.in_setup:
        reason += ' To count an exception as a miss, give the marker on_error="miss".'
    is_error = isinstance(seen.error, pytest.fail.Exception)
    has_raised = not (is_error or is_a_services(seen.error))
    return Conclusion("unscored", reason, is_excused, is_error, has_raised=has_raised)


def _last_unjudged(seen: Observed, terms: Terms) -> str | None:
    """A test may catch a judge's failure, and syrupy always does, so the check is the only trace of it."""
    for check in reversed(seen.checks):
        if check.error is not None and (seen.error or terms.has_gate or check.check == "snapshot"):
            return check.error
    return None


def _is_miss(seen: Observed, terms: Terms) -> bool:
    error = seen.error
    if isinstance(error, pytest.xfail.Exception):
        return True
    if seen.in_setup:
        return False
    if isinstance(error, pytest.fail.Exception):
        return not str(error).startswith("Timeout")  # as pytest-timeout words it
    if isinstance(error, AssertionError):
        return True
    if error:
        return terms.errors_are_misses
    return not terms.leaves_to_gate


def joined(earlier: OwnTestOutcome, later: OwnTestOutcome) -> OwnTestOutcome:
    """A test is as bad as its worst subtest, and has the checks of them all."""
    worst = min(earlier, later, key=lambda part: _WORST_FIRST.index(part.outcome))
    return OwnTestOutcome(worst.outcome, worst.reason, [*earlier.checks, *later.checks], worst.has_raised)
