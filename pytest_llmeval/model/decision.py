"""What the gate decides: of each rule, of each suite, and of the run."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.reasons import Reason
from pytest_llmeval.model.result import Result

Status = Literal["passed", "failed", "inconclusive"]
WORST_FIRST: tuple[Status, ...] = ("failed", "inconclusive", "passed")
EXIT_CODES: dict[Status, int] = {"passed": 0, "failed": 1, "inconclusive": 10}


def worst(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=WORST_FIRST.index, default="passed")


class CaseState(StrEnum):
    """What became of a case that a rule expected."""

    SCORED = "scored"
    UNSCORED = "unscored"
    SKIPPED = "skipped"
    REFUSED = "refused"
    EDITED = "edited"
    REMOVED = "removed"
    DESELECTED = "deselected"
    ADDED = "added"
    UNRECORDED = "unrecorded"
    """Unscored in the baseline."""

    @property
    def is_in_figures(self) -> bool:
        """It is in every figure, at its best or at its worst. The others are left out."""
        return self in _IN_FIGURES

    @property
    def is_a_gap(self) -> bool:
        """It is in the figures without a score."""
        return self.is_in_figures and self not in (CaseState.SCORED, CaseState.EDITED)


_IN_FIGURES = frozenset((CaseState.SCORED, CaseState.UNSCORED, CaseState.SKIPPED, CaseState.REFUSED, CaseState.EDITED))


@dataclass(frozen=True)
class MovedCase:
    id: str
    case: str
    question: str
    before: float
    after: float
    answer: str | None
    earlier_answer: str | None


@dataclass(kw_only=True)
class Comparison:
    """A metric on both sides, over the cases that both scored. Its lists are cut short where they are long."""

    metric: str
    against: str | None
    """The model or prompt of the same run, or None for the baseline."""
    before: float
    after: float
    change: Estimate
    relative: bool
    """The change is a share of `before`."""
    paired: int = 0
    """Cases, which are more than the change's n where they share contexts."""
    worse_count: int = 0
    better_count: int = 0
    worse: list[MovedCase]
    better: list[MovedCase]
    added: list[str]
    edited: list[str]
    removed: list[str]
    unrecorded: list[str] = field(default_factory=list)
    blame: dict[str, int] = field(default_factory=dict)
    """How many of the worse cases are due to each part of the system, where that can be told."""
    p: float | None = None
    rules_out: float | None = None


@dataclass(kw_only=True)
class DecisionFacts:
    """A decision apart from its grounds, which the gate gives as data and a report in words."""

    id: str
    model: str | None = None
    metric: str
    """For a decision that comes from no rule, its subject: `unscored`, say, or `judge`."""
    scope: dict[str, str] = field(default_factory=dict)
    status: Status
    estimate: Estimate | None = None
    straddles: bool = False
    """The estimate's interval lies on both sides of the limit."""
    comparison: Comparison | None = None
    cases: dict[CaseState, int] = field(default_factory=dict)
    """How many of the cases that the rule expected are in each state."""
    is_unsettled: bool = False
    """More tries might settle it."""
    at_fault: dict[str, str | None] = field(default_factory=dict)
    """The items that count against it, each with the one that it was compared with."""


@dataclass
class Breakage:
    """What asking again has shown of single cases, by one rule. A case goes by its first try."""

    broken: list[Result] = field(default_factory=list)
    fixed: list[Result] = field(default_factory=list)
    raising: int = 0
    """How many of the broken ones are so because the application raises."""
    maybe_broken: list[Result] = field(default_factory=list)
    maybe_fixed: int = 0
    wanted: dict[str, int] = field(default_factory=dict)
    """By id, how many more tries each of those should get."""
    has_history: bool = False
    """The baseline has several tries of most cases."""
    is_the_providers: bool = False
    """A hosted model misses them on the baseline's own requests."""
    may_be_the_providers: bool = False
    """Only their prompts have changed, so the old ones would tell."""


@dataclass(kw_only=True)
class Decision(DecisionFacts):
    reason: Reason
    breakage: Breakage = field(default_factory=Breakage)
    doubt: Reason | None = None
    """What kept it from passing, though its scores would have."""

    @property
    def is_lost(self) -> bool:
        """It has failed, and no further round would change that."""
        return self.status == "failed" and not self.is_unsettled


@dataclass
class SuiteVerdict:
    status: Status
    rules: list[Decision]
    problems: list[Decision]
    """What stands in the way of a pass, apart from the rules."""
    alone: list[Decision]
    """Cases that fail the suite by themselves: the critical ones, or any in a suite without a gate."""
    not_checked: list[str]
    """Rules whose cases the selection left out."""
    checks_held: int = 0
    """How many checks that no rule names were compared with their baseline, and are no worse."""
    gains: list[str] = field(default_factory=list)
    """The metrics that have risen above what the suite's baseline keeps."""
    broken: list[str] = field(default_factory=list)
    fixed: list[str] = field(default_factory=list)
    flaky: list[str] = field(default_factory=list)
    """Each of these lists has the ids of first tries."""
    is_unsettled: bool = False
    """Another round might change it."""
    wanted: dict[str, int] = field(default_factory=dict)
    """By the id of its first try, how many follow-ups a case should get next."""


@dataclass
class RunVerdict:
    status: Status
    suites: list[SuiteVerdict]


@dataclass
class Conditions:
    """What about the run as a whole bears on its gates."""

    updating: bool = False
    early_stop: bool = False
    early_pass: bool = False
    shard: tuple[int, int] | None = None
    planning_shards: int = 0
    """How many there are, when one of them asks the gate which of its own cases to follow up."""
    cut_short: bool = False
    lacks_suites: bool = False
    """Of the base branch's."""
    troubles: list[str] = field(default_factory=list)
    """Whatever keeps the run from passing, such as a service that was lost, in the words of whoever met it."""
    lost_rules: dict[tuple[str, str], Reason] = field(default_factory=dict)
    """Those that early stopping has already failed, by suite and id."""
    passed_early: dict[str, int] = field(default_factory=dict)
    """How many items each suite that passed early did not need."""
