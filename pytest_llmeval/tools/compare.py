"""`llmeval compare`: metrics over stored runs, and the gate on the last."""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import figure
from pytest_llmeval.files.disk import make_ignored_folder, shown
from pytest_llmeval.formats.report_folder import DEFAULT_FOLDER
from pytest_llmeval.gate.decision import EXIT_CODES
from pytest_llmeval.report.charts import trends
from pytest_llmeval.report.html import write_comparison_page
from pytest_llmeval.report.layout import table, wrapped
from pytest_llmeval.report.terminal import summary
from pytest_llmeval.report.verdict import change_in_words
from pytest_llmeval.run.compare import Compared, compare
from pytest_llmeval.run.store import StoredRun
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
    runs = [StoredRun.open(folder) for folder in options.runs]
    folders = [run.folder.resolve() for run in runs]
    names = [folder.relative_to(os.path.commonpath([each.parent for each in folders])).as_posix() for folder in folders]
    compared = compare(runs, names)
    report, over_time = compared.report, trends(runs)
    make_ignored_folder(options.out.parent)
    write_comparison_page(compared, options.out)
    if options.json:
        show_json({**report, "runs": names, "trends": over_time, "history": compared.history()})
    else:
        show([*_lines(compared, over_time), f"Report: {shown(options.out)}"])
    return EXIT_CODES[report["status"]]


def _lines(compared: Compared, over_time: list[dict[str, Any]]) -> Iterator[str]:
    names = compared.names
    yield from (f"{names[-1]} against {names[-2]}", *(text for text, _ in summary(compared.report, figures=False)), "")
    for suite in dict.fromkeys(trend["suite"] for trend in over_time):
        rows = [
            [f"{trend['metric']} {label}", _spark(estimates), *map(figure, estimates)]
            for trend in over_time
            if trend["suite"] == suite
            for label, estimates in trend["models"].items()
        ]
        yield from (*table([suite, "trend", *names], rows), "")
    for run in compared.history()[:-1]:
        for change in run["changes"]:
            yield from wrapped(f"In {run['name']}, {change['suite']}: {change_in_words(change)}.", "- ")


def _spark(estimates: list[dict[str, Any] | None]) -> str:
    values = [each["value"] for each in estimates if each]
    low, span = min(values), (max(values) - min(values)) or 1
    return "".join(_BLOCKS[round((each["value"] - low) / span * 7)] if each else "·" for each in estimates)
