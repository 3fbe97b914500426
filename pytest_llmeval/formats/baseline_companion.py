"""NAME.answers.baseline.json as a file. Whatever has happened to it, each line that is whole still serves."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_llmeval.files.disk import to_json
from pytest_llmeval.model.calls import Json

PUBLIC = ".answers.baseline.json"
PRIVATE = ".answers.private.json"
"""One pattern keeps these out of git, whatever their suite comes to be called."""


def answers_path(baseline_path: Path, suffix: str | None = None) -> Path:
    """Unless told which, the private file if there is one: answers that were private once stay so."""
    name = baseline_path.name.removesuffix(".json").removesuffix(".baseline")
    if suffix is None:
        suffix = PRIVATE if baseline_path.with_name(name + PRIVATE).exists() else PUBLIC
    return baseline_path.with_name(name + suffix)


def make_private(baseline_path: Path) -> None:
    """Each line stands alone, so one file can follow another."""
    public = answers_path(baseline_path, PUBLIC)
    with answers_path(baseline_path, PRIVATE).open("ab") as private:
        if public.exists():
            private.write(public.read_bytes())
    public.unlink(missing_ok=True)


def read_companion(path: Path) -> dict[str, Json]:
    """By the hash under `of`. Of two lines that a merge has left with one hash, either is true."""
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return {}
    lines = {}
    for record in _records(text):
        if isinstance(record, dict) and isinstance(record.get("of"), str):
            lines[record["of"]] = record
    return lines


def _records(text: str) -> list[Any]:
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        return list(json.loads(text)["lines"])
    records = []
    for line in text.split("\n"):
        with suppress(ValueError, RecursionError):
            records.append(json.loads(line.strip(", ")))
    return records


def companion_text(head: Json, lines: Iterable[Json]) -> str:
    """Every line ends in a comma, before a closing null, so that a union of two such files is JSON too."""
    body = "".join(f"{to_json(line)},\n" for line in lines)
    return f'{to_json(head).removesuffix("}")}, "lines": [\n{body}null]}}\n'
