"""What is asked of a run, by flags or by keywords."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pytest_llmeval.calls.broker import DEFAULT_CONCURRENCY, EngineOptions
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.formats.report_folder import DEFAULT_FOLDER
from pytest_llmeval.suite.settings import Overrides, default_cache

_CONFLICTS = (
    ("replay", "refresh", "A replay asks no model, so it cannot be refreshed"),
    ("shard", "early-stop", "One shard cannot decide a gate, so it cannot stop early"),
    ("shard", "early-pass", "One shard cannot decide a gate, so it cannot pass early"),
    ("update-baseline", "early-pass", "A baseline needs every case"),
    ("shard", "update-baseline", "One shard cannot record a whole baseline"),
    ("accept", "early-pass", "A baseline needs every case"),
    ("accept", "early-stop", "An acceptance has to see every loss"),
    ("shard", "accept", "One shard cannot record a whole baseline"),
)
_DOLLARS = r"\$?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?"
_SHARD = "I/N with I from 1 to N, such as 2/4"


@dataclass(frozen=True)
class RunOptions:
    engine: EngineOptions
    overrides: Overrides
    out: Path
    baseline: Path | None = None
    updating: bool = False
    accepting: str | None = None
    """The reason for which this update's losses are accepted."""
    early_stop: bool = False
    early_pass: bool = False
    shard: tuple[int, int] | None = None
    given: Mapping[str, Any] = field(default_factory=dict)
    """The flags as they were written."""


def read_options(given: Mapping[str, Any], overrides: Overrides, here: Path, spell: Callable[[str], str]) -> RunOptions:
    """The flags go by their names without the prefix, and `spell` gives a name as the user writes it."""
    for first, second, reason in _CONFLICTS:
        if given.get(first) and given.get(second):
            raise ConfigError(f"{reason}. Drop {spell(first)} or {spell(second)}.")
    flags = _Flags(given, here, spell)
    shard = flags.shard()
    return RunOptions(
        engine=flags.engine(),
        overrides=overrides,
        out=flags.path("out") or here / DEFAULT_FOLDER,
        baseline=flags.path("baseline"),
        updating=flags.is_set("update-baseline") or flags.is_set("accept"),
        accepting=flags.reason(),
        early_stop=flags.is_set("early-stop"),
        early_pass=flags.is_set("early-pass"),
        shard=shard,
        given=given,
    )


@dataclass(frozen=True)
class _Flags:
    given: Mapping[str, Any]
    here: Path
    spell: Callable[[str], str]

    def engine(self) -> EngineOptions:
        dollars = self._text("max-cost", _DOLLARS, "an amount in US dollars, such as 2.50")
        calls = self._text("max-calls", r"\d+", "a whole number from 0 up")
        concurrency = self._text("concurrency", r"0*[1-9]\d*", "a whole number from 1 up")
        return EngineOptions(
            cache=self.path("cache") or default_cache(self.here),
            concurrency=int(concurrency or DEFAULT_CONCURRENCY),
            refresh=self._text("refresh", "answers|all", "`answers` or `all`"),
            record=self.path("record"),
            replay=self.path("replay"),
            max_cost=float(dollars.removeprefix("$")) if dollars else None,
            max_calls=int(calls) if calls else None,
            dry_run=self.is_set("dry-run"),
        )

    def shard(self) -> tuple[int, int] | None:
        text = self._text("shard", r"\d+/\d+", _SHARD)
        if text is None:
            return None
        number, count = map(int, text.split("/"))
        if not 1 <= number <= count:
            raise ConfigError(f"{self.spell('shard')} takes {_SHARD}, not '{text}'.")
        return number, count

    def reason(self) -> str | None:
        if self.given.get("accept") is None:
            return None
        reason = " ".join(self.given["accept"].split())
        if not reason:
            raise ConfigError(f"{self.spell('accept')} takes the reason why the losses are intended. Write one.")
        return reason

    def is_set(self, name: str) -> bool:
        return bool(self.given.get(name))

    def path(self, name: str) -> Path | None:
        return self.here / Path(self.given[name]).expanduser() if self.is_set(name) else None

    def _text(self, name: str, pattern: str, expected: str) -> str | None:
        if self.given.get(name) in (None, ""):
            return None
        text = str(self.given[name])
        if not re.fullmatch(pattern, text):
            raise ConfigError(f"{self.spell(name)} takes {expected}, not '{text}'.")
        return text
