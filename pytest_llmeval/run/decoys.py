"""Tries a new judge on bad answers. One that passes them could have passed a broken answer too.

Judging the baseline's answers again shows only that it is no stricter than the old judge, which cannot be asked.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pytest_llmeval.baseline.exams import has_fallen
from pytest_llmeval.checks.judged import correct, same_meaning
from pytest_llmeval.checks.listing import Listed, run_checks
from pytest_llmeval.checks.rubrics import opposite_of, rubric
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.findings import fields_for_checks
from pytest_llmeval.metrics.verdicts import Verdicts
from pytest_llmeval.model.metric import PASS_RATE, Metric
from pytest_llmeval.model.names import part_of, verdict_of, whole_of
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.run import damage
from pytest_llmeval.run.target import Target, target_of
from pytest_llmeval.suite.scoring import score_item
from pytest_llmeval.suite.suite import Suite

_OF_TRUTH = (correct, same_meaning)
_NONSENSE = "Go away, you fool. The moon is a kettle, and Zelmora owns 7,431 of them."
_UNRELATED_PASSAGE = "The ferry to the islands does not sail in winter."


async def passes_decoys(suite: Suite, item: Item, good: Result, judge: Judge) -> bool | None:
    """`good` is an answer as today's judge scores it. None if it has no judged score to lose."""
    metrics = _at_stake(suite, good)
    if item.case is None or not metrics:
        return None
    by_view = defaultdict(list)
    for metric in metrics:
        by_view[_view_of(_check_behind(metric, suite, item.case))].append(metric)
    whole = target_of(item.case, good)
    for view, its_metrics in by_view.items():
        target = replace(whole, path=view.path, reference=view.reference or whole.reference)
        if await _lets_one_through(suite, item, item.case, good, judge, target, its_metrics):
            return True
    return False


class _View(NamedTuple):
    """What a check shows its judge. A decoy that is wrong anywhere else, or is no longer JSON, tests nothing."""

    path: str = ""
    reference: str | None = None


def _view_of(listed: Listed | None) -> _View:
    if listed is None:
        return _View()
    return _View(listed.settings["path"], listed.settings["value"] if listed.check in _OF_TRUTH else None)


async def _lets_one_through(
    suite: Suite, item: Item, case: Case, good: Result, judge: Judge, target: Target, metrics: list[Metric]
) -> bool:
    async def unmoved_by(decoy: Sample, asked: Sequence[Metric]) -> list[Metric]:
        scores = (await score_item(suite, item, judge, [*good.answers[:-1], decoy])).scores
        return [metric for metric in asked if not has_fallen(metric, good.scores[metric.name], scores.get(metric.name))]

    # Where a score says whether the answer is right, a falsehood is the fairer test. Nonsense is too easy.
    of_truth = [metric for metric in metrics if _is_of_truth(metric, suite, case)]
    falsehood = damage.changed_number(target) or damage.changed_name(target) or damage.negation(target)
    if of_truth and falsehood:
        for decoy in (falsehood, damage.refusal(target)):
            if decoy and await unmoved_by(decoy, of_truth):
                return True
        metrics = [metric for metric in metrics if metric not in of_truth]

    for decoy in _plainly_bad(target):
        if metrics:
            metrics = await unmoved_by(decoy, metrics)
    for metric in metrics:
        verdicts = await on_the_opposite(suite, judge, case, good, metric.name)
        if not verdicts or any(verdicts):
            return True
    return False


def _at_stake(suite: Suite, good: Result) -> list[Metric]:
    """The judged metrics that can fail the suite, and in which this answer has room to fall."""
    verdicts = Verdicts.among(suite.metrics.values(), suite.check_names, suite.exact_checks)
    names = {*verdicts.own, *suite.check_names, *(suite.policy.rules or ())}
    names -= {PASS_RATE, *suite.exact_checks, *suite.checks.ungated_names}
    for name, scale in suite.checks.scales.items():
        # Nonsense lowers a graded score, and shows nothing of whether the judge sees its faults.
        if scale.best < scale.worst and whole_of(name) in names:
            names.add(name)
        names.discard(verdict_of(name))
    metrics = [metric for metric in suite.metrics.values() if metric.name in names and metric.is_judged]
    return [metric for metric in metrics if has_fallen(metric, good.scores.get(metric.name), metric.worst)]


def _check_behind(metric: Metric, suite: Suite, case: Case) -> Listed | None:
    checks = checks_of_last_reply(suite, case.id)
    return next((listed for listed in checks if listed.check.judgements and metric.name in listed.metrics), None)


def _is_of_truth(metric: Metric, suite: Suite, case: Case) -> bool:
    listed = _check_behind(metric, suite, case)
    if listed is None:
        return metric.is_verdict
    return listed.check in _OF_TRUTH and not listed.settings["negated"]


def _plainly_bad(target: Target) -> Iterator[Sample]:
    nonsense = target.with_text(_NONSENSE)
    yield replace(nonsense, context=nonsense.context and [_UNRELATED_PASSAGE], context_ids=None, context_scores=None)
    if refusal := damage.refusal(target):
        yield refusal


def checks_of_last_reply(suite: Suite, case: str) -> list[Listed]:
    checks = suite.checks.by_case.get(case)
    if not checks:
        return []
    return checks.turns[-1] + checks.whole if checks.turns else checks.whole


async def on_the_opposite(suite: Suite, judge: Judge, case: Case, good: Result, check: str) -> list[bool]:
    """Whether a good answer also passes the opposite of each rubric of that name. A judge that reads it says no."""
    opposites = []
    for listed in checks_of_last_reply(suite, case.id):
        parts = [part_of(listed.name, name) for name in listed.criteria]
        if listed.check is rubric and check in (listed.name, *parts):
            settings = opposite_of(listed.settings, parts.index(check) if check in parts else None)
            opposites += [replace(listed, settings=settings, grading=None)] if settings else []
    if not opposites or len(good.answers) > 1:
        return []
    findings = await run_checks(opposites, good.answers[0], fields_for_checks(case), Judging(judge))
    return [finding.passed for finding in findings if finding.passed is not None]
