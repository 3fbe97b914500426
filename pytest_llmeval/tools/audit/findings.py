"""What an audit finds."""

from dataclasses import dataclass

from pytest_llmeval.model.decision import Status, worst
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.notice import Notice
from pytest_llmeval.model.usage import Usage

_HOLE_BELOW = 0.9


@dataclass(frozen=True)
class Example:
    """A changed answer that the suite graded wrongly."""

    case: str
    answer: str
    changed: str
    question: str
    reason: str


@dataclass(frozen=True)
class ChangeFindings:
    """How the suite did on one way of changing an answer."""

    name: str
    rejected: Estimate
    examples: list[Example]
    remedy: str | None
    """What would catch it. None for a harmless change."""

    @property
    def title(self) -> str:
        return self.name.replace("_", " ")

    @property
    def share(self) -> float:
        """That was rejected. It is always known, since a change that was never tried has no findings."""
        assert self.rejected.value is not None
        return self.rejected.value


@dataclass(frozen=True)
class Noise:
    share: Estimate
    """Of the cases, those that change outcome between two runs of the same system."""
    source: str


@dataclass(frozen=True)
class Flakiness:
    noise: Noise | None
    """None if no case was tried twice."""
    always_fail: list[str]
    flip: list[str]
    """The cases that pass only sometimes."""


@dataclass(frozen=True)
class Needed:
    """What it takes to catch a drop of this size: so many cases, or so many repeats of the present ones."""

    drop: float
    cases: int | None = None
    repeats: int | None = None


@dataclass(frozen=True)
class Sensitivity:
    cases: int
    detectable_drop: float | None
    """The smallest that a regression rule would catch four times in five. None if it may miss any."""
    needed: Needed
    has_regression_rule: bool


@dataclass(frozen=True)
class SuiteFindings:
    name: str
    status: Status
    answers: int
    """The good answers that were changed."""
    caught: Estimate
    false_alarms: Estimate
    by_damage: list[ChangeFindings]
    by_harmless: list[ChangeFindings]
    unscored: int
    flakiness: Flakiness
    sensitivity: Sensitivity
    notes: list[Notice]

    @property
    def holes(self) -> list[ChangeFindings]:
        """The damage that often gets through, the most often first."""
        holes = [damage for damage in self.by_damage if damage.share < _HOLE_BELOW]
        return sorted(holes, key=lambda hole: hole.share)


@dataclass(frozen=True)
class AuditFindings:
    min_caught: float
    suites: list[SuiteFindings]
    notices: list[Notice]
    usage: list[Usage]

    @property
    def status(self) -> Status:
        return worst(suite.status for suite in self.suites)
