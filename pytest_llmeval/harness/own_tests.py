"""Runs the user's own evals: tests with the `llmeval` marker or fixture."""

import json
from collections.abc import Generator
from typing import Any

import pytest

from pytest_llmeval.harness.fixture import JudgeError, LLMEval
from pytest_llmeval.harness.items import KEY, EvalItem, marks_for
from pytest_llmeval.harness.link import LINK, portable
from pytest_llmeval.harness.outcomes import RESULT, excuse, label_as_error

Json = dict[str, Any]
_CHECKS = pytest.StashKey[list[Json]]()
_PASSED = pytest.StashKey[bool]()


class CaseFields(dict[str, Any]):
    """A case's fields and the file's other columns, as keys and as attributes."""

    place: tuple[int, int]
    """Its position among the cases, and its repeat."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"the case has no '{name}'; it has {', '.join(self)}") from None


def group_of(test: pytest.Item) -> Json:
    """A test whose marker has keywords is a suite of its own. The others of a file make one together."""
    marker = next((mark for mark in test.iter_markers("llmeval") if mark.args or mark.kwargs), None)
    file, _, within = test.nodeid.partition("::")
    function = within.partition("[")[0]
    group = {"path": portable(test.path, test.config.rootpath), "line": (test.location[1] or 0) + 1}
    if marker is None:
        return {**group, "name": test.path.stem, "nodeid": file, "keywords": {}}
    keywords = json.loads(
        json.dumps(dict(zip(("cases", "gate"), marker.args, strict=False)) | dict(marker.kwargs), default=str)
    )
    return {
        **group,
        "name": f"{test.path.stem}.{function.replace('::', '.')}",
        "nodeid": f"{file}::{function}",
        "keywords": keywords,
    }


def case_of(test: pytest.Item) -> tuple[str, int | None, int]:
    """The test's name within its file, and the position and repeat of its case."""
    parameters = getattr(getattr(test, "callspec", None), "params", {})
    case = parameters.get("case")
    position, repeat = case.place if isinstance(case, CaseFields) else (None, 0)
    return test.nodeid.partition("::")[2], position, repeat


def fixture_for(test: pytest.Item) -> LLMEval:
    if KEY not in test.stash:
        pytest.fail(
            "This test asks for llmeval as it runs, too late to join the run. Mark it @pytest.mark.llmeval.",
            pytrace=False,
        )
    checks = test.stash.setdefault(_CHECKS, [])

    def ask(name: str, inputs: Json) -> Json:
        checks.append(check := test.config.stash[LINK]("check", key=test.stash[KEY], name=name, inputs=inputs))
        return dict(check)

    return LLMEval(ask)


class OwnTests:
    def __init__(self) -> None:
        self._marks: dict[str, pytest.MarkDecorator] = {}

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if not metafunc.definition.get_closest_marker("llmeval"):
            return
        group = group_of(metafunc.definition)
        if group["keywords"].get("cases") is None:
            return
        if "case" not in metafunc.fixturenames:
            pytest.fail(f"{group['nodeid']} has `cases`, but no argument named `case`. Add it.", pytrace=False)
        parameters = []
        for position, repeat, fields in metafunc.config.stash[LINK]("cases", group=group):
            case = CaseFields(fields)
            case.place = position, repeat
            marks = marks_for(metafunc.config, [*case["tags"], *["critical"] * case["critical"]], self._marks)
            parameters.append(pytest.param(case, id=case["id"] + f"-r{repeat + 1}" * bool(repeat), marks=marks))
        metafunc.parametrize("case", parameters)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if (
            KEY in item.stash
            and not isinstance(item, EvalItem)
            and (call.when == "call" or (call.when == "setup" and not report.passed))
        ):
            _conclude(item, call, report)
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        """syrupy deletes the snapshots of a test that failed before it reached them, and keeps a skipped one's."""
        if snapshots := getattr(session.config, "_syrupy", None):
            for item in getattr(session, "items", ()):
                if KEY in item.stash and not isinstance(item, EvalItem) and not item.stash.get(_PASSED, False):
                    snapshots.ran_item(item.nodeid, "skipped")
        return (yield)


def _conclude(test: pytest.Item, call: pytest.CallInfo[None], report: pytest.TestReport) -> None:
    checks = test.stash.get(_CHECKS, [])
    test.stash[_PASSED], test.stash[_CHECKS] = report.passed, []
    error = call.excinfo and call.excinfo.value
    is_gated = group_of(test)["keywords"].get("gate") is not None and not test.get_closest_marker("critical")
    # syrupy swallows what its extensions raise, so the failed check is the only trace of a judge's failure there.
    unjudged = (
        checks[-1].get("error")
        if checks and (isinstance(error, JudgeError) or checks[-1]["check"] == "snapshot")
        else None
    )
    if not report.failed:
        outcome, reason = "good" if report.passed else "skipped", ""
    elif unjudged:
        outcome, reason = "unscored", unjudged
        report.longrepr = f"unscored: {unjudged}"
        label_as_error(report)
    elif call.when == "call" and (not is_gated or isinstance(error, AssertionError | pytest.fail.Exception)):
        outcome, reason = "bad", str(error or "") or type(error).__name__
    else:
        outcome, reason = "unscored", f"{type(error).__name__}: {error}"
    if is_gated and report.failed and call.when == "call":
        excuse(report, outcome, reason.partition("\n")[0])
    setattr(report, RESULT, json.dumps({"outcome": outcome, "reason": reason, "checks": checks}))
