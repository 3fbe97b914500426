"""Runs a judge over labelled examples, and works out how well it agrees with them."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from pytest_llmeval.core.errors import Unreadable, Unscored
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.model.calls import Inputs, total_cost
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.stats import agreement, intervals
from pytest_llmeval.tools.calibrate.examples import Example
from pytest_llmeval.tools.calibrate.records import Judged, MeasuredJudge, MeasuredRule, Measures
from pytest_llmeval.tools.calibrate.rules import TrivialRule, always
from pytest_llmeval.tools.calibrate.tasks import Task
from pytest_llmeval.tools.session import Session

_MOST_FAILURES_NAMED = 3


def strongest_rule(task: Task, examples: Sequence[Example]) -> TrivialRule:
    """Chosen on the examples themselves, which favours the rule over the judge."""
    counts = Counter(example.label for example in examples)
    [(commonest, _)] = counts.most_common(1)

    def sum_of_recalls(rule: TrivialRule) -> float:
        return sum(1 / counts[example.label] for example in examples if rule.label(example.inputs) == example.label)

    return max([*task.rules, always(commonest)], key=sum_of_recalls)


def measure_rule(rule: TrivialRule, examples: Sequence[Example]) -> MeasuredRule:
    truth, by_rule, subjects = _columns(examples, rule)
    return MeasuredRule(rule.name, agreement.resampled(agreement.balanced_accuracy, truth, by_rule, subjects))


class _Columns(NamedTuple):
    """One entry for each example, as the statistics take them."""

    truth: list[str]
    by_rule: list[str]
    subjects: list[str]


def _columns(examples: Sequence[Example], rule: TrivialRule) -> _Columns:
    return _Columns(
        truth=[example.label for example in examples],
        by_rule=[rule.label(example.inputs) for example in examples],
        subjects=[example.subject for example in examples],
    )


def measure_judge(
    task: Task, examples: Sequence[Example], rule: TrivialRule, session: Session, judge: Judge
) -> MeasuredJudge:
    """Every call of the session is counted as this judge's."""
    judged = session.wait(judge_examples(task, examples, judge))
    calls = 0
    costs = []
    for usage in session.broker.ledger.rows():
        calls += usage.fresh + usage.stored
        costs += [usage.spent, usage.saved]
    label = "+".join(member.label for member in judge.judges.members)
    return MeasuredJudge(label, measure(task, judged, rule), calls, total_cost(costs))


async def judge_examples(task: Task, examples: Sequence[Example], judge: Judge) -> list[Judged]:
    asked = [_judge_example(task, example, judge) for example in examples]
    return list(await asyncio.gather(*asked))


async def _judge_example(task: Task, example: Example, judge: Judge) -> Judged:
    judging = Judging(judge)
    try:
        opinion = await task.ask(example.inputs, judging)
    except Unscored as failure:
        return Judged(example, failure=failure)
    rulings = judging.evidence.get("verdicts", ())
    seats = [ruling["verdict"] for ruling in rulings if "swapped" in ruling]
    return Judged(example, opinion.label, opinion.reason, seats)


def measure(task: Task, judged: Sequence[Judged], rule: TrivialRule) -> Measures:
    scored = []
    failures = []
    for item in judged:
        if item.failure is None:
            scored.append(item)
        else:
            failures.append(item.failure)
    truth, by_rule, subjects = _columns([item.example for item in scored], rule)
    given = [item.label for item in scored]
    causes = list(dict.fromkeys(map(str, failures)))
    return Measures(
        agreement=intervals.rate([float(item.agrees) for item in scored], subjects),
        balanced_accuracy=agreement.resampled(agreement.balanced_accuracy, truth, given, subjects),
        kappa=agreement.resampled(agreement.kappa, truth, given, subjects),
        lead_over_rule=agreement.resampled(agreement.balanced_accuracy, truth, given, subjects, by_rule),
        length_bias=intervals.mean(_leanings_to_length(task, scored), subjects, (-1, 1)),
        seat_bias=_seat_bias(scored),
        mean_error=_mean_error(task, scored, subjects) if task.is_rating else None,
        correlation=_correlation(truth, given, subjects) if task.is_rating else None,
        unreadable=len([failure for failure in failures if isinstance(failure, Unreadable)]),
        unscored=len(failures),
        failures=causes[:_MOST_FAILURES_NAMED],
        confusion=_confusion(task, truth, given),
        disagreements=[item for item in scored if not item.agrees],
    )


def _confusion(task: Task, truth: Sequence[str], given: Sequence[str]) -> dict[str, dict[str, int]]:
    counts = Counter(zip(truth, given, strict=True))
    seen = [label for label in task.labels if label in truth or label in given]
    table = {}
    for by_people in seen:
        table[by_people] = {by_judge: counts[by_people, by_judge] for by_judge in seen}
    return table


def _correlation(truth: Sequence[str], given: Sequence[str], subjects: Sequence[str]) -> Estimate:
    return agreement.correlation(list(map(float, truth)), list(map(float, given)), subjects)


def _mean_error(task: Task, scored: Sequence[Judged], subjects: Sequence[str]) -> Estimate:
    errors = []
    for item in scored:
        by_people = float(item.example.label)
        errors.append(abs(float(item.label) - by_people))
    return intervals.mean(errors, subjects, (0, len(task.labels) - 1))


def _seat_bias(scored: Sequence[Judged]) -> Estimate | None:
    """The share of its picks that went to the first seat."""
    picks = []
    subjects = []
    for item in scored:
        for seat in item.seats:
            if seat in ("A", "B"):
                picks.append(1.0 if seat == "A" else 0.0)
                subjects.append(item.example.subject)
    return intervals.rate(picks, subjects) if picks else None


def _leanings_to_length(task: Task, scored: Sequence[Judged]) -> list[float]:
    """How much more than people the judge favours length in each example: 0 is no bias, on a scale from -1 to 1."""
    if not scored:
        return []
    lengths = [_length(task, item.example.inputs) for item in scored]
    middle = 0 if task.is_preference else median(lengths)
    leanings = []
    for item, length in zip(scored, lengths, strict=True):
        leniency = _favour(task, item.label) - _favour(task, item.example.label)
        if length > middle:
            leanings.append(leniency)
        elif length < middle:
            leanings.append(-leniency)
        else:
            leanings.append(0.0)
    return leanings


def _length(task: Task, inputs: Inputs) -> int:
    """Of a pair of answers, by how much the first is the longer."""
    if task.is_preference:
        return len(inputs["answer_a"]) - len(inputs["answer_b"])
    return len(inputs[task.required[-1]])


def _favour(task: Task, label: str) -> float:
    """How well a label speaks of the answer, from 0 to 1."""
    if task.is_rating:
        return task.labels.index(label) / (len(task.labels) - 1)
    if label == "tie":
        return 0.5
    return 1.0 if label == task.labels[0] else 0.0
