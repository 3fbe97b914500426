"""A metric's figure for one model, with its interval."""

from collections.abc import Sequence
from dataclasses import replace

from pytest_llmeval.metrics.battles import rating, with_unfought_decided
from pytest_llmeval.metrics.labels import estimate_by_labels
from pytest_llmeval.metrics.observation import Observation, independent_units
from pytest_llmeval.metrics.observe import observe
from pytest_llmeval.model.decision import CaseState
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.metric import Metric, Source
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.stats import intervals


def estimate(run: SuiteRun, metric: Metric, results: Sequence[Result], model: str) -> Estimate:
    if metric.source is Source.LABELS:
        return estimate_by_labels(run, metric, results, model)
    if metric.source is Source.RATINGS and run.tournament:
        return rating(run.tournament, metric, results, model, run.policy.seed)
    return _summarise(metric, observe(run, metric, results, model))


def estimate_assuming(run: SuiteRun, metric: Metric, results: Sequence[Result], model: str, high: bool) -> Estimate:
    """The estimate if all that is missing had come out at the top of the scale, or at the bottom."""
    if metric.source is Source.LABELS:
        return estimate_by_labels(run, metric, results, model, missing_as=float(high))
    if metric.source is Source.RATINGS and run.tournament:
        tournament = with_unfought_decided(run.tournament, results, model, won=high)
        return rating(tournament, metric, results, model, run.policy.seed)

    # A refusal is never taken for a good answer.
    is_at_best = high != metric.lower_is_better
    drops_refusals = is_at_best or metric.leaves_out_refusals
    filled = []
    for seen in observe(run, metric, results, model):
        if drops_refusals and seen.is_refusal and seen.value is None:
            continue
        filled.append(seen._replace(value=seen.highest(metric) if high else seen.lowest(metric)))
    return _summarise(metric, filled)


def _summarise(metric: Metric, observations: Sequence[Observation]) -> Estimate:
    values = []
    cases = []
    contexts = []
    unscored = 0
    for seen in observations:
        if seen.value is None and seen.gap is CaseState.UNSCORED:
            unscored += 1
        value = seen.at_least if seen.value is None else seen.value
        if value is not None:
            values.append(value)
            cases.append(seen.case)
            contexts.append(seen.result.cluster)

    units = independent_units(cases, contexts)
    if metric.quantile is not None:
        found = intervals.quantile(values, metric.quantile, units)
    elif metric.is_rate:
        found = intervals.rate(values, units)
    else:
        found = intervals.mean(values, units, metric.scale)
    return replace(found, unscored=unscored)
