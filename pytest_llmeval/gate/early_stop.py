"""Ends a run once a rule is sure to fail."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pytest_llmeval.gate.change import Assuming, change_in
from pytest_llmeval.gate.evidence import of_some_pairs
from pytest_llmeval.gate.limits import decide_limit
from pytest_llmeval.gate.reading_order import ReadingOrder
from pytest_llmeval.gate.rules import RuleTest, rule_tests
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.reasons import Reason, StoppedEarly
from pytest_llmeval.model.rule import Demand
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.stats.paired import Wager

_MOST_LOOKS = 50


class _RegressionWatch:
    """Bets on a drop, unit by unit. Such a test holds however often it is looked at."""

    def __init__(self, test: RuleTest, rules: int, most_cases: int) -> None:
        self.test = test
        self._most_cases = most_cases
        self._alpha = test.rule.alpha / 2 / rules  # the other half is for the test at the end
        self._wager = Wager()
        self._cases_read = 0

    def read(self, unit: list[Pair]) -> StoppedEarly | None:
        evidence = of_some_pairs(self.test, unit)
        gains = change_in(evidence.metric, evidence.cases, Assuming.BEST).gains
        if len(gains):
            margin = self.test.rule.margin or 0
            gain = float(gains.sum()) + margin * len(gains)
            self._wager.observe(gain / max(self._most_cases, len(gains)) / (evidence.metric.span + margin))
            self._cases_read += len(gains)
        return StoppedEarly(self._cases_read) if self._wager.establishes_drop(self._alpha) else None


class _LimitWatch:
    """Decides the rule as it stands, where all that is still to come is unscored."""

    def __init__(self, test: RuleTest) -> None:
        self.test = test
        self._pairs = {pair.now.id: pair for pair in test.pairs}
        self._since_last_look = 0

    def read(self, unit: list[Pair]) -> StoppedEarly | None:
        self._pairs |= {pair.now.id: pair for pair in unit if pair.now.id in self._pairs}
        self._since_last_look += len(unit)
        if self._since_last_look * _MOST_LOOKS < len(self._pairs):
            return None
        self._since_last_look = 0
        so_far = replace(self.test.run, pairs=list(self._pairs.values()))
        decision = decide_limit(replace(self.test, run=so_far))
        return StoppedEarly(cases=None) if decision.is_lost else None


class EarlyStop:
    def __init__(self, runs: Sequence[SuiteRun], units: Mapping[str, Mapping[str, str]], updating: bool) -> None:
        """`runs` hold the selected items, unjudged and in seeded order. `units` go by suite, and then by id."""
        self.lost_rules: dict[tuple[str, str], Reason] = {}
        self._orders = {run.info.name: ReadingOrder(run.results, units[run.info.name]) for run in runs}
        self._watches: dict[str, list[_RegressionWatch | _LimitWatch]] = defaultdict(list)
        tests: list[RuleTest] = []
        for run in runs:
            tests += rule_tests(run)
        regressions = sum(test.demand is Demand.REGRESSION for test in tests)
        for test in tests:
            suite = test.run.info.name
            if _can_establish_regression(test, updating):
                self._watches[suite].append(_RegressionWatch(test, regressions, self._orders[suite].most_cases))
            elif _can_lose_limit(test):
                self._watches[suite].append(_LimitWatch(test))

    def add(self, pair: Pair) -> None:
        suite = pair.now.suite
        for unit in self._orders[suite].add(pair):
            if self.lost_rules:
                return
            for watch in self._watches[suite]:
                if reason := watch.read(unit):
                    self.lost_rules[suite, watch.test.id] = reason


def _can_establish_regression(test: RuleTest, updating: bool) -> bool:
    if test.demand is not Demand.REGRESSION or (updating and test.reads_baseline):
        return False
    _, top = test.run.compared_metric(test.metric).scale
    return math.isfinite(top)


def _can_lose_limit(test: RuleTest) -> bool:
    """Only a rate has a best value that the cases still to come can be given."""
    if not (test.demand.is_limit and test.metric.is_rate):
        return False
    return any(test.metric.name in result.scores for result in test.results)
