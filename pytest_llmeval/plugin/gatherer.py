"""Turns pytest's reports into the run's results. An eval that pytest could not finish gets one too."""

import re

import pytest

from pytest_llmeval.files.disk import shown
from pytest_llmeval.plugin.internals import CRASH_PHASE
from pytest_llmeval.plugin.outcomes import RESULT, excuse, is_labelled_as_error, label_as_error, read_test_outcome
from pytest_llmeval.plugin.run_server import RunServer
from pytest_llmeval.run.run import Run

_CRASHED = "its worker crashed"
_GATE_KEYWORD = re.compile(rb"\bgate\s*=")


class Gatherer:
    def __init__(self, server: RunServer, config: pytest.Config) -> None:
        self.troubles: dict[str, None] = {}
        """What keeps the run from passing, though no result shows it."""
        self.errors = 0
        """Failed reports that stand for unscored cases, and so do not by themselves make the run a failure."""
        self._server = server
        self._config = config

    def add(self, report: pytest.TestReport) -> None:
        run = self._server.run
        key = self._server.keys.get(report.nodeid)
        if run is None or key is None:
            return
        attached = vars(report).pop(RESULT, None)
        if attached:
            _record(run, key, attached)
        elif report.when == CRASH_PHASE and key not in run.tally.pairs:
            _record_crash(run, key, report)
        elif report.when == "teardown":
            if report.failed:
                self.troubles[f"A test of {run.plan.entries[key].suite.name} failed in its teardown."] = None
        elif not report.passed and not self._server.stopped:
            _record_unfinished(run, key, report)
        if is_labelled_as_error(report):
            # pytest and JUnit call a failure an error only outside the call phase.
            report.when = "setup"
            self.errors += 1

    def add_collection(self, report: pytest.CollectReport) -> None:
        """A module that stops while it is imported takes its evals, and their gates, out of the run."""
        if report.passed:
            return
        path = self._config.rootpath / report.nodeid.partition("::")[0]
        if path.suffix != ".py" or not path.is_file():
            return
        source = path.read_bytes()
        if b"llmeval" not in source:
            return
        if report.failed:
            self.troubles[f"{shown(path)} could not be imported, so its evals were not checked."] = None
        elif _GATE_KEYWORD.search(source) and not self._config.getoption("keyword", ""):
            self.troubles[f"{shown(path)} was skipped, so its evals were not checked."] = None


def _record(run: Run, key: int, attached: str) -> None:
    if run.plan.entries[key].suite.is_tests:
        run.record_test(key, read_test_outcome(attached))
    else:
        run.record(key, attached)


def _record_crash(run: Run, key: int, report: pytest.TestReport) -> None:
    result = run.record_unevaluated(key, "unscored", _CRASHED)
    if run.plan.entries[key].suite.policy.leaves_to_rules(result):
        report.when = "call"
        excuse(report, "unscored", _CRASHED)
    else:
        label_as_error(report)


def _record_unfinished(run: Run, key: int, report: pytest.TestReport) -> None:
    """pytest skipped or failed it, before it had a result."""
    cause = report.longreprtext.strip().rpartition("\n")[2]
    result = run.record_unevaluated(key, "skipped" if report.skipped else "unscored", cause)
    if not report.failed:
        return
    if run.plan.entries[key].suite.policy.leaves_to_rules(result):
        excuse(report, "unscored", cause)
    else:
        label_as_error(report)
