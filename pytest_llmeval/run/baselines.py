"""Finds the baseline that each suite is compared with."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.disk import shown
from pytest_llmeval.formats.report_folder import REPORT_FILE
from pytest_llmeval.run.baseline_file import Baseline, Entries, read_baseline
from pytest_llmeval.run.options import RunOptions
from pytest_llmeval.run.store import StoredRun
from pytest_llmeval.suite.suite import Suite


def find_baselines(suites: Sequence[Suite], options: RunOptions) -> dict[Suite, Entries]:
    """A suite whose rules need none gets one too, so that its report can show what changed."""
    found = {suite: each for suite, each in _find(suites, options).items() if each and each.entries}
    for suite, baseline in found.items():
        suite.recorded = baseline.recorded
    return {suite: baseline.entries for suite, baseline in found.items()}


def _read(suite: Suite, path: Path) -> Baseline | None:
    try:
        return read_baseline(path) if path.exists() else None
    except ConfigError as error:
        if suite.config.baseline_rules:
            raise
        suite.notices.append(str(error))
        return None


def _find(suites: Sequence[Suite], options: RunOptions) -> dict[Suite, Baseline | None]:
    if options.updating:
        for suite in suites:
            if suite.baseline_path.exists():
                read_baseline(suite.baseline_path)  # a damaged one is reported before anything is paid for
        return {}
    comparing = [suite for suite in suites if suite.config.baseline_rules]
    source = options.baseline
    if source is None:
        return {suite: _read(suite, suite.baseline_path) for suite in suites}
    if not source.exists():
        raise ConfigError(f"--llmeval-baseline: there is no {shown(source)}. Give a run's folder or a baseline file.")
    for suite in set(suites).difference(comparing):
        suite.notices.append(
            "--llmeval-baseline decides nothing here: the gate has no `regression` or `max_drop` rule."
        )
    if (source / REPORT_FILE).is_file() or source.name == REPORT_FILE:
        earlier = StoredRun.open(source)
        if earlier.folder.resolve() == options.out.resolve() and earlier.report["status"] != "passed":
            raise ConfigError(
                f"--llmeval-baseline: the last run in {shown(source)} did not pass, and a retry would be compared with "
                "it. Keep the baseline's run in another folder than --llmeval-out."
            )
        if earlier.report.get("passed_early"):
            raise ConfigError(f"--llmeval-baseline: the run in {shown(source)} passed early. Give one of every case.")
        return {suite: baseline_in(earlier, suite.name) for suite in suites}
    if source.is_dir():
        return {suite: _in_checkout(source, suite) for suite in suites}
    baseline = read_baseline(source)
    return {suite: baseline for suite in suites if suite.name == baseline.suite or comparing == [suite]}


def baseline_in(run: StoredRun, name: str) -> Baseline:
    report = run.report
    entries = {each.id: replace(each, baseline=None, later_baselines=[]) for each in run.results if each.suite == name}
    setup = next((suite.get("setup") for suite in report["suites"] if suite["name"] == name), None)
    return Baseline(name, entries, {"date": report["created"][:10], "commit": report.get("commit"), "setup": setup})


def _in_checkout(folder: Path, suite: Suite) -> Baseline | None:
    """In another checkout, the suite's own is the file whose path ends most like it."""
    own = suite.baseline_path
    for parent in reversed(own.parents):
        if (candidate := folder / own.relative_to(parent)).is_file():
            return _read(suite, candidate)
    return None
