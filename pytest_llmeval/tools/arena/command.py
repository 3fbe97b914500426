"""`llmeval arena`: an EloBench experiment folder, run as an ordinary arena suite."""

import argparse
from contextlib import closing
from pathlib import Path

from pytest_llmeval.formats.report_folder import REPORT_FILE
from pytest_llmeval.formats.stored_run import open_run
from pytest_llmeval.model.decision import EXIT_CODES
from pytest_llmeval.report import terminal
from pytest_llmeval.report.publish import run_without_pytest
from pytest_llmeval.run.plan import Plan
from pytest_llmeval.run.run import Run
from pytest_llmeval.tools.arena.experiment import planned, read_experiment, write_results
from pytest_llmeval.tools.arena.options import add_run_arguments, read_further_flags, run_options
from pytest_llmeval.tools.console import notify, positive, show
from pytest_llmeval.tools.main import INTERRUPTED
from pytest_llmeval.tools.report import present


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-e", "--experiment_dir", type=Path, required=True, metavar="DIR", help="models.csv and questions.csv"
    )
    parser.add_argument(
        "-c", "--cache_dir", type=Path, required=True, metavar="DIR", help="q_and_as.csv, if there is one"
    )
    parser.add_argument(
        "-n", "--notie_target_n", type=positive, required=True, metavar="N", help="decisive battles a pair"
    )
    add_run_arguments(parser)
    parser.add_argument("further", nargs="*", help=argparse.SUPPRESS)


def run(options: argparse.Namespace) -> int:
    read_further_flags(options.further, options)
    folder = options.experiment_dir.resolve()
    cache_folder = options.cache_dir.resolve()
    asked = run_options(options, folder, cache_folder)
    experiment = read_experiment(folder, cache_folder, notify)
    with planned(experiment, options.notie_target_n, asked) as plan:
        if options.dry_run:
            _estimate(plan)
            return 0
        earlier_report = _report_time(asked.out)
        code = _play(plan)
    # An interrupted run leaves a report of the battles so far, unless it had not begun.
    if _report_time(asked.out) != earlier_report:
        write_results(experiment, open_run(asked.out), bool(asked.engine.refresh), notify)
    return code


def _play(plan: Plan) -> int:
    try:
        with run_without_pytest(plan) as stored:
            code = EXIT_CODES[stored.report.status]
    except KeyboardInterrupt:
        return INTERRUPTED
    present(stored)
    return code


def _estimate(plan: Plan) -> None:
    with closing(Run(plan)) as dry_run:
        dry_run.take_all()
    show(line.text for line in terminal.dry_run(dry_run.engine.broker.ledger.rows()))


def _report_time(folder: Path) -> int | None:
    report = folder / REPORT_FILE
    return report.stat().st_mtime_ns if report.exists() else None
