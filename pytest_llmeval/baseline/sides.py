"""The two sides of a comparison by one metric: a model and its baseline, or two systems of one run."""

from collections.abc import Mapping, Sequence

from pytest_llmeval.baseline.battles import battles_against_baseline, head_to_head
from pytest_llmeval.baseline.pair import earlier_results
from pytest_llmeval.metrics.observation import Observation, Sides, means_by_key
from pytest_llmeval.metrics.observe import observe
from pytest_llmeval.model.metric import PASS_RATE, Metric, Source
from pytest_llmeval.model.names import public_case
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


def as_accepted(sides: Sides, metric: Metric, accepted: Mapping[str, float]) -> Sides:
    """A case whose loss was accepted is compared with the score that was accepted, and so can still get worse.

    To recover from nothing is no gain, which could make up for another case's loss. A flaky case's rise is one: it was
    accepted since it happened to fall, and others that happened not to will fall now.
    """
    if not accepted:
        return sides
    means = means_by_key(sides.before)
    means_now = means_by_key(sides.now)
    before = []
    for seen in sides.before:
        level = accepted.get(public_case(seen.key))
        if level is None or seen.value is None:
            before.append(seen)
        elif metric.source is Source.ANSWERS and means[seen.key]:  # the tries keep their spread, for a quantile
            before.append(seen._replace(value=seen.value * level / means[seen.key]))
        elif metric.source is not Source.SCORES:
            before.append(seen._replace(value=level, least=None))
        else:
            if level == metric.worst:
                level = means_now.get(seen.key, level)
            has_recovered = metric.better_of(level, means[seen.key]) == level
            before.append(seen if has_recovered else seen._replace(value=level, least=None))
    return sides._replace(before=before)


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
