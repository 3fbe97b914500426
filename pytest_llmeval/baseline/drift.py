"""How each metric has moved since the baseline. Small steps add up, so a baseline keeps their sum."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from pytest_llmeval.baseline.moves import Direction, direction
from pytest_llmeval.baseline.sides import against_baseline
from pytest_llmeval.metrics.observation import means_by_key
from pytest_llmeval.metrics.systems import models_in, prompts_of
from pytest_llmeval.model.contract import Measure
from pytest_llmeval.model.metric import ROUNDING, Metric, Source
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.suite_run import SuiteRun

_CASE_BY_CASE = (Source.SCORES, Source.BATTLES)


class Means(NamedTuple):
    """Of one case's tries."""

    before: float
    now: float


@dataclass(frozen=True)
class Shift:
    measure: Measure
    metric: Metric
    cases: dict[str, Means]
    """Those that both sides scored."""
    drift: float
    """How far it now stands below its best accepted run."""

    @property
    def before(self) -> float:
        return fmean(means.before for means in self.cases.values())

    @property
    def now(self) -> float:
        return fmean(means.now for means in self.cases.values())

    def that_went(self, way: Direction) -> list[str]:
        lower_is_better = self.metric.lower_is_better
        return [case for case, means in self.cases.items() if direction(*means, lower_is_better) is way]


def shifts_in(run: SuiteRun, drift: Mapping[Measure, float]) -> Iterator[Shift]:
    """Of every score, and of whatever else a rule compares. `drift` is the baseline's."""
    metrics = {metric.name: metric for metric in run.metrics.values() if metric.source in _CASE_BY_CASE}
    for name in run.policy.baseline_rules:
        compared = run.compared_metric(run.metrics[name])
        metrics[compared.name] = compared
    for model in models_in(run.results):
        for prompt in prompts_of(run.results, model):
            pairs = [pair for pair in run.pairs if pair.now.prompt == prompt]
            for metric in metrics.values():
                measure = Measure(model, prompt or "", metric.name)
                if cases := _means(run, metric, pairs, model):
                    drop = metric.sign * fmean(means.before - means.now for means in cases.values())
                    total = drift.get(measure, 0.0) + drop
                    yield Shift(measure, metric, cases, total if total > ROUNDING else 0.0)


def _means(run: SuiteRun, metric: Metric, pairs: Sequence[Pair], model: str) -> dict[str, Means]:
    sides = against_baseline(run, metric, pairs, model)
    before = means_by_key(sides.before)
    cases = {}
    for key, now in means_by_key(sides.now).items():
        if key not in before:
            continue
        is_unearned = key in sides.edited and metric.sign * (now - before[key]) > 0
        cases[key] = Means(now if is_unearned else before[key], now)
    return cases
