"""`min` and `max`: does the figure meet a fixed number?"""

import math

from pytest_llmeval.gate.evidence import Evidence, of_this_run, status_despite_gaps
from pytest_llmeval.gate.rounds import answers_identically
from pytest_llmeval.gate.rules import RuleTest
from pytest_llmeval.metrics.estimate import estimate, estimate_assuming
from pytest_llmeval.metrics.observe import has_stored_answers
from pytest_llmeval.metrics.table import COST
from pytest_llmeval.model.decision import Decision
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.metric import ROUNDING, Source
from pytest_llmeval.model.reasons import (
    CouldGoEitherWay,
    CouldNotHaveFailed,
    IntervalPastLimit,
    Lack,
    LimitMet,
    LimitMissed,
    LimitMissedNarrowly,
    NothingToMeasure,
)
from pytest_llmeval.model.rule import Demand
from pytest_llmeval.stats.tries import variance

_ERRORS_TO_FAIL = 2.4
_ERRORS_TO_STOP_ASKING = 3.3


def decide_limit(test: RuleTest) -> Decision:
    evidence = of_this_run(test)
    found = estimate(test.scoped_run, test.metric, test.results, test.model)
    if found.value is None:
        decision = test.decision("inconclusive", NothingToMeasure(_what_it_lacks(test, found)))
    else:
        decision = _decide_on(found, test, evidence)
        decision.straddles = _straddles(found, test.limit)
    decision.estimate = found
    decision.cases = dict(evidence.counts)
    if decision.status != "passed":
        decision.at_fault = _at_fault(test, evidence)
    return decision


def _decide_on(found: Estimate, test: RuleTest, evidence: Evidence) -> Decision:
    is_floor = test.demand is Demand.MIN
    best = worst = found
    if test.metric.source is Source.LABELS or evidence.has_gaps or evidence.has_own_delay:
        best = estimate_assuming(test.scoped_run, test.metric, test.results, test.model, high=is_floor)
        worst = estimate_assuming(test.scoped_run, test.metric, test.results, test.model, high=not is_floor)
    far_end = worst.low if is_floor else worst.high
    is_sure = not test.rule.confident or _meets(test, far_end)

    status = status_despite_gaps(
        fails_at_best=not _meets(test, best.value), passes_at_worst=_meets(test, worst.value) and is_sure
    )
    if status == "failed":
        return _missed(test, evidence, abs((best.value or 0) - test.limit))
    if status == "passed" and _meets(test, test.metric.scale[0] if is_floor else test.metric.scale[1]):
        return test.decision("inconclusive", CouldNotHaveFailed())
    if status == "passed":
        has_stored_times = test.metric.is_time and has_stored_answers(test.results, test.model)
        return test.decision(status, LimitMet(test.limit, has_stored_times))
    if _meets(test, worst.value):
        return test.decision(status, IntervalPastLimit(test.limit))
    return test.decision(status, CouldGoEitherWay(evidence.why_undecided))


def _missed(test: RuleTest, evidence: Evidence, shortfall: float) -> Decision:
    """A score that may be short by chance is worth more tries."""
    error = _error_between_tries(test, evidence) if test.can_ask_again else 0
    may_vary = test.run.info.rounds > 1 or not (test.run.info.has_all_its_rounds or evidence.has_gaps)
    if may_vary and shortfall < _ERRORS_TO_FAIL * error:
        decision = test.decision("inconclusive", LimitMissedNarrowly(test.limit))
    else:
        decision = test.decision("failed", LimitMissed(test.limit, is_floor=test.demand is Demand.MIN))
    decision.is_unsettled = shortfall < _ERRORS_TO_STOP_ASKING * error
    return decision


def _error_between_tries(test: RuleTest, evidence: Evidence) -> float:
    metric = evidence.metric
    if metric.source is not Source.SCORES or not metric.is_bounded or answers_identically(test.results):
        return 0
    cases = [[seen.at_best(metric) for seen in case.now] for case in evidence.cases if case.now]
    low, high = metric.scale
    at_most = (test.limit - low) * (high - test.limit)  # if every case were a toss-up at the limit
    if at_most <= 0:  # one miss is enough
        return 0
    total = 0.0
    for tries in cases:
        seen = variance(tries)
        # One more try is reckoned to have gone the other way somewhere, since a few rounds may show no spread by luck.
        total += (at_most if seen is None else seen + metric.span**2 / (len(cases) * len(tries))) / len(tries)
    return math.sqrt(max(total, 0)) / len(cases)


def _meets(test: RuleTest, value: float | None) -> bool:
    if value is None:
        return False
    if test.demand is Demand.MIN:
        return value >= test.limit - ROUNDING
    return value <= test.limit + ROUNDING


def _straddles(found: Estimate, limit: float) -> bool:
    high = math.inf if found.high is None else found.high
    return found.low is not None and found.low < limit < high


def _at_fault(test: RuleTest, evidence: Evidence) -> dict[str, str | None]:
    items: dict[str, str | None] = {}
    for case in evidence.cases:
        for seen in case.now:
            if _counts_against(test, seen.value):
                items[seen.result.id] = None
    return items


def _counts_against(test: RuleTest, value: float | None) -> bool:
    if test.metric.source is Source.RATINGS:  # a rating has no value for one battle, so a loss counts against it
        return (value or 0) < 0.5
    return not _meets(test, value)


def _what_it_lacks(test: RuleTest, found: Estimate) -> Lack:
    if found.unscored:
        return Lack.SCORES
    if test.metric.source is Source.LABELS:
        return Lack.LABELS
    if test.metric.name == COST.name:
        return Lack.PRICE
    return Lack.CASES
