"""The two sides of a comparison by one metric: a model and its baseline, or two systems of one run."""

from collections.abc import Sequence

from pytest_llmeval.baseline.battles import battles_against_baseline, head_to_head
from pytest_llmeval.baseline.pair import earlier_results
from pytest_llmeval.metrics.observation import Observation, Sides
from pytest_llmeval.metrics.observe import observe
from pytest_llmeval.model.metric import PASS_RATE, Metric, Source
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.suite_run import SuiteRun


def against_baseline(run: SuiteRun, metric: Metric, pairs: Sequence[Pair], model: str) -> Sides:
    if metric.source is Source.BATTLES:
        return battles_against_baseline(pairs, model)
    earlier = earlier_results(pairs)
    return Sides(
        before=[_with_its_least(seen, metric) for seen in observe(run, metric, earlier, model)],
        now=observe(run, metric, [pair.compared for pair in pairs], model),
        edited={pair.now.case for pair in pairs if pair.differs_in(metric)},
        unscored={result.case for result in earlier if not result.is_scored},
    )


def _with_its_least(seen: Observation, metric: Metric) -> Observation:
    least = seen.result.least_scores
    return seen._replace(least=least.get(PASS_RATE if metric.tries else metric.name)) if least else seen


def within_run(
    run: SuiteRun, metric: Metric, results: Sequence[Result], model: str, others: Sequence[Result], other: str
) -> Sides:
    """`model` in `results`, against `other` in `others`. One run has one version of each case, so none is edited."""
    if metric.source is Source.BATTLES:
        return head_to_head(results, model, other)
    return Sides(
        before=observe(run, metric, others, other),
        now=observe(run, metric, results, model),
        unscored={result.case for result in others if not result.is_scored},
    )
