"""Changes answers that were judged good, and has the suite judge them again."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from pytest_llmeval.core.text import digest
from pytest_llmeval.gate.rules import rule_tests
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.suite_run import SuiteInfo, SuiteRun
from pytest_llmeval.run.damage import CHANGES, HARMLESS, TO_TOOL_CALLS, Change
from pytest_llmeval.run.evaluator import Evaluator
from pytest_llmeval.run.target import Target, target_of
from pytest_llmeval.suite.suite import Suite

_CLEAR_FALL = 0.15
"""Of a metric's scale."""
_MOST_NEIGHBOURS = 100
"""Where answers are alike, the search for a wrong one to borrow would otherwise try every pair."""


class GoodResult(NamedTuple):
    """A stored result, and the item of today's suite that it answers."""

    item: Item
    result: Result


@dataclass(frozen=True)
class Trial:
    change: Change
    original: Result
    changed: Result
    is_noticed: bool
    """Whether it would count against the gate. A check that no rule reads stops nothing."""

    @property
    def is_harmless(self) -> bool:
        return self.change in HARMLESS


def choose_good_results(suite: Suite, results: Sequence[Result], count: int, seed: int) -> list[GoodResult]:
    """A seeded sample, with at most one for each case."""
    by_id = {}
    # A model that the command line named for that run stands in the place of one of the suite's own.
    of_any_model = {}
    for item in suite.items:
        by_id[item.id] = item
        if item.case:
            of_any_model[item.case.id, item.prompt, item.repeat] = item
    chosen: dict[str, GoodResult] = {}
    for result in sorted(results, key=lambda result: digest(seed, result.id)):
        if result.case in chosen or result.outcome != "good" or not result.answers:
            continue
        match = by_id.get(result.id) or of_any_model.get((result.case, result.prompt, result.repeat))
        if match and not _has_simulated_user(match):
            chosen[result.case] = GoodResult(match, _as_answered_by(match.model, result))
    return list(chosen.values())[:count]


def _has_simulated_user(item: Item) -> bool:
    return bool(getattr(item.case, "simulate", None))


def _as_answered_by(model: str, result: Result) -> Result:
    answers = []
    for answer in result.answers:
        name = model + answer.name.removeprefix(result.model)
        answers.append(replace(answer, model=model, name=name))
    return replace(result, answers=answers)


async def run_trials(suite: Suite, evaluator: Evaluator, chosen: Sequence[GoodResult]) -> list[Trial]:
    final_answers = [target_of(good.item.case, good.result) for good in chosen]
    work = []
    for number, good in enumerate(chosen):
        # Each starts from its own neighbour, so that they do not all borrow the same wrong answer.
        steps = range(1, min(len(chosen), _MOST_NEIGHBOURS))
        others = [final_answers[(number + step) % len(chosen)] for step in steps]
        work.append(_try_every_change(suite, evaluator, good, others))
    return list(chain.from_iterable(await asyncio.gather(*work)))


async def _try_every_change(suite: Suite, evaluator: Evaluator, good: GoodResult, others: list[Target]) -> list[Trial]:
    original = await evaluator.score_answers(good.item, good.result.answers)
    if original.outcome == "bad":  # the suite has changed since that run
        return []
    changed_answers = _changed_answers(good, others)
    if original.outcome != "good":  # there is nothing to compare with, so every trial is unscored
        return [Trial(change, original, original, is_noticed=False) for change in changed_answers]
    work = [evaluator.score_answers(good.item, answers) for answers in changed_answers.values()]
    trials = []
    for change, changed in zip(changed_answers, await asyncio.gather(*work), strict=True):
        trials.append(Trial(change, original, changed, _is_noticed(suite, original, changed)))
    return trials


def _changed_answers(good: GoodResult, others: list[Target]) -> dict[Change, list[Sample]]:
    """For each change that applies, the result's answers with one of them changed."""
    changed = {}
    for change in CHANGES:
        answers = list(good.result.answers)
        turn = _turn_to_change(change, answers)
        sample = change(target_of(good.item.case, good.result, turn, others))
        if sample:
            answers[turn] = sample
            changed[change] = answers
    return changed


def _turn_to_change(change: Change, answers: Sequence[Sample]) -> int:
    """The last, or for a change to tool calls, the last that has any."""
    if change in TO_TOOL_CALLS:
        for turn in reversed(range(len(answers))):
            if answers[turn].tool_calls:
                return turn
    return len(answers) - 1


def _is_noticed(suite: Suite, original: Result, changed: Result) -> bool:
    fails_by_itself = not suite.config.gate or changed.critical
    if fails_by_itself and changed.outcome == "bad":
        return True
    run = SuiteRun(SuiteInfo(name=suite.name, total=1), [Pair(changed)], suite.metrics, suite.policy)
    for test in rule_tests(run):
        reads_this_case = bool(test.results)
        if reads_this_case and _got_worse(suite.metrics[test.metric.name], original, changed):
            return True
    return False


def _got_worse(metric: Metric, original: Result, changed: Result) -> bool:
    if metric.tries:
        return changed.outcome == "bad"
    before = original.scores.get(metric.name)
    after = changed.scores.get(metric.name)
    if before is None or after is None:
        return False
    lowest, highest = metric.scale
    span = abs(before) if math.isinf(highest) else highest - lowest
    loss = after - before if metric.lower_is_better else before - after
    return loss > span * _CLEAR_FALL
