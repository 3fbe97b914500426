"""What one check found of one answer."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Score:
    passed: bool
    label: str
    reason: str
    value: float | None = None
    parts: dict[str, float] = field(default_factory=dict)
    """Further figures, by the name of their metric."""
    each: tuple[float, ...] = ()
    """Of a check with criteria, whether each is met."""
    is_valid: bool = True
    """False for a reply that can pass neither the check nor its opposite, such as broken JSON."""
    is_left_out: bool = False
    """The reply states nothing that the check could hold against it, as a refusal does. That is no pass."""
    lacks_path: bool = False
    """The reply is JSON, and has nothing where the check looks."""


@dataclass(frozen=True)
class Finding:
    """What is kept of one check that a suite lists."""

    name: str
    passed: bool | None
    """None if the check could not tell."""
    reason: str | None = None
    """None for an exact check that passed, which needs no explaining."""
    score: float | None = None
    """Only of a check whose metric is its value, and not whether it passed."""
    turn: int | None = None
    """Counted from 1, for a check on one turn of a conversation."""
    is_left_out: bool = False
    """It could not tell since the reply states nothing, and not since anything went wrong."""
    is_excused: bool = False
    """It is left out, and another check asks for the refusal."""
    lacks_path: bool = False
    part: str | None = None
    """A further metric, of this check alone."""
    rubric: str | None = None
    """In full, for whoever labels the answer."""
    further: dict[str, float | None] = field(default_factory=dict)
    """Of a graded check, by metric: whether it passed, and whether each criterion is met."""

    def as_evidence(self) -> dict[str, object]:
        """As results.jsonl holds it."""
        evidence: dict[str, object] = {"name": self.name, "passed": self.passed}
        if self.reason is not None:
            evidence["reason"] = self.reason
        if self.score is not None:
            evidence["score"] = self.score
        if self.rubric is not None:
            evidence["rubric"] = self.rubric
        if self.is_left_out:
            evidence["left_out"] = True
        if self.turn is not None:
            evidence["turn"] = self.turn
        return evidence
