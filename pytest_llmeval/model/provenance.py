"""What decided a result's score, and so whether two results can be compared."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(slots=True)
class Provenance:
    """Each part is a hash, or None where it had no bearing on the result."""

    case: str = ""
    """Of the case's own data."""
    inputs: dict[str, str] | None = None
    """Of each column that the prompt used."""
    judge: str = ""
    """Of the suite's judges, their prompts, and the settings that they score by."""
    check_judges: dict[str, str] | None = None
    """In a user's own test, which names no judge until it runs: the same, for each check that it made."""
    served_judges: dict[str, str] | None = None
    """The version that each judge said it was."""
    checks: str | None = None
    """Of the checks that the answer was held to."""
    each_check: dict[str, str] | None = None
    """The same for each check by its name, with all that it reads of the case."""
    relevance: str | None = None
    """Of the passages that it should have retrieved."""

    def is_same_case(self, other: "Provenance") -> bool:
        return self.case == other.case and _agree(self.inputs, other.inputs)

    def is_scored_like(self, other: "Provenance") -> bool:
        return (
            self.judge == other.judge
            and self.checks == other.checks
            and self.relevance == other.relevance
            and _agree(self.check_judges, other.check_judges)
            and _agree(self.served_judges, other.served_judges)
        )


def _agree(ours: Mapping[str, str] | None, theirs: Mapping[str, str] | None) -> bool:
    """What only one side has tells nothing of the other."""
    if not ours or not theirs:
        return True
    return all(ours[name] == theirs[name] for name in ours.keys() & theirs.keys())
