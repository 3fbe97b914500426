"""One value of a metric, or the lack of one."""

from collections import defaultdict
from collections.abc import Sequence, Set
from statistics import fmean
from typing import NamedTuple

from pytest_llmeval.model.decision import CaseState
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.result import Result

UNBOUNDED = 1e15
"""Stands for infinity, which no statistic can work with."""
FEWEST_CONTEXTS = 10


class Observation(NamedTuple):
    case: str
    """Observations of one case are not independent."""
    value: float | None
    result: Result
    key: str
    """What is set side by side when two runs or two models are compared: the case, or the battle."""
    gap: CaseState = CaseState.UNSCORED
    """Why it has no value, if it has none. A refusal may have a value all the same."""
    at_least: float | None = None
    """What is known of it even so: a call that timed out took its limit."""
    excess: float = 0.0
    """How much too high its value may be: a time taken while this process was busy."""
    least: float | None = None
    """Of the baseline's: what it may be worth at worst, if today's judge is only stricter."""

    @property
    def is_refusal(self) -> bool:
        return self.gap is CaseState.REFUSED

    def highest(self, metric: Metric) -> float:
        """Its value, or else the highest that it could have had. This and `lowest` bound every verdict."""
        if self.value is None:
            return min(metric.scale[1], UNBOUNDED)
        return self.value

    def lowest(self, metric: Metric) -> float:
        if self.value is None:
            return self.at_least or max(metric.scale[0], -UNBOUNDED)
        return max(self.value - self.excess, 0) if self.excess else self.value

    def at_best(self, metric: Metric) -> float:
        return self.lowest(metric) if metric.lower_is_better else self.highest(metric)

    def at_worst(self, metric: Metric) -> float:
        if self.least is not None:
            return self.least
        return self.highest(metric) if metric.lower_is_better else self.lowest(metric)


class Sides(NamedTuple):
    """The observations that a comparison sets side by side."""

    before: list[Observation]
    now: list[Observation]
    edited: Set[str] = frozenset()
    """The keys for which the two sides did not sit the same exam."""
    unscored: Set[str] = frozenset()
    """The cases that the other side could not score."""


def independent_units(cases: Sequence[str], contexts: Sequence[str]) -> Sequence[str]:
    """What varies by itself. Questions on one context fail together, but a handful of contexts is no sample."""
    shared = [context or case for case, context in zip(cases, contexts, strict=True)]
    return shared if len(set(shared)) >= FEWEST_CONTEXTS else cases


def tries_by_key(observations: Sequence[Observation]) -> dict[str, list[Observation]]:
    grouped = defaultdict(list)
    for seen in sorted(observations, key=lambda seen: seen.result.repeat):
        grouped[seen.key].append(seen)
    return grouped


def means_by_key(observations: Sequence[Observation]) -> dict[str, float]:
    values = defaultdict(list)
    for seen in observations:
        if seen.value is not None:
            values[seen.key].append(seen.value)
    return {key: fmean(tries) for key, tries in values.items()}
