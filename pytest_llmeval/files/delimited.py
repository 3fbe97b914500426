"""Reads CSV and TSV files as people save them. Every cell stays text, and one that could be more is marked."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import plural
from pytest_llmeval.files.cells import MAX_CELL_CHARACTERS, Undecided, Untyped
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.meaning import marked
from pytest_llmeval.files.tables import TITLE_ROWS, Line, Recognise, Row, filled_lines, find_header, under_header
from pytest_llmeval.model.notice import Notify

_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t]*\n')  # a first line that Excel obeys
_KEPT_AS_TEXT = re.compile(r'="([-+\d][-\d ./]*)"')  # how an export keeps a spreadsheet from dropping zeros


class Layout(NamedTuple):
    delimiter: str
    header_end: int
    """The number of the header's last line."""
    header: list[str]


class _Fit(NamedTuple):
    """How well a delimiter splits a row into a header. More is better."""

    points: int
    cells: int


def delimited_rows(
    text: str, path: Path, recognise: Recognise, notify: Notify, are_rows_whole: bool = True
) -> Iterator[Row]:
    delimiter, lines = _split(text, path, recognise)
    mark = Undecided if _may_have_decimal_commas(text, delimiter) else Untyped
    marked_lines = (Line(where, [marked(_as_a_sheet_shows(cell), mark) for cell in cells]) for where, cells in lines)
    return under_header(marked_lines, recognise, notify, are_rows_whole)


def _as_a_sheet_shows(cell: str) -> str:
    kept = _KEPT_AS_TEXT.fullmatch(cell)
    return kept[1] if kept else cell


def _may_have_decimal_commas(text: str, delimiter: str) -> bool:
    """A cell such as `12,50` shows it. Spreadsheets save with semicolons just where the comma is taken."""
    edge = '"' if delimiter == "," else rf'["\n{re.escape(delimiter)}]'

    def has_decimals_after(mark: str) -> bool:
        return bool(re.search(rf"{edge}[-€ ]*[\d. ]{{0,20}}\d{mark}\d\d?[ €%]*(?:{edge}|\Z)", text))

    return has_decimals_after(",") or (delimiter == ";" and not has_decimals_after(r"\."))


def layout_of(text: str, path: Path, recognise: Recognise) -> Layout:
    delimiter, lines = _split(text, path, recognise)
    head = list(islice(filled_lines(lines), TITLE_ROWS))
    header = head[find_header(head, recognise)]
    first_line = int(header.where.rpartition(":")[2])
    return Layout(delimiter, first_line + "".join(header.cells).count("\n"), header.cells)


def _split(text: str, path: Path, recognise: Recognise) -> tuple[str, Iterator[Line]]:
    """The delimiter, and the lines."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    if declared := _DECLARED_DELIMITER.match(text):
        delimiter = declared[1]
        text = "\n" + text[declared.end() :]  # so that lines keep their numbers
    else:
        candidates = "\t,;|" if path.suffix.lower() in (".tsv", ".tab") else ",;\t|"
        delimiter = max(candidates, key=lambda candidate: _header_fit(text[:200_000], candidate, recognise))
    return delimiter, _lines(text, shown(path), delimiter)


def _header_fit(text: str, delimiter: str, recognise: Recognise) -> _Fit:
    """That of the best row with a known name, or else of the first row."""
    rows = islice(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), TITLE_ROWS)
    fits = [_Fit(recognise(cells), len(cells)) for cells in rows if any(cells)]
    if not fits:
        return _Fit(0, 0)
    best = max(fits)
    return best if best.points else fits[0]


def _lines(text: str, name: str, delimiter: str) -> Iterator[Line]:
    source = io.StringIO(text)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        where = f"{name}:{reader.line_num + 1}"
        start = source.tell()
        try:
            cells = next(reader, None)
        except csv.Error as error:
            cells = _forgive_quotes(text[start : source.tell()], delimiter, where, error)
        if cells is None:
            return
        _refuse_swallowed_rows(cells, delimiter, where)
        yield Line(where, cells)


def _refuse_swallowed_rows(cells: list[str], delimiter: str, where: str) -> None:
    """Between a stray opening quote and a later one, as in `27"`, each line has just a row's separators."""
    for position, cell in enumerate(cells):
        if len(cells) < 2 or "\n" not in cell:
            continue
        lines = cell.split("\n")
        expected = [len(cells) - 1 - position, *[len(cells) - 1] * (len(lines) - 2), position]
        is_prose = delimiter == "," and cell.count(", ") == cell.count(",")
        if [line.count(delimiter) for line in lines] == expected and not is_prose:
            raise ConfigError(
                f"{where}: a quote opens a cell that takes in the next {plural(len(lines) - 1, 'row')}. "
                'Remove it, or close it, and write a quote inside a cell as "".'
            )


def _forgive_quotes(record: str, delimiter: str, where: str, error: csv.Error) -> list[str]:
    """Accept padding after a closing quote, and quotes in a TSV that was never quoted. Anything else is ambiguous."""
    if "field limit" in str(error):
        raise ConfigError(f"{where}: a cell is over the limit of {MAX_CELL_CHARACTERS:,} characters. Shorten it.")
    line = record.rstrip("\n")
    if delimiter == "\t" and "\n" not in line and line.count('"') % 2 == 0:
        return line.split("\t")
    unpadded = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', record)
    try:
        [cells] = csv.reader(io.StringIO(unpadded), delimiter=delimiter, skipinitialspace=True, strict=True)
    except (csv.Error, ValueError):
        raise ConfigError(
            f'{where}: a quoted cell is not closed properly. Close it, and write a quote inside a cell as "".'
        ) from None
    return cells
