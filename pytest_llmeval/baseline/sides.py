"""The two sides of a comparison by one metric: a model and its baseline, or two systems of one run."""

from collections.abc import Sequence

from pytest_llmeval.baseline.battles import battles_against_baseline, head_to_head
from pytest_llmeval.baseline.pair import earlier_results
from pytest_llmeval.metrics.observation import Sides
from pytest_llmeval.metrics.observe import observe
from pytest_llmeval.model.metric import Metric, Source
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.suite_run import SuiteRun


def against_baseline(run: SuiteRun, metric: Metric, pairs: Sequence[Pair], model: str) -> Sides:
    if metric.source is Source.BATTLES:
        return battles_against_baseline(pairs, model)
    earlier = earlier_results(pairs)
    return Sides(
        before=observe(run, metric, earlier, model),
        now=observe(run, metric, [pair.now for pair in pairs], model),
        edited={pair.now.case for pair in pairs if pair.differs},
        recorded={result.case for result in earlier},
    )


def within_run(
    run: SuiteRun, metric: Metric, results: Sequence[Result], model: str, others: Sequence[Result], other: str
) -> Sides:
    """`model` in `results`, against `other` in `others`. One run has one version of each case, so none is edited."""
    if metric.source is Source.BATTLES:
        return head_to_head(results, model, other)
    return Sides(
        before=observe(run, metric, others, other),
        now=observe(run, metric, results, model),
        recorded={result.case for result in others},
    )
