"""Puts the scores that a change has accepted in the place of its baseline's."""

from collections.abc import Iterator, Mapping
from random import Random

from pytest_llmeval.metrics.observation import Observation, Sides, means_by_key, tries_by_key
from pytest_llmeval.model.metric import Metric, Source
from pytest_llmeval.model.names import public_case


def as_accepted(sides: Sides, metric: Metric, accepted: Mapping[str, float]) -> Sides:
    """A case whose loss was accepted is compared with the score that was accepted, and so can still get worse.

    To recover from nothing is no gain, which could make up for another case's loss. A flaky case's rise is one: it was
    accepted since it happened to fall, and others that happened not to will fall now.
    """
    if not accepted:
        return sides
    before = tries_by_key(sides.before)
    now = tries_by_key(sides.now)
    replaced = []
    for key, tries in before.items():
        level = accepted.get(public_case(key))
        known = [seen for seen in tries if seen.value is not None]
        if level is None or not known:
            replaced += tries
        else:
            values = iter(_accepted_values(metric, level, known, now.get(key, [])))
            replaced += [seen if seen.value is None else next(values) for seen in tries]
    return sides._replace(before=replaced)


def _accepted_values(
    metric: Metric, level: float, before: list[Observation], now: list[Observation]
) -> list[Observation]:
    """A case's earlier tries, moved so that their mean is `level`."""
    key = before[0].key
    mean = means_by_key(before)[key]
    if metric.source is Source.ANSWERS and mean:  # the tries keep their spread, for a quantile
        return [seen._replace(value=(seen.value or 0) * level / mean) for seen in before]
    if metric.source is Source.SCORES:
        if level == metric.worst:
            level = means_by_key(now).get(key, level)
        if metric.better_of(level, mean) == level:
            return before
        is_pass_or_miss = metric.is_rate and all(seen.value in (0, 1, None) for seen in (*before, *now))
        if is_pass_or_miss and len(before) > 1:
            return [
                seen._replace(value=score, least=None)
                for seen, score in zip(before, _passes_at(level, key), strict=False)
            ]
    return [seen._replace(value=level, least=None) for seen in before]


def _passes_at(rate: float, case: str) -> Iterator[float]:
    """Evenly spread, so that a flaky case stays one. Each case starts at a place of its own."""
    total = Random(case).random()
    while True:
        total += rate
        yield float(total >= 1)
        total %= 1
