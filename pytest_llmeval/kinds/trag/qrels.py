"""Files that grade passages for each query: any table with a header, or TREC's bare lines."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.cells import as_text, to_text
from pytest_llmeval.files.columns import Columns
from pytest_llmeval.files.delimited import delimited_rows
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.meaning import number_in
from pytest_llmeval.files.records import STRUCTURED_SUFFIXES, Reading, read_records, without_fence
from pytest_llmeval.files.table import Table
from pytest_llmeval.files.tables import TITLE_ROWS, Row
from pytest_llmeval.files.text import ignore, read_text

_NAMES = {
    "query_id": ("qid", "question_id", "case_id", "topic_id", "topic", "query", "id"),
    "document_id": tuple("corpus_id doc_id docno passage_id pid did chunk_id document doc passage".split()),
    # Beside any of the others, `score` is the retriever's own.
    "grade": tuple("relevance rel relevancy relevant is_relevant label rating judgment judgement score".split()),
}
_SEPARATORS = "\t,;|"
_ITERATION = re.compile(r"Q?\d(\.\d)?")
"""TREC's second column, which nothing uses."""


class Qrel(NamedTuple):
    query: str
    document: str
    grade: float


def qrels_in(path: Path) -> Iterator[Qrel]:
    columns = Columns(_NAMES, {})
    if path.suffix.lower() in STRUCTURED_SUFFIXES:
        return _in_table(read_records(path, Reading(columns.recognise)), columns, path)
    text = without_fence(read_text(path))
    if _has_a_known_header(text, columns):
        return _in_table(delimited_rows(text, path, columns.recognise, ignore), columns, path)
    return _in_bare_lines(text, path)


def to_grade(value: Any) -> float:
    grade = number_in(value if isinstance(value, str) else as_text(value))
    if grade is None:
        raise ValueError(f"'{as_text(value)}' is no grade")
    return grade


def _has_a_known_header(text: str, columns: Columns) -> bool:
    for line in text.split("\n", TITLE_ROWS)[:TITLE_ROWS]:
        if any(columns.recognise(_cells_of(line, separator)) > 1 for separator in _SEPARATORS):
            return True
    return False


def _in_table(rows: Iterator[Row], columns: Columns, path: Path) -> Iterator[Qrel]:
    """With no column of grades, each passage that it lists is relevant."""
    table = Table(rows, columns)
    columns.require(["query_id", "document_id"], table.names, shown(path))
    has_grades = "grade" in table.taken
    if table.unused and not has_grades:
        columns.require(["grade"], table.unused, shown(path))
    for where, fields, _ in table:
        try:
            grade = to_grade(fields["grade"]) if has_grades else 1.0
            yield Qrel(to_text(fields["query_id"]), to_text(fields["document_id"]), grade)
        except (KeyError, ValueError):
            raise _incomplete(where) from None


def _in_bare_lines(text: str, path: Path) -> Iterator[Qrel]:
    """TREC's have four columns, and BEIR's three."""
    is_first = True
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        cells = _split(line)
        if len(cells) == 4 and _ITERATION.fullmatch(cells[1]):
            del cells[1]
        try:
            query, document, grade = cells
            yield Qrel(query, document, to_grade(grade))
        except ValueError:
            is_header = is_first and len(cells) == 3
            if not is_header:
                raise _incomplete(f"{shown(path)}:{number}") from None
        is_first = False


def _split(line: str) -> list[str]:
    words = line.split()
    if line.count("\t") < 2 and len(words) >= 3 and not words[0].endswith((",", ";")):
        return words
    return _cells_of(line.strip(), next((mark for mark in _SEPARATORS if line.count(mark) >= 2), " "))


def _cells_of(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _incomplete(where: str) -> ConfigError:
    return ConfigError(
        f"{where}: expected a query, a document and a grade. A table with more needs a header that names them."
    )
