"""Puts results on test reports, and gives missed and unscored cases their own words."""

import json
from collections.abc import Generator

import pytest

from pytest_llmeval.core.text import for_log
from pytest_llmeval.model.function_call import FileUse
from pytest_llmeval.model.own_tests import CheckOutcome, OwnTestOutcome
from pytest_llmeval.model.result import Outcome
from pytest_llmeval.plugin.items import EvalItem

RESULT = "llmeval_result"
"""An attribute of a report, as one JSON string: a line of results.jsonl, or the outcome of an own test."""
LABEL = "llmeval_label"
"""An attribute of a report: `missed`, `unscored` or `error`, where pytest has no word for its outcome."""
_STATUSES = {"missed": ("missed", "m", "MISSED"), "unscored": ("unscored", "?", "UNSCORED")}
"""By label: the category that pytest counts it in, its letter and its word."""


def attach_test_outcome(report: pytest.TestReport, outcome: OwnTestOutcome) -> None:
    setattr(report, RESULT, json.dumps(outcome))


def read_test_outcome(attached: str) -> OwnTestOutcome:
    outcome, reason, checks, has_raised, uses = json.loads(attached)
    files_used = [FileUse(*fields) for fields in uses]
    return OwnTestOutcome(outcome, reason, [CheckOutcome(*fields) for fields in checks], has_raised, files_used)


def excuse(report: pytest.TestReport, outcome: Outcome, reason: str) -> None:
    """Leave the decision to the gate. An outcome of our own would corrupt JUnit's counts, so it is an xfail."""
    label = "missed" if outcome == "bad" else "unscored"
    report.outcome = "skipped"
    report.wasxfail = for_log(f"{label}: {reason.removeprefix('missed: ')}")
    setattr(report, LABEL, label)


def label_as_error(report: pytest.TestReport) -> None:
    setattr(report, LABEL, "error")


def is_labelled_as_error(report: pytest.TestReport) -> bool:
    return getattr(report, LABEL, None) == "error"


class Outcomes:
    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if not isinstance(item, EvalItem) or item.verdict is None:
            return report
        verdict = item.verdict
        item.verdict = None
        setattr(report, RESULT, verdict.line)
        if verdict.outcome in ("bad", "unscored") and verdict.is_excused:
            excuse(report, verdict.outcome, verdict.message.partition("\n")[0])
        elif verdict.outcome == "unscored" and report.failed:
            label_as_error(report)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        return _STATUSES.get(getattr(report, LABEL, ""))
