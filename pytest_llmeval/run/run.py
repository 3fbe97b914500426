"""The one driver of a run. pytest, `evaluate()` and the commands all take it through the same three steps:

1. For each key of the plan, `result` and then `record`. pytest does that item by item; `take_all` does it in one go.
2. `top_up`, in the file of that name.
3. `conclude`.
"""

import time
from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace

from pytest_llmeval.baseline.pair import pair
from pytest_llmeval.calls.engine import Engine
from pytest_llmeval.calls.lookahead import LookAhead
from pytest_llmeval.core.secrets import redact
from pytest_llmeval.formats.results import write_line
from pytest_llmeval.gate.gate import decide
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.model.decision import Conditions, SuiteVerdict
from pytest_llmeval.model.notice import note
from pytest_llmeval.model.own_tests import OwnTestOutcome
from pytest_llmeval.model.result import Outcome, Result
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.providers.apps.function import call_function
from pytest_llmeval.providers.apps.watching import WATCHER
from pytest_llmeval.providers.worker_calls import Runner
from pytest_llmeval.run.checker import Checker
from pytest_llmeval.run.conclusion import Conclusion, FinishedSuite
from pytest_llmeval.run.early import EarlyEnds
from pytest_llmeval.run.ending import info_of, write_files
from pytest_llmeval.run.evaluator import Evaluated, Evaluator, evaluated
from pytest_llmeval.run.former_tests import FormerTests
from pytest_llmeval.run.old_requests import miss_as_they_were_asked
from pytest_llmeval.run.order import Entry
from pytest_llmeval.run.own_tests import result_of_test
from pytest_llmeval.run.plan import Plan
from pytest_llmeval.run.tally import Tally
from pytest_llmeval.suite.suite import Suite

INTERRUPTED = "it was interrupted"
_STOPPED_EARLY = "it stopped early, since a rule is sure to fail"


