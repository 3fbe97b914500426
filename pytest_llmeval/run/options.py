"""What the command line asks of a run."""

from dataclasses import dataclass
from pathlib import Path

from pytest_llmeval.engine.broker import EngineOptions
from pytest_llmeval.suite.settings import Overrides


@dataclass(frozen=True)
class RunOptions:
    engine: EngineOptions
    overrides: Overrides
    out: Path
    baseline: Path | None = None
    updating: bool = False
    early_stop: bool = False
    shard: tuple[int, int] | None = None
    collect_only: bool = False
