"""What a suite was run with, and how that differs from its baseline."""

import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pytest_llmeval.core.secrets import redact
from pytest_llmeval.core.text import digest
from pytest_llmeval.gate.decision import SuiteRun
from pytest_llmeval.model.calls import Json
from pytest_llmeval.suite.suite import Suite

_HASHED = "hash:"
"""Marks a part that can only be told to have changed. Settings are kept this way, since they may hold addresses."""


def setup_of(suite: Suite) -> dict[str, str]:
    """Each part under the words that a reader knows it by."""
    parts = {f"prompt {name}": text for name, text in suite.prompt_texts.items()}
    for label, model in suite.models.items():
        settings = model.settings()
        parts[f"model {label}"] = model.name
        parts[f"system prompt of {label}"] = model.system or ""
        parts[f"version of {label}"] = model.options.version or ""
        parts[f"files of {label}"] = _hashed(model.revision[1])
        parts[f"settings of {label}"] = _hashed(_without(model.name, settings))
    parts["judge"] = ", ".join(judge.name for judge in suite.judges.members)
    parts["way of judging"] = _HASHED + suite.judges.version
    return {name: redact(text) for name, text in parts.items()}


def _without(name: str, settings: object) -> object:
    return {key: value for key, value in settings.items() if value != name} if isinstance(settings, dict) else settings


def _hashed(value: object) -> str:
    return _HASHED + digest(value, length=8)


def commit_at(folder: Path) -> str | None:
    with suppress(OSError, subprocess.SubprocessError):
        command = ["git", "rev-parse", "--short", "HEAD"]
        return subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=5).stdout.decode().strip()
    return None


def differences(then: Json, now: Json) -> Iterator[Json]:
    """Of the parts that both have. One that only a hash tells of has no `before` or `after`."""
    for what in (what for what in now if then.get(what, now[what]) != now[what]):
        if not now[what].startswith(_HASHED):
            yield {"what": what, "before": then[what], "after": now[what]}
        elif what != "way of judging" or then.get("judge") == now["judge"]:
            yield {"what": what, "before": None, "after": None}


def since_baseline(run: SuiteRun) -> Json | None:
    if not run.has_baseline:
        return None
    paired = {each.case for each in run.results if each.baselines}
    cases = {
        "added": {each.case for each in run.results if each.outcome != "skipped"} - paired,
        "edited": {each.case for each in run.results if each.baseline and each.is_edited},
        "removed": {each["case"] for each in run.removed},
    }
    return {
        "commit": run.recorded.get("commit"),
        "date": run.recorded.get("date"),
        "changes": list(differences(run.recorded.get("setup", {}), run.setup)) if run.recorded.get("setup") else None,
        "of_battles": any(each.opponent for each in run.results),
        "cases": {state: len(own) for state, own in cases.items() if own},
    }
