"""A metric's observations in a model's results, by where its values come from."""

import math
from collections import defaultdict
from collections.abc import Sequence

from pytest_llmeval.metrics.battles import observe_battles
from pytest_llmeval.metrics.observation import Observation
from pytest_llmeval.model.decision import CaseState
from pytest_llmeval.model.metric import PASS_RATE, Metric, Source, Tries
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.suite_run import SuiteRun


def observe(run: SuiteRun, metric: Metric, results: Sequence[Result], model: str) -> list[Observation]:
    """`results` are some of the run's, or of its baseline's."""
    own = [result for result in results if result.involves(model)]
    if metric.source is Source.ANSWERS:
        return _of_answers(metric, own, model)
    if metric.source is Source.BATTLES:
        return observe_battles(run.tournament, own, model)
    if metric.tries:
        return _of_tries(metric.tries, _of_scores(run.metrics[PASS_RATE], own))
    return _of_scores(metric, own)


def answers_of(results: Sequence[Result], model: str) -> list[tuple[Sample, Result]]:
    """Each of a model's answers once, though several items may share it."""
    by_name = {}
    for result in results:
        for answer in result.answers:
            if answer.model == model:
                by_name[answer.name] = (answer, result)
    return list(by_name.values())


def has_stored_answers(results: Sequence[Result], model: str) -> bool:
    return any(answer.source != "fresh" for answer, _ in answers_of(results, model))


def _of_scores(metric: Metric, results: Sequence[Result]) -> list[Observation]:
    observations = []
    for result in results:
        if result.outcome == "skipped":
            if metric.name not in result.skipped_metrics:
                continue
            gap = CaseState.SKIPPED
        elif _is_refusal(metric, result):
            gap = CaseState.REFUSED
        elif metric.name in result.scores:
            gap = CaseState.UNSCORED
        else:
            continue
        observations.append(Observation(result.case, result.scores.get(metric.name), result, result.case, gap))
    return observations


def _is_refusal(metric: Metric, result: Result) -> bool:
    if metric.min_coverage:
        return (metric.covered_by or metric.name) not in result.scores
    return metric.name in result.left_out


def _of_answers(metric: Metric, results: Sequence[Result], model: str) -> list[Observation]:
    """An answer that never came is missing from the times and costs, as is one that came without them."""
    observations = []
    for answer, result in answers_of(results, model):
        value = metric.read(answer) if metric.read else None
        excess = answer.own_delay if metric.is_time else None
        observations.append(Observation(answer.case, value, result, answer.case, excess=excess or 0))

    observations += _answers_that_never_came(metric, results, model)
    is_measured = any(seen.value is not None or seen.at_least for seen in observations)
    return observations if is_measured else []


def _answers_that_never_came(metric: Metric, results: Sequence[Result], model: str) -> list[Observation]:
    observations = []
    for result in results:
        if result.outcome != "unscored" and not result.skipped_metrics:
            continue
        timeout = result.timeouts.get(model) if result.timeouts and metric.counts_timeouts else None
        has_answered = any(answer.model == model for answer in result.answers)
        if timeout or not has_answered:
            observations.append(Observation(result.case, None, result, result.case, CaseState(result.outcome), timeout))
    return observations


def _of_tries(tries: Tries, pass_rates: list[Observation]) -> list[Observation]:
    by_case = defaultdict(list)
    for seen in pass_rates:
        by_case[seen.result.prompt, seen.case].append(seen)
    return [_chance_over_tries(tries, repeats) for repeats in by_case.values()]


def _chance_over_tries(tries: Tries, repeats: list[Observation]) -> Observation:
    """The chance that all of k tries pass, or that any does, without bias (Chen et al., 2021; Yao et al., 2024)."""
    if any(seen.value == 0 for seen in repeats):  # a refusal must not take a failed try out of the figure with it
        repeats = [seen._replace(value=0.0, gap=CaseState.UNSCORED) if seen.is_refusal else seen for seen in repeats]
    worst = min(repeats, key=lambda seen: (seen.value is not None, seen.value or 0))
    if worst.value is None or len(repeats) < tries.size:
        return worst._replace(value=None)
    passed = sum(seen.value == 1 for seen in repeats)
    ways = math.comb(len(repeats), tries.size)
    if tries.needs_all:
        return worst._replace(value=math.comb(passed, tries.size) / ways)
    return worst._replace(value=1 - math.comb(len(repeats) - passed, tries.size) / ways)
