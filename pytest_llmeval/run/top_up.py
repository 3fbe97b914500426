"""Asks again: all of a suite's cases while a rule is unsettled, and single ones that may be broken or fixed."""

from collections.abc import Iterator
from typing import NamedTuple

from pytest_llmeval.core.text import plural
from pytest_llmeval.gate import rounds
from pytest_llmeval.gate.streaks import LONGEST_STREAK
from pytest_llmeval.metrics.systems import scores_vary
from pytest_llmeval.model.decision import SuiteVerdict
from pytest_llmeval.model.notice import note
from pytest_llmeval.model.reasons import LimitMissed, LimitMissedNarrowly
from pytest_llmeval.model.result import Result
from pytest_llmeval.run.order import Entry
from pytest_llmeval.run.run import Run
from pytest_llmeval.suite.suite import Suite

Batch = list[int]
"""The keys of tries. Each must have been recorded before the next batch is asked for."""


def top_up(run: Run) -> None:
    """For suite files, once every item has its result. Only pytest can run a user's own test again."""
    if run.is_topped_up:
        return
    run.is_topped_up = True
    run.redo_if_stale()
    for batch in further_tries(run, of_tests=False):
        run.take_further(batch)


def further_tries(run: Run, of_tests: bool) -> Iterator[Batch]:
    for suite in run.plan.totals:
        if suite.is_tests == of_tests and run.plan.most_rounds(suite) > 1:
            yield from _TopUp(run, suite).batches()


def price_of_a_round(run: Run, suite: Suite) -> "Spending":
    """In a dry run."""
    before = Spending.so_far(run)
    run.take_further(_TopUp(run, suite).next_round())
    return Spending.so_far(run).since(before)


class Spending(NamedTuple):
    calls: int
    dollars: float

    @classmethod
    def so_far(cls, run: Run) -> "Spending":
        usage = run.engine.broker.ledger.usage.values()
        return cls(sum(row.fresh + row.failed for row in usage), sum(row.spent for row in usage))

    def since(self, earlier: "Spending") -> "Spending":
        return Spending(self.calls - earlier.calls, self.dollars - earlier.dollars)


