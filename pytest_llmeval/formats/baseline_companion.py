"""NAME.answers.baseline.json as a file. Whatever has happened to it, each line that is whole still serves."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_llmeval.files.disk import to_json
from pytest_llmeval.model.calls import Json


def answers_path(baseline_path: Path) -> Path:
    name = baseline_path.name.removesuffix(".json").removesuffix(".baseline")
    return baseline_path.with_name(f"{name}.answers.baseline.json")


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
