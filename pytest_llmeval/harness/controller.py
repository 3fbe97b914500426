"""Gathers results from test reports, and at the end of the session aggregates, gates and reports them."""

import sys
from collections.abc import Generator
from contextlib import ExitStack

import pytest

from pytest_llmeval.core.files import shown
from pytest_llmeval.gate.decision import EXIT_CODES, worst
from pytest_llmeval.harness.desk import Desk
from pytest_llmeval.harness.gate_reports import GateReports
from pytest_llmeval.harness.outcomes import LABEL, RESULT, excuse, label_as_error
from pytest_llmeval.harness.summary import Summary
from pytest_llmeval.report.progress import Progress
from pytest_llmeval.report.render import add_to_step_summary, render
from pytest_llmeval.run.tally import Tally

_STOPPED_EARLY = "llmeval stopped early, since a rule is sure to fail"
_CRASHED = "???"


class Controller:
    def __init__(self, desk: Desk, config: pytest.Config) -> None:
        self._desk, self._config = desk, config
        self._summary = Summary(desk)
        self._gates = GateReports(desk)
        self._running = ExitStack()
        self._progress: Progress | None = None
        self._began = self._interrupted = False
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
        run, config = self._desk.run, self._config
        self._began = True
        if run.engine is None:
            return
        if config.get_verbosity() >= 0 and config.pluginmanager.has_plugin("terminalreporter"):
            progress = Progress(sys.stdout, run.engine, lambda: (run.ahead.finished, run.due))
            self._progress = self._running.enter_context(progress)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None, None, None]:
        desk = self._desk
        if desk.tally and (key := desk.keys.get(report.nodeid)) is not None:
            self._gather(desk.tally, key, report)
        with self._progress.hidden() if self._progress else ExitStack():
            yield
        if desk.tally and desk.tally.stops_early and not desk.stopped:
            self._session.shouldfail = _STOPPED_EARLY
        if self._session.shouldfail:
            desk.stop(str(self._session.shouldfail))

    def _gather(self, tally: Tally, key: int, report: pytest.TestReport) -> None:
        if line := vars(report).pop(RESULT, None):
            tally.add(key, line)
        elif report.when == _CRASHED and key not in tally.results:
            reason = "its worker crashed"
            if self._desk.is_excused(key, tally.add_blank(key, "unscored", reason)):
                report.when = "call"
                excuse(report, "unscored", reason)
            else:
                label_as_error(report)
        elif not report.passed and report.when != "teardown" and not self._desk.stopped:
            cause = report.longreprtext.strip().rpartition("\n")[2]
            tally.add_blank(key, "skipped" if report.skipped else "unscored", cause)
        if getattr(report, LABEL, None) == "error":
            # pytest and JUnit call a failure an error only outside the call phase.
            report.when = "setup"
            self._errors += 1

    def pytest_keyboard_interrupt(self) -> None:
        self._interrupted = True

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> Generator[None, None, None]:
        desk = self._desk
        others_failed = session.testsfailed > self._errors
        self._end()
        status = None
        if desk.tally and not desk.errors and (self._began or not desk.run.entries):
            status = self._conclude(desk.tally)
        yield
        self._gates.mark_for_rerun(self._config)
        # xdist reports every stop as an interruption.
        stopped_by_us = exitstatus == pytest.ExitCode.INTERRUPTED and desk.stopped
        if desk.errors:
            session.exitstatus = pytest.ExitCode.USAGE_ERROR
        elif status and (
            stopped_by_us
            or exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)
        ):
            others_failed |= exitstatus == pytest.ExitCode.OK and session.exitstatus != exitstatus
            code = EXIT_CODES[worst([status, "failed" if others_failed else "passed"])]
            session.exitstatus = pytest.ExitCode(code) if code in tuple(pytest.ExitCode) else code

    def _conclude(self, tally: Tally) -> str:
        is_complete = len(tally.results) == len(self._desk.run.entries)
        cut_short = "it was interrupted" if self._interrupted and not self._desk.stopped else None
        if not is_complete and self._desk.stopped:
            cut_short = (
                "it stopped early, since a rule is sure to fail"
                if tally.stops_early
                else f"pytest is {self._desk.stopped}"
            )
        try:
            stored = tally.conclude(cut_short)
        except OSError as error:
            self._summary.fault = _unwritable(error)
            return "inconclusive"
        self._summary.report = stored.report
        stopping = self._session.shouldfail
        self._gates.log(self._config, stored.report)
        self._session.shouldfail = stopping or self._session.shouldfail  # gates do not count toward --maxfail
        try:
            self._summary.page = shown(render(stored))
            add_to_step_summary(stored)
        except OSError as error:
            self._summary.fault = _unwritable(error)
        return str(stored.report["status"])

    def _end(self) -> None:
        self._running.close()
        self._progress = None
        if self._desk.run.engine:
            self._desk.run.engine.close()

    def pytest_unconfigure(self) -> None:
        self._end()
        if self._desk.tally:
            self._desk.tally.close()


def _unwritable(error: OSError) -> str:
    return f"The report could not be written ({error}). Free some space, or choose another --llmeval-out=DIR."