class _TopUp:
    def __init__(self, run: Run, suite: Suite) -> None:
        self._run = run
        self._suite = suite
        self._tally = run.tally
        self._entries = run.plan.entries
        self._repeats = suite.config.repeats
        self._firsts: dict[str, int] = {}
        """By id, the key of each case's first try."""
        self._keys: dict[tuple[int, int], int] = {}
        """Of further tries, by the key of the first and their own number."""
        self._exhausted = suite.exhausted_models
        for key, entry in enumerate(self._entries):
            if entry.suite is suite and not entry.item.repeat and entry.item.model not in self._exhausted:
                self._firsts[entry.item.id] = key

    @property
    def _rounds(self) -> int:
        return self._tally.rounds[self._suite]

    def batches(self) -> Iterator[Batch]:
        before = Spending.so_far(self._run)
        self._tally.unfinished.add(self._suite)
        while self._can_go_on():
            self._run.has_begun_to_top_up = True
            verdict = None if self._run.options.updating else self._run.verdict_so_far(self._suite)
            if follow_ups := self._follow_ups(verdict):
                yield follow_ups
                continue
            if not self._wants_a_round(verdict):
                self._tally.unfinished.discard(self._suite)
                if verdict:
                    self._ask_as_before(verdict)
                break
            yield self.next_round()
            if not self._keeps_last_round():
                break
        self._tell(Spending.so_far(self._run).since(before))

    def _can_go_on(self) -> bool:
        run = self._run
        return self._tally.is_complete and not (run.stops_early or run.engine.broker.stop_reasons())

    def _follow_ups(self, verdict: SuiteVerdict | None) -> Batch:
        if verdict is None:
            return []
        batch = []
        for item, count in verdict.wanted.items():
            first = self._firsts.get(item)  # a selection may have left the first try out
            if first is None or (rounds.has_an_outage(verdict) and self._is_in_the_outage(first)):
                continue
            if len(self._tally.follow_ups[first]) >= LONGEST_STREAK:  # a try need not give the score that was wanted
                continue
            repeat = self._rounds * self._repeats
            while (first, repeat) in self._keys:
                repeat += 1
            keys = [self._key_of(first, number) for number in range(repeat, repeat + count)]
            self._tally.follow_ups[first] += keys
            batch += keys
        return batch

    def _is_in_the_outage(self, first: int) -> bool:
        result = self._tally.pairs[first].now
        return result.outcome == "unscored" and not result.has_raised

    def _key_of(self, first: int, repeat: int) -> int:
        if (first, repeat) not in self._keys:
            self._keys[first, repeat] = len(self._entries)
            item = self._suite.further_try(self._entries[first].item, repeat)
            self._entries.append(Entry(self._suite, item, first=first))
        return self._keys[first, repeat]

    def _wants_a_round(self, verdict: SuiteVerdict | None) -> bool:
        plan = self._run.plan
        if self._rounds >= plan.most_rounds(self._suite) or self._run.has_passed_early(self._suite):
            return False
        if verdict is None:
            planned = rounds.rounds_of_a_baseline(plan.cases_in(self._suite), self._suite.policy)
            return self._suite.is_compared and self._is_short_of(planned)
        if self._run.options.shard:
            return self._is_in_the_plan_of_shards(verdict)
        return rounds.needs_another_round(verdict)

    def _is_short_of(self, planned: int) -> bool:
        if self._rounds >= planned:
            return False
        results = self._results(range(self._rounds * self._repeats))
        # A few rounds agree by chance where only one case is flaky, and would record it as steady.
        has_varied = scores_vary(self._run.plan.baselines.own[self._suite].results.values())
        return any(result.is_scored for result in results) and (has_varied or not rounds.answers_identically(results))

    def _is_in_the_plan_of_shards(self, verdict: SuiteVerdict) -> bool:
        """The merge has only the rounds that every shard made, so one whose own cases are steady keeps to it too."""
        policy = self._suite.policy
        cases = self._run.plan.cases_in(self._suite)
        planned = rounds.rounds_of_a_shard(cases, policy)
        earlier = list(self._run.plan.baselines.compared[self._suite].results.values())
        most_tries = max((result.repeat + 1 for result in earlier), default=0)
        if policy.top_up or most_tries > rounds.ROUNDS_TO_BE_IDENTICAL * self._repeats:
            return self._rounds < planned
        if most_tries > self._repeats:
            is_identical = rounds.answers_identically(earlier)
            return self._rounds < (rounds.rounds_to_show_a_slip(cases, policy) if is_identical else planned)
        # No baseline tells whether the answers vary. If the whole misses a limit, so does a shard, which finds out.
        has_missed_a_limit = any(
            isinstance(decision.reason, LimitMissed | LimitMissedNarrowly) for decision in verdict.rules
        )
        return (has_missed_a_limit or self._rounds > 1) and self._is_short_of(planned)

    def _results(self, repeats: range) -> list[Result]:
        results = []
        for key, pair in self._tally.pairs.items():
            entry = self._entries[key]
            if entry.suite is self._suite and entry.item.repeat in repeats and entry.item.model not in self._exhausted:
                results.append(pair.now)
        return results

    def next_round(self) -> Batch:
        """All cases go again, since to ask only those that flipped would let most real drops pass."""
        batch = []
        for repeat in self._next_repeats():
            for first in self._firsts.values():
                if not self._is_skipped(first):
                    batch.append(self._key_of(first, repeat))
        return [key for key in batch if key not in self._tally.pairs]

    def _is_skipped(self, first: int) -> bool:
        if self._run.options.engine.dry_run:  # in which pytest skips every item
            return self._entries[first].is_skipped
        return self._tally.pairs[first].now.outcome == "skipped"

    def _next_repeats(self) -> range:
        return range(self._rounds * self._repeats, (self._rounds + 1) * self._repeats)

    def _keeps_last_round(self) -> bool:
        """One that an outage or a cap took too much of is left out whole, and the verdict stands on those before."""
        results = self._results(range(self._next_repeats().stop))
        first_round = self._results(range(self._repeats))
        newly_unscored = _count_unscored(results) - _count_unscored(first_round) * (self._rounds + 1)
        if newly_unscored > self._suite.config.max_unscored * len(results):
            return False
        self._tally.rounds[self._suite] += 1
        return True

    def _ask_as_before(self, verdict: SuiteVerdict) -> None:
        missed = self._run.plan.contracts[self._suite].missed_as_asked_before
        for decision in verdict.rules:
            if decision.status == "failed" and decision.breakage.may_be_the_providers:
                firsts = [self._firsts[result.id] for result in decision.breakage.broken if result.id in self._firsts]
                items = [self._entries[first].item for first in firsts]
                if items and self._run.miss_as_they_were_asked(self._suite, items, decision.metric):
                    missed += [(item.id, decision.metric) for item in items]

    def _tell(self, spending: Spending) -> None:
        followed = [key for key in self._firsts.values() if self._tally.follow_ups.get(key)]
        is_unfinished = self._suite in self._tally.unfinished and bool(self._keys)
        if self._rounds == 1 and not (followed or is_unfinished):
            return
        text = f"Top-up: {self._rounds} of at most {self._run.plan.most_rounds(self._suite)} rounds"
        if followed:
            text += f", and follow-ups of {plural(len(followed), 'case')}"
        if spending.calls or not self._suite.is_tests:  # we do not see the calls that a test makes by itself
            text += f", for {plural(spending.calls, 'more call')}"
        if spending.dollars:
            text += f" and ${spending.dollars:.4f}"
        text += ". A further round could not be scored, and is left out." if is_unfinished else "."
        self._suite.notices.append(note("top-up", text))


def _count_unscored(results: list[Result]) -> int:
    return sum(result.outcome == "unscored" for result in results)
