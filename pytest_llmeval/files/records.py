"""Reads any supported file as a sequence of records, each with the place where it stands."""

import glob
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.delimited import delimited_rows
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.jsonfile import json_rows
from pytest_llmeval.files.parquet import parquet_rows
from pytest_llmeval.files.shapes import as_row, key_of_records
from pytest_llmeval.files.tables import Recognise, Row
from pytest_llmeval.files.text import ignore, read_text, require_file
from pytest_llmeval.files.workbook import workbook_rows
from pytest_llmeval.files.yamlfile import Place, parse_yaml
from pytest_llmeval.model.notice import Notify

_JSON = (".json", ".jsonl", ".ndjson")
_YAML = (".yaml", ".yml")
_WORKBOOK = (".xlsx", ".xlsm")
STRUCTURED_SUFFIXES = (*_JSON, *_YAML, *_WORKBOOK, ".parquet")
_CODE_FENCE = re.compile(r"```\w*\n(.*\n)```\s*", re.DOTALL)
_DELIMITED = (".csv", ".tsv", ".tab", ".txt")


@dataclass(frozen=True)
class Reading:
    """How to read a file."""

    recognise: Recognise
    sheet: str | None = None
    encoding: str | None = None
    notify: Notify = ignore
    where: str = ""
    """The place in the settings that names the file."""
    are_rows_whole: bool = True
    """False for a file that we add columns to, which leaves its earlier rows short."""


def has_a_known_suffix(name: str) -> bool:
    return Path(name).suffix.lower() in (*_WORKBOOK, ".parquet", *_JSON, *_YAML, *_DELIMITED)


def find_files(pattern: str, place: Place) -> list[Path]:
    path = place.path(pattern)
    if path.exists() or not glob.has_magic(pattern):
        require_file(path, str(place))
        return [path]
    found = []
    for name in glob.glob(pattern, root_dir=place.folder, recursive=True):  # noqa: PTH207
        match = place.path(name)
        is_lock_file = match.name.startswith("~$")  # Excel keeps one beside a workbook that is open
        if match.is_file() and not is_lock_file:
            found.append(match)
    if not found:
        raise ConfigError(f"{place}: no file matches {shown(path)}. Check the pattern, which is relative to this file.")
    return sorted(found)


def read_records(path: Path, reading: Reading) -> Iterator[Row]:
    suffix = path.suffix.lower()
    if suffix in _WORKBOOK:
        return workbook_rows(path, reading.sheet, reading.recognise, reading.notify)
    if suffix == ".parquet":
        return parquet_rows(path)
    if suffix not in (*_JSON, *_YAML, *_DELIMITED):
        raise ConfigError(
            f"{shown(path)}: cannot read '{suffix}' files. Use CSV, TSV, xlsx, JSON, JSON Lines, Parquet or YAML."
        )
    text = without_fence(read_text(path, reading.where, reading.encoding, reading.notify))
    if suffix in _JSON:
        return json_rows(text, shown(path), reading.recognise)
    if suffix in _YAML:
        return _yaml_rows(text, path, reading.recognise)
    return delimited_rows(text, path, reading.recognise, reading.notify, reading.are_rows_whole)


def without_fence(text: str) -> str:
    """Of a file that was pasted from a chat. Its lines keep their numbers."""
    fenced = _CODE_FENCE.fullmatch(text)
    return f"\n{fenced[1]}" if fenced else text


def _yaml_rows(text: str, path: Path, recognise: Recognise) -> Iterator[Row]:
    data, place = parse_yaml(text, shown(path), path.parent, all_text=True)
    if key := key_of_records(data, recognise):
        return placed_rows(data[key], place / key)
    return placed_rows(data or [], place)


def placed_rows(records: Any, place: Place) -> Iterator[Row]:
    if not isinstance(records, list):
        records = [records]
    for position, record in enumerate(records):
        yield as_row(str(place / position), record)
