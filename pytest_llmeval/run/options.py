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
)


@dataclass(frozen=True)
class RunOptions:
    engine: EngineOptions
    overrides: Overrides
    out: Path
    baseline: Path | None = None
    updating: bool = False
    early_stop: bool = False
    shard: tuple[int, int] | None = None
    early_pass: bool = False
    given: Mapping[str, Any] = field(default_factory=dict)
    """The flags as they were written."""


def read_options(flags: Mapping[str, Any], overrides: Overrides, here: Path, spell: Callable[[str], str]) -> RunOptions:
    """`flags` go by their names without the prefix, and `spell` gives a name as the user writes it."""

    def path(name: str) -> Path | None:
        return here / Path(flags[name]).expanduser() if flags.get(name) else None

    def matched(name: str, pattern: str, expected: str) -> str | None:
        text = None if flags.get(name) in (None, "") else str(flags[name])
        if text is not None and not re.fullmatch(pattern, text):
            raise ConfigError(f"{spell(name)} takes {expected}, not '{text}'.")
        return text

    for first, second, reason in _CONFLICTS:
        if flags.get(first) and flags.get(second):
            raise ConfigError(f"{reason}. Drop {spell(first)} or {spell(second)}.")
    parts = "I/N with I from 1 to N, such as 2/4"
    number, count = map(int, (matched("shard", r"\d+/\d+", parts) or "1/1").split("/"))
    if not 1 <= number <= count:
        raise ConfigError(f"{spell('shard')} takes {parts}, not '{flags['shard']}'.")
    dollars = matched("max-cost", r"\$?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?", "an amount in US dollars, such as 2.50")
    calls = matched("max-calls", r"\d+", "a whole number from 0 up")
    engine = EngineOptions(
        path("cache") or default_cache(here),
        int(matched("concurrency", r"0*[1-9]\d*", "a whole number from 1 up") or DEFAULT_CONCURRENCY),
        matched("refresh", "answers|all", "`answers` or `all`"),
        path("record"),
        path("replay"),
        float(dollars.removeprefix("$")) if dollars else None,
        int(calls) if calls else None,
        bool(flags.get("dry-run")),
    )
    updating, early_stop = bool(flags.get("update-baseline")), bool(flags.get("early-stop"))
    shard = (number, count) if flags.get("shard") else None
    out, early_pass = path("out") or here / DEFAULT_FOLDER, bool(flags.get("early-pass"))
    return RunOptions(engine, overrides, out, path("baseline"), updating, early_stop, shard, early_pass, flags)
