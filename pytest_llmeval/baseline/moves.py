"""Which cases got worse or better. Gates, updates and views all count by `direction`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import IntEnum
from statistics import fmean
from typing import NamedTuple

from pytest_llmeval.baseline.pair import earlier_results
from pytest_llmeval.model.metric import ROUNDING
from pytest_llmeval.model.pair import Match, Pair
from pytest_llmeval.model.result import Result


class Direction(IntEnum):
    WORSE = -1
    SAME = 0
    BETTER = 1


class Try(NamedTuple):
    value: float
    result: Result


class Step(NamedTuple):
    """How one case moved by one measure, and the two tries that show it best."""

    direction: Direction
    before: Result
    now: Result


class Move(NamedTuple):
    direction: Direction
    """Of the case as a whole. Its outcome decides, and then the metrics that are watched, in their order."""
    by_metric: dict[str, Direction]
    before: Result
    now: Result


def direction(before: float, now: float, lower_is_better: bool) -> Direction:
    if abs(now - before) <= ROUNDING:
        return Direction.SAME
    has_fallen = now < before
    return Direction.BETTER if has_fallen == lower_is_better else Direction.WORSE


def step(before: Sequence[Try], now: Sequence[Try], lower_is_better: bool) -> Step | None:
    """A case goes by the mean of its tries. None if it stayed as it was, or lacks a side."""
    if not before or not now:
        return None
    mean_before = fmean([attempt.value for attempt in before])
    mean_now = fmean([attempt.value for attempt in now])
    way = direction(mean_before, mean_now, lower_is_better)
    if way is Direction.SAME:
        return None
    if mean_now > mean_before:
        return Step(way, min(before, key=_value).result, max(now, key=_value).result)
    return Step(way, max(before, key=_value).result, min(now, key=_value).result)


def _value(attempt: Try) -> float:
    return attempt.value


def moves(pairs: Sequence[Pair], lower_is_better: Mapping[str, bool], watched: Sequence[str] = ()) -> list[Move]:
    """One for each case, model and prompt that moved in its outcome or in one of these metrics."""
    by_case = defaultdict(list)
    for pair in pairs:
        if pair.match is not Match.NEW and not (pair.differs and pair.now.bouts):
            by_case[pair.now.model, pair.now.prompt, pair.now.case].append(pair)
    found = [_move_of_case(repeats, lower_is_better, watched) for repeats in by_case.values()]
    return [move for move in found if move]


def _move_of_case(repeats: list[Pair], lower_is_better: Mapping[str, bool], watched: Sequence[str]) -> Move | None:
    before = earlier_results(repeats)
    now = [pair.compared for pair in repeats]
    if len(before) == len(now) == 1 and (before[0].outcome, before[0].scores) == (now[0].outcome, now[0].scores):
        return None  # as most are, and a large suite would otherwise spend its time here

    steps = {}
    for name in sorted(lower_is_better):
        moved = step(_scores(before, name), _scores(now, name), lower_is_better[name])
        if moved and not _is_unearned(moved, repeats):
            steps[name] = moved
    by_metric = {name: moved.direction for name, moved in steps.items()}

    deciding = step(_outcomes(before), _outcomes(now), lower_is_better=False)
    if deciding is None or _is_unearned(deciding, repeats):
        deciding = next((steps[name] for name in watched if name in steps), None)
    if deciding:
        return Move(deciding.direction, by_metric, deciding.before, deciding.now)
    if steps:
        shown = steps[min(steps)]
        return Move(Direction.SAME, by_metric, shown.before, shown.now)
    return None


def _is_unearned(moved: Step, repeats: list[Pair]) -> bool:
    return moved.direction is Direction.BETTER and any(pair.differs for pair in repeats)


def _outcomes(results: Sequence[Result]) -> list[Try]:
    return [Try(float(result.outcome == "good"), result) for result in results if result.is_scored]


def _scores(results: Sequence[Result], metric: str) -> list[Try]:
    tries = []
    for result in results:
        score = result.scores.get(metric)
        if score is not None:
            tries.append(Try(score, result))
    return tries
