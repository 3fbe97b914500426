"""Ends a run with its stored report, whichever door it came through."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_llmeval.core.signals import terminating_as_an_interrupt
from pytest_llmeval.formats.stored_run import StoredRun, store_run
from pytest_llmeval.report.build import build_report
from pytest_llmeval.report.progress import Progress
from pytest_llmeval.report.render import render
from pytest_llmeval.run.plan import Plan
from pytest_llmeval.run.run import INTERRUPTED, Run
from pytest_llmeval.run.top_up import top_up


def store_report(
    run: Run, cut_short: str | None = None, troubles: Sequence[str] = (), folder: Path | None = None
) -> StoredRun:
    conclusion = run.conclude(cut_short, troubles)
    pairs = []
    for suite in conclusion.suites:
        pairs += suite.run.pairs
    return store_run(folder or run.options.out, build_report(conclusion), pairs, run.tally.lines())


@contextmanager
def run_without_pytest(plan: Plan) -> Iterator[StoredRun]:
    """Shows progress, and renders every view. An interrupt leaves a partial report, and is raised again.

    Until the block ends, the files are in a folder of their own, where no other run can replace them.
    """
    out = plan.options.out
    with closing(Run(plan)) as run:
        try:
            with terminating_as_an_interrupt(), Progress(sys.stderr, run.engine, run.progress):
                run.take_all()
                top_up(run)
        except KeyboardInterrupt:
            render(store_report(run, INTERRUPTED))
            raise
        with TemporaryDirectory(prefix=".run-", dir=out) as draft:
            stored = store_report(run, folder=Path(draft))
            render(stored)
            yield stored
            for file in stored.folder.iterdir():
                file.replace(out / file.name)
    stored.folder = out
