"""A result beside what its baseline holds for the same item. `baseline.pair` makes these."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from pytest_llmeval.model.metric import PASS_RATE, Metric, Source
from pytest_llmeval.model.result import Result


class Match(StrEnum):
    NEW = "new"
    """The baseline does not have it."""
    SAME = "same"
    EDITED = "edited"
    """The case has changed, or a column that reaches the system."""
    SCORED_DIFFERENTLY = "scored_differently"
    """Another judge or other checks scored the baseline's answer, and scoring it again has not made up for that."""


class Edit(StrEnum):
    """What an edit to the exam has done to a case that used to pass."""

    HARMLESS = "harmless"
    HIDES_LOSS = "hides_loss"
    """It passes as it is now. As it was, it no longer does, or that cannot be told."""
    OTHER_JUDGE = "other_judge"
    """It cannot be told whether the new judge is merely more lenient."""
    FEWER_ASSERTIONS = "fewer_assertions"
    """A user's own test makes fewer than it did, whatever today's answer is."""
    RETRIES = "retries"
    """A user's own test has begun to ask again until an answer will do."""
    SHOWS_A_LABEL = "shows_a_label"
    """Or to give the system a column that it holds the answer to."""
    LOOKS_ELSEWHERE = "looks_elsewhere"
    """A check that forbids something has left a key that the answer still has."""


class FormerDrop(NamedTuple):
    """How much more often today's system misses an edited case as it was, than the baseline's did."""

    size: float
    variance: float
    """If nothing has changed."""


@dataclass(frozen=True, slots=True)
class Pair:
    now: Result
    before: Result | None = None
    """Its scores are those that today's are to be compared with."""
    later_tries: tuple[Result, ...] = ()
    """Of a case's first try: the baseline's results for the further rounds, whether or not this run needs those."""
    match: Match = Match.NEW
    uneven: tuple[str, ...] = ()
    """The metrics that were scored differently, if not all were."""
    edit: Edit | None = None
    fails_only_new_checks: bool = False
    passes_decoys: bool | None = None
    """Whether a new judge passes bad answers to this case too. None if there was no cause to try."""
    former_drop: FormerDrop | None = None
    follow_ups: tuple[Result, ...] = ()
    """Today's further tries of this case alone, as they are `compared`. They are in no figure."""

    @property
    def earlier(self) -> tuple[Result, ...]:
        """Every try that the baseline has."""
        return (self.before, *self.later_tries) if self.before else self.later_tries

    @property
    def compared(self) -> Result:
        """Today's result by the checks that both sides have, so that a new check is no loss."""
        if not self.fails_only_new_checks:
            return self.now
        return self.now.as_passing_its_checks()

    @property
    def differs(self) -> bool:
        """The two sides did not sit the same exam, so the case can show a loss, and never a gain."""
        return self.match in (Match.EDITED, Match.SCORED_DIFFERENTLY)

    def differs_in(self, metric: Metric) -> bool:
        if self.match is not Match.SCORED_DIFFERENTLY:
            return self.differs
        if metric.source is Source.ANSWERS:  # times and costs owe nothing to a judge or a check
            return False
        name = PASS_RATE if metric.tries else metric.name
        return not self.uneven or name in self.uneven
