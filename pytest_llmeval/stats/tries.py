"""What repeated tries of one case can show."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from pytest_llmeval.stats.paired import binomial_tail

_RATES = np.linspace(0.0025, 0.9975, 200).tolist()


@cache
def streak_chance(passes: int, tries: int, streak: int, strays: int = 0) -> float:
    """The most that it can be, whatever the true rate of a case that has not changed and has missed once.

    It is the chance of at least so many passes in the earlier tries, and then of so long a streak of misses, with
    at most so many passes straying into it.
    """
    chances = _chances_of(passes, tries)
    return max(chance * _at_most(strays, streak - 1, rate) for rate, chance in zip(_RATES, chances, strict=True))


def _at_most(passes: int, tries: int, rate: float) -> float:
    return sum(math.comb(tries, count) * rate**count * (1 - rate) ** (tries - count) for count in range(passes + 1))


@cache
def _chances_of(passes: int, tries: int) -> list[float]:
    return [binomial_tail(passes, tries, rate) for rate in _RATES]


def chance_of_so_many(found: int, expected: float) -> float:
    """An upper bound, for rare events that are independent."""
    return math.exp(min(found * math.log(expected) - math.lgamma(found + 1), 0)) if expected else 0.0


def variance(values: Sequence[float]) -> float | None:
    """None for a single value. `statistics.variance` is exact, and a hundred times as slow."""
    if len(values) < 2:
        return None
    if min(values) == max(values):
        return 0.0
    mean = sum(values) / len(values)
    return sum((value - mean) ** 2 for value in values) / (len(values) - 1)


def rate_of_odd_tries(cases: Sequence[Sequence[float]]) -> float:
    """How often a try of a steady case goes the other way.

    At a rate e, the odds of one such try among k against none are k e / (1 - e). Cases with more are flaky themselves.
    """
    steady = 0
    odd = 0.0
    for tries in cases:
        others = len(tries) - max(Counter(tries).values())
        if others == 0:
            steady += 1
        elif others == 1:
            odd += 1 / len(tries)
    return odd / (steady + odd) if steady else 1.0
