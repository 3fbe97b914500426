"""The command line's flags, and the ini options that stand for them."""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

import pytest


class Setting(NamedTuple):
    """A flag that takes a value. It is an ini option too."""

    name: str
    placeholder: str
    purpose: str

    @property
    def is_repeatable(self) -> bool:
        return self.name == "model"

    @property
    def is_path(self) -> bool:
        return self.placeholder in ("DIR", "FILE", "PATH")


class Switch(NamedTuple):
    name: str
    purpose: str
    placeholder: str | None = None
    """Of its value, if it takes one."""


SETTINGS = (
    Setting("model", "LABEL=SPEC", "define or replace a model (repeatable)"),
    Setting("judge", "SPEC", "define or replace the judge"),
    Setting("models", "A,B", "run every suite on these labels instead of its own"),
    Setting("concurrency", "N", "requests in flight per endpoint, for the whole run (default 16)"),
    Setting("out", "DIR", "where reports go (default llmeval-report/)"),
    Setting("cache", "DIR", "where calls are stored (default .llmeval/)"),
    Setting("refresh", "answers|all", "ask again, and replace what is stored"),
    Setting("record", "FILE", "write the run's calls as sorted JSON Lines"),
    Setting("replay", "FILE", "serve every call from a recording, with no model, key or network"),
    Setting("baseline", "PATH", "compare with another run's folder, a baseline file, or another checkout"),
    Setting("max-cost", "DOLLARS", "stop calling once this much is spent"),
    Setting("max-calls", "N", "stop calling after this many calls"),
    Setting("shard", "I/N", "run one of N parts, to be joined by `llmeval merge`"),
)
_SWITCHES = (
    Switch("early-stop", "end the run once a rule is sure to fail"),
    Switch("early-pass", "end a suite once a drop of its tolerance is ruled out"),
)
# These are asked of one run, so they have no ini option.
_ACTIONS = (
    Switch("update-baseline", "rewrite NAME.baseline.json beside each suite"),
    Switch("accept", "update the baselines, and accept what the change loses, for this reason", "REASON"),
    Switch("dry-run", "say what is cached and estimate the rest, with no call"),
)


def _key_of(name: str) -> str:
    return f"llmeval_{name.replace('-', '_')}"


def add_flags(parser: pytest.Parser) -> None:
    group = parser.getgroup("llmeval", "evaluating language models")
    group.addoption("--llmeval", action="store_true", help="run *.llmeval.yaml suites and tests marked llmeval")
    for setting in SETTINGS:
        flag = f"--llmeval-{setting.name}"
        if setting.is_repeatable:
            group.addoption(flag, action="append", metavar=setting.placeholder, help=setting.purpose)
            parser.addini(_key_of(setting.name), setting.purpose, "linelist")
        else:
            group.addoption(flag, action="store", metavar=setting.placeholder, help=setting.purpose)
            parser.addini(_key_of(setting.name), setting.purpose)
    for switch in (*_ACTIONS, *_SWITCHES):
        flag = f"--llmeval-{switch.name}"
        if switch.placeholder:
            group.addoption(flag, action="store", metavar=switch.placeholder, help=switch.purpose)
        else:
            group.addoption(flag, action="store_true", help=switch.purpose)
    for switch in _SWITCHES:
        parser.addini(_key_of(switch.name), switch.purpose, "bool")


def require_main_flag(config: pytest.Config) -> None:
    """Settings may wait in `addopts` for a run that asks for them. An action that did nothing would mislead."""
    for action in _ACTIONS:
        if config.getoption(_key_of(action.name)):
            raise pytest.UsageError(f"--llmeval-{action.name} does nothing by itself. Add --llmeval.")


def read_flags(config: pytest.Config) -> dict[str, Any]:
    """Each as the user wrote it, by its name without the prefix."""
    if config.getoption("dist", "no") == "each":
        raise pytest.UsageError(
            "--dist each would count every case once for each worker. Use another mode with --llmeval."
        )
    flags = {action.name: config.getoption(_key_of(action.name)) for action in _ACTIONS}
    for setting in SETTINGS:
        flags[setting.name] = _read_setting(config, setting)
    for switch in _SWITCHES:
        key = _key_of(switch.name)
        flags[switch.name] = config.getoption(key) or _read_ini(config, key)
    return flags


def _read_setting(config: pytest.Config, setting: Setting) -> Any:
    """A flag's path is relative to where pytest was started, and an ini option's to its file."""
    key = _key_of(setting.name)
    given = config.getoption(key)
    if setting.is_repeatable:
        return [*_read_ini(config, key), *(given or ())]
    if given:
        return given
    saved = _read_ini(config, key)
    if saved and setting.is_path and config.inipath:
        return config.inipath.parent / Path(saved).expanduser()
    return saved


def _read_ini(config: pytest.Config, key: str) -> Any:
    try:
        return config.getini(key)
    except TypeError:  # a [tool.pytest] table keeps numbers as numbers
        raise pytest.UsageError(f"{key} in {config.inipath} should be text. Put it in quotes.") from None


def refuse_standing_updates(config: pytest.Config) -> None:
    for option in config.getini("addopts"):
        if option.partition("=")[0] in ("--llmeval-update-baseline", "--llmeval-accept"):
            raise pytest.UsageError(
                f"{config.inipath}: with {option} in `addopts`, every run would rewrite the baselines, and none would "
                "be compared with them. Give it on the command line."
            )


def is_updating(options: argparse.Namespace) -> bool:
    return bool(options.llmeval_update_baseline or options.llmeval_accept)
