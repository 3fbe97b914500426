"""Gathers a run's Pairs as they come, in whatever order, and hands them back in the order of their suites."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from pytest_llmeval.formats.report_folder import clear_report
from pytest_llmeval.formats.results import read_line, with_follow_ups
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.run.plan import Plan
from pytest_llmeval.run.spool import Spool
from pytest_llmeval.suite.suite import Suite


class Tally:
    def __init__(self, plan: Plan) -> None:
        self.pairs: dict[int, Pair] = {}
        """By their entries' keys."""
        self.rounds = dict.fromkeys(plan.totals, 1)
        self.follow_ups: dict[int, list[int]] = defaultdict(list)
        """By the key of a case's first try."""
        self.unfinished: set[Suite] = set()
        """Those that want a further round, or did and could not have it."""
        self._plan = plan
        if not plan.options.engine.dry_run:
            clear_report(plan.options.out)
        self._spool = Spool(plan.options.out)

    @property
    def is_complete(self) -> bool:
        return len(self.pairs) == len(self._plan.entries)

    def add(self, key: int, line: str) -> Pair:
        """Every Pair is read from its line, so that serial, xdist and merged runs all gate the same data."""
        self._spool.add(key, line)
        self.pairs[key] = read_line(line)
        return self.pairs[key]

    def suite_runs(self) -> dict[Suite, SuiteRun]:
        suites = sorted(self._plan.totals, key=lambda suite: suite.name)
        pairs: dict[Suite, list[Pair]] = {suite: [] for suite in suites}
        for key in self._keys_in_order():
            pair = self.pairs[key]
            if key in self.follow_ups:
                pair = replace(pair, follow_ups=self._follow_ups_of(key))
            pairs[self._plan.entries[key].suite].append(pair)
        runs = {suite: self._plan.suite_run(suite, pairs[suite], self.rounds[suite]) for suite in suites}
        for suite in self.unfinished:
            runs[suite].info.has_all_its_rounds = False
        return runs

    def _follow_ups_of(self, first: int) -> tuple[Result, ...]:
        return tuple(self.pairs[key].compared for key in self.follow_ups[first] if key in self.pairs)

    def lines(self) -> Iterator[str]:
        """In the same order. Raises OSError if any could not be kept."""
        keys = self._keys_in_order()
        for key, line in zip(keys, self._spool.lines(keys), strict=True):
            yield with_follow_ups(line, self._follow_ups_of(key)) if key in self.follow_ups else line

    def _keys_in_order(self) -> list[int]:
        """Of the tries in whole rounds."""
        entries = self._plan.entries
        tries = {suite: rounds * suite.config.repeats for suite, rounds in self.rounds.items()}
        keys = [
            key
            for key in self.pairs
            if not entries[key].is_further or entries[key].item.repeat < tries[entries[key].suite]
        ]
        return sorted(keys, key=lambda key: (entries[key].suite.name, self.pairs[key].now.position))

    def close(self) -> None:
        self._spool.close()
