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
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        _write_workbook(path, records)
        return
    with replacing(path, "utf-8-sig" if suffix == ".csv" else "utf-8") as file:
        if suffix == ".csv":
            csv.writer(file).writerows([list(records[0]), *(map(as_cell, record.values()) for record in records)])
        elif suffix == ".jsonl":
            file.writelines(f"{to_json(record)}\n" for record in records)
        else:
            import yaml

            yaml.safe_dump(list(records), file, allow_unicode=True, sort_keys=False, width=120)


def _write_workbook(path: Path, records: Sequence[dict[str, Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.freeze_panes = "A2"
    for row, values in enumerate([list(records[0]), *(record.values() for record in records)], 1):
        for column, value in enumerate(values, 1):
            cell = sheet.cell(row, column, printable(str(value)))
            cell.data_type = "s"  # never a formula
            cell.alignment = Alignment(wrap_text=True, vertical="top")
            sheet.column_dimensions[cell.column_letter].width = 26 if column == 1 else 48
    path.parent.mkdir(parents=True, exist_ok=True)
    book.save(path)
