"""`min` and `max`."""

import math
from dataclasses import asdict

from pytest_llmeval.core.text import figure
from pytest_llmeval.gate.decision import Decision, RuleTest
from pytest_llmeval.gate.evidence import BOUNDED, STORED_TIMES, bounded, of_this_run
from pytest_llmeval.kinds.metrics import answers_of
from pytest_llmeval.model.estimate import Estimate

_ROUNDING = 1e-9


def meets(test: RuleTest, value: float | None) -> bool:
    limit: float = getattr(test.rule, test.key)
    return value is not None and (value >= limit - _ROUNDING if test.key == "min" else value <= limit + _ROUNDING)


def _counts_against(test: RuleTest, value: float | None) -> bool:
    """A rating has no value for one battle, so a loss counts against it."""
    return (value or 0) < 0.5 if test.metric.compared_by else not meets(test, value)


def decide_threshold(test: RuleTest) -> Decision:
    metric, decision, evidence, is_min = test.metric, test.undecided(), of_this_run(test), test.key == "min"
    found = test.kind.estimate(metric, test.results, test.model)
    decision.estimate, decision.cases = asdict(found), dict(evidence.counts)
    decision.at_fault = {
        each.result.id: None for case in evidence.cases for each in case.after if _counts_against(test, each.value)
    }
    if found.value is None:
        return decision.settle("inconclusive", f"nothing to measure{_why_nothing(test, found)}")
    limit = getattr(test.rule, test.key)
    decision.straddles = found.low is not None and found.low < limit < (math.inf if found.high is None else found.high)
    best = worst = found
    if metric.needs_labels or evidence.missing(BOUNDED) or evidence.has_own_delay:
        best, worst = (
            test.kind._estimate_assuming(metric, test.results, test.model, high) for high in (is_min, not is_min)
        )
    missing = evidence.missing() or (f"{found.unscored:,} changed since they were labelled" if found.unscored else "")
    said = ", ".join(filter(None, (figure(asdict(found)), missing)))
    is_sure = not test.rule.confident or meets(test, worst.low if is_min else worst.high)
    status = bounded(not meets(test, best.value), meets(test, worst.value) and is_sure)
    if status == "failed":
        return decision.settle(status, f"{said} is {'below' if is_min else 'above'} {limit:g}")
    if status == "inconclusive":
        doubt = f"the interval reaches past {limit:g}. Add cases" if meets(test, worst.value) else evidence.either_way
        return decision.settle(status, f"{said}: {doubt}")
    decision.at_fault = {}
    limits = [f"the interval straddles {limit:g} (n={found.n:,})"] * decision.straddles
    if metric.is_time and any(answer.source != "fresh" for answer, _ in answers_of(test.results, test.model)):
        limits.append(STORED_TIMES)
    decision.reach = "; ".join(limits)
    return decision.settle(status, said + (f"; the interval straddles {limit:g}" if decision.straddles else ""))


def _why_nothing(test: RuleTest, found: Estimate) -> str:
    if found.unscored:
        return f": every case is unscored ({found.unscored:,})"
    if test.metric.needs_labels:
        return ": no answer has a label. See `llmeval label`"
    if test.metric.of_answers == "cost":
        return ": the price is unknown. Give the model a `price`"
    return f": {test.metric.name} applies to none of the cases that ran"
