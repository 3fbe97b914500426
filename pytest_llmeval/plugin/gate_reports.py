"""Shows pytest each gate rule as a test of its own, so that it reaches JUnit, the summary and `--lf`."""

from dataclasses import asdict

import pytest

from pytest_llmeval.core.text import for_log, printable
from pytest_llmeval.model.decision import Status
from pytest_llmeval.model.report import Report, ReportedDecision
from pytest_llmeval.plugin.internals import LAST_FAILED
from pytest_llmeval.plugin.run_server import RunServer
from pytest_llmeval.run.run import Run
from pytest_llmeval.suite.suite import Suite

RULE = "llmeval_rule"
"""An attribute of each report that is made here."""


class GateReports:
    def __init__(self, server: RunServer) -> None:
        self._server = server
        self._status: Status | None = None
        """Of the decision that is being logged."""
        self._logged: list[str] = []
        self._reruns: list[str] = []

    def log(self, config: pytest.Config, run: Run, report: Report) -> None:
        suites = {suite.name: suite for suite in self._server.nodeids}
        for summary in report.suites:
            suite = suites[summary.name]
            for decision in (*summary.gates, *summary.problems):
                self._log(config, self._server.nodeids[suite], decision)
            shown = {entry.item.id for entry in run.plan.entries if entry.suite is suite and not entry.is_further}
            for decision in summary.alone:
                if shown.isdisjoint(decision.at_fault):  # it missed in a further round, which pytest did not see
                    self._log(config, self._server.nodeids[suite], decision)
            if summary.gated and summary.status != "passed":
                self._reruns += self._evals_of(suite, summary.kind, run)
        if report.troubles:
            troubles = ReportedDecision(id="run", metric="", status="inconclusive", reason=" ".join(report.troubles))
            self._log(config, "llmeval", troubles)

    def _evals_of(self, suite: Suite, kind: str, run: Run) -> list[str]:
        """The node ids of every item of a suite file, selected or not, and of the own tests that ran."""
        parent = self._server.nodeids[suite]
        nodeids = [f"{parent}::{kind}[{item.id}]" for item in suite.items]
        for nodeid, key in self._server.keys.items():
            if run.plan.entries[key].suite is suite:
                nodeids.append(nodeid)
        return nodeids

    def _log(self, config: pytest.Config, parent: str, decision: ReportedDecision) -> None:
        self._status = decision.status
        outcome, teardown = _reports_of(decision, parent)
        for report in (outcome, teardown):
            setattr(report, RULE, True)
            config.hook.pytest_runtest_logreport(report=report)
        self._status = None
        self._logged.append(outcome.nodeid)

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        """Counted, but not drawn as progress, which has reached 100% by now."""
        if self._status and report.when != "teardown":
            return self._status, "", ""
        return None

    def mark_for_rerun(self, config: pytest.Config) -> None:
        """A gate cannot be decided on its missed cases alone."""
        cache = getattr(config, "cache", None)
        if not self._logged or not cache:
            return
        failed = set(cache.get(LAST_FAILED, {}))
        failed.difference_update(self._logged)
        failed.update(self._reruns)
        cache.set(LAST_FAILED, dict.fromkeys(sorted(failed), True))


def _reports_of(decision: ReportedDecision, parent: str) -> tuple[pytest.TestReport, pytest.TestReport]:
    """One with its outcome, and then a teardown, from which JUnit takes the properties."""
    name = printable(f"gate[{decision.id}]")
    nodeid = f"{parent}::{name}"
    location = (parent.partition("::")[0], 0, name)
    text = for_log(f"{decision.status}: {decision.reason}")
    if decision.status == "passed":
        outcome = pytest.TestReport(nodeid, location, {}, "passed", None, "call")
    elif decision.status == "failed":
        outcome = pytest.TestReport(nodeid, location, {}, "failed", text, "call")
    else:
        # JUnit counts a failure in set-up as an error, which is the nearest it has to inconclusive.
        outcome = pytest.TestReport(nodeid, location, {}, "failed", text, "setup")
    properties = _properties_of(decision)
    return outcome, pytest.TestReport(nodeid, location, {}, "passed", None, "teardown", user_properties=properties)


def _properties_of(decision: ReportedDecision) -> list[tuple[str, object]]:
    properties: list[tuple[str, object]] = [("status", decision.status)]
    estimate = decision.comparison.change if decision.comparison else decision.estimate
    if estimate:
        properties += [(part, value) for part, value in asdict(estimate).items() if value is not None]
    if decision.status == "passed":  # otherwise the failure's text has it
        properties.append(("reason", for_log(decision.reason)))
    return properties
