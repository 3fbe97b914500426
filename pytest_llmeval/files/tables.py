"""Finds the header among the lines of a CSV file or a sheet, and makes records of the lines under it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import keyword, plural
from pytest_llmeval.files.cells import Unnamed, Unquoted, Untyped, is_blank
from pytest_llmeval.files.columns import OWN_NAME_POINTS, QUESTION_POINTS
from pytest_llmeval.model.notice import Notice, Notify, note, warning

MAX_COLUMNS = 1_000
TITLE_ROWS = 30
"""The header is among this many filled rows."""
_LONGEST_USUAL_TITLE = 5
_TOTALS = ("total", "totals", "grand total", "summe", "gesamt", "รวม", "รวมทั้งหมด", "รวมทั้งสิ้น", "合計", "合计")

Row = tuple[str, dict[str, Any]]
"""Where a record stands, and its values by column."""
Recognise = Callable[[list[str]], int]
"""How much these cells look like the column names that the reader expects. 0 if not at all."""


class Line(NamedTuple):
    where: str
    cells: list[str]

    @property
    def width(self) -> int:
        """How many of its cells are filled."""
        return len([cell for cell in self.cells if cell.strip()])


def filled_lines(lines: Iterable[Line]) -> Iterator[Line]:
    return (line for line in lines if _holds_text(line.cells))


def under_header(
    lines: Iterator[Line], recognise: Recognise, notify: Notify, are_rows_whole: bool = False
) -> Iterator[Row]:
    """`are_rows_whole` says that a row has every cell, even an empty one, as in CSV and unlike in a sheet."""
    filled = filled_lines(lines)
    head = list(islice(filled, TITLE_ROWS))
    if not head:
        return
    position = find_header(head, recognise)
    header = head[position]
    if position:
        notify(_title_notice(head[:position], header))
    names = [cell.strip() for cell in header.cells]
    _check_names(names, header.where, recognise)
    yield from _rows(header, names, chain(head[position + 1 :], filled), are_rows_whole)


def find_header(head: list[Line], recognise: Recognise) -> int:
    """A case may happen to read like a header, so the first row that could be one wins, unless it is a title."""
    points = [recognise(line.cells) for line in head]
    most = max(points)
    best = points.index(most)
    width = head[best].width
    for position, line in enumerate(head[:best]):
        if line.width < width:
            continue
        if most == 1:  # one word, such as `gold`, may as well be a value
            return position
        names_the_question_as_well = points[position] // OWN_NAME_POINTS == most // OWN_NAME_POINTS
        if points[position] >= QUESTION_POINTS and names_the_question_as_well:
            return position
    return best


def _title_notice(title: list[Line], header: Line) -> Notice:
    text = f"{header.where} was taken for the header, and {plural(len(title), 'row')} above it for a title."
    looks_like_data = any(line.width >= max(header.width, 2) for line in title)
    if looks_like_data or len(title) > _LONGEST_USUAL_TITLE:
        return warning("doubtful-header", text)
    return note("title-rows", text)


def _check_names(names: list[str], where: str, recognise: Recognise) -> None:
    if any(names[MAX_COLUMNS:]):
        raise ConfigError(
            f"{where}: this is over the limit of {MAX_COLUMNS:,} columns. Remove those that are not needed."
        )
    for name in names:
        if name and names.count(name) > 1 and recognise([name]):
            raise ConfigError(f"{where}: two columns are named '{name}'. Rename or remove one.")


def _rows(header: Line, names: list[str], lines: Iterable[Line], are_rows_whole: bool) -> Iterator[Row]:
    named = _named_columns(names)
    unnamed = _unnamed_columns(named, len(names))
    are_all_named = len(named) == len(names)
    for where, cells in lines:
        if cells == header.cells:  # exports that were joined repeat it
            continue
        if are_all_named and len(cells) == len(names):
            yield where, dict(zip(names, cells, strict=True))
            continue
        if _holds_text(cells[len(names) :]):
            raise _too_many_cells(where, cells, names)
        if are_rows_whole and any(names[len(cells) :]):
            raise _too_few_cells(where, cells, names)
        cells += [Untyped("")] * (len(names) - len(cells))
        row = {name: cells[position] for name, position in named.items()}
        if not _holds_text(row.values()):
            continue
        for name, position in unnamed.items():
            if cells[position].strip():
                row[name] = cells[position]
        yield where, row


def _named_columns(names: list[str]) -> dict[str, int]:
    """Each name's last position. pandas writes `Unnamed: 0` where there is none."""
    named = {}
    for position, name in enumerate(names):
        if name and not name.startswith("Unnamed: "):
            named[name] = position
    return named


def _unnamed_columns(named: dict[str, int], count: int) -> dict[Unnamed, int]:
    """The others go by their number, so that they can be reported as unused. The first column would be an index."""
    taken = set(named.values())
    unnamed = {}
    for position in range(1, count):
        if position not in taken:
            unnamed[Unnamed(f"column {position + 1}")] = position
    return unnamed


def _too_many_cells(where: str, cells: list[str], names: list[str]) -> ConfigError:
    last_named = max(number for number, name in enumerate(names, 1) if name)
    return ConfigError(
        f"{where}: this row has {len(cells)} cells, and the header has {last_named}. "
        "Put quotes around any cell that holds the separator."
    )


def _too_few_cells(where: str, cells: list[str], names: list[str]) -> ConfigError:
    last_named = max(number for number, name in enumerate(names, 1) if name)
    return ConfigError(
        f"{where}: this row has {plural(len(cells), 'cell')}, and the header has {last_named}. "
        "Add a separator for each empty cell, or put quotes around a cell that holds a line break."
    )


def refuse_a_total(rows: list[Row]) -> None:
    """A sheet often ends in one, which would be asked as a case."""
    if len(rows) < 2:
        return
    where, last = rows[-1]
    texts = [cell for cell in last.values() if not is_blank(cell) and not isinstance(cell, Untyped | Unquoted)]
    if len(texts) == 1 and isinstance(texts[0], str) and keyword(texts[0]).rstrip(":") in _TOTALS:
        raise ConfigError(f"{where}: this last row looks like a total. Delete it, or move it up if it is a case.")


def _holds_text(cells: Iterable[str]) -> bool:
    return any(map(str.strip, cells))
