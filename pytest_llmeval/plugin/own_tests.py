"""Runs the user's own evals: tests with the `llmeval` marker or fixture."""

from collections.abc import Generator
from typing import Any

import pytest

from pytest_llmeval.core.text import for_log
from pytest_llmeval.model.answer import CaseArgument
from pytest_llmeval.model.calls import Json, Message
from pytest_llmeval.model.own_tests import AnswerOutcome, CheckOutcome, OwnTestOutcome
from pytest_llmeval.plugin.conclusion import Conclusion, Observed, Terms, conclude, joined
from pytest_llmeval.plugin.fixture import LLMEval
from pytest_llmeval.plugin.flags import is_updating
from pytest_llmeval.plugin.internals import keep_snapshots
from pytest_llmeval.plugin.items import KEY, EvalItem, Marks
from pytest_llmeval.plugin.link import LINK, ListedCase
from pytest_llmeval.plugin.marker import group_of, keywords_of
from pytest_llmeval.plugin.outcomes import attach_test_outcome, excuse, label_as_error
from pytest_llmeval.providers.apps.watching import WATCHER

SELECTED_TESTS = pytest.StashKey[list[pytest.Item]]()
"""The user's own evals in the selection, on this shard or not."""
_CHECKS = pytest.StashKey[list[CheckOutcome]]()
"""Those that the test has made since its last report."""
_SO_FAR = pytest.StashKey[OwnTestOutcome]()
"""The outcome of the test's subtests, each of which has a report before the test's own."""
PASSED = pytest.StashKey[bool]()


def fixture_for(test: pytest.Item) -> LLMEval:
    if KEY not in test.stash:
        pytest.fail(
            "This test asks for llmeval as it runs, too late to join the run. Mark it @pytest.mark.llmeval.",
            pytrace=False,
        )
    return LLMEval(_RecordingLink(test))


class _RecordingLink:
    """Passes one test's calls on to the run, and keeps what came of them for the test's report."""

    def __init__(self, test: pytest.Item) -> None:
        self._link = test.config.stash[LINK]
        self._key = test.stash[KEY]
        self._checks = test.stash.setdefault(_CHECKS, [])

    def check(self, name: str, inputs: Json) -> CheckOutcome:
        outcome = self._link.check(self._key, name, inputs)
        self._checks.append(outcome)
        return outcome

    def answer(self, label: str, messages: list[Message]) -> AnswerOutcome:
        outcome = self._link.answer(self._key, label, messages)
        if outcome.error is not None:
            self._checks.append(CheckOutcome("answer", {"answer": ""}, outcome.error))
        return outcome

    def check_names(self) -> list[str]:
        return self._link.check_names()


class OwnTests:
    def __init__(self, config: pytest.Config) -> None:
        self._marks = Marks(config)

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if not metafunc.definition.get_closest_marker("llmeval"):
            return
        group = group_of(metafunc.definition)
        if group.keywords.get("cases") is None:
            return
        if "case" not in metafunc.fixturenames:
            pytest.fail(f"{group.nodeid} has `cases`, but no argument named `case`. Add it.", pytrace=False)
        listing = metafunc.config.stash[LINK].cases(group)
        metafunc.parametrize("case", [self._as_parameter(listed) for listed in listing])

    def _as_parameter(self, listed: ListedCase) -> Any:
        case = CaseArgument(listed.fields)
        case.place = (listed.position, listed.repeat)
        name = case["id"]
        if listed.repeat:
            name += f"-r{listed.repeat + 1}"
        tags = list(case["tags"])
        if case["critical"]:
            tags.append("critical")
        return pytest.param(case, id=name, marks=self._marks.named(tags))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, EvalItem) or KEY not in item.stash:
            return report
        if call.when == "setup" and _SO_FAR in item.stash:  # a plugin is running it again
            del item.stash[_SO_FAR]
        if call.when == "call" or (call.when == "setup" and not report.passed):
            _finish(item, call, report)
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        selected = session.stash.get(SELECTED_TESTS, ())
        keep_snapshots(session.config, [test for test in selected if not test.stash.get(PASSED, False)])
        return (yield)


def _finish(test: pytest.Item, call: pytest.CallInfo[None], report: pytest.TestReport) -> None:
    checks = _take_checks(test)
    seen = Observed(
        reported=report.outcome,
        error=call.excinfo.value if call.excinfo else None,
        in_setup=call.when == "setup",
        was_xfail=hasattr(report, "wasxfail"),
        checks=checks,
    )
    conclusion = conclude(seen, _terms_of(test))
    outcome = OwnTestOutcome(conclusion.outcome, conclusion.reason, checks, conclusion.has_raised)
    if _SO_FAR in test.stash:
        outcome = joined(test.stash[_SO_FAR], outcome)
    test.stash[_SO_FAR] = outcome
    test.stash[PASSED] = report.passed and outcome.outcome == "good"
    _show(conclusion, report)
    if is_updating(test.config.option):
        outcome = outcome._replace(files_used=WATCHER.take_news())
    attach_test_outcome(report, outcome)


def _take_checks(test: pytest.Item) -> list[CheckOutcome]:
    """The fixture goes on adding to the same list, so that is emptied in place."""
    pending = test.stash.get(_CHECKS, [])
    checks = list(pending)
    pending.clear()
    return checks


def _terms_of(test: pytest.Item) -> Terms:
    keywords = keywords_of(test)
    return Terms(
        has_gate=keywords.get("gate") is not None,
        is_critical=test.get_closest_marker("critical") is not None,
        errors_are_misses=keywords.get("on_error") == "miss",
    )


def _show(conclusion: Conclusion, report: pytest.TestReport) -> None:
    if conclusion.is_unjudged:
        report.outcome = "failed"
        report.longrepr = for_log(f"unscored: {conclusion.reason}")
        vars(report).pop("wasxfail", None)
    if conclusion.is_excused:
        excuse(report, conclusion.outcome, conclusion.reason.partition("\n")[0])
    elif conclusion.is_error:
        label_as_error(report)
