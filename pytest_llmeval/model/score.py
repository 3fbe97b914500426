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
    is_valid: bool = True
    """False for a reply that can pass neither the check nor its opposite, such as broken JSON."""
