"""NAME.baseline.json: a suite's answers and verdicts, sorted and one to a line, so that its diff reads well."""

import json
import math
import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.disk import shown, to_json, write_text
from pytest_llmeval.files.text import read_text
from pytest_llmeval.formats.versions import check_format
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample

FORMAT = 2
_KEPT = (
    "id",
    "outcome",
    "scores",
    "case",
    "model",
    "opponent",
    "prompt",
    "repeat",
    "groups",
    "data",
    "case_version",
    "judge_version",
    "blame",
)
_JOINS = re.compile(r"(?<=\})\n(?:,\n)*(?=\{)")
_REMEDY = "Restore it from version control, or delete it and record it again with --llmeval-update-baseline."
Entries = dict[str, Result]


class Baseline(NamedTuple):
    suite: str
    entries: Entries
    """By id."""
    recorded: Json
    """Its `setup`, `commit` and `date`. Empty in format 1."""


def read_baseline(path: Path) -> Baseline:
    text = read_text(path, "--llmeval-baseline")
    try:
        # A union merge may drop or double the commas that stand between the lines.
        stored = json.loads(_JOINS.sub("\n,\n", text))
        check_format(stored.get("format"), FORMAT, path, "baseline")
        entries: Entries = {}
        for number, each in enumerate(stored["cases"], 1):
            entry = _checked({**each, "suite": stored["suite"]}, f"{shown(path)}, case {number}")
            if stored["format"] == 1:
                entry.data["ungrouped"] = True
            # Two branches may have recorded one case. The better result is the harder to pass against.
            if entry.id not in entries or entry.outcome == "good":
                entries[entry.id] = entry
        recorded: Json = max(stored.get("recorded", ()), key=lambda each: str(each["date"]), default={})
        return Baseline(stored["suite"], entries, recorded)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        line = f":{error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise ConfigError(f"{shown(path)}{line}: this baseline is damaged, perhaps by a merge. {_REMEDY}") from None


@cache
def _adapter() -> TypeAdapter[Result]:
    return TypeAdapter(Result)


def _checked(record: Json, where: str) -> Result:
    try:
        entry = _adapter().validate_python(record)
        if all(score is None or math.isfinite(score) for score in entry.scores.values()):
            return entry
        key = "scores"
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
    raise ConfigError(f"{where} ({record.get('id')}): `{key}` is damaged. {_REMEDY}")


def write_baseline(path: Path, suite: str, entries: Entries, recorded: Json) -> None:
    """Commas have lines of their own, so that a case's line changes only with it, and no two cases touch."""
    lines = "\n,\n".join(to_json(_entry(entries[name])) for name in sorted(entries))
    # A list, since a merge of two updates leaves both their lines.
    head = f'"format": {FORMAT}, "suite": {to_json(suite)}, "recorded": [\n{to_json(recorded)}\n]'
    write_text(path, f'{{{head}, "cases": [\n{lines}\n]}}\n')


def let_git_merge(path: Path) -> Path | None:
    """Without this, two branches that each add a case in one place conflict. Returns the file, if it was changed."""
    attributes = path.with_name(".gitattributes")
    written = attributes.read_bytes() if attributes.exists() else b""
    if b".baseline.json" in written:
        return None
    attributes.write_bytes(written + b"\n" * (written[-1:] not in (b"", b"\n")) + b"*.baseline.json merge=union\n")
    return attributes


def is_same_but_for(figures: Collection[str], then: Result, now: Result) -> bool:
    entries = [_entry(each) for each in (then, now)]
    for answer in (answer for entry in entries for answer in entry["answers"]):
        for name in figures:
            answer.pop(name, None)
    return to_json(entries[0]) == to_json(entries[1])


def _entry(result: Result) -> dict[str, Any]:
    entry = {name: value for name in _KEPT if (value := getattr(result, name)) or name == "model"}
    if "scores" in entry:
        entry["scores"] = dict(sorted(result.scores.items()))
    if "data" in entry:
        entry["data"] = dict(sorted(result.data.items()))
    return {**entry, "answers": [_answer(answer) for answer in result.answers]}


def _answer(answer: Sample) -> dict[str, Any]:
    kept: dict[str, Any] = {"text": answer.text, "name": answer.name, "model": answer.model, "case": answer.case}
    kept |= {"finish": answer.finish} if answer.finish != "stop" else {}
    kept |= {
        name: value
        for name in ("context", "context_ids", "asked", "steps")
        if (value := getattr(answer, name)) is not None
    }
    figures = {name: getattr(answer, name) for name in ("seconds", "first_token", "own_delay", "cost")}
    return kept | {
        name: float(f"{value:.12g}" if name == "cost" else f"{value:.4g}")
        for name, value in figures.items()
        if value is not None
    }
