"""Finds the baseline that each suite is compared with."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from pytest_llmeval.baseline.checkout import Checkout
from pytest_llmeval.baseline.git import is_tracked
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.disk import shown
from pytest_llmeval.formats.baseline import read_baseline
from pytest_llmeval.formats.report_folder import REPORT_FILE
from pytest_llmeval.formats.stored_run import StoredRun, open_run
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.contract import Terms
from pytest_llmeval.model.notice import note
from pytest_llmeval.model.setup import Recorded
from pytest_llmeval.model.suite_run import SuiteInfo
from pytest_llmeval.suite.suite import Suite


class Found(NamedTuple):
    baselines: dict[Suite, Baseline]
    """Where there is none, it is empty."""
    removed_suites: Sequence[Path] = ()
    """The places of their baselines."""
    deleted: Collection[Suite] = ()
    """The suites that stay, and whose baseline does not."""
    is_a_checkout: bool = False


def find_baselines(suites: Sequence[Suite], source: Path, out: Path) -> Found:
    """`source` is --llmeval-baseline. A suite whose rules need none gets one too, for its contract and its report."""
    if not source.exists():
        raise ConfigError(f"--llmeval-baseline: there is no {shown(source)}. Give a run's folder or a baseline file.")
    if (source / REPORT_FILE).is_file() or source.name == REPORT_FILE:
        earlier = _open_earlier_run(source, out)
        return Found({suite: baseline_in_run(earlier, suite.name) for suite in suites})
    if source.is_dir():
        checkout = Checkout(source, suites)
        baselines = {suite: _in_checkout(checkout, suite) for suite in suites}
        deleted = [suite for suite in suites if _has_deleted_its_baseline(checkout, suite)]
        return Found(baselines, checkout.removed_suites(), deleted, is_a_checkout=True)
    return Found(_in_one_file(source, suites, [suite for suite in suites if suite.is_compared]))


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
    results = {pair.now.id: pair.now for pair in run.pairs_of(name) if pair.now.outcome != "skipped"}
    date, _, _ = run.report.created.partition("T")
    return Baseline(
        name,
        results,
        Recorded(date, run.report.commit, suite.setup, suite.edition),
        terms_in_run(suite),
        acceptances=suite.contract.kept.acceptances if suite.contract.kept else (),
    )


def terms_in_run(suite: SuiteInfo) -> Terms:
    keys = {key: suite.config[key] for key in ("gate", "max_unscored") if key in suite.config}
    config = SuiteConfig.model_validate({"kind": suite.kind, **keys})
    evidence = ("labels",) if suite.has_labels else ()
    return Terms(config.gate, config.max_unscored, suite.check_terms, evidence)


def readable_baseline(suite: Suite, path: Path) -> Baseline:
    """For a run that can do without it."""
    try:
        return read_baseline(path) if path.exists() else Baseline(suite.name)
    except ConfigError as error:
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


def _has_deleted_its_baseline(checkout: Checkout, suite: Suite) -> bool:
    """One that the base has not committed was recorded there for this run."""
    theirs = checkout.baseline_path(suite)
    if theirs is None or suite.baseline_path.exists():
        return False
    return theirs.exists() and is_tracked(theirs)


def _in_checkout(checkout: Checkout, suite: Suite) -> Baseline:
    path = checkout.baseline_path(suite)
    baseline = Baseline(suite.name)
    if path and path.exists():
        baseline = read_baseline(path) if suite.is_compared else readable_baseline(suite, path)
    return checkout.with_its_cases(suite, checkout.with_written_terms(suite, baseline))
