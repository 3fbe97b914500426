"""Gathers a run's Pairs as they come, in whatever order, and hands them back in the order of their suites."""

from collections import Counter
from collections.abc import Iterator

from pytest_llmeval.formats.report_folder import clear_report
from pytest_llmeval.formats.results import read_line
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.run.plan import Plan
from pytest_llmeval.run.spool import Spool
from pytest_llmeval.suite.suite import Suite


class Tally:
    def __init__(self, plan: Plan) -> None:
        self.pairs: dict[int, Pair] = {}
        """By their entries' keys."""
        self.further_rounds: Counter[Suite] = Counter()
        """Of `top_up`, beyond the first."""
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
            pairs[self._plan.entries[key].suite].append(self.pairs[key])
        return {suite: self._plan.suite_run(suite, pairs[suite], 1 + self.further_rounds[suite]) for suite in suites}

    def lines(self) -> Iterator[str]:
        """In the same order. Raises OSError if any could not be kept."""
        return self._spool.lines(self._keys_in_order())

    def _keys_in_order(self) -> list[int]:
        return sorted(self.pairs, key=lambda key: (self._plan.entries[key].suite.name, self.pairs[key].now.position))

    def close(self) -> None:
        self._spool.close()
