"""The controller's answers to whichever process collects and runs the items."""

import sys
import threading
from typing import Any

import pytest

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.files import shown
from pytest_llmeval.core.results import Result
from pytest_llmeval.core.secrets import redact
from pytest_llmeval.core.text import printable
from pytest_llmeval.harness.link import resolved
from pytest_llmeval.kinds.suite import Suite
from pytest_llmeval.providers.function import call_function
from pytest_llmeval.report.terminal import describe_miss
from pytest_llmeval.run.own_tests import item_of_test
from pytest_llmeval.run.plan import Entry
from pytest_llmeval.run.run import Run
from pytest_llmeval.run.tally import Tally
from pytest_llmeval.service.errands import Runner
from pytest_llmeval.suite.config import SUITE_SUFFIX

Json = dict[str, Any]
_WAITING = ("result", "check")


class Desk:
    def __init__(self, run: Run, config: pytest.Config) -> None:
        self.run = run
        self.errors: dict[str, None] = {}
        """Mistakes in the user's input. With any, nothing runs."""
        self.tally: Tally | None = None
        self.keys: dict[str, int] = {}
        self.nodeids: dict[Suite, str] = {}
        """The node under which each suite's items stand."""
        self.stopped: str | None = None
        self._config = config
        self._order: list[int] | None = None
        self._lock = threading.Lock()

    def local_link(self, operation: str, **arguments: Any) -> Any:
        return self.serve(operation, call_function, arguments)

    def serve(self, operation: str, runner: Runner, arguments: Json) -> Any:
        if operation in _WAITING:
            return getattr(self, operation)(runner=runner, **arguments)
        with self._lock:
            try:
                return getattr(self, operation)(**arguments)
            except ConfigError as error:
                self.errors.setdefault(printable(redact(str(error))))
                return []

    def items(self, path: str) -> list[tuple[str, list[str]]]:
        """Each item's name and marks."""
        if not path.endswith(SUITE_SUFFIX):
            raise ConfigError(
                f"{shown(resolved(path, self._config.rootpath))}: a suite's name ends in {SUITE_SUFFIX}. Rename it."
            )
        suite = self._suite({"path": path})
        kind = suite.config.kind
        return [
            (f"{kind}[{item.id}]", [kind, *item.case.tags, *["critical"] * item.case.critical] if item.case else [kind])
            for item in suite.items
        ]

    def cases(self, group: Json) -> list[tuple[int, int, Json]]:
        """What a marked test is parametrized over: each case's position, repeat and fields."""
        suite = self._suite(group)
        return [
            (at, repeat, case.as_dict())
            for at, case in enumerate(suite.cases)
            for repeat in range(suite.config.repeats)
        ]

    def _suite(self, group: Json) -> Suite:
        path = resolved(group["path"], self._config.rootpath)
        if "name" not in group:
            return self.run.suite(path)
        return self.run.tests(path, group["name"], f"{shown(path)}:{group['line']}", group["keywords"])

    def plan(self, groups: list[Json], selection: list[list[Any]], import_paths: list[str], found_any: bool) -> Json:
        """Every worker sends the same selection. The reply lists those to run, in order; none if the input is bad."""
        if self._order is None and not self.errors:
            sys.path += [
                path for each in import_paths if (path := str(resolved(each, self._config.rootpath))) not in sys.path
            ]
            self._plan(groups, selection, found_any)
        return {"order": None if self.errors else self._order, "dry_run": self.run.options.engine.dry_run}

    def _plan(self, groups: list[Json], selection: list[list[Any]], found_any: bool) -> None:
        run, config = self.run, self._config
        if (
            not selection
            and not (found_any and config.getoption("stepwise", False))
            and not config.getoption("lf", False)
        ):
            raise ConfigError(self._nothing_to_run(found_any))
        suites = [self._suite(group) for group in groups]
        entries = []
        for index, (number, position, nodeid, is_skipped, test) in enumerate(selection):
            suite = suites[number]
            item = suite.items[position] if test is None else item_of_test(suite, position, *test)
            entries.append(Entry(suite, item, nodeid, index, is_skipped))
        run.plan(
            entries, {suite: group["total"] or len(suite.items) for suite, group in zip(suites, groups, strict=True)}
        )
        self.nodeids = {suite: group["nodeid"] for suite, group in zip(suites, groups, strict=True)}
        self.keys = {entry.nodeid: key for key, entry in enumerate(run.entries)}
        if run.engine and not run.options.engine.dry_run:
            self.tally = Tally(run, run.engine)
        self._order = [entry.index for entry in run.entries]

    def _nothing_to_run(self, found_any: bool) -> str:
        if found_any:
            return "--llmeval was given, but the selection leaves no eval to run. Check -k, -m and --deselect."
        places = ", ".join(shown(resolved(each, self._config.invocation_params.dir)) for each in self._config.args)
        return (
            f"--llmeval was given, but no eval was collected: there is no *{SUITE_SUFFIX} suite and no test marked "
            f"llmeval in {places if places != '.' else self._config.invocation_params.dir}. "
            "Name the folder that holds them, or start one with `llmeval init`."
        )

    def result(self, key: int, runner: Runner) -> Json:
        evaluated = None if self.stopped else self.run.result(key, runner)
        if evaluated is None:
            return {"stop": self.stopped or "the run was stopped"}
        if self.run.options.engine.dry_run:
            self.run.ahead.release(key)
            return {"outcome": "skipped", "message": "dry run", "line": None, "scores": {}, "is_excused": False}
        result, line = evaluated
        scores = {name: value for name, value in result.scores.items() if value is not None}
        return {
            "outcome": result.outcome,
            "message": describe(result),
            "line": line,
            "scores": scores,
            "is_excused": self.is_excused(key, result),
        }

    def is_excused(self, key: int, result: Result) -> bool:
        """Whether the gate, not the item, decides."""
        return self.run.entries[key].suite.config.gate is not None and not result.critical

    def check(self, key: int, name: str, inputs: Json, runner: Runner) -> Json:
        return self.run.check(key, name, inputs, runner)

    def stop(self, reason: str) -> None:
        if not self.stopped and self.run.engine:
            self.stopped = reason
            self.run.ahead.stop()


def describe(result: Result) -> str:
    if result.outcome == "good":
        return ""
    if result.outcome != "bad":
        return printable(redact(result.reason))
    return redact(describe_miss(result))
