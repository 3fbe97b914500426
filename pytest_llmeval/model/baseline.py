"""The accepted results that a suite is compared with."""

from dataclasses import dataclass, field

from pytest_llmeval.model.result import Result
from pytest_llmeval.model.setup import Recorded


@dataclass(frozen=True)
class Baseline:
    suite: str
    results: dict[str, Result] = field(default_factory=dict)
    """By id. With none, the suite has no baseline."""
    recorded: Recorded = field(default_factory=Recorded)
