"""Writes our part of pytest's terminal summary, last of all."""

from collections.abc import Generator, Iterator

import pytest

from pytest_llmeval.core.text import for_log
from pytest_llmeval.model.report import Report
from pytest_llmeval.plugin.gate_reports import RULE
from pytest_llmeval.plugin.outcomes import LABEL
from pytest_llmeval.plugin.run_server import RunServer
from pytest_llmeval.report import terminal
from pytest_llmeval.report.layout import wrapped

_COLOURS = {"passed": "green", "failed": "red", "inconclusive": "yellow"}


class Summary:
    def __init__(self, server: RunServer) -> None:
        self.report: Report | None = None
        self.page = self.fault = ""
        self._server = server

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None, None, None]:
        # An outage leaves hundreds of cases unscored for one cause, which is worth reading once. So is a rule.
        lists = [terminalreporter.stats.get(name, []) for name in ("error", "failed", "inconclusive")]
        everything = [list(reports) for reports in lists]
        for reports in lists:
            kept = (each for each in reports if not hasattr(each, RULE))
            reports[:] = {each.longreprtext if hasattr(each, LABEL) else id(each): each for each in kept}.values()
        yield
        for reports, whole in zip(lists, everything, strict=True):
            reports[:] = whole
        if lines := list(self._lines(terminalreporter.config.get_verbosity())):
            terminalreporter.write_sep("=", "llmeval")
        for text, status in lines:
            terminalreporter.write_line(for_log(text), **({_COLOURS[status]: True} if status else {}))

    def _lines(self, verbosity: int) -> Iterator[tuple[str, str | None]]:
        run = self._server.run
        if self._server.errors:
            yield from ((f"ERROR: {error}", "failed") for error in self._server.errors)
        elif self.report:
            yield from terminal.summary(self.report, verbosity)
        elif run and run.options.engine.dry_run:
            yield from terminal.dry_run(run.engine.broker.ledger.rows())
            notes = dict.fromkeys(suite.kind.dry_run_note for suite in run.plan.totals)
            for suite in (each for each in run.plan.totals if each.config.top_up > 1):
                notes[f"With `top_up`, {suite.name} takes up to {suite.config.top_up} times its share of that."] = None
            yield from ((line, "") for note in notes for line in wrapped(note))
        elif self._server.only_collects and verbosity >= 0:
            yield from (
                (line, "")
                for suite in self._server.nodeids
                for notice in suite.notices
                for line in wrapped(str(notice), "- ")
            )
        if self.fault:
            yield from ((line, "inconclusive") for line in wrapped(self.fault))
        if self.page:
            yield f"Report: {self.page}", ""
