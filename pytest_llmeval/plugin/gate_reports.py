"""Shows pytest each gate rule as a test of its own, so that it reaches JUnit, the summary and `--lf`."""

from dataclasses import asdict
from typing import Any

import pytest

from pytest_llmeval.core.text import for_log, printable
from pytest_llmeval.model.report import Report, ReportedDecision
from pytest_llmeval.plugin.internals import LAST_FAILED
from pytest_llmeval.plugin.run_server import RunServer
from pytest_llmeval.run.run import Run

RULE = "llmeval_rule"
"""An attribute of each report that is made here."""


class GateReports:
    def __init__(self, server: RunServer) -> None:
        self._server = server
        self._status: str | None = None
        self._logged: list[str] = []
        self._reruns: list[str] = []

    def log(self, config: pytest.Config, run: Run, report: Report) -> None:
        suites = {suite.name: suite for suite in self._server.nodeids}
        for summary in report.suites:
            suite = suites[summary.name]
            parent = self._server.nodeids[suite]
            for decision in (*summary.gates, *summary.problems):
                self._log(config, parent, decision)
            if summary.gated and summary.status != "passed":
                self._reruns += [f"{parent}::{summary.kind}[{item.id}]" for item in suite.items]
                self._reruns += [
                    nodeid for nodeid, key in self._server.keys.items() if run.plan.entries[key].suite is suite
                ]
        if report.troubles:
            troubles = ReportedDecision(id="run", metric="", status="inconclusive", reason=" ".join(report.troubles))
            self._log(config, "llmeval", troubles)

    def _log(self, config: pytest.Config, parent: str, decision: ReportedDecision) -> None:
        name = printable(f"gate[{decision.id}]")
        nodeid, location = f"{parent}::{name}", (parent.partition("::")[0], 0, name)
        status = self._status = decision.status
        found = decision.comparison.change if decision.comparison else decision.estimate
        estimate = asdict(found) if found else {}
        properties = [("status", status), *((part, value) for part, value in estimate.items() if value is not None)]
        properties += [("reason", for_log(decision.reason))] * (status == "passed")
        text = None if status == "passed" else for_log(f"{status}: {decision.reason}")
        # JUnit counts a failure in set-up as an error, which is the nearest it has to inconclusive.
        phase: Any = "setup" if status == "inconclusive" else "call"
        for report in (
            pytest.TestReport(nodeid, location, {}, "failed" if text else "passed", text, phase),
            pytest.TestReport(nodeid, location, {}, "passed", None, "teardown", user_properties=properties),
        ):
            setattr(report, RULE, True)
            config.hook.pytest_runtest_logreport(report=report)
        self._status = None
        self._logged.append(nodeid)

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        """Counted, but not drawn as progress, which has reached 100% by now."""
        return (self._status, "", "") if self._status and report.when != "teardown" else None

    def mark_for_rerun(self, config: pytest.Config) -> None:
        """A gate cannot be decided on its missed cases alone."""
        if self._logged and (cache := getattr(config, "cache", None)):
            failed = cache.get(LAST_FAILED, {}).keys() - set(self._logged)
            cache.set(LAST_FAILED, dict.fromkeys(sorted(failed.union(self._reruns)), True))
