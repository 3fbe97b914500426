"""A list of checks as a user writes it: read once, filled in for each case, and run."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pytest_llmeval.checks.base import CaseFields, Check, Score, all_checks, invalid, quote
from pytest_llmeval.checks.structured import parsed
from pytest_llmeval.core.errors import ConfigError, Unscored, nearest
from pytest_llmeval.core.paths import follow
from pytest_llmeval.files.cells import unpacked
from pytest_llmeval.files.template import as_text, names_in, render
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.score import Finding

_COMMON = ("name", "path")


@dataclass(frozen=True)
class Listed:
    name: str
    """Of its metric."""
    check: Check
    settings: Json
    """Its `value`, and its options."""
    where: str
    folder: Path
    is_filled: bool = False

    def filled(self, columns: Mapping[str, Any] | None, case: str = "") -> "Listed":
        """Every mistake in a check is found here, before any call."""
        if self.is_filled:
            return self
        settings = dict(self.settings)
        try:
            for key, read in {"value": self.check.takes, **self.check.options}.items():
                if key in settings and read:
                    settings[key] = read(
                        settings[key] if columns is None else render(settings[key], columns), self.folder
                    )
        except (ValueError, ConfigError) as error:
            place = f"{self.where}{f', for the case {case}' if case else ''}"
            raise ConfigError(
                f"{place}: {self.name}{f', `{key}`' * (key != 'value')}: {str(error).rstrip('.')}."
            ) from None
        return replace(self, settings=settings, is_filled=True)

    async def score(self, sample: Sample, case: CaseFields, judge: Judging) -> Score:
        """Where there are several texts to hold to it, the first that fails is the score."""
        case = {**case, **self.settings}
        is_on_text = not (self.check.judgements or self.check.reads_tools or self.check.is_scored)
        texts = case.get("replies") if self.check.of_each or case.get("path") else None
        if is_on_text and case["negated"] and sample.steps and not case.get("path"):  # what it said between calls
            said = (step["content"] for step in sample.steps if step["role"] == "assistant" and step["content"])
            texts = [*(texts or [sample.text]), *said]
        for each in [replace(sample, text=text) for text in texts] if texts else [sample]:
            if not (score := await self._at_path(each, case, judge)).passed:
                break
        return score

    async def _at_path(self, sample: Sample, case: CaseFields, judge: Judging) -> Score:
        if not (path := case.get("path")):
            return await self._of_one(sample, case, judge)
        try:
            found = follow(parsed(sample.text), path)
        except ValueError:
            return invalid(f"Expected JSON with `{path}`, and got {quote(sample.text)}.")
        if found is None:
            return invalid(f"Expected `{path}` in {quote(sample.text)}.")
        is_of_whole = "strict" in self.check.options or _is_of_lists(
            case["value"], self.check is all_checks()["equals"]
        )
        members = found if isinstance(found, list) and found and self.check.of_each and not is_of_whole else [found]
        for member in members:
            score = await self._of_one(replace(sample, text=as_text(member)), {**case, "found": member}, judge)
            if not score.passed:
                break
        return score

    async def _of_one(self, sample: Sample, case: CaseFields, judge: Judging) -> Score:
        score = await self.check(sample, case, judge)
        if not case["negated"] or not score.is_valid:
            return score
        return replace(score, passed=not score.passed, value=None if score.value is None else 1 - score.value)


def _is_of_lists(value: Any, is_one_value: bool) -> bool:
    """Whether a check expects a list, as `equals: [a, b]` does."""
    wanted = [value] if is_one_value or not isinstance(value, list) else value
    return any(isinstance(each, list) or (isinstance(each, str) and each.startswith("[")) for each in wanted)


def listed_names() -> list[str]:
    return [name for name, check in all_checks().items() if check.takes]


def read_checks(entries: Any, where: str, folder: Path, is_literal: bool = False) -> list[Listed]:
    try:
        entries = unpacked(entries)
        listed = [_read(each, where, folder) for each in (entries if isinstance(entries, list) else [entries])]
        return [each if not is_literal and any(names_in(each.settings)) else each.filled(None) for each in listed]
    except ValueError as error:
        raise ConfigError(f"{where}: {error}.") from None


def _read(entry: Any, where: str, folder: Path) -> Listed:
    entry = {entry: None} if isinstance(entry, str) else entry
    if not isinstance(entry, dict):
        raise ValueError("a check is written as `contains: text`, or as a name alone")
    known = listed_names()
    kinds = [key for key in entry if str(key).removeprefix("not_") in known]
    if len(kinds) > 1:
        raise ValueError(f"`{kinds[0]}` and `{kinds[1]}` are two checks. Start each with a dash of its own")
    if not kinds:
        key = next((str(key) for key in entry if key not in _COMMON), "")
        names = [*known, *(f"not_{name}" for name in known if key.startswith("not"))]
        raise ValueError(f"unknown check '{key}'. {nearest(key, names).rstrip('.')}")
    kind, check = kinds[0], all_checks()[kinds[0].removeprefix("not_")]
    for key in entry.keys() - {kind, *_COMMON, *check.options}:
        raise ValueError(f"`{kind}` has no option '{key}'. {nearest(key, (*_COMMON, *check.options)).rstrip('.')}")
    settings = {key: value for key, value in entry.items() if key in check.options}
    settings |= {"value": entry[kind], "negated": kind.startswith("not_"), "path": as_text(entry.get("path"))}
    if check.reads_tools and (settings["path"] or (entry[kind] == [] and not entry.get("only"))):
        raise ValueError(f"`{kind}` takes no `path`, and an empty list only with `only: true`")
    return Listed(as_text(entry.get("name")) or kind, check, settings, where, folder)


async def run_checks(checks: Sequence[Listed], sample: Sample, case: CaseFields, judge: Judging) -> list[Finding]:
    async def run(listed: Listed) -> Finding:
        try:
            score = await listed.score(sample, case, judge)
        except Unscored as failure:
            return Finding(listed.name, None, str(failure))
        reason = score.reason if not score.passed or listed.check.judgements else None
        return Finding(listed.name, score.passed, reason, score.value if listed.check.is_scored else None)

    # Only those that wait are worth a task each.
    waiting = {at: asyncio.ensure_future(run(each)) for at, each in enumerate(checks[1:], 1) if each.check.judgements}
    return [await (waiting.get(at) or run(each)) for at, each in enumerate(checks)]
