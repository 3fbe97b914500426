"""Writes our part of pytest's terminal summary, last of all."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager

import pytest

from pytest_llmeval.core.text import for_log, plural
from pytest_llmeval.gate.rounds import rounds_of_a_baseline
from pytest_llmeval.gate.streaks import LONGEST_STREAK
from pytest_llmeval.model.report import Report
from pytest_llmeval.plugin.gate_reports import RULE
from pytest_llmeval.plugin.outcomes import LABEL
from pytest_llmeval.plugin.run_server import RunServer
from pytest_llmeval.report import terminal
from pytest_llmeval.report.layout import dollars, wrapped
from pytest_llmeval.report.terminal import Line, lines_of
from pytest_llmeval.run.run import Run
from pytest_llmeval.run.top_up import price_of_a_round
from pytest_llmeval.suite.suite import Suite

_COLOURS = {"passed": "green", "failed": "red", "inconclusive": "yellow"}


class Summary:
    def __init__(self, server: RunServer) -> None:
        self.report: Report | None = None
        self.page = ""
        self.fault = ""
        """Why the report could not be written."""
        self._server = server

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None, None, None]:
        with _without_repeats(terminalreporter):
            yield
        lines = self._lines(terminalreporter.config.get_verbosity())
        if lines:
            terminalreporter.write_sep("=", "llmeval")
        for line in lines:
            markup = {_COLOURS[line.status]: True} if line.status else {}
            terminalreporter.write_line(for_log(line.text), **markup)

    def _lines(self, verbosity: int) -> list[Line]:
        lines = self._account_of_run(verbosity)
        if self.fault:
            lines += lines_of(wrapped(self.fault), "inconclusive")
        if self.page:
            lines.append(Line(f"Report: {self.page}"))
        return lines

    def _account_of_run(self, verbosity: int) -> list[Line]:
        server = self._server
        if server.errors:
            return [Line(f"ERROR: {error}", "failed") for error in server.errors]
        if self.report:
            return list(terminal.summary(self.report, verbosity))
        if server.run and server.run.options.engine.dry_run:
            return _dry_run(server.run)
        if server.only_collects and verbosity >= 0:
            return self._notices()
        return []

    def _notices(self) -> list[Line]:
        lines = []
        for suite in self._server.nodeids:
            for notice in suite.notices:
                lines += lines_of(wrapped(str(notice), "- "))
        return lines


def _dry_run(run: Run) -> list[Line]:
    lines = list(terminal.dry_run(run.engine.broker.ledger.rows()))
    notes = [suite.kind.dry_run_note for suite in run.plan.totals]
    for suite in run.plan.totals:
        if run.plan.most_rounds(suite) > 1 and not suite.is_tests:
            notes.append(_on_asking_again(run, suite))
    for note in dict.fromkeys(notes):
        lines += lines_of(wrapped(note))
    return lines


def _on_asking_again(run: Run, suite: Suite) -> str:
    most = run.plan.most_rounds(suite)
    if run.options.updating:
        most = rounds_of_a_baseline(run.plan.cases_in(suite), suite.policy)
    price = price_of_a_round(run, suite)
    cost = (
        f" and about {dollars(price.dollars)}, or {dollars(price.dollars * (most - 1))} in all" if price.dollars else ""
    )
    said = f"Unless its answers are identical, {suite.name} may take up to {plural(most - 1, 'further round')}"
    follow_ups = "" if run.options.updating else f" A case that may be broken gets up to {LONGEST_STREAK} tries."
    return f"{said}, each of {plural(price.calls, 'call')}{cost}.{follow_ups} `top_up` sets the most rounds."


@contextmanager
def _without_repeats(reporter: pytest.TerminalReporter) -> Iterator[None]:
    """While pytest lists the failures. It counts them afterwards, so all are then put back."""
    complete = {}
    for category in ("error", "failed", "inconclusive"):
        if category in reporter.stats:
            complete[category] = list(reporter.stats[category])
            reporter.stats[category][:] = _worth_listing(complete[category])
    yield
    for category, reports in complete.items():
        reporter.stats[category][:] = reports


def _worth_listing(reports: list[pytest.TestReport]) -> list[pytest.TestReport]:
    """An outage leaves hundreds of cases unscored for one cause, which is worth reading once. So is a rule."""
    distinct: dict[str | int, pytest.TestReport] = {}
    for report in reports:
        if hasattr(report, RULE):  # our own summary gives it
            continue
        cause = report.longreprtext if hasattr(report, LABEL) else id(report)
        distinct[cause] = report
    return list(distinct.values())
