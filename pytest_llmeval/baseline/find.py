"""Finds the baseline that each suite is compared with."""

from collections.abc import Sequence
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.disk import shown
from pytest_llmeval.formats.baseline import read_baseline
from pytest_llmeval.formats.report_folder import REPORT_FILE
from pytest_llmeval.formats.stored_run import StoredRun, open_run
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.notice import note
from pytest_llmeval.model.setup import Recorded
from pytest_llmeval.suite.suite import Suite


def find_baselines(suites: Sequence[Suite], source: Path | None, out: Path) -> dict[Suite, Baseline]:
    """`source` is --llmeval-baseline. A suite whose rules need none gets one too, so that its report can show what
    changed. Where there is none, it is empty."""
    if source is None:
        return {suite: _read_for(suite, suite.baseline_path) for suite in suites}
    if not source.exists():
        raise ConfigError(f"--llmeval-baseline: there is no {shown(source)}. Give a run's folder or a baseline file.")

    comparing = [suite for suite in suites if suite.policy.baseline_rules]
    for suite in suites:
        if suite not in comparing:
            unused = "--llmeval-baseline decides nothing here: the gate has no `regression` or `max_drop` rule."
            suite.notices.append(note("baseline-unused", unused))

    if (source / REPORT_FILE).is_file() or source.name == REPORT_FILE:
        earlier = _open_earlier_run(source, out)
        return {suite: baseline_in_run(earlier, suite.name) for suite in suites}
    if source.is_dir():
        return {suite: _in_checkout(source, suite) for suite in suites}
    return _in_one_file(source, suites, comparing)


def _in_one_file(path: Path, suites: Sequence[Suite], comparing: list[Suite]) -> dict[Suite, Baseline]:
    """The file serves the suite that it names, or else the only one that needs a baseline."""
    baseline = read_baseline(path)
    found = {}
    for suite in suites:
        is_its_own = suite.name == baseline.suite or comparing == [suite]
        found[suite] = baseline if is_its_own else Baseline(suite.name)
    return found


def stored_baseline(suite: Suite) -> Baseline:
    """The one beside the suite. Raises ConfigError if it is damaged."""
    return read_baseline(suite.baseline_path) if suite.baseline_path.exists() else Baseline(suite.name)


def baseline_in_run(run: StoredRun, name: str) -> Baseline:
    suite = run.report.suite(name)
    if suite is None:
        return Baseline(name)
    results = {pair.now.id: pair.now for pair in run.pairs_of(name)}
    date, _, _ = run.report.created.partition("T")
    return Baseline(name, results, Recorded(date, run.report.commit, suite.setup, suite.edition))


def _read_for(suite: Suite, path: Path) -> Baseline:
    if not path.exists():
        return Baseline(suite.name)
    try:
        return read_baseline(path)
    except ConfigError as error:
        if suite.policy.baseline_rules:
            raise
        suite.notices.append(note("baseline-unreadable", str(error)))
        return Baseline(suite.name)


def _open_earlier_run(source: Path, out: Path) -> StoredRun:
    earlier = open_run(source)
    if earlier.folder.resolve() == out.resolve() and earlier.report.status != "passed":
        raise ConfigError(
            f"--llmeval-baseline: the last run in {shown(source)} did not pass, and a retry would be compared with "
            "it. Keep the baseline's run in another folder than --llmeval-out."
        )
    if earlier.report.passed_early:
        raise ConfigError(f"--llmeval-baseline: the run in {shown(source)} passed early. Give one of every case.")
    return earlier


def _in_checkout(folder: Path, suite: Suite) -> Baseline:
    """In another checkout, the suite's own is the file whose path ends most like it."""
    for parent in reversed(suite.baseline_path.parents):
        candidate = folder / suite.baseline_path.relative_to(parent)
        if candidate.is_file():
            return _read_for(suite, candidate)
    return Baseline(suite.name)
