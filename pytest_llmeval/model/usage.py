"""Calls, tokens and money, for one model in one role."""

from dataclasses import dataclass, field


@dataclass
class Usage:
    model: str
    role: str
    fresh: int = 0
    stored: int = 0
    replayed: int = 0
    failed: int = 0
    retries: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    spent: float | None = 0.0
    saved: float | None = 0.0
    """US dollars, for the calls whose price is known. None if that is none of them."""
    unpriced: int = 0
    unpriced_reused: int = 0
    """Calls that `spent` and `saved` leave out."""
    waited: float = 0.0
    """Seconds in queues and back-off, summed over calls."""
    versions: list[str] = field(default_factory=list)
    """What the model said it was."""

    @property
    def reused(self) -> int:
        return self.stored + self.replayed
