"""Reads and checks the flags of a run."""

import math
import re
from contextlib import suppress
from pathlib import Path

import pytest

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.engine.broker import DEFAULT_CONCURRENCY, EngineOptions
from pytest_llmeval.engine.cache import default_folder
from pytest_llmeval.harness.flags import key_of
from pytest_llmeval.report.store import DEFAULT_FOLDER
from pytest_llmeval.run.options import RunOptions
from pytest_llmeval.suite.settings import Overrides


def read_options(config: pytest.Config) -> RunOptions:
    flags = _Flags(config)
    if config.getoption("dist", "no") == "each":
        raise ConfigError("--dist each would count every case once for each worker. Use another mode with --llmeval.")
    refresh, replay = flags.text("refresh"), flags.path("replay")
    if refresh not in (None, "answers", "all"):
        raise ConfigError(f"--llmeval-refresh takes `answers` or `all`, not '{refresh}'.")
    if refresh and replay:
        raise ConfigError(
            "A replay asks no model, so it cannot be refreshed. Drop --llmeval-replay or --llmeval-refresh."
        )
    engine = EngineOptions(
        flags.path("cache") or default_folder(flags.here),
        flags.count("concurrency", least=1) or DEFAULT_CONCURRENCY,
        refresh,
        flags.path("record"),
        replay,
        flags.dollars("max-cost"),
        flags.count("max-calls", least=0),
        config.getoption(key_of("dry-run")),
    )
    models = [*config.getini(key_of("model")), *(config.getoption(key_of("model")) or ())]
    return RunOptions(
        engine,
        Overrides.parse(models, flags.text("judge"), flags.text("models"), flags.here),
        flags.path("out") or flags.here / DEFAULT_FOLDER,
        flags.path("baseline"),
        config.getoption(key_of("update-baseline")),
        config.getoption(key_of("early-stop")) or config.getini(key_of("early-stop")),
        flags.shard(),
        any(
            config.getoption(name, False)
            for name in ("collectonly", "setuponly", "setupplan", "show_fixtures_per_test")
        ),
    )


class _Flags:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.here = config.invocation_params.dir

    def text(self, name: str) -> str | None:
        try:
            return self._config.getoption(key_of(name)) or self._config.getini(key_of(name)) or None
        except TypeError:  # a [tool.pytest] table keeps numbers as numbers
            raise ConfigError(f"{key_of(name)} in {self._config.inipath} should be text. Put it in quotes.") from None

    def path(self, name: str) -> Path | None:
        """A flag's path is relative to where pytest was started, and an ini option's to its file."""
        if (text := self.text(name)) is None:
            return None
        in_file = not self._config.getoption(key_of(name)) and self._config.inipath
        return (in_file.parent if in_file else self.here) / Path(text).expanduser()

    def count(self, name: str, least: int) -> int | None:
        if (text := self.text(name)) is not None and not (text.isdecimal() and int(text) >= least):
            raise ConfigError(f"--llmeval-{name} takes a whole number from {least} up, not '{text}'.")
        return None if text is None else int(text)

    def dollars(self, name: str) -> float | None:
        if (text := self.text(name)) is None:
            return None
        with suppress(ValueError):
            if 0 <= (amount := float(text.removeprefix("$"))) < math.inf:
                return amount
        raise ConfigError(f"--llmeval-{name} takes an amount in US dollars, such as 2.50, not '{text}'.")

    def shard(self) -> tuple[int, int] | None:
        if (text := self.text("shard")) is None:
            return None
        if not (match := re.fullmatch(r"(\d+)/(\d+)", text)) or not 1 <= int(match[1]) <= int(match[2]):
            raise ConfigError(f"--llmeval-shard takes I/N with I from 1 to N, such as 2/4, not '{text}'.")
        if self._config.getoption(key_of("early-stop")) or self._config.getini(key_of("early-stop")):
            raise ConfigError("One shard cannot decide a gate, so it cannot stop early. Drop --llmeval-early-stop.")
        if self._config.getoption(key_of("update-baseline")):
            raise ConfigError(
                "One shard cannot record a whole baseline. Use --llmeval-update-baseline in a single job."
            )
        return int(match[1]), int(match[2])
