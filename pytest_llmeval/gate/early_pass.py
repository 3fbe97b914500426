"""Ends a suite once an anytime-valid test has cleared each of its rules, and the cases so far pass the gate itself."""

import math
from collections.abc import Mapping
from dataclasses import replace

from pytest_llmeval.gate.change import change_in
from pytest_llmeval.gate.decision import RuleTest, SuiteRun, rule_tests
from pytest_llmeval.gate.evidence import paired
from pytest_llmeval.gate.gate import Conditions, decide
from pytest_llmeval.gate.reading_order import ReadingOrder
from pytest_llmeval.gate.regression import Comparison
from pytest_llmeval.model.result import Result
from pytest_llmeval.stats.paired import WagerOnHeadroom

_GROWTH_BETWEEN_LOOKS = 1.05


class _Watch:
    def __init__(self, test: RuleTest, most_cases: int) -> None:
        self._test, self._most_cases, self.wager = test, most_cases, WagerOnHeadroom()
        self._is_threshold, self._allowed = test.key in ("min", "max"), test.rule.max_drop or 0.0
        if test.key == "regression":
            whole = Comparison(test)
            self._allowed = 0 if whole.sight.is_blind else whole.tolerance * whole.sight.share

    def read(self, unit: list[Result]) -> None:
        test, (low, high) = self._test, self._test.metric.scale
        if self._is_threshold:
            seen = test.kind.observe(test.metric, test.in_scope(unit, test.prompt), test.model)
            limit, sign = getattr(test.rule, test.key), 1 if test.key == "min" else -1
            margins = [sign * (each.assumed(test.metric, high=sign < 0) - limit) for each in seen]
            margins = margins and [sum(margins) / len(margins)] * len({each.case for each in seen})
            deepest = limit - low if sign > 0 else high - limit
        else:
            margins = (change_in(test.metric, paired(test, unit).cases, "worst").gains + self._allowed).tolist()
            deepest = high - low - self._allowed
        self.wager.observe(sum(margins) / max(self._most_cases, len(margins)) / max(deepest, (high - low) / 100))


def obstacle_to_early_pass(run: SuiteRun) -> str | None:
    if not run.kind.config.gate or not run.models or any(each.opponent or not each.model for each in run.results):
        return "only a suite file with rules and single answers can"
    for test in rule_tests(run):
        metric = test.metric
        if metric.needs_labels or metric.compared_by or not math.isfinite(metric.scale[1] - metric.scale[0]):
            return f"{metric.name} needs every case"
    return None


class EarlyPass:
    def __init__(self, run: SuiteRun, units: Mapping[str, str]) -> None:
        """`run` holds the selected items, unjudged and in seeded order, with the critical ones first."""
        self.needed: set[str] | None = None
        """The ids of the results that it passed on."""
        self._run, self._order = run, ReadingOrder(run.results, units)
        self._watches = [_Watch(test, self._order.most_cases) for test in rule_tests(run)]
        self._read: list[Result] = []
        self._has_gaps = False
        self._next_look = float(sum(each.critical for each in run.results))

    def add(self, result: Result) -> None:
        for unit in self._order.add(result):
            # A sample with one failed call cannot show that the whole suite is within `max_unscored`.
            self._has_gaps = self._has_gaps or any(each.outcome == "unscored" for each in unit)
            if self.needed is not None or self._has_gaps:
                return
            self._read += unit
            for watch in () if any(each.critical for each in unit) else self._watches:  # those are no random sample
                watch.read(unit)
            if len(self._read) >= self._next_look and all(watch.wager.is_won for watch in self._watches):
                self._next_look = len(self._read) * _GROWTH_BETWEEN_LOOKS
                so_far = replace(self._run, results=self._read)
                if decide([so_far], Conditions(early_pass=True)).status == "passed":
                    self.needed = {each.id for each in self._read}
