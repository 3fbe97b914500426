"""`llmeval merge`: join the shards of a run, and gate the whole."""

import argparse
from pathlib import Path

from pytest_llmeval.formats.report_folder import DEFAULT_FOLDER
from pytest_llmeval.gate.decision import EXIT_CODES
from pytest_llmeval.report.render import add_to_step_summary
from pytest_llmeval.run.merge import merge
from pytest_llmeval.run.store import StoredRun
from pytest_llmeval.tools.report import present


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shards", nargs="+", type=Path, metavar="DIR", help="each shard's report folder")
    parser.add_argument("-o", "--out", type=Path, default=Path(DEFAULT_FOLDER), metavar="DIR")


def run(options: argparse.Namespace) -> int:
    merged = merge([StoredRun.open(folder) for folder in options.shards], options.out)
    present(merged)
    add_to_step_summary(merged)
    return EXIT_CODES[merged.report["status"]]
