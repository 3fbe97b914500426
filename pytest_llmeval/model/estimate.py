"""A figure with its 95% interval and its n."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None
    high: float | None
    """None beside a `low` is an open end."""
    n: int
    unscored: int = 0
    """Observations that were due and could not be made."""


NOTHING = Estimate(None, None, None, 0)
