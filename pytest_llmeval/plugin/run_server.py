"""The controller's answers to whichever process collects and runs the items. link.py says what each means."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from pytest_llmeval.checks.listing import listed_names
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.secrets import redact
from pytest_llmeval.core.text import for_log
from pytest_llmeval.files.cells import typed
from pytest_llmeval.files.disk import shown
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.config import SUITE_SUFFIX
from pytest_llmeval.model.calls import Json, Message
from pytest_llmeval.model.own_tests import AnswerOutcome, CheckOutcome
from pytest_llmeval.model.result import Result
from pytest_llmeval.plugin.link import (
    FurtherTry,
    Group,
    ItemVerdict,
    ListedCase,
    ListedItem,
    Schedule,
    SelectedEval,
    Selection,
    resolved,
)
from pytest_llmeval.plugin.outcomes import read_test_outcome
from pytest_llmeval.providers.apps.function import call_function
from pytest_llmeval.providers.worker_calls import Runner
from pytest_llmeval.report.terminal import describe_miss
from pytest_llmeval.run.order import Entry
from pytest_llmeval.run.own_tests import item_of_test
from pytest_llmeval.run.plan import make_plan
from pytest_llmeval.run.run import Run
from pytest_llmeval.run.suites import Suites
from pytest_llmeval.run.top_up import further_tries, top_up
from pytest_llmeval.suite.suite import Suite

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
        """Each eval's place in the plan, by its node id."""
        self.nodeids: dict[Suite, str] = {}
        """The node under which each suite's items stand."""
        self.stopped: str | None = None
        """Why the run was ended before its last item."""
        self._config = config
        self._schedule: Schedule | None = None
        self._batches: Iterator[list[FurtherTry]] | None = None
        self._lock = threading.Lock()

    @contextmanager
    def _keeping_mistakes(self) -> Iterator[None]:
        """Lets one worker in at a time. A mistake ends the block, and is kept for the summary."""
        with self._lock:
            try:
                yield
            except ConfigError as error:
                self.errors.setdefault(for_log(redact(str(error))))

    def items(self, path: str) -> list[ListedItem]:
        with self._keeping_mistakes():
            file = resolved(path, self._config.rootpath)
            if not path.endswith(SUITE_SUFFIX):
                raise ConfigError(f"{shown(file)}: a suite's name ends in {SUITE_SUFFIX}. Rename it.")
            suite = self.suites.from_file(file)
            return [_listed(item, suite.config.kind) for item in suite.items]
        return []

    def cases(self, group: Group) -> list[ListedCase]:
        with self._keeping_mistakes():
            suite = self._suite_of(group)
            listing = []
            for position, case in enumerate(suite.cases):
                for repeat in range(suite.config.repeats):
                    listing.append(ListedCase(position, repeat, typed(case.as_dict())))
            return listing
        return []

    def _suite_of(self, group: Group) -> Suite:
        path = resolved(group.path, self._config.rootpath)
        if group.name is None:
            return self.suites.from_file(path)
        return self.suites.from_marker(path, group.name, f"{shown(path)}:{group.line}", group.keywords)

    def plan(self, selection: Selection) -> Schedule | None:
        """The first worker to ask starts the run, and the others get the same schedule."""
        with self._keeping_mistakes():
            if self._schedule is None and not self.errors:
                self._extend_import_path(selection.import_paths)
                self._require_evals(selection)
                self._schedule = self._start(selection)
        return None if self.errors else self._schedule

    def _extend_import_path(self, paths: list[str]) -> None:
        for path in paths:
            folder = str(resolved(path, self._config.rootpath))
            if folder not in sys.path:
                sys.path.append(folder)

    def _require_evals(self, selection: Selection) -> None:
        config = self._config
        if selection.evals or config.getoption("lf", False):
            return
        if selection.found_any:
            if config.getoption("stepwise", False):
                return
            raise ConfigError(
                "--llmeval was given, but the selection leaves no eval to run. Check -k, -m and --deselect."
            )
        here = config.invocation_params.dir
        places = ", ".join(shown(resolved(argument, here)) for argument in config.args)
        if places == ".":
            places = str(here)
        raise ConfigError(
            f"--llmeval was given, but no eval was collected: there is no *{SUITE_SUFFIX} suite and no test marked "
            f"llmeval in {places}. Name the folder that holds them, or start one with `llmeval init`."
        )

    def _start(self, selection: Selection) -> Schedule:
        suites = {group.nodeid: self._suite_of(group) for group in selection.groups}
        # An eval that pytest lists twice runs once.
        place_of_node = {selected.nodeid: place for place, selected in enumerate(selection.evals)}
        place_of_entry = {}
        for place in place_of_node.values():
            selected = selection.evals[place]
            place_of_entry[_entry_of(selected, suites[selected.group])] = place
        totals = {suite: selection.test_counts.get(nodeid) or len(suite.items) for nodeid, suite in suites.items()}
        plan = make_plan(self.suites, list(place_of_entry), totals)
        order = [place_of_entry[entry] for entry in plan.entries]
        self.nodeids = {suite: nodeid for nodeid, suite in suites.items()}
        self.keys = {selection.evals[place].nodeid: key for key, place in enumerate(order)}
        if suites and not self.only_collects:
            self.run = Run(plan)
        return Schedule(order, self.suites.options.engine.dry_run)

    def _started_run(self) -> Run:
        if self.run is None:
            raise RuntimeError("an eval is running, but no run was started")
        return self.run

    def result(self, key: int, runner: Runner = call_function) -> ItemVerdict:
        run = self._started_run()
        evaluated = None if self.stopped else run.result(key, runner)
        if evaluated is None:
            return ItemVerdict("skipped", self.stopped or "the run was stopped", is_stopped=True)
        if run.options.engine.dry_run:
            return ItemVerdict("skipped", "dry run")
        result = evaluated.result
        scores = {name: value for name, value in result.scores.items() if value is not None}
        is_excused = run.plan.entries[key].suite.policy.leaves_to_rules(result)
        return ItemVerdict(result.outcome, _describe(result), evaluated.line, scores, is_excused)

    def check(self, key: int, name: str, inputs: Json, runner: Runner = call_function) -> CheckOutcome:
        run = self._started_run()
        entry = run.entry(key)
        return run.engine.wait(run.checkers[entry.suite].check(entry.item, name, inputs), runner)

    def answer(self, key: int, label: str, messages: list[Message], runner: Runner = call_function) -> AnswerOutcome:
        run = self._started_run()
        entry = run.entry(key)
        return run.engine.wait(run.checkers[entry.suite].answer(entry.item, label, messages), runner)

    def check_names(self) -> list[str]:
        with self._keeping_mistakes():
            return listed_names()
        return []

    def top_up_through(self, runner: Runner) -> None:
        """While a worker is still there, if an application has to run in one."""
        run = self.run
        if run is None or self.errors or self.stopped or run.options.engine.dry_run or not run.tally.is_complete:
            return
        services = [service for suite in run.plan.totals for service in suite.services]
        if any(service.queues and not service.takes_turns for service in services):
            run.runner = runner
            top_up(run)

    def further_tries(self) -> list[FurtherTry]:
        run = self.run
        if run is None or self.errors or self.stopped or run.options.engine.dry_run:
            return []
        if self._batches is None:
            self._batches = _batches_of_tests(run)
        return next(filter(None, self._batches), [])

    def record_try(self, key: int, outcome: str, assertions: list[str] | None) -> None:
        run = self._started_run()
        if key in run.former_tests.entries:
            run.former_tests.record(key, read_test_outcome(outcome), assertions)
        else:
            run.record_test(key, read_test_outcome(outcome))

    def stop(self, reason: str) -> None:
        if not self.stopped and self.run:
            self.stopped = reason
            self.run.stop()


def _batches_of_tests(run: Run) -> Iterator[list[FurtherTry]]:
    for key in run.former_tests.tries():
        entry = run.entry(key)
        yield [FurtherTry(entry.first or 0, key, typed(entry.item.case.as_dict()))]
    for batch in further_tries(run, of_tests=True):
        yield [FurtherTry(run.entry(key).first or 0, key) for key in batch]


def _listed(item: Item, kind: str) -> ListedItem:
    marks = [kind]
    if item.case:
        marks += item.case.tags
        if item.case.critical:
            marks.append("critical")
    return ListedItem(f"{kind}[{item.id}]", marks)


def _entry_of(selected: SelectedEval, suite: Suite) -> Entry:
    if selected.test is None:
        item = suite.items[selected.position]
    else:
        item = item_of_test(suite, selected.position, selected.test)
    return Entry(suite, item, selected.is_skipped)


def _describe(result: Result) -> str:
    if result.outcome == "good":
        return ""
    if result.outcome == "bad":
        return redact(describe_miss(result))
    return for_log(redact(result.reason))
