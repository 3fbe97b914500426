"""Why the gate decided as it did. These hold the facts, and `report.reasons` has the words for each.

They are not frozen, since that would double the time that every run takes to import them.
"""

from dataclasses import dataclass
from enum import Enum, auto

from pytest_llmeval.model.contract import Loss


class Reason:
    """Each subclass is one ground for a status."""


# What reasons are made of.


@dataclass
class JudgeError:
    """How much of a true drop the judge lets through to the figures."""

    is_judged: bool = False
    share: float = 1.0
    """A true drop shows as this share of itself: sensitivity + specificity - 1."""
    is_measured: bool = False
    labels: int | None = None
    """How many labels measured it. None if an audit did."""


@dataclass
class GroupDrop:
    """A drop within one tag, domain or the like."""

    key: str
    value: str
    before: float
    after: float


# Any rule.


class Unknown(Enum):
    MISSING_CASES = auto()
    OTHER_EXAM = auto()
    """Some cases were edited, or scored by another judge or other checks."""
    DELAY_NOW = auto()
    """This process was too busy to take some times exactly."""
    DELAY_BEFORE = auto()
    """The process that timed the other side was."""


@dataclass
class CouldGoEitherWay(Reason):
    """It passes with what is unknown at its best, and not at its worst."""

    unknown: Unknown


@dataclass
class StoppedEarly(Reason):
    cases: int | None
    """After which a regression was established. None for a limit that is out of reach."""


@dataclass
class CouldNotHaveFailed(Reason):
    pass


# `min` and `max`.


class Lack(Enum):
    SCORES = auto()
    LABELS = auto()
    PRICE = auto()
    CASES = auto()


@dataclass
class NothingToMeasure(Reason):
    lack: Lack


@dataclass
class LimitMet(Reason):
    limit: float
    has_stored_times: bool


@dataclass
class LimitMissed(Reason):
    limit: float
    is_floor: bool


@dataclass
class LimitMissedNarrowly(Reason):
    """By less than its tries vary."""

    limit: float


@dataclass
class IntervalPastLimit(Reason):
    """With `confident`."""

    limit: float


# Why two sides could not be compared at all.


@dataclass
class BaselineUpdated(Reason):
    pass


@dataclass
class NoBaseline(Reason):
    pass


@dataclass
class NewSinceBaseline(Reason):
    """The suite, the model or the check is."""


class PairingRemedy(Enum):
    RUN_MORE = auto()
    RUN_BOTH_SIDES = auto()
    NAME_FORMER_MODEL = auto()
    NAME_FORMER_PROMPT = auto()
    RECORD_AGAIN = auto()
    ACCEPT = auto()


@dataclass
class TooFewPaired(Reason):
    share: float
    remedy: PairingRemedy
    former_name: str = ""


@dataclass
class NothingPaired(Reason):
    pass


@dataclass
class StoredTimes(Reason):
    pass


# `max_drop`.


@dataclass
class DropAllowed(Reason):
    pass


@dataclass
class DropTooLarge(Reason):
    allowed: float


# `regression`.


@dataclass
class Regressed(Reason):
    p: float
    group: GroupDrop | None = None


@dataclass
class CasesBroke(Reason):
    allowed: int | None
    """The rule's `max_broken`."""


@dataclass
class CasesMayHaveBroken(Reason):
    """They used to pass, have not passed since, and could not be scored often enough to tell."""


@dataclass
class FellByTolerance(Reason):
    tolerance: float
    earlier_drift: float = 0.0
    """The part of it that earlier changes lost."""


@dataclass
class DropRuledOut(Reason):
    drop: float | None
    """The least that is ruled out: 0 for a drop of any size, and None if the cases are too few for any."""
    units: int
    is_nothing_worse: bool
    judge: JudgeError


@dataclass
class JudgeNearChance(Reason):
    judge: JudgeError


@dataclass
class RegressedAtWorst(Reason):
    """It would fail with the missing cases at their worst."""

    p: float


@dataclass
class SignificantAlone(Reason):
    p: float
    is_widespread: bool
    """If so, it is the correction for the run's other rules that keeps it from failing."""


@dataclass
class GroupMayHaveRegressed(Reason):
    p: float
    group: GroupDrop


@dataclass
class TooCloseToCall(Reason):
    """Its fields are what would settle it."""

    judge: JudgeError
    has_own_delay: bool
    baseline_has_fewer_repeats: bool
    can_top_up: bool
    """It is turned off, or is a shard's."""
    has_lost_a_round: bool
    cases_needed: int | None
    tolerance: float | None
    """The least under which it would pass."""


# Why scores that meet a rule may still be no evidence.


@dataclass
class TooFewStated(Reason):
    covered: int
    total: int


@dataclass
class JudgeWentBySeat(Reason):
    by_seat: int
    battles: int


@dataclass
class JudgePickedOneSeat(Reason):
    seat: str
    battles: int


# A suite, apart from its rules.


@dataclass
class CasesStandAlone(Reason):
    """Critical cases, or any in a suite without a gate, that were missed or unscored."""

    count: int
    are_critical: bool
    are_missed: bool


@dataclass
class CriticalSkipped(Reason):
    count: int


@dataclass
class TooManyUnscored(Reason):
    unscored: int
    total: int
    limit: float
    has_further_tries: bool = False


@dataclass
class NoRuleApplies(Reason):
    pass


@dataclass
class ExaminesLess(Reason):
    loss: Loss


@dataclass
class CheckUnread(Reason):
    check: str
    failing: int


@dataclass
class BaselineOutdated(Reason):
    metric: str
    missed: int


@dataclass
class BaselineTooLow(Reason):
    metric: str
    mended: int


@dataclass
class BaselineDeleted(Reason):
    pass


@dataclass
class BaselineSetBack(Reason):
    cases: int


@dataclass
class EditsNotRecorded(Reason):
    cases: int


@dataclass
class BrokenSinceAccepted(Reason):
    cases: int


# Why a suite cannot pass early.


@dataclass
class HasEditedCases(Reason):
    pass


@dataclass
class NotSingleAnswers(Reason):
    """It has no rules, or is of battles or of the user's own tests."""


@dataclass
class NeedsEveryCase(Reason):
    metric: str


@dataclass
class HasSkippedItems(Reason):
    pass
