"""Ends a run once a rule is sure to fail."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pytest_llmeval.core.text import plural
from pytest_llmeval.gate.change import change_in
from pytest_llmeval.gate.decision import RuleTest, SuiteRun, rule_tests
from pytest_llmeval.gate.evidence import paired
from pytest_llmeval.gate.reading_order import ReadingOrder
from pytest_llmeval.gate.thresholds import decide_threshold
from pytest_llmeval.model.result import Result
from pytest_llmeval.stats.paired import Wager

_MOST_LOOKS = 50


class _RegressionWatch:
    def __init__(self, test: RuleTest, rules: int, largest: int) -> None:
        self._largest = largest
        self.test = test
        self._alpha = test.rule.alpha / 2 / rules
        self._wager = Wager()
        self._cases = 0

    def read(self, results: list[Result]) -> str | None:
        evidence = paired(self.test, results)
        gains = change_in(evidence.metric, evidence.cases, "best").gains
        span, margin = evidence.metric.scale[1] - evidence.metric.scale[0], self.test.rule.margin or 0
        if len(gains):
            self._cases += len(gains)
            self._wager.observe(
                (float(gains.sum()) + margin * len(gains)) / max(self._largest, len(gains)) / (span + margin)
            )
        if self._wager.establishes_drop(self._alpha):
            return f"stopped early: a regression was established after {plural(self._cases, 'case')}"
        return None


class _ThresholdWatch:
    """Decides the rule as it stands, where all that is still to come is unscored."""

    def __init__(self, test: RuleTest) -> None:
        self.test = test
        self._results = {result.id: result for result in test.results}
        self._unread = 0

    def read(self, results: list[Result]) -> str | None:
        self._results |= {result.id: result for result in results if result.id in self._results}
        self._unread += len(results)
        if self._unread * _MOST_LOOKS < len(self._results):
            return None
        self._unread, so_far = 0, replace(self.test.run, results=list(self._results.values()))
        is_lost = decide_threshold(replace(self.test, run=so_far)).status == "failed"
        return "stopped early: the threshold can no longer be met" if is_lost else None


class EarlyStop:
    def __init__(self, runs: Sequence[SuiteRun], units: Mapping[str, Mapping[str, str]], updating: bool) -> None:
        """`runs` hold the selected items, unjudged and in seeded order."""
        self.established: dict[tuple[str, str], str] = {}
        self._orders = {run.name: ReadingOrder(run.results, units[run.name]) for run in runs}
        self._watches: dict[str, list[_RegressionWatch | _ThresholdWatch]] = defaultdict(list)
        tests = [test for run in runs for test in rule_tests(run)]
        rules = sum(test.key == "regression" for test in tests)
        for test in tests:
            name, metric = test.run.name, test.metric
            bounded = math.isfinite(test.run.kind.all_metrics[metric.compared_by or metric.name].scale[1])
            if test.key == "regression" and bounded and (test.rule.is_within_run or not updating):
                self._watches[name].append(_RegressionWatch(test, rules, self._orders[name].most_cases))
            elif test.key in ("min", "max") and metric.is_rate and any(metric.name in r.scores for r in test.results):
                self._watches[name].append(_ThresholdWatch(test))

    def add(self, result: Result) -> None:
        for unit in self._orders[result.suite].add(result):
            for watch in () if self.established else self._watches[result.suite]:
                if reason := watch.read(unit):
                    self.established[result.suite, watch.test.undecided().id] = reason
