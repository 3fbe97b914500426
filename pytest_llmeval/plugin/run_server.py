"""The controller's answers to whichever process collects and runs the items."""

import sys
import threading
from typing import Any

import pytest

from pytest_llmeval.checks.listing import listed_names
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.secrets import redact
from pytest_llmeval.core.text import for_log
from pytest_llmeval.files.disk import shown
from pytest_llmeval.kinds.config import SUITE_SUFFIX
from pytest_llmeval.model.calls import Json, Message
from pytest_llmeval.model.result import Result
from pytest_llmeval.plugin.link import resolved
from pytest_llmeval.providers.apps.function import call_function
from pytest_llmeval.providers.worker_calls import Runner
from pytest_llmeval.report.terminal import describe_miss
from pytest_llmeval.run.order import Entry
from pytest_llmeval.run.own_tests import item_of_test
from pytest_llmeval.run.plan import make_plan
from pytest_llmeval.run.run import Run
from pytest_llmeval.run.suites import Suites
from pytest_llmeval.suite.suite import Suite

_WAITING = ("result", "check", "answer")
_ONLY_COLLECTING = ("collectonly", "setuponly", "setupplan", "show_fixtures_per_test")


class RunServer:
    def __init__(self, suites: Suites, config: pytest.Config) -> None:
        self.suites = suites
        self.run: Run | None = None
        """None until the selection is known, and when pytest only collects."""
        self.only_collects = any(config.getoption(name, False) for name in _ONLY_COLLECTING)
        self.errors: dict[str, None] = {}
        """Mistakes in the user's input. With any, nothing runs."""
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
            return getattr(self, operation)(self.run, runner=runner, **arguments)
        with self._lock:
            try:
                return getattr(self, operation)(**arguments)
            except ConfigError as error:
                self.errors.setdefault(for_log(redact(str(error))))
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
            return self.suites.from_file(path)
        return self.suites.from_marker(path, group["name"], f"{shown(path)}:{group['line']}", group["keywords"])

    def plan(self, groups: list[Json], selection: list[list[Any]], import_paths: list[str], found_any: bool) -> Json:
        """Every worker sends the same selection. The reply lists those to run, in order; none if the input is bad."""
        if self._order is None and not self.errors:
            sys.path += [
                path for each in import_paths if (path := str(resolved(each, self._config.rootpath))) not in sys.path
            ]
            self._plan(groups, selection, found_any)
        return {"order": None if self.errors else self._order, "dry_run": self.suites.options.engine.dry_run}

    def _plan(self, groups: list[Json], selection: list[list[Any]], found_any: bool) -> None:
        config = self._config
        if (
            not selection
            and not (found_any and config.getoption("stepwise", False))
            and not config.getoption("lf", False)
        ):
            raise ConfigError(self._nothing_to_run(found_any))
        suites = [self._suite(group) for group in groups]
        entries: dict[Entry, tuple[int, str]] = {}
        for index, (number, position, nodeid, is_skipped, test) in {
            each[2]: (at, each) for at, each in enumerate(selection)
        }.values():
            suite = suites[number]
            item = suite.items[position] if test is None else item_of_test(suite, position, *test)
            entries[Entry(suite, item, is_skipped)] = index, nodeid
        totals = {suite: group["total"] or len(suite.items) for suite, group in zip(suites, groups, strict=True)}
        plan = make_plan(self.suites, list(entries), totals)
        self.nodeids = {suite: group["nodeid"] for suite, group in zip(suites, groups, strict=True)}
        self.keys = {entries[entry][1]: key for key, entry in enumerate(plan.entries)}
        self.run = Run(plan) if totals and not self.only_collects else None
        self._order = [entries[entry][0] for entry in plan.entries]

    def _nothing_to_run(self, found_any: bool) -> str:
        if found_any:
            return "--llmeval was given, but the selection leaves no eval to run. Check -k, -m and --deselect."
        places = ", ".join(shown(resolved(each, self._config.invocation_params.dir)) for each in self._config.args)
        return (
            f"--llmeval was given, but no eval was collected: there is no *{SUITE_SUFFIX} suite and no test marked "
            f"llmeval in {places if places != '.' else self._config.invocation_params.dir}. "
            "Name the folder that holds them, or start one with `llmeval init`."
        )

    def result(self, run: Run, key: int, runner: Runner) -> Json:
        evaluated = None if self.stopped else run.result(key, runner)
        if evaluated is None:
            return {"stop": self.stopped or "the run was stopped"}
        if run.options.engine.dry_run:
            return {"outcome": "skipped", "message": "dry run", "line": None, "scores": {}, "is_excused": False}
        result, line = evaluated
        return {
            "outcome": result.outcome,
            "message": describe(result),
            "line": line,
            "scores": {name: value for name, value in result.scores.items() if value is not None},
            "is_excused": run.plan.entries[key].suite.policy.leaves_to_rules(result),
        }

    def check(self, run: Run, key: int, name: str, inputs: Json, runner: Runner) -> Json:
        return run.engine.wait(run.checkers[run.plan.entries[key].suite].check(name, inputs), runner)

    def answer(self, run: Run, key: int, label: str, messages: list[Message], runner: Runner) -> Json:
        entry = run.plan.entries[key]
        return run.engine.wait(run.checkers[entry.suite].answer(entry.item, label, messages), runner)

    def check_names(self) -> list[str]:
        return listed_names()

    def stop(self, reason: str) -> None:
        if not self.stopped and self.run:
            self.stopped = reason
            self.run.stop()


def describe(result: Result) -> str:
    if result.outcome == "good":
        return ""
    if result.outcome != "bad":
        return for_log(redact(result.reason))
    return redact(describe_miss(result))
