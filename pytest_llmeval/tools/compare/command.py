"""`llmeval compare`: metrics over stored runs, and the gate on the last."""

import argparse
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.disk import make_ignored_folder, shown
from pytest_llmeval.formats.report import report_as_json
from pytest_llmeval.formats.report_folder import DEFAULT_FOLDER
from pytest_llmeval.formats.stored_run import StoredRun, open_run
from pytest_llmeval.model.decision import EXIT_CODES
from pytest_llmeval.model.report import Report
from pytest_llmeval.report.case_data import CaseData
from pytest_llmeval.report.changes import change_in_words
from pytest_llmeval.report.html import write_page
from pytest_llmeval.report.layout import figure, table, wrapped
from pytest_llmeval.report.terminal import summary
from pytest_llmeval.tools.compare.runs import compare
from pytest_llmeval.tools.compare.trends import Release, Trend, history, trends
from pytest_llmeval.tools.console import show, show_json

_BLOCKS = "▁▂▃▄▅▆▇█"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="report folders, oldest first")
    default = Path(DEFAULT_FOLDER, "compare.html")
    parser.add_argument("-o", "--out", type=Path, default=default, metavar="FILE", help=f"the page (default {default})")
    parser.add_argument("--json", action="store_true")


def run(options: argparse.Namespace) -> int:
    if len(options.runs) < 2:
        raise ConfigError("it takes at least two runs to compare. Give their report folders, oldest first.")
    runs = [open_run(folder) for folder in options.runs]
    names = _names_of(runs)
    compared = compare(runs, names)
    over_time = trends(runs)
    releases = history(runs, names)

    make_ignored_folder(options.out.parent)
    write_page(
        "report.html",
        options.out,
        report=compared.report,
        cases=CaseData(compared, first=runs[0]),
        times={},
        history=releases,
        pages=[_link(stored.folder / "report.html", options.out) for stored in runs],
        trends=over_time,
    )
    if options.json:
        further = {"runs": names, "trends": list(map(asdict, over_time)), "history": list(map(asdict, releases))}
        show_json(report_as_json(compared.report) | further)
    else:
        show([*_lines(compared.report, releases, over_time), f"Report: {shown(options.out)}"])
    return EXIT_CODES[compared.report.status]


def _names_of(runs: list[StoredRun]) -> list[str]:
    """As much of each folder's path as tells it from the others."""
    folders = [stored.folder.resolve() for stored in runs]
    common = os.path.commonpath([folder.parent for folder in folders])
    return [folder.relative_to(common).as_posix() for folder in folders]


def _link(target: Path, page: Path) -> str:
    return quote(Path(os.path.relpath(target, page.parent)).as_posix())


def _lines(report: Report, releases: list[Release], over_time: list[Trend]) -> Iterator[str]:
    names = [release.name for release in releases]
    yield f"{names[-1]} against {names[-2]}"
    for line in summary(report, figures=False):
        yield line.text
    yield ""
    rows_by_suite = defaultdict(list)
    for trend in over_time:
        for system, estimates in trend.models.items():
            row = [f"{trend.metric} {system}", _sparkline(trend.values()[system]), *map(figure, estimates)]
            rows_by_suite[trend.suite].append(row)
    for suite, rows in rows_by_suite.items():
        yield from table([suite, "trend", *names], rows)
        yield ""
    for release in releases[:-1]:  # the summary has told the last one's
        for change in release.changes:
            yield from wrapped(f"In {release.name}, {change.suite}: {change_in_words(change)}.", "- ")


def _sparkline(values: list[float | None]) -> str:
    known = [value for value in values if value is not None]
    low = min(known)
    span = max(known) - low or 1
    return "".join("·" if value is None else _BLOCKS[round((value - low) / span * 7)] for value in values)
