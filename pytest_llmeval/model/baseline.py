"""The accepted results that a suite is compared with, and the contract that goes with them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.contract import Acceptance, Loss, Measure, Terms
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.setup import Recorded


@dataclass(frozen=True)
class Baseline:
    suite: str
    results: dict[str, Result] = field(default_factory=dict)
    """By id. With none, the suite has no baseline."""
    recorded: Recorded = field(default_factory=Recorded)
    terms: Terms | None = None
    """None if they are not known."""
    acceptances: Sequence[Acceptance] = ()
    unaccepted: Sequence[Loss] = ()
    """What plain updates have taken from the contract, for an acceptance to cover."""
    drift: dict[Measure, float] = field(default_factory=dict)
    """How far each has fallen since its best accepted run."""
    cases: dict[str, Json] = field(default_factory=dict)
    """By id, what it takes to ask each case again as it was. Only the file of answers has these."""
    borrowed: Collection[str] = ()
    """Those of `cases` that come from the base's own files, which a merge overwrites."""
    prompts: Sequence[Json] = ()
    """Its suite's, in full. Only the file of answers has these too."""
    conflicts: Sequence[str] = ()
    """The cases for which a merge left different results. None of those is in `results`."""

    def with_losses(self, changed: Callable[[Loss], Loss]) -> "Baseline":
        """Each that is accepted or owing, as it is after a rename."""
        acceptances = [replace(each, losses=list(map(changed, each.losses))) for each in self.acceptances]
        return replace(self, acceptances=acceptances, unaccepted=list(map(changed, self.unaccepted)))
