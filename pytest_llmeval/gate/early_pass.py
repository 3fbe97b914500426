"""Ends a suite once an anytime-valid test has cleared each of its rules, and the cases so far pass the gate itself."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

from pytest_llmeval.baseline.moves import moves
from pytest_llmeval.gate.change import Assuming, change_in
from pytest_llmeval.gate.contrast import Contrast
from pytest_llmeval.gate.evidence import of_some_pairs
from pytest_llmeval.gate.gate import decide
from pytest_llmeval.gate.judge_error import is_near_chance
from pytest_llmeval.gate.reading_order import ReadingOrder
from pytest_llmeval.gate.regression import SMALLEST_GROUP
from pytest_llmeval.gate.rules import RuleTest, rule_tests
from pytest_llmeval.metrics.observe import observe
from pytest_llmeval.model.decision import Conditions
from pytest_llmeval.model.metric import Source
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.reasons import HasEditedCases, NeedsEveryCase, NotSingleAnswers, Reason
from pytest_llmeval.model.rule import Demand
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.stats.paired import WagerOnHeadroom

_GROWTH_BETWEEN_LOOKS = 1.05
_FEWEST_OF_A_GROUP = 3


def obstacle_to_early_pass(run: SuiteRun) -> Reason | None:
    if not run.policy.rules or not run.info.model_names or run.tournament:
        return NotSingleAnswers()
    if any(pair.edit for pair in run.pairs):
        return HasEditedCases()
    for test in rule_tests(run):
        if test.metric.source is Source.LABELS or test.metric.compared_by or not test.metric.is_bounded:
            return NeedsEveryCase(test.metric.name)
    return None


class _Watch:
    """Bets, unit by unit, that the cases have headroom: that they stay on the right side of what the rule allows."""

    def __init__(self, test: RuleTest, most_cases: int) -> None:
        self.wager = WagerOnHeadroom()
        self._test = test
        self._most_cases = most_cases
        self._allowed_drop = _allowed_drop(test)

    def read(self, unit: list[Pair]) -> None:
        test = self._test
        low, high = test.metric.scale
        if test.demand.is_limit:
            headroom = self._beyond_limit(unit)
            deepest_shortfall = test.limit - low if test.demand is Demand.MIN else high - test.limit
        else:
            gains = change_in(test.metric, of_some_pairs(test, unit).cases, Assuming.WORST).gains
            headroom = (gains + self._allowed_drop).tolist()
            deepest_shortfall = test.metric.span - self._allowed_drop
        mean = sum(headroom) / max(self._most_cases, len(headroom))
        self.wager.observe(mean / max(deepest_shortfall, test.metric.span / 100))

    def _beyond_limit(self, unit: list[Pair]) -> list[float]:
        """The mean of the unit's tries, once for each of its cases."""
        test = self._test
        results = [pair.now for pair in test.in_scope(unit, test.prompt)]
        tries = observe(test.scoped_run, test.metric, results, test.model)
        if not tries:
            return []
        if test.demand is Demand.MIN:
            beyond = [seen.lowest(test.metric) - test.limit for seen in tries]
        else:
            beyond = [test.limit - seen.highest(test.metric) for seen in tries]
        cases = {seen.case for seen in tries}
        return [sum(beyond) / len(beyond)] * len(cases)


def _allowed_drop(test: RuleTest) -> float:
    if test.demand is not Demand.REGRESSION:
        return test.rule.max_drop or 0.0
    whole = Contrast(test)
    return 0.0 if is_near_chance(whole.judge) else whole.tolerance * whole.judge.share


class EarlyPass:
    def __init__(self, run: SuiteRun, units: Mapping[str, str]) -> None:
        """`run` holds the selected items, unjudged and in seeded order, with the critical ones first."""
        self.needed: set[str] | None = None
        """Once it has passed, the ids of the results that it passed on."""
        self._run = run
        self._order = ReadingOrder(run.results, units)
        tests = list(rule_tests(run))
        self._watches = [_Watch(test, self._order.most_cases) for test in tests]
        self._lower_is_better = {test.metric.name: test.metric.lower_is_better for test in tests}
        self._read: list[Pair] = []
        self._has_gaps = False
        sizes = Counter(group for pair in run.pairs if not pair.now.repeat for group in _groups_of(pair))
        self._groups = {group for group, size in sizes.items() if size >= SMALLEST_GROUP}
        self._next_look = float(sum(result.critical for result in run.results))

    def add(self, pair: Pair) -> None:
        for unit in self._order.add(pair):
            # A sample with one failed call cannot show that the whole suite is within `max_unscored`.
            if any(each.now.outcome == "unscored" for each in unit):
                self._has_gaps = True
            if self.needed is not None or self._has_gaps:
                return
            self._read_unit(unit)

    def _read_unit(self, unit: list[Pair]) -> None:
        self._read += unit
        if not any(pair.now.critical for pair in unit):  # critical cases come first, and so are no random sample
            for watch in self._watches:
                watch.read(unit)
        if len(self._read) < self._next_look or not all(watch.wager.is_won for watch in self._watches):
            return
        self._next_look = len(self._read) * _GROWTH_BETWEEN_LOOKS
        if not self._has_looked_at_each_group():
            return
        # A case that may be broken is followed up afterwards, and can still fail the run.
        so_far = replace(self._run, pairs=list(self._read), info=replace(self._run.info, most_rounds=1))
        if decide([so_far], Conditions(early_pass=True)).status == "passed":
            self.needed = {pair.now.id for pair in self._read}

    def _has_looked_at_each_group(self) -> bool:
        """A few cases of each tag have been read, and under a third of them got worse on balance."""
        read = defaultdict(list)
        for pair in self._read:
            for group in self._groups.intersection(_groups_of(pair)):
                read[group].append(pair)
        for group in self._groups:
            cases = {pair.now.case for pair in read[group]}
            balance = sum(
                move.direction for move in moves(read[group], self._lower_is_better, list(self._lower_is_better))
            )
            if len(cases) < _FEWEST_OF_A_GROUP or -3 * balance >= len(cases):
                return False
        return True


def _groups_of(pair: Pair) -> list[tuple[str, str]]:
    groups = []
    for key, values in pair.now.groups.items():
        groups += [(key, value) for value in values]
    return groups
