"""Reads CSV and TSV files as people save them, and finds the header of any table. Every cell stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import plural
from pytest_llmeval.files.cells import MAX_CELL_CHARACTERS, Unnamed
from pytest_llmeval.files.columns import KEY_FIELD, OWN_NAME
from pytest_llmeval.files.disk import shown
from pytest_llmeval.model.notice import Notify

MAX_COLUMNS = 1_000
TITLE_ROWS = 30

Line = tuple[str, list[str]]
Row = tuple[str, dict[str, Any]]
"""Where a record stands, and its values by column."""
Recognise = Callable[[list[str]], int]
"""How many of these cells are column names that the reader expects."""


def delimited_rows(text: str, path: Path, recognise: Recognise, notify: Notify) -> Iterator[Row]:
    return under_header(_split(text, path, recognise)[1], recognise, notify)


def _split(text: str, path: Path, recognise: Recognise) -> tuple[str, Iterator[Line]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    if declared := re.match(r'"?sep=(.)"?[,;\t]*\n', text):
        delimiter, text = declared[1], "\n" + text[declared.end() :]
    else:
        candidates = "\t,;|" if path.suffix.lower() in (".tsv", ".tab") else ",;\t|"
        delimiter = max(candidates, key=lambda each: _header_fit(text[:200_000], each, recognise))
    return delimiter, _lines(text, shown(path), delimiter)


def layout_of(text: str, path: Path, recognise: Recognise) -> tuple[str, int, list[str]]:
    """The delimiter, the number of the header's last line, and its cells."""
    delimiter, lines = _split(text, path, recognise)
    head = list(islice((line for line in lines if _holds_text(line[1])), TITLE_ROWS))
    where, header = head[_header_among(head, recognise)]
    return delimiter, int(where.rpartition(":")[2]) + "".join(header).count("\n"), header


def _header_among(head: list[Line], recognise: Recognise) -> int:
    """A case may happen to read like a header, so the first row that could be one wins, unless it is a title."""
    scores = [recognise(cells) for _, cells in head]
    best = scores.index(max(scores))
    if scores[best] == 1:  # one word, such as `gold`, may as well be a value
        return next(at for at, line in enumerate(head) if _width(line) >= _width(head[best]))
    could_be = (
        at for at, score in enumerate(scores) if score >= KEY_FIELD and score // OWN_NAME == max(scores) // OWN_NAME
    )
    return next((at for at in could_be if _width(head[at]) >= _width(head[best])), best)


def _width(line: Line) -> int:
    return sum(map(bool, map(str.strip, line[1])))


def _header_fit(text: str, delimiter: str, recognise: Recognise) -> tuple[int, int]:
    rows = islice(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), TITLE_ROWS)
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


def under_header(lines: Iterator[Line], recognise: Recognise, notify: Notify) -> Iterator[Row]:
    filled = (line for line in lines if _holds_text(line[1]))
    head = list(islice(filled, TITLE_ROWS))
    if not head:
        return
    position = _header_among(head, recognise)
    where, header = head[position]
    if position:
        is_doubtful = any(_width(line) >= max(_width(head[position]), 2) for line in head[:position]) or position > 5
        above = plural(position, "row")
        notify(f"{'Warning: ' * is_doubtful}{where} was taken for the header, and {above} above it for a title.")
    names = [name.strip() for name in header]
    if any(names[MAX_COLUMNS:]):
        raise ConfigError(
            f"{where}: this is over the limit of {MAX_COLUMNS:,} columns. Remove those that are not needed."
        )
    for name in {name for name in names if name and names.count(name) > 1 and recognise([name])}:
        raise ConfigError(f"{where}: two columns are named '{name}'. Rename or remove one.")
    width = max(at for at, name in enumerate(names, 1) if name)
    named, unnamed = _named(names)
    is_plain = len(named) == len(names)
    for where, cells in chain(head[position + 1 :], filled):
        if cells == header:  # exports that were joined repeat it
            continue
        if is_plain and len(cells) == len(names):
            yield where, dict(zip(names, cells, strict=True))
            continue
        if len(cells) > len(names) and _holds_text(cells[len(names) :]):
            raise ConfigError(
                f"{where}: this row has {len(cells)} cells, and the header has {width}. "
                "Put quotes around any cell that holds the separator."
            )
        cells += [""] * (len(names) - len(cells))
        row = {name: cells[at] for name, at in named}
        row |= {name: cells[at] for name, at in unnamed if cells[at].strip()}
        if _holds_text(row[name] for name, _ in named):
            yield where, row


def _named(names: list[str]) -> tuple[list[tuple[str, int]], list[tuple[str, int]]]:
    """A column with no name of its own goes by its number, so that it can be named as unused. The first is an index."""
    last = {name: at for at, name in enumerate(names) if name and not name.startswith("Unnamed: ")}
    return list(last.items()), [
        (Unnamed(f"column {at + 1}"), at) for at in range(1, len(names)) if at not in last.values()
    ]


def _holds_text(cells: Iterable[str]) -> bool:
    return any(map(str.strip, cells))
