"""`llmeval arena`: an EloBench experiment folder, run as an ordinary arena suite."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from pytest_llmeval.files.disk import write_text
from pytest_llmeval.model.decision import EXIT_CODES
from pytest_llmeval.report.publish import run_without_pytest
from pytest_llmeval.run.options import read_options
from pytest_llmeval.run.plan import plan_all
from pytest_llmeval.run.suites import Suites
from pytest_llmeval.suite.settings import Overrides
from pytest_llmeval.tools.arena.experiment import run_experiment
from pytest_llmeval.tools.console import notify, positive
from pytest_llmeval.tools.main import INTERRUPTED
from pytest_llmeval.tools.report import present

_OUR_FLAG = re.compile(r"--llmeval-(models?|judge|concurrency|out|cache|refresh|record|replay|max-cost|max-calls)=.*")
_ALONE = ("--llmeval", "--noconftest", "-p", "no:cacheprovider")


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
    parser.add_argument("--judge", metavar="SPEC", help="a label or spec (default: the judge of llmeval.yaml)")
    parser.add_argument("pytest", nargs="*", metavar="-- FLAG", help="further flags, as for `pytest --llmeval`")


def run(options: argparse.Namespace) -> int:
    def play(suite: Path, flags: list[str]) -> int:
        flags += [f"--llmeval-judge={options.judge}"] * bool(options.judge) + options.pytest
        if not all(_OUR_FLAG.fullmatch(flag) for flag in flags):  # only pytest can honour its own, such as -k
            write_text(suite.with_name("pytest.ini"), "[pytest]\n")
            return subprocess.call([sys.executable, "-m", "pytest", suite, *_ALONE, *flags])
        pairs = [flag.removeprefix("--llmeval-").partition("=")[::2] for flag in flags]
        given, models = dict(pairs), [value for name, value in pairs if name == "model"]
        overrides = Overrides.parse(models, given.get("judge"), given.get("models"), Path.cwd())
        suites = Suites(read_options(given, overrides, Path.cwd(), "--llmeval-{}".format))
        suites.from_file(suite)
        try:
            stored = run_without_pytest(plan_all(suites))
        except KeyboardInterrupt:  # the battles so far are still written
            return INTERRUPTED
        present(stored)
        return EXIT_CODES[stored.report.status]

    experiment, cache = options.experiment_dir.resolve(), options.cache_dir.resolve()
    return run_experiment(experiment, cache, options.notie_target_n, play, notify)
