"""Runs a judge over labelled examples, and works out how well it agrees with them."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from statistics import median
from typing import Any

from pytest_llmeval.core.errors import ConfigError, Unreadable, Unscored
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.model.calls import Inputs, Json, total_cost
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.stats import agreement, intervals
from pytest_llmeval.suite.settings import Settings
from pytest_llmeval.tools.calibrate.examples import Example
from pytest_llmeval.tools.calibrate.tasks import TASKS, Task
from pytest_llmeval.tools.session import Session


@dataclass
class Judged:
    example: Example
    label: str = ""
    reason: str = ""
    seats: list[str] = field(default_factory=list)
    failure: Unscored | None = None


async def judge_examples(task: Task, examples: Sequence[Example], judge: Judge) -> list[Judged]:
    async def one(example: Example) -> Judged:
        judging = Judging(judge)
        try:
            label, reason = await task.ask(example.inputs, judging)
        except Unscored as failure:
            return Judged(example, failure=failure)
        seats = [each["verdict"] for each in judging.evidence.get("verdicts", ()) if "swapped" in each]
        return Judged(example, label, reason, seats)

    return list(await asyncio.gather(*map(one, examples)))


def strongest_rule(task: Task, examples: Sequence[Example]) -> tuple[str, Callable[[Inputs], str]]:
    """Chosen on the examples themselves, which favours the rule over the judge."""
    [(commonest, _)] = Counter(example.label for example in examples).most_common(1)
    rules: dict[str, Callable[[Inputs], str]] = {**task.rules, f"always {commonest}": lambda _: commonest}

    def score(name: str) -> float:
        counts = Counter(example.label for example in examples)
        return sum((rules[name](each.inputs) == each.label) / counts[each.label] for each in examples)

    best = max(rules, key=score)
    return best, rules[best]


def measure(task: Task, judged: Sequence[Judged], rule: Callable[[Inputs], str]) -> dict[str, Any]:
    """Examples that the judge failed on are counted, and are in no figure."""
    scored = [each for each in judged if each.failure is None]
    truth, given = [each.example.label for each in scored], [each.label for each in scored]
    subjects = [each.example.subject for each in scored]
    by_rule = [rule(each.example.inputs) for each in scored]
    figures = {
        "agreement": intervals.rate([float(a == b) for a, b in zip(truth, given, strict=True)], subjects),
        "balanced_accuracy": agreement.resampled(agreement.balanced_accuracy, truth, given, subjects),
        "kappa": agreement.resampled(agreement.kappa, truth, given, subjects),
        "lead_over_rule": agreement.resampled(agreement.balanced_accuracy, truth, given, subjects, by_rule),
        "length_bias": _length_bias(task, scored),
    }
    if picks := [(float(seat == "A"), each.example.subject) for each in scored for seat in each.seats if seat in "AB"]:
        figures["seat_bias"] = intervals.rate([pick for pick, _ in picks], [subject for _, subject in picks])
    if task.judgement.field == "rating":
        errors = [abs(float(a) - float(b)) for a, b in zip(truth, given, strict=True)]
        figures["mean_error"] = intervals.mean(errors, subjects, (0, 9))
    cells = Counter(zip(truth, given, strict=True))
    labels = [label for label in task.spellings if label in truth or label in given]
    return {
        **{name: asdict(estimate) for name, estimate in figures.items()},
        "unreadable": sum(isinstance(each.failure, Unreadable) for each in judged),
        "unscored": len(judged) - len(scored),
        "failures": list(dict.fromkeys(str(each.failure) for each in judged if each.failure))[:3],
        "confusion": {label: {other: cells[label, other] for other in labels} for label in labels},
        "disagreements": [
            {"where": each.example.where, "people": each.example.label, "judge": each.label, "reason": each.reason}
            | dict(each.example.inputs)
            for each in scored
            if each.label != each.example.label
        ],
    }


def _length_bias(task: Task, scored: Sequence[Judged]) -> Estimate:
    """How much more often than people the judge favours length: 0 is no bias, on a scale from -1 to 1."""
    labels = list(task.spellings)

    def favour(label: str) -> float:
        if task.judgement.field == "rating":
            return labels.index(label) / 9
        return 0.5 if label == "tie" else float(label == labels[0])

    def length(inputs: Inputs) -> int:
        if "answer_a" in task.required:
            return len(inputs["answer_a"]) - len(inputs["answer_b"])
        return len(inputs[task.required[-1]])

    lengths = [length(each.example.inputs) for each in scored]
    middle = 0 if "answer_a" in task.required or not lengths else median(lengths)
    leanings = [
        (favour(each.label) - favour(each.example.label)) * ((size > middle) - (size < middle))
        for each, size in zip(scored, lengths, strict=True)
    ]
    return intervals.mean(leanings, [each.example.subject for each in scored], (-1, 1))


def calibrate(name: str, examples: Sequence[Example], judges: Iterable[tuple[Session, Settings]]) -> Json:
    """Each judge comes with a session of its own, so that its calls are counted apart."""
    if not examples:
        raise ConfigError("there is no labelled example to judge. Fill in the label column, or drop --part.")
    task = TASKS[name]
    rule_name, rule = strongest_rule(task, examples)
    truth, subjects = [each.label for each in examples], [each.subject for each in examples]
    by_rule = agreement.resampled(
        agreement.balanced_accuracy, truth, [rule(each.inputs) for each in examples], subjects
    )
    measured = {}
    for session, settings in judges:
        judge = session.judge(settings, task.judgements(each.inputs for each in examples))
        judged = session.wait(judge_examples(task, examples, judge))
        usage = session.broker.ledger.rows()
        measured["+".join(member.label for member in judge.judges.members)] = {
            **measure(task, judged, rule),
            "calls": sum(row["fresh"] + row["stored"] for row in usage),
            "cost": total_cost(row[part] for row in usage for part in ("spent", "saved")),
        }
    trivial = {"name": rule_name, "balanced_accuracy": asdict(by_rule)}
    return {"judgement": name, "examples": len(examples), "rule": trivial, "judges": measured}
