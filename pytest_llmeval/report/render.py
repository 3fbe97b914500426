"""Writes every view of a stored run beside it."""

import csv
import os
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from pytest_llmeval.core.text import as_cell
from pytest_llmeval.files.disk import replacing, write_text
from pytest_llmeval.formats.stored_run import StoredRun
from pytest_llmeval.model.result import Result
from pytest_llmeval.report.html import write_report_page
from pytest_llmeval.report.markdown import render_markdown

_COLUMNS = ("suite", "id", "case", "model", "opponent", "prompt", "repeat", "outcome", "question", "answer", "reason")
_LONGEST_CELL = 32_000  # Excel's limit is 32,767


def render(run: StoredRun) -> Path:
    """Returns the page to open."""
    write_text(run.folder / "report.md", render_markdown(run.report))
    # With the byte-order mark, Excel reads Thai as Thai.
    with replacing(run.folder / "cases.csv", "utf-8-sig") as file:
        writer = csv.writer(file)
        for row in case_table(run.results):
            writer.writerow([as_cell(value)[:_LONGEST_CELL] for value in row])
    page = run.folder / "report.html"
    write_report_page(run, page)
    return page


def add_to_step_summary(run: StoredRun) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(path).open("a", encoding="utf-8", errors="replace") as file:
            file.write(f"\n{render_markdown(run.report)}\n")


def case_table(results: Sequence[Result]) -> Iterator[list[Any]]:
    """The header, and then a row for each item."""
    scores = list(dict.fromkeys(chain.from_iterable(result.scores for result in results)))
    groups = list(dict.fromkeys(chain.from_iterable(result.groups for result in results)))
    yield [*_COLUMNS, "reference", *groups, *scores, "seconds"]
    for result in results:
        row = [getattr(result, name) for name in _COLUMNS]
        row.append(result.reference or None)
        row += [", ".join(result.groups.get(name, ())) for name in groups]
        row += [result.scores.get(name) for name in scores]
        row.append(result.answers[0].seconds if result.answers else None)
        yield row
