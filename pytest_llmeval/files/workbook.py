"""Reads xlsx workbooks."""

import datetime
import math
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.numerals import numbers_in
from pytest_llmeval.files.cells import Broken, Formatted, Unquoted, Untyped
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.meaning import marked
from pytest_llmeval.files.tables import MAX_COLUMNS, TITLE_ROWS, Line, Recognise, Row, under_header
from pytest_llmeval.files.text import MAX_FILE_BYTES, require_file
from pytest_llmeval.model.notice import Notify, note

_Rows = dict[int, list[str]]
"""The cells of each row that has any, by its number."""
# The first two are shown as each reader's country writes dates, and the others are what programs write unasked.
_PLAIN_DATES = ("mm-dd-yy", "m/d/yy h:mm", "yyyy-mm-dd h:mm:ss", "yyyy-mm-dd hh:mm:ss", "yyyy-mm-dd", "general")
_POINT_IN_A_DATE = re.compile(r"(?<=[dmyDMY])\.")
_ONLY_A_COLOUR = re.compile(r"(?i)\A[^;]*;\[(?:red|color ?\d+)\](?:\[[^\]]*\]|[^-−(;\[])*(?:;|\Z)")
"""A number's format in which nothing else marks a negative one. A text has no colour."""
_LITERAL = re.compile(r'"[^"]*"|\\.|\[\$[^\]]*\]')
_MASKED_POINT = "\ue000"
"""The library takes the point of `"Rs."` for the number's own."""
_THAI_DIGITS = re.compile(r"(?<![^;])t(?=[#0?])")
_OF_A_CODE = re.compile(r"0[-\\ 0]{2,}0")
"""It pads with zeros, so its cells are text, whether or not they need any."""
_LEAST_SCALE = 50
"""More than rounding could make of a number."""
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCOMPUTED = re.compile(
    rb'<(?:\w+:)?c (?![^>]*t="str")[^>]*?\br="([A-Z]+\d+)"[^>]*>\s*<(?:\w+:)?f\b'  # with t="str", empty is its value
)


def workbook_rows(path: Path, sheet: str | None, recognise: Recognise, notify: Notify) -> Iterator[Row]:
    import openpyxl

    require_file(path)
    try:
        with zipfile.ZipFile(path) as archive, path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES:
                raise ConfigError(f"{shown(path)} unpacks past the limit of {MAX_FILE_BYTES >> 20} MiB. Split it.")
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            chosen = _choose_sheet(book, path, sheet, recognise, notify)
            rows = dict(_filled_rows(chosen))
            # Read-only sheets expose neither their merged ranges nor which cells are formulas, so read the XML.
            source = archive.read(chosen._worksheet_path)  # noqa: SLF001 (openpyxl has no public way to it)
        _mark_uncomputed(rows, source)
        _fill_merged_cells(rows, source)
    except ConfigError:
        raise
    except Exception as error:  # openpyxl raises whatever its parsers do
        raise ConfigError(
            f"{shown(path)} is not a readable xlsx workbook ({error}). Save it again as xlsx, with no password."
        ) from None
    name = shown(path)
    lines = (Line(f"{name} row {number}", rows[number]) for number in sorted(rows))
    return under_header(lines, recognise, notify)


def _choose_sheet(book: Any, path: Path, name: str | None, recognise: Recognise, notify: Notify) -> Any:
    if name is not None:
        if name not in book.sheetnames:
            raise ConfigError(f"{shown(path)} has no sheet '{name}'. {nearest(name, book.sheetnames)}")
        return book[name]
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if len(visible) == 1:
        return visible[0]
    fitting = [sheet for sheet in visible if _has_header(sheet, recognise)]
    if len(fitting) > 1:
        titles = ", ".join(f"'{sheet.title}'" for sheet in fitting)
        raise ConfigError(f"{shown(path)} has several sheets that could be meant ({titles}). Name one with `sheet`.")
    chosen = fitting[0] if fitting else visible[0]
    notify(note("chosen-sheet", f"{shown(path)}: read the sheet '{chosen.title}'."))
    return chosen


def _has_header(sheet: Any, recognise: Recognise) -> bool:
    return any(recognise(cells) for _, cells in islice(_filled_rows(sheet), TITLE_ROWS))


