"""What a metric is, and how observations of one become an estimate."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.stats import intervals

COUNT = (0.0, math.inf)
UNBOUNDED = 1e15
"""Stands for infinity, which no statistic can work with."""
FEWEST_CONTEXTS = 10


@dataclass(frozen=True)
class Metric:
    name: str
    scale: tuple[float, float] = (0.0, 1.0)
    is_rate: bool = False
    """A share of cases. Gates then count unscored cases both for and against."""
    lower_is_better: bool = False
    is_verdict: bool = False
    """It is 1 when the judge calls the answer right, so people's labels can check it."""
    min_coverage: float = 0.0
    """A rule passes only if the metric applied to more than this share of the cases."""
    compared_by: str | None = None
    """The metric that comparisons use in its place."""
    of_answers: str | None = None
    """The field of Sample that it summarises, if it is not one of the item's scores."""
    quantile: float | None = None
    needs_labels: bool = False
    covered_by: str | None = None
    """The metric that a refusal lacks, if a refusal scores well on this one."""
    leaves_out_refusals: bool = False
    """To refuse is no fault by this metric, so a threshold goes by the other answers, if they are enough."""

    @property
    def is_time(self) -> bool:
        return self.of_answers in ("seconds", "first_token")


def _of_answers(name: str, field: str, quantile: float | None = None) -> Metric:
    return Metric(name, COUNT, lower_is_better=True, of_answers=field, quantile=quantile)


PANEL_AGREEMENT = Metric("panel_agreement")
COMMON_METRICS = (
    _of_answers("latency_mean", "seconds"),
    _of_answers("latency_p50", "seconds", 0.5),
    _of_answers("latency_p95", "seconds", 0.95),
    _of_answers("first_token_p50", "first_token", 0.5),
    _of_answers("cost", "cost"),
)
LABEL_METRICS = (
    Metric("corrected_accuracy", needs_labels=True),
    Metric("judge_agreement", needs_labels=True),
    Metric("judge_kappa", (-1.0, 1.0), needs_labels=True),
)


class Observation(NamedTuple):
    case: str
    """Observations of one case are not independent."""
    value: float | None
    result: Result
    key: str
    """What is paired when two runs or two models are compared."""
    version: str
    """Observations pair only if this is the same."""
    gap: Literal["unscored", "skipped", "refused"] = "unscored"
    """Why it has no value, if it has none."""
    at_least: float | None = None
    """What is known of it even so: a call that timed out took its limit."""
    excess: float = 0.0
    """How much too high its value may be: a time taken while this process was busy."""

    def assumed(self, metric: "Metric", high: bool) -> float:
        """Its value, or else the highest or lowest that it could have had. Every verdict is bounded by this."""
        if self.value is not None:
            return max(self.value - self.excess, 0) if self.excess and not high else self.value
        return min(metric.scale[1], UNBOUNDED) if high else self.at_least or max(metric.scale[0], -UNBOUNDED)


def answers_of(results: Sequence[Result], model: str) -> list[tuple[Sample, Result]]:
    """Each of a model's answers once, though several items may share it."""
    return list({a.name: (a, result) for result in results for a in result.answers if a.model == model}.values())


def observe_scores(metric: Metric, results: Sequence[Result]) -> Iterator[Observation]:
    for result in results:
        seen = Observation(result.case, result.scores.get(metric.name), result, result.case, result.case_version)
        if result.outcome == "skipped":
            yield from [seen._replace(gap="skipped")] * (metric.name in result.data.get("due", ()))
        elif metric.min_coverage and (metric.covered_by or metric.name) not in result.scores:
            yield seen._replace(gap="refused")
        elif metric.name in result.scores:
            yield seen


def observe_answers(metric: Metric, results: Sequence[Result], model: str) -> list[Observation]:
    """An answer that never came is missing from the times and costs, as is one that came without them."""
    seen = [
        Observation(
            answer.case,
            getattr(answer, metric.of_answers or ""),
            result,
            answer.case,
            result.case_version,
            excess=(answer.own_delay or 0) * metric.is_time,
        )
        for answer, result in answers_of(results, model)
    ]
    for result in results:
        limit = result.data.get("timed_out", {}).get(model) if metric.of_answers == "seconds" else None
        is_due = result.outcome == "unscored" or result.data.get("due")
        if is_due and (limit or all(answer.model != model for answer in result.answers)):
            gap: Any = result.outcome
            seen.append(Observation(result.case, None, result, result.case, result.case_version, gap, limit))
    return seen if any(each.value is not None or each.at_least for each in seen) else []


def units_of(cases: Sequence[str], contexts: Sequence[str]) -> Sequence[str]:
    """What varies independently. Questions on one context fail together, but a handful of contexts is no sample."""
    shared = [context or case for case, context in zip(cases, contexts, strict=True)]
    return shared if len(set(shared)) >= FEWEST_CONTEXTS else cases


def summarise(metric: Metric, observations: Sequence[Observation]) -> Estimate:
    known = [each for each in observations if each.value is not None or each.at_least]
    values = [each.at_least or 0 if each.value is None else each.value for each in known]
    units = units_of([each.case for each in known], [each.result.cluster for each in known])
    if metric.quantile is not None:
        estimate = intervals.quantile(values, metric.quantile, units)
    elif metric.is_rate:
        estimate = intervals.rate(values, units)
    else:
        estimate = intervals.mean(values, units, metric.scale)
    return replace(estimate, unscored=sum(each.value is None and each.gap == "unscored" for each in observations))
