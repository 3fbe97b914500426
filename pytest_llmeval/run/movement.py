"""Which cases got worse or better than the baseline, whether or not a rule looks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.result import Result

_OUTCOME = ""
_ROUNDING = 1e-9


class Move(NamedTuple):
    way: int
    """Of the case as a whole: 1 for better, -1 for worse. Its outcome decides, and then the metrics that have rules."""
    by_metric: dict[str, int]
    earlier: Result


def moves(metrics: Sequence[Json], watched: Sequence[str], results: Sequence[Result]) -> dict[str, Move]:
    """By id. Of a case's repeats, the one that shows the change stands for it."""
    signs = {_OUTCOME: 1} | {each["name"]: -1 if each["lower_is_better"] else 1 for each in metrics}
    tries = defaultdict(list)
    for result in results:
        if result.baselines and not result.is_edited:
            tries[result.model, result.prompt, result.case].append(result)
    return dict(found for own in tries.values() for found in _of_case(own, signs, [_OUTCOME, *watched]))


def _value(result: Result, name: str) -> float | None:
    return {"good": 1.0, "bad": 0.0}.get(result.outcome) if name == _OUTCOME else result.scores.get(name)


def _of_case(now: list[Result], signs: dict[str, int], watched: list[str]) -> Iterator[tuple[str, Move]]:
    then = list({each.id: each for result in now for each in result.baselines}.values())
    ways = {}
    for name in signs.keys() & {_OUTCOME, *(name for each in now for name in each.scores)}:
        before, after = ([v for each in side if (v := _value(each, name)) is not None] for side in (then, now))
        if before and after and abs(gain := sum(after) / len(after) - sum(before) / len(before)) > _ROUNDING:
            ways[name] = signs[name] * (1 if gain > 0 else -1)
    if ways:
        deciding = next((name for name in watched if name in ways), None)
        shown = min(ways) if deciding is None else deciding

        def furthest(side: list[Result], way: int) -> Result:
            known = (each for each in side if _value(each, shown) is not None)
            return max(known, key=lambda each: way * signs[shown] * (_value(each, shown) or 0))

        by_metric = {name: ways[name] for name in sorted(ways) if name != _OUTCOME}
        way = 0 if deciding is None else ways[deciding]
        yield furthest(now, ways[shown]).id, Move(way, by_metric, furthest(then, -ways[shown]))


def moves_in(suite: Json, results: Sequence[Result]) -> dict[str, Move]:
    """`suite` is its part of report.json."""
    gate = suite["config"].get("gate")
    watched = list(gate) if isinstance(gate, dict) else [suite["metrics"][0]["name"]]
    return moves(suite["metrics"], watched, results)
