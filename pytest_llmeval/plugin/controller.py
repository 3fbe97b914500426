"""Gathers results from test reports, and at the end of the session aggregates, gates and reports them."""

import os
import re
import sys
from collections.abc import Generator
from contextlib import ExitStack, suppress

import pytest

from pytest_llmeval.files.disk import shown
from pytest_llmeval.model.decision import EXIT_CODES, Status, worst
from pytest_llmeval.plugin.gate_reports import GateReports
from pytest_llmeval.plugin.internals import CRASH_PHASE
from pytest_llmeval.plugin.outcomes import LABEL, RESULT, excuse, label_as_error
from pytest_llmeval.plugin.run_server import RunServer
from pytest_llmeval.plugin.summary import Summary
from pytest_llmeval.report.progress import Progress
from pytest_llmeval.report.publish import store_report
from pytest_llmeval.report.render import add_to_step_summary, render
from pytest_llmeval.run.run import INTERRUPTED, Run
from pytest_llmeval.run.top_up import top_up

_STOPPED_EARLY = "llmeval stopped early, since a rule is sure to fail"


class Controller:
    def __init__(self, server: RunServer, config: pytest.Config) -> None:
        self._server, self._config = server, config
        self._summary = Summary(server)
        self._gates = GateReports(server)
        self._running = ExitStack()
        self._progress: Progress | None = None
        self._began = self._interrupted = False
        self._troubles: dict[str, None] = {}
        self._errors = 0
        """Failed reports that stand for unscored cases, and so do not by themselves make the run a failure."""
        config.pluginmanager.register(self._summary, "llmeval-summary")
        config.pluginmanager.register(self._gates, "llmeval-gates")

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logstart(self) -> Generator[None, None, None]:
        if not self._began:
            self._begin()
        with self._progress.hidden() if self._progress else ExitStack():
            return (yield)

    def _begin(self) -> None:
        run, config = self._server.run, self._config
        self._began = True
        if run and config.get_verbosity() >= 0 and config.pluginmanager.has_plugin("terminalreporter"):
            with suppress(OSError, ValueError):
                # A copy of the descriptor, because pytest redirects the original while an item runs.
                stream = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="ascii", errors="replace")
                self._running.callback(stream.close)
                self._progress = self._running.enter_context(Progress(stream, run.engine, run.progress))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None, None, None]:
        server = self._server
        if server.run and (key := server.keys.get(report.nodeid)) is not None:
            self._gather(server.run, key, report)
        with self._progress.hidden() if self._progress else ExitStack():
            yield
        if server.run and server.run.stops_early and not server.stopped:
            self._session.shouldfail = _STOPPED_EARLY
        if self._session.shouldfail:
            server.stop(str(self._session.shouldfail))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        outcome = yield
        server = self._server
        if server.run and self._began and not (server.errors or server.stopped or server.run.options.engine.dry_run):
            top_up(server.run)
        return outcome

    def _gather(self, run: Run, key: int, report: pytest.TestReport) -> None:
        if line := vars(report).pop(RESULT, None):
            run.record(key, line)
        elif report.when == CRASH_PHASE and key not in run.tally.pairs:
            reason = "its worker crashed"
            if run.plan.entries[key].suite.policy.leaves_to_rules(run.record_unevaluated(key, "unscored", reason)):
                report.when = "call"
                excuse(report, "unscored", reason)
            else:
                label_as_error(report)
        elif report.failed and report.when == "teardown":
            self._troubles[f"A test of {run.plan.entries[key].suite.name} failed in its teardown."] = None
        elif not report.passed and report.when != "teardown" and not self._server.stopped:
            cause = report.longreprtext.strip().rpartition("\n")[2]
            result = run.record_unevaluated(key, "skipped" if report.skipped else "unscored", cause)
            if report.failed and run.plan.entries[key].suite.policy.leaves_to_rules(result):
                excuse(report, "unscored", cause)
            elif report.failed:
                label_as_error(report)
        if getattr(report, LABEL, None) == "error":
            # pytest and JUnit call a failure an error only outside the call phase.
            report.when = "setup"
            self._errors += 1

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        """A module that stops while it is imported takes its evals, and their gates, out of the run."""
        path = self._config.rootpath / report.nodeid.partition("::")[0]
        if not report.passed and path.suffix == ".py" and path.is_file():
            source = path.read_bytes()
            is_gated = re.search(rb"\bgate\s*=", source) and not self._config.getoption("keyword", "")
            if b"llmeval" in source and (report.failed or is_gated):
                why = "could not be imported" if report.failed else "was skipped"
                self._troubles[f"{shown(path)} {why}, so its evals were not checked."] = None

    def pytest_keyboard_interrupt(self) -> None:
        self._interrupted = True

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> Generator[None, None, None]:
        server = self._server
        others_failed = session.testsfailed > self._errors
        self._end()
        status = None
        if (
            (run := server.run)
            and not (server.errors or run.options.engine.dry_run)
            and (self._began or not run.plan.entries)
        ):
            status = self._conclude(run)
        yield
        self._gates.mark_for_rerun(self._config)
        # xdist reports every stop as an interruption.
        stopped_by_us = exitstatus == pytest.ExitCode.INTERRUPTED and server.stopped
        if server.errors:
            session.exitstatus = pytest.ExitCode.USAGE_ERROR
        elif status and (
            stopped_by_us
            or exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)
        ):
            others_failed |= exitstatus == pytest.ExitCode.OK and session.exitstatus != exitstatus
            code = EXIT_CODES[worst([status, "failed" if others_failed else "passed"])]
            session.exitstatus = pytest.ExitCode(code) if code in tuple(pytest.ExitCode) else code

    def _conclude(self, run: Run) -> Status:
        cut_short = None
        if self._server.stopped and not run.tally.is_complete:
            cut_short = f"pytest is {self._server.stopped}"
        elif self._interrupted and not self._server.stopped:
            cut_short = INTERRUPTED
        try:
            stored = store_report(run, cut_short, list(self._troubles))
        except OSError as error:
            self._summary.fault = _unwritable(error)
            return "inconclusive"
        self._summary.report = stored.report
        stopping = self._session.shouldfail
        self._gates.log(self._config, run, stored.report)
        self._session.shouldfail = stopping or self._session.shouldfail  # gates do not count toward --maxfail
        try:
            self._summary.page = shown(render(stored))
            add_to_step_summary(stored)
        except OSError as error:
            self._summary.fault = _unwritable(error)
        return stored.report.status

    def _end(self) -> None:
        self._running.close()
        self._progress = None

    def pytest_unconfigure(self) -> None:
        self._end()
        if self._server.run:
            self._server.run.close()


def _unwritable(error: OSError) -> str:
    return f"The report could not be written ({error}). Free some space, or choose another --llmeval-out=DIR."
