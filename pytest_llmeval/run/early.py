"""Watches a run's results for the chance to end early: the whole run on a failure, or one suite on a pass."""

from collections import defaultdict
from collections.abc import Mapping

from pytest_llmeval.gate.early_pass import EarlyPass, obstacle_to_early_pass
from pytest_llmeval.gate.early_stop import EarlyStop
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.reasons import HasSkippedItems, Reason
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.run.evaluator import Evaluator
from pytest_llmeval.run.order import Entry, reading_units
from pytest_llmeval.run.plan import Plan
from pytest_llmeval.suite.suite import Suite


class EarlyEnds:
    def __init__(self, plan: Plan, evaluators: Mapping[Suite, Evaluator]) -> None:
        self.obstacles: dict[Suite, Reason] = {}
        """Why a suite cannot pass early, though that was asked for."""
        self._plan = plan
        self._stop: EarlyStop | None = None
        self._passes: dict[Suite, EarlyPass] = {}
        if plan.options.early_stop or plan.options.early_pass:
            self._start_watching(evaluators)

    def _start_watching(self, evaluators: Mapping[Suite, Evaluator]) -> None:
        plan = self._plan
        due: dict[Suite, list[Pair]] = {suite: [] for suite in plan.totals}
        units: dict[str, dict[str, str]] = defaultdict(dict)
        for entry, unit in reading_units(plan.entries).items():
            if not (entry.is_skipped or entry.is_further):
                due[entry.suite].append(evaluators[entry.suite].unevaluated(entry.item))
                units[entry.suite.name][entry.item.id] = unit
        runs = {suite: plan.suite_run(suite, pairs) for suite, pairs in due.items()}
        if plan.options.early_stop:
            self._stop = EarlyStop(list(runs.values()), units, plan.options.updating)
        if plan.options.early_pass:
            for suite, run in runs.items():
                self._watch_for_a_pass(suite, run, units[suite.name])

    def _watch_for_a_pass(self, suite: Suite, run: SuiteRun, units: Mapping[str, str]) -> None:
        if obstacle := obstacle_to_early_pass(run):
            self.obstacles[suite] = obstacle
        elif any(entry.is_skipped for entry in self._plan.entries if entry.suite is suite):
            self.obstacles[suite] = HasSkippedItems()
        else:
            self._passes[suite] = EarlyPass(run, units)

    def add(self, suite: Suite, pair: Pair) -> None:
        if self._stop:
            self._stop.add(pair)
        if suite in self._passes:
            self._passes[suite].add(pair)

    @property
    def lost_rules(self) -> dict[tuple[str, str], Reason]:
        return self._stop.lost_rules if self._stop else {}

    @property
    def may_pass_early(self) -> bool:
        return bool(self._passes)

    def is_unneeded(self, entry: Entry) -> bool:
        """Its suite has passed without it."""
        needed = self._passes[entry.suite].needed if entry.suite in self._passes else None
        return needed is not None and entry.item.id not in needed and not entry.is_further

    def unneeded_counts(self) -> dict[str, int]:
        """By name, for each suite that passed before its last item."""
        counts: dict[str, int] = defaultdict(int)
        if self._passes:
            for entry in self._plan.entries:
                if self.is_unneeded(entry):
                    counts[entry.suite.name] += 1
        return dict(counts)
