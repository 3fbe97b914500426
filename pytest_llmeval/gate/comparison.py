"""What a decision shows of a change: its size and interval, and the cases that moved."""

import math
from collections import Counter
from typing import NamedTuple

from pytest_llmeval.baseline.moves import Direction, Step, Try, step
from pytest_llmeval.gate.change import Change
from pytest_llmeval.gate.evidence import CaseEvidence, Evidence
from pytest_llmeval.gate.rules import RuleTest
from pytest_llmeval.metrics.observation import Observation
from pytest_llmeval.model.decision import CaseState, Comparison, MovedCase
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.metric import Metric, Source

_MOST_LISTED = 200
_EACH_END = 0.975


class _Moved(NamedTuple):
    gain: float
    position: int
    step: Step


def describe(test: RuleTest, evidence: Evidence, known: Change) -> tuple[Comparison, dict[str, str | None]]:
    """Also the items that got worse, each with the one that it was compared with."""
    metric = evidence.metric
    moved = _moved(known)
    worse = [case for case in moved if case.step.direction is Direction.WORSE]
    better = [case for case in reversed(moved) if case.step.direction is Direction.BETTER]
    comparison = Comparison(
        metric=metric.name,
        against=test.rule.against or test.rule.against_prompt,
        before=known.level_before,
        after=known.level_now,
        change=_estimate(known),
        relative=metric.is_time,
        paired=len(known.cases),
        worse_count=len(worse),
        better_count=len(better),
        worse=_listed(known, worse),
        better=_listed(known, better),
        added=evidence.keys(CaseState.ADDED)[:_MOST_LISTED],
        edited=evidence.keys(CaseState.EDITED)[:_MOST_LISTED],
        removed=evidence.keys(CaseState.REMOVED)[:_MOST_LISTED],
        unrecorded=evidence.keys(CaseState.UNRECORDED)[:_MOST_LISTED],
    )
    if metric.is_blamed:
        comparison.blame = _blame([known.cases[case.position].evidence for case in worse])
    return comparison, {case.step.now.id: case.step.before.id for case in worse}


def _moved(known: Change) -> list[_Moved]:
    """The largest loss first."""
    moved = []
    for position, gain in enumerate(known.gains.tolist()):
        if not gain:
            continue
        case = known.cases[position].evidence
        if found := step(_tries(case.before), _tries(case.now), known.metric.lower_is_better):
            moved.append(_Moved(gain, position, found))
    return sorted(moved, key=lambda case: (case.gain, case.position))


def _tries(observations: list[Observation]) -> list[Try]:
    return [Try(seen.value, seen.result) for seen in observations if seen.value is not None]


def _estimate(known: Change) -> Estimate:
    value = _as_change(known.metric, known.relative(known.drop))
    at_best = _as_change(known.metric, known.smallest_drop(_EACH_END))
    at_worst = _as_change(known.metric, known.largest_drop(_EACH_END))
    if known.metric.lower_is_better:
        return Estimate(value, at_best, at_worst, known.units)
    return Estimate(value, at_worst, at_best, known.units)


def _as_change(metric: Metric, drop: float) -> float | None:
    """In the metric's own terms. Adding zero turns -0.0 into 0.0."""
    return -metric.sign * drop + 0.0 if math.isfinite(drop) else None


def _listed(known: Change, moved: list[_Moved]) -> list[MovedCase]:
    if known.metric.source is Source.ANSWERS:  # every time and cost moves a little
        return []
    listed = []
    for case in moved[:_MOST_LISTED]:
        now = case.step.now
        listed.append(
            MovedCase(
                id=now.id,
                case=now.case,
                question=now.question,
                before=float(known.before[case.position]),
                after=float(known.now[case.position]),
                answer=now.answer,
                earlier_answer=case.step.before.answer,
            )
        )
    return listed


def _blame(worse: list[CaseEvidence]) -> dict[str, int]:
    """A case goes by its first try that was not good."""
    counts: Counter[str] = Counter()
    for case in worse:
        missed = min(case.now, key=lambda seen: seen.result.outcome == "good").result
        if missed.blame:
            counts[missed.blame] += 1
    return dict(counts)