def _filled_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    """Each with its number."""
    sheet.reset_dimensions()  # some writers state them wrongly
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if not cells:  # one styled cell at the bottom of a sheet brings a million of these
            continue
        texts = [_cell_text(cell) for cell in cells[: MAX_COLUMNS + 1]]
        if any(texts):
            yield number, texts


def _get(cells: list[str], column: int) -> str | None:
    """Columns count from 1. None if the row ends before it."""
    return cells[column - 1] if 1 <= column <= len(cells) else None


def _put(cells: list[str], column: int, text: str) -> None:
    if column <= MAX_COLUMNS:
        cells += [Untyped("")] * (column - len(cells))
        cells[column - 1] = text


def _mark_uncomputed(rows: _Rows, source: bytes) -> None:
    from openpyxl.utils import coordinate_to_tuple

    for name in map(bytes.decode, _UNCOMPUTED.findall(source)):
        row, column = coordinate_to_tuple(name)
        cells = rows.setdefault(row, [])
        if not _get(cells, column):
            remedy = "Open the workbook in a spreadsheet, and save it"
            _put(cells, column, Broken(f"the cell {name} is a formula with no stored value. {remedy}"))


def _fill_merged_cells(rows: _Rows, source: bytes) -> None:
    """A context merged down over several questions belongs to each, yet is stored in the first row only."""
    from openpyxl.utils import range_boundaries

    last = max(rows, default=0)
    for reference in _MERGED.findall(source):
        column, top, _, bottom = (bound or 0 for bound in range_boundaries(reference.decode()))
        text = _get(rows.get(top, []), column)
        if text is None:
            continue
        for number in range(top + 1, min(bottom, last) + 1):
            if number in rows:
                _put(rows[number], column, text)


@cache
def _formatter() -> Any:
    from ssf import SSF

    return SSF(locale="en_US", errors="raise")


def _cell_text(cell: Any) -> str:
    """The cell as the spreadsheet shows it."""
    value = cell.value
    if value is None:
        return Untyped("")
    if isinstance(value, bool):
        return Unquoted(str(value).lower())
    if isinstance(value, int | float):
        return _as_number(_formatted(cell), value, cell.number_format)
    if not isinstance(value, str):
        date = _formatted(cell)
        return date if isinstance(date, Broken) else Untyped(date)
    if cell.data_type == "e":
        return Broken(f"the cell {cell.coordinate} holds the formula error {value}. Fix or clear it")
    return marked(str(value).replace("_x000D_", "").replace("\r\n", "\n"))


def _as_number(shown: str, value: float, number_format: str) -> str:
    if isinstance(shown, Broken):
        return shown
    if value < 0 and _ONLY_A_COLOUR.search(number_format):
        shown = f"-{shown}"
    if _OF_A_CODE.fullmatch(number_format):
        return shown
    if _only_writes_a_scale(shown, value, number_format):
        return marked(shown)
    number = Formatted(shown)
    number.number = value
    return number


def _only_writes_a_scale(shown: str, value: float, number_format: str) -> bool:
    """As `0"%"` and `$0.0"M"` do. The cell then holds 7, and means 7%."""
    numbers = numbers_in(shown)
    if len(numbers) != 1 or not value:
        return False
    if numbers[0].is_percentage:
        return "%" not in _LITERAL.sub("", number_format)
    return numbers[0].is_in_basis_points or abs(numbers[0].scaled or numbers[0].value) >= _LEAST_SCALE * abs(value)


def _formatted(cell: Any) -> str:
    """A number, a date or a time."""
    value = cell.value
    layout = cell.number_format or "General"
    if layout.lower() not in (*_PLAIN_DATES, "@"):
        if isinstance(value, datetime.date):  # the library takes a bare point for that of seconds
            layout = _POINT_IN_A_DATE.sub(r"\\.", layout)
        elif isinstance(value, float):  # a sheet rounds its 15 decimal digits, in which 0.145 is no less than that
            value += math.copysign(3 * math.ulp(value), value) if value else 0
        layout = _THAI_DIGITS.sub("[$-D00041E]", layout)
        masked = _LITERAL.sub(lambda literal: literal[0].replace(".", _MASKED_POINT), layout)
        try:
            return str(_formatter().format(masked, value)).replace(_MASKED_POINT, ".").strip()
        except ValueError:
            return Broken(f"the cell {cell.coordinate} has a format that cannot be read ({layout}). Choose another")
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, float):
        return f"{value:.15g}"
    return str(value)
