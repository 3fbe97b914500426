"""Writes files for a person to read and edit."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import as_cell, printable
from pytest_llmeval.files.disk import replacing, shown, to_json

_SUFFIXES = (".csv", ".xlsx", ".jsonl", ".yaml")


def require_new(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise ConfigError(f"{shown(path)}: choose a name that ends in one of {', '.join(_SUFFIXES)}.")
    if path.exists():
        raise ConfigError(f"{shown(path)} exists, and may hold someone's work. Move it, or choose another --out.")


def write_records(path: Path, records: Sequence[dict[str, Any]]) -> None:
    """In the format that the file's name asks for."""
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        _write_workbook(path, records)
    elif suffix == ".csv":
        _write_csv(path, records)
    elif suffix == ".jsonl":
        with replacing(path) as file:
            file.writelines(f"{to_json(record)}\n" for record in records)
    else:
        _write_yaml(path, records)


def _write_csv(path: Path, records: Sequence[dict[str, Any]]) -> None:
    with replacing(path, "utf-8-sig") as file:  # Excel needs the mark to read UTF-8
        writer = csv.writer(file)
        writer.writerow(records[0].keys())
        for record in records:
            writer.writerow(map(as_cell, record.values()))


def _write_yaml(path: Path, records: Sequence[dict[str, Any]]) -> None:
    import yaml

    with replacing(path) as file:
        yaml.safe_dump(list(records), file, allow_unicode=True, sort_keys=False, width=120)


def _write_workbook(path: Path, records: Sequence[dict[str, Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.freeze_panes = "A2"
    header = list(records[0])
    rows = [list(record.values()) for record in records]
    for row, values in enumerate([header, *rows], 1):
        for column, value in enumerate(values, 1):
            cell = sheet.cell(row, column, printable(str(value)))
            cell.data_type = "s"  # never a formula
            cell.alignment = Alignment(wrap_text=True, vertical="top")
            sheet.column_dimensions[cell.column_letter].width = 26 if column == 1 else 48
    path.parent.mkdir(parents=True, exist_ok=True)
    book.save(path)
