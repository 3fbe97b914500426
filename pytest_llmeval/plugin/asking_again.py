"""Runs the user's gated tests again, as often as the run asks. pytest reports only each one's first try."""

import json
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import cast

import pytest

from pytest_llmeval.model.answer import CaseArgument
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.own_tests import OwnTestOutcome
from pytest_llmeval.plugin.internals import run_unreported
from pytest_llmeval.plugin.items import KEY
from pytest_llmeval.plugin.link import LINK
from pytest_llmeval.plugin.marker import describe_test, keywords_of
from pytest_llmeval.plugin.outcomes import RESULT
from pytest_llmeval.plugin.own_tests import PASSED, SELECTED_TESTS

_UNFINISHED = json.dumps(OwnTestOutcome("unscored", "the test did not finish", []))


class AskingAgain:
    def __init__(self) -> None:
        self._reports: list[pytest.TestReport] | None = None
        """Of the try in progress."""

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        outcome = yield
        tests = {test.stash[KEY]: test for test in session.stash.get(SELECTED_TESTS, ()) if KEY in test.stash}
        is_a_worker = hasattr(session.config, "workerinput")  # which may have an application's further calls to make
        if not (is_a_worker or any(keywords_of(test).keys() & {"gate", "cases"} for test in tests.values())):
            return outcome
        link = session.config.stash[LINK]
        while batch := link.further_tries():
            sharing_fixtures = set()
            for attempt, following in zip(batch, [*batch[1:], None], strict=True):
                # A fixture of any scope may hold the answer, so no two tries of one test share it.
                sharing_fixtures.add(attempt.first)
                stays = None
                if following and following.first not in sharing_fixtures:
                    stays = tests[following.first].parent
                else:
                    sharing_fixtures.clear()
                test = tests[attempt.first]
                if attempt.case is None:
                    link.record_try(attempt.key, self._run_again(test, attempt.key, stays), None)
                elif (
                    isinstance(test, pytest.Function) and "snapshot" not in test.fixturenames
                ):  # which is its own case's
                    with _with_case(test, attempt.case):
                        outcome_of_try = self._run_again(test, attempt.key, stays)
                        link.record_try(attempt.key, outcome_of_try, describe_test(test).assertions)
        return outcome

    def _run_again(self, test: pytest.Item, key: int, stays: object) -> str:
        first = test.stash[KEY]
        has_passed = test.stash.get(PASSED, False)
        test.stash[KEY] = key
        reports = self._reports = []
        try:
            test.ihook.pytest_runtest_protocol(item=test, nextitem=stays)
        finally:
            self._reports = None
            test.stash[KEY] = first
            test.stash[PASSED] = has_passed
        outcomes = [getattr(report, RESULT) for report in reports if hasattr(report, RESULT)]
        return outcomes[-1] if outcomes else _UNFINISHED

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        """Through this hook, other plugins' timeouts and filters hold for a further try too."""
        if self._reports is None:
            return None
        self._reports += run_unreported(item, nextitem)
        return True


@contextmanager
def _with_case(test: pytest.Function, fields: Json) -> Iterator[None]:
    parameters = test.callspec.params
    own = parameters["case"]
    other = CaseArgument(fields)
    other.place = cast(CaseArgument, own).place
    parameters["case"] = other
    try:
        yield
    finally:
        parameters["case"] = own
