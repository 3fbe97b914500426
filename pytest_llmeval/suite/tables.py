"""Reads CSV, TSV and xlsx files as people save them. Every cell stays text."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.files import shown
from pytest_llmeval.suite.decoding import MAX_FILE_BYTES, Notify, require_file

MAX_CELL_CHARACTERS = 5_000_000
MAX_COLUMNS = 1_000
_TITLE_ROWS = 30
_EXCEL_ERRORS = frozenset({"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"})

Line = tuple[str, list[str]]
Row = tuple[str, dict[str, Any]]
"""Where a record stands, and its values by column."""
Recognise = Callable[[list[str]], int]
"""How many of these cells are column names that the reader expects."""


def delimited_rows(text: str, path: Path, recognise: Recognise) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    if declared := re.match(r'"?sep=(.)"?[,;\t]*\n', text):
        delimiter, text = declared[1], "\n" + text[declared.end() :]
    else:
        candidates = "\t,;|" if path.suffix.lower() in (".tsv", ".tab") else ",;\t|"
        delimiter = max(candidates, key=lambda each: _header_fit(text[:200_000], each, recognise))
    return _under_header(_lines(text, shown(path), delimiter), recognise)


def _header_fit(text: str, delimiter: str, recognise: Recognise) -> tuple[int, int]:
    rows = islice(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), _TITLE_ROWS)
    fits = [(recognise(cells), len(cells)) for cells in rows if any(cells)]
    return max((fit for fit in fits if fit[0]), default=fits[0] if fits else (0, 0))


def _lines(text: str, name: str, delimiter: str) -> Iterator[Line]:
    source = io.StringIO(text)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
    line, offset = 1, 0
    while True:
        try:
            cells = next(reader, None)
        except csv.Error as error:
            cells = _forgive_quotes(text[offset : source.tell()], delimiter, f"{name}:{line}", error)
        if cells is None:
            return
        yield f"{name}:{line}", cells
        line, offset = reader.line_num + 1, source.tell()


def _forgive_quotes(record: str, delimiter: str, where: str, error: csv.Error) -> list[str]:
    """Accept padding after a closing quote, and quotes in a TSV that was never quoted. Anything else is ambiguous."""
    if "field limit" in str(error):
        raise ConfigError(f"{where}: a cell is over the limit of {MAX_CELL_CHARACTERS:,} characters. Shorten it.")
    if delimiter == "\t" and "\n" not in record.rstrip("\n") and record.count('"') % 2 == 0:
        return record.rstrip("\n").split("\t")
    tight = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', record)
    try:
        [cells] = csv.reader(io.StringIO(tight), delimiter=delimiter, skipinitialspace=True, strict=True)
    except (csv.Error, ValueError):
        raise ConfigError(
            f'{where}: a quoted cell is not closed properly. Close it, and write a quote inside a cell as "".'
        ) from None
    return cells


def workbook_rows(path: Path, sheet: str | None, recognise: Recognise, notify: Notify) -> Iterator[Row]:
    import openpyxl

    require_file(path)
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
        if unpacked > MAX_FILE_BYTES:
            raise ConfigError(f"{shown(path)} unpacks past the limit of {MAX_FILE_BYTES >> 20} MiB. Split it.")
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            chosen = _choose_sheet(book, path, sheet, recognise, notify)
            lines = list(_sheet_lines(chosen, path))
            _fill_merged_cells(lines, path, chosen)
    except ConfigError:
        raise
    except Exception as error:  # openpyxl raises whatever its parsers do
        raise ConfigError(
            f"{shown(path)} is not a readable xlsx workbook ({error}). Save it again as xlsx, with no password."
        ) from None
    for where, cells in lines:
        if broken := _EXCEL_ERRORS.intersection(cells):
            raise ConfigError(f"{where}: a cell holds the formula error {min(broken)}. Fix or clear it.")
    return _under_header(iter(lines), recognise)


def _choose_sheet(book: Any, path: Path, name: str | None, recognise: Recognise, notify: Notify) -> Any:
    if name is not None:
        if name not in book.sheetnames:
            raise ConfigError(f"{shown(path)} has no sheet '{name}'. {nearest(name, book.sheetnames)}")
        return book[name]
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    fitting = [
        sheet
        for sheet in visible
        if any(recognise(cells) for _, cells in islice(_sheet_lines(sheet, path), _TITLE_ROWS))
    ]
    if len(fitting) > 1:
        titles = ", ".join(f"'{sheet.title}'" for sheet in fitting)
        raise ConfigError(f"{shown(path)} has several sheets that could be meant ({titles}). Name one with `sheet`.")
    chosen = (fitting or visible)[0]
    if len(visible) > 1:
        notify(f"{shown(path)}: read the sheet '{chosen.title}'.")
    return chosen


def _sheet_lines(sheet: Any, path: Path) -> Iterator[Line]:
    sheet.reset_dimensions()  # some writers state them wrongly
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield f"{shown(path)} row {number}", [_cell_text(cell) for cell in cells[: MAX_COLUMNS + 1]]


def _fill_merged_cells(lines: list[Line], path: Path, sheet: Any) -> None:
    """A context merged down over several questions belongs to each, yet is stored in the first row only."""
    from openpyxl.utils import range_boundaries

    with zipfile.ZipFile(path) as archive:
        # Read-only sheets do not expose their merged ranges.
        merged = re.findall(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', archive.read(sheet._worksheet_path))
    for reference in merged:
        column, top, _, bottom = (bound or 0 for bound in range_boundaries(reference.decode()))
        if top <= len(lines) and column <= len(lines[top - 1][1]):
            for _, cells in lines[top:bottom]:
                if any(cells):
                    cells += [""] * (column - len(cells))
                    cells[column - 1] = lines[top - 1][1][column - 1]


def _cell_text(cell: Any) -> str:
    """The cell as the spreadsheet shows it, as far as that changes its meaning."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool):
        layout = cell.number_format or ""
        if layout.endswith("%"):
            return f"{value * 100:.15g}%"
        if re.fullmatch("0+", layout) and value == int(value):
            return str(int(value)).zfill(len(layout))
        return f"{value:.15g}" if isinstance(value, float) else str(value)
    return str(value).replace("_x000D_", "").replace("\r\n", "\n")


