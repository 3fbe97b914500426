"""One run, from its plan to its stored report. pytest, `evaluate()` and the commands all drive this."""

from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace

from pytest_llmeval.calls.engine import Engine
from pytest_llmeval.calls.lookahead import LookAhead
from pytest_llmeval.core.text import plural
from pytest_llmeval.model.calls import Json, Message
from pytest_llmeval.model.result import Outcome, Result
from pytest_llmeval.providers.apps.function import call_function
from pytest_llmeval.providers.worker_calls import Runner
from pytest_llmeval.run.checker import Checker
from pytest_llmeval.run.evaluator import Evaluator, as_line
from pytest_llmeval.run.plan import Plan
from pytest_llmeval.run.store import StoredRun
from pytest_llmeval.run.tally import Tally

STOPPED_EARLY = "it stopped early, since a rule is sure to fail"


class Run:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.options = plan, plan.suites.options
        self.engine = engine = Engine(self.options.engine)
        try:
            for service in (services := [service for suite in plan.totals for service in suite.services]):
                engine.broker.enrol(service)
            if not (self.options.engine.replay or any(suite.is_tests for suite in plan.totals)):
                engine.broker.ledger.require_a_price(services)
            self.tally = Tally(plan, engine)
        except BaseException:
            engine.close()
            raise
        self._evaluators = {
            suite: Evaluator(suite, engine.broker, plan.baselines.get(suite, {})) for suite in plan.totals
        }
        self._checkers = {suite: Checker(suite, plan.suites.catalog, engine.broker) for suite in plan.totals}
        self._due = self._done_before = 0
        self._ahead = self._look_ahead(range(len(plan.entries)))

    def _look_ahead(self, keys: Iterable[int]) -> LookAhead[tuple[Result, str]]:
        entries, broker = self.plan.entries, self.engine.broker
        # A local model drains all its work before the next one loads, so no window may hold work back from it.
        local = {suite for suite in self.plan.totals if any(service.takes_turns for service in suite.services)}
        due = {key: entries[key].suite for key in keys if not (entries[key].is_skipped or entries[key].suite.is_tests)}
        windowed, exempt = ([key for key in due if (due[key] in local) == is_local] for is_local in (False, True))
        slots = self.options.engine.concurrency * max(broker.endpoints, 1)
        self._done_before, self._due = self._due, self._due + len(due)
        return LookAhead(self.engine.loop, self._evaluate, windowed, exempt, slots, self.options.early_pass)

    async def _evaluate(self, key: int) -> tuple[Result, str]:
        if spared := self.tally.unneeded(key):
            return spared, as_line(spared)
        entry = self.plan.entries[key]
        result, line = await self._evaluators[entry.suite].evaluate(entry.item)
        return result.slimmed(), line

    def progress(self) -> tuple[int, int]:
        return self._done_before + self._ahead.finished, self._due

    def result(self, key: int, runner: Runner = call_function) -> tuple[Result, str] | None:
        """Blocks until the item is evaluated. None once the run has been stopped."""
        try:
            return self.engine.resources.worker_calls.serve_until(self._ahead.result(key), runner)
        except CancelledError:
            return None

    def check(self, key: int, name: str, inputs: Json, runner: Runner) -> Json:
        return self.engine.wait(self._checkers[self.plan.entries[key].suite].check(name, inputs), runner)

    def answer(self, key: int, label: str, messages: list[Message], runner: Runner) -> Json:
        entry = self.plan.entries[key]
        return self.engine.wait(self._checkers[entry.suite].answer(entry.item, label, messages), runner)

    def record(self, key: int, line: str) -> None:
        self.tally.add(key, line)
        self._ahead.release(key)

    def record_blank(self, key: int, outcome: Outcome, reason: str) -> Result:
        self._ahead.release(key)
        return self.tally.add_blank(key, outcome, reason)

    def stop(self) -> None:
        self._ahead.stop()

    def conclude(self, cut_short: str | None, troubles: Sequence[str] = ()) -> StoredRun:
        """`cut_short` says why the run ended before its last item."""
        self.engine.close()
        return self.tally.conclude(cut_short, troubles)

    def top_up(self) -> None:
        """Once every item has its result. The further rounds are no pytest items, since nobody knew of them then."""
        plan, tally, usage = self.plan, self.tally, self.engine.broker.ledger.usage
        for suite in (suite for suite in plan.totals if suite.config.top_up > 1):
            first = [entry for entry in plan.entries if entry.suite is suite]
            calls, spent = sum(each.fresh for each in usage.values()), sum(each.spent for each in usage.values())
            while len(tally.results) == len(plan.entries) and tally.needs_a_round(suite):
                tally.rounds[suite] += 1
                again = [replace(each, item=suite.in_round(each.item, tally.rounds[suite])) for each in first]
                keys = range(len(plan.entries), len(plan.entries) + len(again))
                plan.entries.extend(again)
                self._ahead = self._look_ahead(keys)
                self._take(keys)
            calls, spent = (
                sum(each.fresh for each in usage.values()) - calls,
                sum(each.spent for each in usage.values()) - spent,
            )
            cost = (
                f", for {plural(calls, 'more call')}" + f" and ${spent:.4f}" * bool(spent)
                if tally.rounds[suite]
                else ""
            )
            said = f"Top-up: {tally.rounds[suite] + 1} of at most {suite.config.top_up} rounds{cost}."
            suite.notices.append("A shard cannot top up, so there is one round." if self.options.shard else said)

    def _take(self, keys: Iterable[int]) -> None:
        for key in keys:
            if self.tally.stops_early:
                return
            if self.plan.entries[key].is_skipped:
                self.record_blank(key, "skipped", "its first round was skipped")
            elif evaluated := self.result(key):
                self.record(key, evaluated[1])

    def to_the_end(self) -> StoredRun:
        self._take(range(len(self.plan.entries)))
        if self.tally.stops_early:
            return self.conclude(STOPPED_EARLY if len(self.tally.results) < len(self.plan.entries) else None)
        self.top_up()
        return self.conclude(None)

    def close(self) -> None:
        self.engine.close()
        self.tally.close()
