"""`llmeval report`: render a stored run again, with no call."""

import argparse
from pathlib import Path

from pytest_llmeval.files.disk import shown
from pytest_llmeval.formats.report_folder import DEFAULT_FOLDER
from pytest_llmeval.formats.stored_run import StoredRun, open_run
from pytest_llmeval.report.render import render
from pytest_llmeval.report.terminal import summary
from pytest_llmeval.tools.console import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(DEFAULT_FOLDER), metavar="DIR")
    parser.add_argument("-v", "--verbose", action="count", default=0, help="show more misses")


def run(options: argparse.Namespace) -> int:
    present(open_run(options.folder), options.verbose)
    return 0


def present(stored: StoredRun, verbosity: int = 0) -> None:
    page = render(stored)
    lines = [line.text for line in summary(stored.report, verbosity)]
    show([*lines, f"Report: {shown(page)}"])