def _under_header(lines: Iterator[Line], recognise: Recognise) -> Iterator[Row]:
    filled = (line for line in lines if _holds_text(line[1]))
    head = list(islice(filled, _TITLE_ROWS))
    if not head:
        return
    position = max(range(len(head)), key=lambda at: (recognise(head[at][1]), -at))
    where, header = head[position]
    names = [name.strip() for name in header]
    if any(names[MAX_COLUMNS:]):
        raise ConfigError(
            f"{where}: this is over the limit of {MAX_COLUMNS:,} columns. Remove those that are not needed."
        )
    for name in {name for name in names if name and names.count(name) > 1 and recognise([name])}:
        raise ConfigError(f"{where}: two columns are named '{name}'. Rename or remove one.")
    width = max(at for at, name in enumerate(names, 1) if name)
    named = [(name, at) for at, name in enumerate(names) if name and not name.startswith("Unnamed: ")]
    for where, cells in chain(head[position + 1 :], filled):
        if cells == header:  # exports that were joined repeat it
            continue
        if len(cells) > len(names) and _holds_text(cells[len(names) :]):
            raise ConfigError(
                f"{where}: this row has {len(cells)} cells, and the header has {width}. "
                "Put quotes around any cell that holds the separator."
            )
        cells += [""] * (len(names) - len(cells))
        row = {name: cells[at] for name, at in named}
        if _holds_text(row.values()):
            yield where, row


def _holds_text(cells: Iterable[str]) -> bool:
    return any(map(str.strip, cells))
