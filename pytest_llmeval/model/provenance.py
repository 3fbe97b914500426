"""What decided a result's score, and so whether two results can be compared."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

SIMULATED_USER = "simulated user"
"""Its name among the inputs."""
PATH_MARK = "@"
"""In a check's fingerprint, it parts what the check demands from where in the answer it looks."""
AND_MARK = "+"
"""Joins the fingerprints of checks that share a name."""
RETRIES = "retries"
"""Among a test's assertions, it says that the test asks again until an answer will do."""
SHOWS_A_LABEL = "shows a label"
"""Likewise: it gives the system a column that an assertion holds the answer to."""
UNRECORDED = "unrecorded"
"""Likewise: some assertion reads a part of the answer that the run is not given."""
AS_STORED = "stored"
"""In place of a judge's version: the verdict is the very one that an earlier release stored."""
CODE_MARK = "py:"
"""Starts the fingerprint of a check that is the user's code, and so may read any of `columns`."""


@dataclass(slots=True)
class Provenance:
    """Each part is a hash, or None where it had no bearing on the result."""

    case: str = ""
    """Of the case's own data."""
    reference: str | None = None
    """Of that part of it which says what a right answer is."""
    inputs: dict[str, str] | None = None
    """Of each column that reached the system, and of a simulated user."""
    judge: str = ""
    """Of the suite's judges, their prompts, and the settings that they score by."""
    check_judges: dict[str, str] | None = None
    """In a user's own test, which names no judge until it runs: the same, for each check that it made."""
    served_judges: dict[str, str] | None = None
    """The version that each judge said it was."""
    checks: str | None = None
    """Of the checks that the answer was held to, taken together."""
    each_check: dict[str, str] | None = None
    """The same for each check by its name, with its code and all that it reads of the case."""
    columns: dict[str, str] | None = None
    """Of each of the case's columns, where a check is the user's code."""
    assertions: list[str] | None = None
    """Of each that a user's own test makes."""
    relevance: str | None = None
    """Of the passages that it should have retrieved."""

    def is_same_case(self, other: "Provenance") -> bool:
        return self.case == other.case and _agree(self.inputs, other.inputs)

    def is_judged_like(self, other: "Provenance") -> bool:
        return (
            self.judge in (other.judge, AS_STORED)
            and _agree(self.check_judges, other.check_judges)
            and _agree(self.served_judges, other.served_judges)
        )

    def has_same_judges(self, other: "Provenance") -> bool:
        """A release may have mended their method, which nobody chose in order to pass."""
        is_mended = without_method(self.judge) == without_method(other.judge)
        return self.is_judged_like(replace(other, judge=self.judge) if is_mended else other)

    def is_checked_like(self, other: "Provenance") -> bool:
        if self.each_check and other.each_check:
            return self.each_check == other.each_check and self.has_same_columns(other)
        if self.checks and other.checks:
            return self.checks == other.checks
        return not (self.checks or self.each_check or other.checks or other.each_check)

    def has_same_columns(self, other: "Provenance") -> bool:
        return _agree(self.columns, other.columns)

    def is_same_exam(self, other: "Provenance") -> bool:
        return (
            self.is_same_case(other)
            and self.is_judged_like(other)
            and self.is_checked_like(other)
            and self.relevance == other.relevance
            and (self.assertions is None or other.assertions in (None, self.assertions))
        )


def without_method(judge_version: str) -> str:
    """How a local judge comes to its verdicts follows a `+`."""
    return judge_version.partition("+")[0]


def _agree(ours: Mapping[str, str] | None, theirs: Mapping[str, str] | None) -> bool:
    """What only one side has tells nothing of the other."""
    if not ours or not theirs:
        return True
    return all(ours[name] == theirs[name] for name in ours.keys() & theirs.keys())
