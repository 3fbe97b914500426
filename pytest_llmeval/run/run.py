"""The one object that knows a whole run: it loads suites, plans the selection, and hands out results."""

from collections.abc import Sequence
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.results import Result
from pytest_llmeval.engine.catalog import Catalog
from pytest_llmeval.engine.engine import Engine
from pytest_llmeval.engine.lookahead import LookAhead
from pytest_llmeval.gate.baseline import Entries
from pytest_llmeval.kinds.suite import Suite, load_suite
from pytest_llmeval.run.baselines import find_baselines
from pytest_llmeval.run.checks import Checker
from pytest_llmeval.run.evaluator import Evaluator
from pytest_llmeval.run.options import RunOptions
from pytest_llmeval.run.own_tests import suite_of_tests
from pytest_llmeval.run.plan import Entry, arrange, fingerprint, name_apart
from pytest_llmeval.service.errands import Runner
from pytest_llmeval.suite.settings import Settings, load_settings


class Run:
    def __init__(self, options: RunOptions) -> None:
        self.options = options
        self.catalog = Catalog(replaying=options.engine.replay is not None)
        self.suites: dict[tuple[Path, str], Suite] = {}
        """By file and, for the user's own tests, by name within it."""
        self.totals: dict[Suite, int] = {}
        """Items in each suite that takes part, selected or not."""
        self.entries: list[Entry] = []
        self.baselines: dict[Suite, Entries] = {}
        self.fingerprint = ""
        self.engine: Engine | None = None
        self._settings: dict[Suite, Settings] = {}
        self._evaluators: dict[Suite, Evaluator] = {}
        self._checkers: dict[Suite, Checker] = {}

    def suite(self, path: Path) -> Suite:
        if (path, "") not in self.suites:
            self.suites[path, ""] = load_suite(path, self.options.overrides, self.catalog)
        return self.suites[path, ""]

    def tests(self, path: Path, name: str, source: str, keywords: dict[str, Any]) -> Suite:
        if (path, name) not in self.suites:
            suite, overrides = suite_of_tests(path, name, source, keywords), self.options.overrides
            self._settings[suite] = load_settings(path.parent, overrides).within(suite.config, suite.place, overrides)
            self.catalog.check_keys(self._settings[suite])
            self.suites[path, name] = suite
        return self.suites[path, name]

    def is_tests(self, suite: Suite) -> bool:
        return suite in self._settings

    def plan(self, selected: Sequence[Entry], totals: dict[Suite, int]) -> None:
        """Every mistake that can be known before a call is raised here."""
        self._require_overrides_used()
        name_apart(list(self.suites.values()))
        self.totals = totals
        self.fingerprint = fingerprint(selected) if self.options.shard else ""
        self.entries = arrange(selected, self.options)
        self.baselines = find_baselines(list(totals), self.options)
        if self.options.collect_only or not totals:
            return
        self.engine = engine = Engine(self.options.engine)
        windowed, exempt = list[int](), list[int]()
        queues = {}
        for suite in totals:
            for service in suite.services:
                engine.broker.enrol(service)
            self._evaluators[suite] = Evaluator(suite, engine.broker, self.baselines.get(suite, {}))
            # A local model drains all its work before the next one loads, so no window may hold work back from it.
            queues[suite] = exempt if any(service.takes_turns for service in suite.services) else windowed
        for key, entry in enumerate(self.entries):
            if not entry.is_skipped and not self.is_tests(entry.suite):
                queues[entry.suite].append(key)
        self.due = len(windowed) + len(exempt)
        self.ahead = LookAhead(engine.loop, self._evaluate)
        self.ahead.plan(windowed, exempt, self.options.engine.concurrency * max(engine.broker.endpoints, 1))

    def _require_overrides_used(self) -> None:
        used = {service.label for suite in self.suites.values() for service in suite.services}
        used |= {spec.label for settings in self._settings.values() for spec in settings.judge_specs()}
        for label in self.options.overrides.models.keys() - used if self.suites else ():
            raise ConfigError(
                f"--llmeval-model={label}: nothing runs '{label}'. {nearest(label, used)} "
                f"To run a new label, add --llmeval-models={label}."
            )

    async def _evaluate(self, key: int) -> tuple[Result, str]:
        entry = self.entries[key]
        result, line = await self._evaluators[entry.suite].evaluate(entry.item)
        return result.slimmed(), line

    def result(self, key: int, runner: Runner) -> tuple[Result, str] | None:
        """Blocks until the item is evaluated. None once the run has been stopped."""
        assert self.engine is not None
        try:
            return self.engine.host.errands.serve_until(self.ahead.result(key), runner)
        except CancelledError:
            return None

    def check(self, key: int, name: str, inputs: dict[str, Any], runner: Runner) -> dict[str, Any]:
        assert self.engine is not None
        suite = self.entries[key].suite
        checker = self._checkers.setdefault(
            suite, Checker(suite, self._settings[suite], self.catalog, self.engine.broker)
        )
        return self.engine.wait(checker.check(name, inputs), runner)