class Run:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.options = plan.options
        self.engine = Engine(self.options.engine)
        broker = self.engine.broker
        try:
            self._enrol_services()
            self.tally = Tally(plan)
        except BaseException:
            self.engine.close()
            raise
        self.checkers = {suite: Checker(suite, plan.suites.catalog, broker) for suite in plan.totals}
        """These answer the calls of the user's own tests."""
        self._began = time.monotonic()
        self._evaluators = {suite: Evaluator(suite, broker, plan.baselines.compared[suite]) for suite in plan.totals}
        self.former_tests = FormerTests(plan, self.tally, self._evaluators)
        self._early = EarlyEnds(plan, self._evaluators)
        self._first_entries = {entry.suite: entry for entry in reversed(plan.selected) if not entry.is_skipped}
        self._evaluated: set[int] = set()
        self.runner: Runner = call_function
        """Makes the `run_in: worker` calls of the tries that are no items of pytest's."""
        self.is_topped_up = False
        self.has_begun_to_top_up = False
        """Which it does only if nothing has stopped it so far."""
        self._is_concluded = False
        self._due = 0
        self._done_in_earlier_rounds = 0
        self._ahead = self._look_ahead(range(len(plan.entries)))

    def _enrol_services(self) -> None:
        """A missing key or price is found here, before any call."""
        services = []
        for suite in self.plan.totals:
            services += suite.services
        for service in services:
            self.engine.broker.enrol(service)
        if not self.options.engine.replay and not any(suite.is_tests for suite in self.plan.totals):
            self.engine.broker.ledger.require_a_price(services)

    def _look_ahead(self, keys: Iterable[int]) -> LookAhead[Evaluated]:
        # A local model drains all its work before the next one loads, so no window may hold work back from it.
        local = {suite for suite in self.plan.totals if suite.has_local_models}
        windowed = []
        exempt = []
        for key in keys:
            entry = self.plan.entries[key]
            if entry.is_skipped or entry.suite.is_tests:
                continue
            if entry.suite in local:
                exempt.append(key)
            else:
                windowed.append(key)
        self._done_in_earlier_rounds = self._due
        self._due += len(windowed) + len(exempt)
        slots = self.options.engine.concurrency * max(self.engine.broker.endpoints, 1)
        return LookAhead(self.engine.loop, self._evaluate, windowed, exempt, slots, self.options.early_pass)

    async def _evaluate(self, key: int) -> Evaluated:
        entry = self.plan.entries[key]
        if self._early.is_unneeded(entry):
            return _unneeded(entry)
        evaluator = self._evaluators[entry.suite]
        contract = self.plan.contracts[entry.suite]
        if contract.removed and entry is self._first_entries[entry.suite]:
            # They are no items, so they go with one: then a dry run prices them, and only one shard asks them.
            contract.still_passing = await evaluator.still_passing(set(contract.removed))
        return await evaluator.evaluate(entry.item)

    def entry(self, key: int) -> Entry:
        return self.former_tests.entries.get(key) or self.plan.entries[key]

    def progress(self) -> tuple[int, int]:
        """The items that are done, and all that are due."""
        return self._done_in_earlier_rounds + self._ahead.finished, self._due

    @property
    def stops_early(self) -> bool:
        return bool(self._early.lost_rules)

    def has_passed_early(self, suite: Suite) -> bool:
        return suite.name in self._early.unneeded_counts()

    def result(self, key: int, runner: Runner = call_function) -> Evaluated | None:
        """Blocks until the item is evaluated. None once the run has been stopped."""
        try:
            return self.engine.resources.worker_calls.serve_until(self._ahead.result(key), runner)
        except CancelledError:
            return None

    def record(self, key: int, line: str) -> None:
        self._evaluated.add(key)
        self._keep(key, line)

    def record_test(self, key: int, outcome: OwnTestOutcome) -> None:
        """A user's own test is run by pytest, so it has no `result` to wait for."""
        entry = self.plan.entries[key]
        for use in outcome.files_used:
            WATCHER.add(use)
        result = result_of_test(entry.suite, entry.item, outcome)
        self.former_tests.note(key, result)
        self._keep(key, write_line(self._evaluators[entry.suite].pair_of_test(entry.item, result)))

    def record_unevaluated(self, key: int, outcome: Outcome, reason: str) -> Result:
        return self._keep(key, self._unevaluated_line(key, outcome, reason))

    def _unevaluated_line(self, key: int, outcome: Outcome, reason: str) -> str:
        entry = self.plan.entries[key]
        return write_line(self._evaluators[entry.suite].unevaluated(entry.item, outcome, redact(reason)))

    def _keep(self, key: int, line: str) -> Result:
        paired = self.tally.add(key, line)
        if not self.plan.entries[key].is_further:
            self._early.add(self.plan.entries[key].suite, paired)
        self._ahead.release(key)
        return paired.now

    def take_all(self) -> None:
        self._take(range(len(self.plan.entries)))

    def _take(self, keys: Iterable[int]) -> None:
        for key in keys:
            if self.stops_early:
                return
            if self.plan.entries[key].is_skipped:
                self.record_unevaluated(key, "skipped", "its first round was skipped")
            elif done := self.result(key, self.runner):
                self.record(key, done.line)

    def take_further(self, keys: Sequence[int]) -> None:
        self._ahead = self._look_ahead(keys)
        self._take(keys)
        self.redo_if_stale()

    def miss_as_they_were_asked(self, suite: Suite, items: Sequence[Item], metric: str) -> bool:
        judge = Judge(self.engine.broker, suite.judges)
        asking = miss_as_they_were_asked(
            suite, self.plan.baselines.compared[suite], items, suite.metrics[metric], judge
        )
        return self.engine.wait(asking, self.runner)

    def redo_if_stale(self) -> None:
        """A reply may show that a model has changed after its stored ones were used. Only those cost a call."""
        while self.engine.broker.freshness.take_stale_results():
            keys = sorted(self._evaluated)
            self._early = EarlyEnds(self.plan, self._evaluators)
            self._ahead = self._look_ahead(keys)
            self._take(keys)

    def verdict_so_far(self, suite: Suite) -> SuiteVerdict:
        runs = self._suite_runs()
        conditions = self._conditions()
        if conditions.shard:
            conditions = replace(conditions, shard=None, planning_shards=conditions.shard[1])
        return decide(list(runs.values()), conditions).suites[list(runs).index(suite)]

    def _suite_runs(self) -> dict[Suite, SuiteRun]:
        """Results that came in after a suite had passed are let go, so that the figures never depend on timing."""
        if self._early.may_pass_early:
            for key, entry in enumerate(self.plan.entries):
                if self._early.is_unneeded(entry):
                    self.tally.add(key, _unneeded(entry).line)
        return self.tally.suite_runs()

    def _conditions(self) -> Conditions:
        return Conditions(
            updating=self.options.updating,
            early_stop=self.options.early_stop,
            early_pass=self.options.early_pass,
            shard=self.options.shard,
            passed_early=self._early.unneeded_counts(),
        )

    def stop(self) -> None:
        if not self._is_concluded:  # under -x, a gate's own failure comes after that
            self._ahead.stop()

    def conclude(self, cut_short: str | None = None, troubles: Sequence[str] = ()) -> Conclusion:
        """`cut_short` says what ended the run before its last item, and `troubles` what else kept it from passing."""
        self._is_concluded = True
        self.engine.close()
        if self.stops_early and not self.tally.is_complete:
            cut_short = _STOPPED_EARLY
        for key, entry in enumerate(self.plan.entries):
            if key not in self.tally.pairs:
                outcome: Outcome = "skipped" if entry.is_skipped else "unscored"
                self.tally.add(key, self._unevaluated_line(key, outcome, f"not run: {cut_short or 'no report came'}"))

        finished = {}
        for suite, run in self._suite_runs().items():
            finished[suite] = FinishedSuite(run, suite.kind, obstacle_to_early_pass=self._early.obstacles.get(suite))
        conditions = self._conditions()
        conditions.lost_rules = self._early.lost_rules
        conditions.troubles = [*troubles, *self._stop_reasons_that_count([each.run for each in finished.values()])]
        if cut_short:
            conditions.cut_short = True
            conditions.troubles.append(f"The run is incomplete: {cut_short}.")
        is_whole = not conditions.troubles and not self._early.may_pass_early
        conditions.troubles += write_files(self.plan, self.engine, finished, is_whole)
        info = info_of(self.plan, self.engine, time.monotonic() - self._began)
        return Conclusion(list(finished.values()), conditions, info)

    def _stop_reasons_that_count(self, runs: list[SuiteRun]) -> list[str]:
        """An outage or a cap that only further tries met takes nothing from a verdict that had no need of them."""
        reasons = self.engine.broker.stop_reasons()
        if reasons and self.has_begun_to_top_up and not self.options.updating:  # an update needs all its rounds
            verdict = decide(runs, self._conditions())
            if not any(suite.is_unsettled or suite.status != "passed" for suite in verdict.suites):
                self.engine.notices.update(dict.fromkeys(note("top-up-stopped", reason) for reason in reasons))
                return []
        return reasons

    def close(self) -> None:
        self.engine.close()
        self.tally.close()


def _unneeded(entry: Entry) -> Evaluated:
    """What stands for an item that its suite has passed without. No figure lacks it."""
    result = entry.suite.blank_result(entry.item)
    result.scores = {}
    result.end_as("skipped", "not needed: the suite passed early")
    return evaluated(pair(result, None))
