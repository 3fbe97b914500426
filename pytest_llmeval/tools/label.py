"""`llmeval label`: export a sample of a run for a person to label."""

import argparse
from pathlib import Path

from pytest_llmeval.core.text import plural
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.sheets import require_new, write_records
from pytest_llmeval.formats.report_folder import DEFAULT_FOLDER
from pytest_llmeval.run.labelling import sample_to_label
from pytest_llmeval.run.store import StoredRun
from pytest_llmeval.tools.console import positive, show, whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(DEFAULT_FOLDER), metavar="RUN")
    parser.add_argument("-o", "--out", type=Path, default=Path("labels.csv"), metavar="FILE", help=".csv or .xlsx")
    parser.add_argument("-n", "--sample", type=positive, default=100, metavar="N", help="answers (default 100)")
    parser.add_argument("--seed", type=whole, default=0)
    parser.add_argument("--suite", metavar="NAME", help="needed if the run has several that can be labelled")
    parser.add_argument("--model", metavar="LABEL", help="only this model's answers")


def run(options: argparse.Namespace) -> int:
    require_new(options.out)
    name, rows = sample_to_label(
        StoredRun.open(options.folder), options.suite, options.model, options.sample, options.seed
    )
    write_records(options.out, rows)
    show(
        [
            f"Wrote {plural(len(rows), 'answer')} to {shown(options.out)}. Write correct or incorrect under `label`,",
            f"from the top down, then add `labels: {options.out.name}` to the suite '{name}'.",
        ]
    )
    return 0
