"""Follows a run through pytest's session, and at its end gates it, reports it and sets the exit code."""

import os
import sys
from collections.abc import Generator
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress

import pytest

from pytest_llmeval.files.disk import shown
from pytest_llmeval.model.decision import EXIT_CODES, Status
from pytest_llmeval.plugin.gate_reports import GateReports
from pytest_llmeval.plugin.gatherer import Gatherer
from pytest_llmeval.plugin.run_server import RunServer
from pytest_llmeval.plugin.summary import Summary
from pytest_llmeval.report.progress import Progress
from pytest_llmeval.report.publish import store_report
from pytest_llmeval.report.render import add_to_step_summary, render
from pytest_llmeval.run.run import INTERRUPTED, Run
from pytest_llmeval.run.top_up import top_up

_STOPPED_EARLY = "llmeval stopped early, since a rule is sure to fail"
_ORDINARY_ENDS = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)


class Controller:
    def __init__(self, server: RunServer, config: pytest.Config) -> None:
        self._server = server
        self._config = config
        self._gatherer = Gatherer(server, config)
        self._summary = Summary(server)
        self._gates = GateReports(server)
        self._showing_progress = ExitStack()
        self._progress: Progress | None = None
        self._has_begun = False
        self._was_interrupted = False
        config.pluginmanager.register(self._summary, "llmeval-summary")
        config.pluginmanager.register(self._gates, "llmeval-gates")

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._gatherer.add_collection(report)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logstart(self) -> Generator[None, None, None]:
        if not self._has_begun:
            self._has_begun = True
            self._start_progress()
        with self._progress_hidden():
            return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None, None, None]:
        server = self._server
        self._gatherer.add(report)
        with self._progress_hidden():
            yield
        if server.run and server.run.stops_early and not server.stopped:
            self._session.shouldfail = _STOPPED_EARLY
        if self._session.shouldfail:
            server.stop(str(self._session.shouldfail))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        outcome = yield
        run = self._run_to_gate()
        if run and self._has_begun and not self._server.stopped:
            top_up(run)
        return outcome

    def pytest_keyboard_interrupt(self) -> None:
        self._was_interrupted = True

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> Generator[None, None, None]:
        tests_failed = session.testsfailed > self._gatherer.errors  # before the gates add reports of their own
        self._end_progress()
        status = None
        run = self._run_to_gate()
        if run and (self._has_begun or not run.plan.entries):
            status = self._conclude(run)
        yield
        self._gates.mark_for_rerun(self._config)
        if self._server.errors:
            session.exitstatus = pytest.ExitCode.USAGE_ERROR
        elif status and self._ended_ordinarily(exitstatus):
            another_plugin_failed = exitstatus == pytest.ExitCode.OK and session.exitstatus != exitstatus
            if tests_failed or another_plugin_failed:
                status = "failed"
            session.exitstatus = _exit_code(status)

    def pytest_unconfigure(self) -> None:
        self._end_progress()
        if self._server.run:
            self._server.run.close()

    def _run_to_gate(self) -> Run | None:
        """None after a mistake, and for a dry run."""
        run = self._server.run
        if run is None or self._server.errors or run.options.engine.dry_run:
            return None
        return run

    def _ended_ordinarily(self, exitstatus: int) -> bool:
        if exitstatus == pytest.ExitCode.INTERRUPTED:  # which is how xdist reports every stop, ours included
            return bool(self._server.stopped)
        return exitstatus in _ORDINARY_ENDS

    def _conclude(self, run: Run) -> Status:
        try:
            stored = store_report(run, self._why_cut_short(run), list(self._gatherer.troubles))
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

    def _why_cut_short(self, run: Run) -> str | None:
        stopped = self._server.stopped
        if stopped and not run.tally.is_complete:
            return f"pytest is {stopped}"
        if self._was_interrupted and not stopped:
            return INTERRUPTED
        return None

    def _start_progress(self) -> None:
        run = self._server.run
        if not run or self._config.get_verbosity() < 0 or not self._config.pluginmanager.has_plugin("terminalreporter"):
            return
        with suppress(OSError, ValueError):
            # A copy of the descriptor, because pytest redirects the original while an item runs.
            stream = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="ascii", errors="replace")
            self._showing_progress.callback(stream.close)
            self._progress = self._showing_progress.enter_context(Progress(stream, run.engine, run.progress))

    def _progress_hidden(self) -> AbstractContextManager[object]:
        """While pytest writes to the terminal."""
        return self._progress.hidden() if self._progress else nullcontext()

    def _end_progress(self) -> None:
        self._showing_progress.close()
        self._progress = None


def _exit_code(status: Status) -> int:
    code = EXIT_CODES[status]
    try:
        return pytest.ExitCode(code)
    except ValueError:  # pytest has no name for inconclusive
        return code


def _unwritable(error: OSError) -> str:
    return f"The report could not be written ({error}). Free some space, or choose another --llmeval-out=DIR."
