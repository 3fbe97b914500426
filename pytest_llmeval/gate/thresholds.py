"""`min` and `max`. Unscored cases can neither earn a pass nor cause a failure."""

import math
from dataclasses import asdict

from pytest_llmeval.core.text import number, plural
from pytest_llmeval.gate.decision import Check, Decision
from pytest_llmeval.kinds.metrics import summarise
from pytest_llmeval.stats.intervals import Estimate

_ROUNDING = 1e-9


def meets(check: Check, value: float | None) -> bool:
    limit: float = getattr(check.rule, check.test)
    return value is not None and (value >= limit - _ROUNDING if check.test == "min" else value <= limit + _ROUNDING)


def with_unscored_as(check: Check, favourable: bool) -> Estimate:
    low, high = check.metric.scale
    filler = high if favourable == (check.test == "min") else low
    observations = check.kind.observe(check.metric, check.results, check.model)
    return summarise(
        check.metric, [each._replace(value=filler) if each.value is None else each for each in observations]
    )


def decide_threshold(check: Check) -> Decision:
    metric, decision = check.metric, check.undecided()
    found = check.kind.estimate(metric, check.results, check.model)
    decision.estimate = asdict(found)
    if found.value is None:
        return decision.settle("inconclusive", f"nothing to measure{_why_nothing(check, found)}")
    limit = getattr(check.rule, check.test)
    decision.straddles = found.low is not None and found.high is not None and found.low < limit < found.high
    too_many = found.unscored > check.run.kind.config.max_unscored * (found.n + found.unscored)
    bounded = all(map(math.isfinite, metric.scale))
    best = worst = found
    if found.unscored and (metric.is_rate or (too_many and bounded)):
        best, worst = with_unscored_as(check, True), with_unscored_as(check, False)
    said = f"{number(found.value)} [{number(found.low)}, {number(found.high)}] n={found.n:,}"
    said += f", {found.unscored:,} unscored" if found.unscored else ""
    if not meets(check, best.value) and (bounded or not too_many or metric.of_answers):
        return decision.settle("failed", f"{said} is {'below' if check.test == 'min' else 'above'} {limit:g}")
    if not meets(check, worst.value) or (too_many and not metric.is_rate):
        return decision.settle("inconclusive", f"{said}: the unscored cases could decide it either way")
    if check.rule.confident and not meets(check, worst.low if check.test == "min" else worst.high):
        return decision.settle("inconclusive", f"{said}: the interval reaches past {limit:g}. Add cases")
    if gap := coverage_gap(check):
        return decision.settle("inconclusive", f"{said}, but {gap}")
    return decision.settle("passed", said + (f"; the interval straddles {limit:g}" if decision.straddles else ""))


def coverage_gap(check: Check) -> str | None:
    """A metric that refusals escape must not be passed by refusing."""
    if not check.metric.min_coverage:
        return None
    own = [result for result in check.results if result.model == check.model]
    covered = sum(check.metric.name in result.scores for result in own)
    if covered > check.metric.min_coverage * len(own):
        return None
    return f"it rests on {covered} of {plural(len(own), 'case')}; the model abstained or stated nothing in the rest"


def _why_nothing(check: Check, found: Estimate) -> str:
    if found.unscored:
        return f": all {plural(found.unscored, 'case')} are unscored"
    if check.metric.needs_labels:
        return ": no answer has a label. See `llmeval label`"
    if check.metric.of_answers == "cost":
        return ": the price is unknown. Give the model a `price`"
    return f": {check.metric.name} applies to none of the cases that ran"
