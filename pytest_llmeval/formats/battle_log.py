"""The log in which battles are kept between runs, or imported from another tool."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import as_cell
from pytest_llmeval.files.columns import Columns
from pytest_llmeval.files.delimited import layout_of
from pytest_llmeval.files.disk import replacing, shown, to_json
from pytest_llmeval.files.records import Reading, read_records
from pytest_llmeval.files.table import quoted
from pytest_llmeval.files.text import ignore, read_text
from pytest_llmeval.formats.battle_rows import FIELDS, FORMAT, OUTCOME_COLUMNS, RowReader
from pytest_llmeval.model.battle import Battle
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.notice import Notify, note

# EloBench keeps both, and the first also names the questions.
_USUAL_NAMES = ("battle_records.csv", "battled_pairs.csv")
_OWN_COLUMNS = (*Battle._fields, "format")


class LogEntry(NamedTuple):
    battle: Battle
    question: str
    """Its text. The battle has only a hash of it."""


def log_in(path: Path) -> Path:
    """The path itself, or the one log in that folder."""
    if not path.is_dir():
        return path
    for name in _USUAL_NAMES:
        if (path / name).is_file():
            return path / name
    found = [file for file in path.iterdir() if file.suffix.lower() in (".csv", ".jsonl", ".json")]
    if len(found) != 1:
        raise ConfigError(f"{shown(path)} has no {' or '.join(_USUAL_NAMES)}. Name the battle log itself.")
    return found[0]


def read_battles(path: Path, where: str = "", notify: Notify = ignore) -> Iterator[Battle]:
    columns = Columns(FIELDS, {})
    readers: dict[tuple[str, ...], RowReader] = {}  # the lines of a .jsonl file may differ in their keys
    for place, row in read_records(path, Reading(columns.recognise, notify=notify, where=where, are_rows_whole=False)):
        names = tuple(row)
        reader = readers.get(names)
        if reader is None:
            matched = columns.match(names, place)
            outcome = "winner_model_a" if "winner_model_a" in matched else "winner"
            columns.require(["model_a", "model_b", outcome], names, place)
            unused = [name for name in names if name not in matched.values()]
            if unused and not readers:
                notify(note("columns", f"{shown(path)}: not used: {quoted(unused)}."))
            reader = readers[names] = RowReader(matched, path)
        yield reader.battle(row, place)


def check_appendable(path: Path, where: str) -> None:
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise ConfigError(f"{where}: a log must be a .csv or .jsonl file, so that battles can be appended. Convert it.")


def append_battles(path: Path, entries: Iterable[LogEntry], again: bool) -> None:
    """Leaves out those that another run has added meanwhile, unless they were fought `again` on purpose."""
    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")):
        text = read_text(path).rstrip("\n") if path.exists() else ""
        met = set()
        if text and not again:
            met = {battle.meeting for battle in read_battles(path) if battle.is_valid}
        new = [entry for entry in entries if entry.battle.meeting not in met]
        if not new:
            return
        if path.suffix.lower() == ".csv":
            _write_table(path, text, new)
        else:
            _write_lines(path, text, new)


def _as_row(entry: LogEntry) -> Json:
    return {**entry.battle._asdict(), "question": entry.question, "format": FORMAT}


def _write_lines(path: Path, text: str, entries: list[LogEntry]) -> None:
    with replacing(path, "utf-8") as file:
        if text:
            file.write(f"{text}\n")
        for entry in entries:
            file.write(f"{to_json(_as_row(entry))}\n")


def _write_table(path: Path, text: str, entries: list[LogEntry]) -> None:
    """Every line stays as it is, but that the header gains those of our columns that it lacks."""
    columns = Columns(FIELDS, {})
    old_table = text or ",".join(_OWN_COLUMNS)
    delimiter, header_line, header = layout_of(old_table, path, columns.recognise)
    header = [name.strip() for name in header]
    column_of = {field: field for field in _OWN_COLUMNS} | columns.match(header, shown(path))
    added = [column for column in column_of.values() if column not in header]
    lines = old_table.split("\n")
    lines[header_line - 1] = delimiter.join([lines[header_line - 1], *added])

    new_rows = io.StringIO()
    writer = csv.writer(new_rows, delimiter=delimiter, lineterminator="\n")
    for entry in entries:
        row = _as_row(entry) | _in_other_layouts(entry.battle.winner)
        cells = {column: row.get(field, "") for field, column in column_of.items()}
        writer.writerow(as_cell(cells.get(column)) for column in (*header, *added))

    # With the byte-order mark, Excel still reads a table that was in a legacy encoding.
    with replacing(path, "utf-8" if text.isascii() else "utf-8-sig") as file:
        file.write("\n".join([*lines, new_rows.getvalue()]))


def _in_other_layouts(winner: str) -> Json:
    """For a table that was imported, and says who won in columns of its own."""
    marked = "tie" if winner == "both_bad" else winner
    cells: Json = {"second_winner": winner}
    for column, outcome in OUTCOME_COLUMNS.items():
        cells[column] = 1 if outcome == marked else 0
    return cells
