"""Runs the user's own evals: tests with the `llmeval` marker or fixture."""

import json
from collections.abc import Generator
from functools import partial
from typing import Any

import pytest

from pytest_llmeval.core.text import for_log
from pytest_llmeval.model.answer import CaseArgument
from pytest_llmeval.model.calls import Json
from pytest_llmeval.plugin.fixture import LLMEval
from pytest_llmeval.plugin.internals import keep_snapshots
from pytest_llmeval.plugin.items import KEY, EvalItem, marks_for
from pytest_llmeval.plugin.link import LINK, portable
from pytest_llmeval.plugin.outcomes import RESULT, excuse, label_as_error

SELECTED_TESTS = pytest.StashKey[list[pytest.Item]]()
"""The user's own evals in the selection, on this shard or not."""
_MISSES = (AssertionError, pytest.fail.Exception)
_CHECKS = pytest.StashKey[list[Json]]()
_VALUES = pytest.StashKey[dict[tuple[str, str], dict[int, int]]]()
_SO_FAR = pytest.StashKey[Json]()
"""The outcome of the test's subtests, each of which has a report before the test's own."""
_WORST_FIRST = ("bad", "unscored", "skipped", "good")
_PASSED = pytest.StashKey[bool]()


def group_of(test: pytest.Item) -> Json:
    """A test whose marker has keywords is a suite of its own. The others of a file make one together."""
    keywords: Json = {}
    for mark in reversed(list(test.iter_markers("llmeval"))):
        keywords |= dict(zip(("cases", "gate"), mark.args, strict=False)) | dict(mark.kwargs)
    file, _, within = test.nodeid.partition("::")
    function = within.partition("[")[0]
    group = {"path": portable(test.path, test.config.rootpath), "line": (test.location[1] or 0) + 1}
    if not keywords:
        return {**group, "name": test.path.stem, "nodeid": file, "keywords": {}}
    return {
        **group,
        "name": f"{test.path.stem}.{function.replace('::', '.')}",
        "nodeid": f"{file}::{function}",
        "keywords": json.loads(json.dumps(keywords, default=str)),
    }


def case_of(test: pytest.Item) -> tuple[str, int | None, int, str]:
    """The test's name within its file, the position and repeat of its case, and the system that it is of."""
    spec = getattr(test, "callspec", None)
    parameters: Json = spec.params if spec else {}
    case = parameters.get("case")
    position, repeat = case.place if isinstance(case, CaseArgument) else (None, 0)
    keywords = group_of(test)["keywords"]
    # Without `cases`, parameters are how a test lists its cases, and only a model is plainly something else.
    usual = parameters.keys() - {"case"} if position is not None else parameters.keys() & {"model"}
    named = keywords.get("by", usual if keywords else ())
    names = sorted([named] if isinstance(named, str) else named)
    for name in set(names) - parameters.keys():
        raise pytest.UsageError(f"{test.nodeid}: `by` names '{name}', which is none of its parameters.")
    label = "-".join(_label(name, parameters[name], _index(test, name, parameters[name])) for name in names)
    return test.nodeid.partition("::")[2], position, repeat, label


def _index(test: pytest.Item, name: str, value: Any) -> int:
    """Its place among the values that this parameter has taken in the test so far."""
    seen = test.config.stash.setdefault(_VALUES, {}).setdefault((test.nodeid.partition("[")[0], name), {})
    return seen.setdefault(id(value), len(seen))


def _label(name: str, value: Any, index: int) -> str:
    """As pytest names it. That is the same on every run and worker, and differs for different values."""
    if isinstance(value, str | int | float) or value is None:
        return value if isinstance(value, str) and value else f"{name}={value}"
    own = getattr(value, "__name__", "")
    return own if isinstance(own, str) and own.isidentifier() else f"{name}{index}"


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

    def answer(**asked: Any) -> Json:
        outcome: Json = test.config.stash[LINK]("answer", key=test.stash[KEY], **asked)
        if "error" in outcome:
            checks.append({"check": "answer", "inputs": {"answer": ""}, **outcome})
        return outcome

    return LLMEval(ask, partial(test.config.stash[LINK], "check_names"), answer)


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
            case = CaseArgument(fields)
            case.place = position, repeat
            marks = marks_for(metafunc.config, [*case["tags"], *["critical"] * case["critical"]], self._marks)
            parameters.append(pytest.param(case, id=case["id"] + f"-r{repeat + 1}" * bool(repeat), marks=marks))
        metafunc.parametrize("case", parameters)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if call.when == "setup" and _SO_FAR in item.stash:  # a plugin is running it again
            del item.stash[_SO_FAR]
        if (
            KEY in item.stash
            and not isinstance(item, EvalItem)
            and (call.when == "call" or (call.when == "setup" and not report.passed))
        ):
            _conclude(item, call, report)
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        tests = [item for item in session.stash.get(SELECTED_TESTS, ()) if not item.stash.get(_PASSED, False)]
        keep_snapshots(session.config, tests)
        return (yield)


def _conclude(test: pytest.Item, call: pytest.CallInfo[None], report: pytest.TestReport) -> None:
    checks = test.stash.get(_CHECKS, [])
    error = call.excinfo and call.excinfo.value
    keywords = group_of(test)["keywords"]
    is_gated = keywords.get("gate") is not None and not test.get_closest_marker("critical")
    # A test may catch a judge's failure, and syrupy always does, so the check is the only trace of it.
    unjudged = [
        each["error"]
        for each in checks
        if "error" in each and (error or keywords.get("gate") is not None or each["check"] == "snapshot")
    ]
    if unjudged:
        outcome, reason = "unscored", unjudged[-1]
        report.outcome, report.longrepr = "failed", for_log(f"unscored: {reason}")
        vars(report).pop("wasxfail", None)
        label_as_error(report)
    elif report.passed or (report.skipped and not (is_gated and hasattr(report, "wasxfail"))):  # a known miss counts
        outcome, reason = "good" if report.passed else "skipped", ""
    elif isinstance(error, pytest.xfail.Exception) or (
        call.when == "call"
        and not (isinstance(error, pytest.fail.Exception) and str(error).startswith("Timeout"))  # pytest-timeout's
        and (isinstance(error, _MISSES) or (keywords.get("on_error") == "miss" if error else not is_gated))
    ):
        outcome, reason = "bad", str(error or "") or "The test failed."
    elif error is None:  # a strict xfail that passed, which pytest fails by itself
        outcome, reason, is_gated = "good", "", False
    else:
        hint = ' To count an exception as a miss, give the marker on_error="miss".' * (call.when == "call")
        outcome, reason = "unscored", f"{type(error).__name__}: {str(error).rstrip('.')}.{hint}"
        if isinstance(error, pytest.fail.Exception):
            label_as_error(report)
    concluded = {"outcome": outcome, "reason": reason, "checks": list(checks)}
    if earlier := test.stash.get(_SO_FAR, None):
        concluded = min(earlier, concluded, key=lambda each: _WORST_FIRST.index(each["outcome"]))
        concluded["checks"] = [*earlier["checks"], *checks]
    checks.clear()
    test.stash[_PASSED], test.stash[_SO_FAR] = report.passed and concluded["outcome"] == "good", concluded
    if is_gated and report.failed:
        excuse(report, outcome, reason.partition("\n")[0])
    setattr(report, RESULT, json.dumps(concluded))
