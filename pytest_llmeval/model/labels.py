"""What people have said of answers, in place of the judge."""

from dataclasses import dataclass, field

from pytest_llmeval.model.metric import Scale


@dataclass(frozen=True)
class Label:
    is_good: bool
    check: str | None = None
    """The judged check that it is of. None if it is of the answer's main verdicts."""
    version: str | None = None
    """Of that check as it stood, where that is known. A label does not outlive an edit of its rubric."""


@dataclass(frozen=True)
class Corrections:
    """The labels that a reviewer chose to give, with all that it takes to apply them to any result of the suite."""

    labels: dict[str, list[Label]] = field(default_factory=dict)
    """By the `label_key` of their answer."""
    tries: int = 1
    """A label holds for each of this many repeats that gave the same answer."""
    judged_checks: list[str] = field(default_factory=list)
    partly_exact: list[str] = field(default_factory=list)
    """Judged checks that share their name with an exact one, whose miss no label may hide."""
    pass_marks: dict[str, float] = field(default_factory=dict)
    """For every check, the score from which it has surely passed."""
    scales: dict[str, Scale] = field(default_factory=dict)
    """Of graded checks. A mark against the judge's verdict puts the score at that end."""
