"""A result beside what its baseline holds for the same item. `baseline.pair` makes these."""

from dataclasses import dataclass
from enum import StrEnum

from pytest_llmeval.model.result import Result


class Match(StrEnum):
    NEW = "new"
    """The baseline does not have it."""
    SAME = "same"
    EDITED = "edited"
    """The case has changed, or a column that its prompt uses."""
    SCORED_DIFFERENTLY = "scored_differently"
    """Another judge or other checks scored the baseline's answer, and it was not scored again."""


@dataclass(frozen=True, slots=True)
class Pair:
    now: Result
    before: Result | None = None
    later_tries: tuple[Result, ...] = ()
    """The baseline's results for the further rounds of `top_up`, whether or not this run needs those rounds."""
    match: Match = Match.NEW

    @property
    def earlier(self) -> tuple[Result, ...]:
        """Every try that the baseline has."""
        return (self.before, *self.later_tries) if self.before else self.later_tries

    @property
    def differs(self) -> bool:
        """The two sides did not sit the same exam, so the case can show a loss, and never a gain."""
        return self.match in (Match.EDITED, Match.SCORED_DIFFERENTLY)
