"""The geometry of the page's bars, histograms and line charts."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.report import MetricInfo
from pytest_llmeval.model.result import Result
from pytest_llmeval.stats.intervals import value_at

_BINS = 30
_TICKS = 4
Span = tuple[float, float]


class Histograms(NamedTuple):
    top: float
    """The seconds at which the axis ends. The last bin takes whatever is slower."""
    models: dict[str, list[int]]


class Plot(NamedTuple):
    """Places are in percent of the plot, with y downward."""

    span: Span
    """Of y."""
    ticks: list[tuple[str, float]]
    lines: dict[str, list[tuple[float, float]]]


def span_of(metric: MetricInfo, estimates: Iterable[Estimate | None]) -> Span:
    """What a column's bars are drawn against: the metric's scale, or where it has none, the values."""
    ends = []
    for estimate in estimates:
        if estimate:
            ends += [end for end in (estimate.value, estimate.low, estimate.high) if end is not None]
    low = min(ends, default=0) if metric.low is None else metric.low
    high = max(ends, default=1) if metric.high is None else metric.high
    return low, (high if high > low else low + 1)


def percent(value: float, span: Span) -> float:
    low, high = span
    share = (value - low) / (high - low)
    return round(min(max(share, 0), 1) * 100, 1)


def response_times(results: Iterable[Result]) -> dict[str, Histograms]:
    """For each suite, its models' histograms on one axis."""
    # By suite, model and answer, since items may share one.
    times: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for result in results:
        for answer in result.answers:
            if answer.seconds is not None:
                times[result.suite][answer.model][answer.name] = answer.seconds
    return {suite: _histograms(models) for suite, models in times.items()}


def _histograms(models: Mapping[str, Mapping[str, float]]) -> Histograms:
    seconds = {model: list(by_answer.values()) for model, by_answer in models.items()}
    nearly_slowest = value_at(list(chain.from_iterable(seconds.values())), 0.99)
    top = ticks(0, nearly_slowest)[-1]
    counts = {}
    for model, times in seconds.items():
        heights, _ = np.histogram(np.minimum(times, top), _BINS, (0, top))
        counts[model] = heights.tolist()
    return Histograms(top, counts)


def ticks(low: float, high: float) -> list[float]:
    """Round numbers that enclose the range."""
    if high <= low:
        high = low + (abs(low) / 10 or 1)
    rough = (high - low) / _TICKS
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * multiple for multiple in (1, 2, 5, 10) if unit * multiple >= rough)
    return [round(steps * step, 12) for steps in range(math.floor(low / step), math.ceil(high / step) + 1)]


def line_chart(
    positions: Sequence[float], series: Mapping[str, Sequence[float | None]], also: Iterable[float] = ()
) -> Plot:
    """`also` are further values that must fit."""
    values = [value for value in chain(*series.values(), also) if value is not None] or [0]
    marks = ticks(min(values), max(values))
    x_span = (positions[0], max(positions[-1], positions[0] + 1))
    y_span = (marks[0], marks[-1])
    lines = {}
    for name, heights in series.items():
        points = zip(positions, heights, strict=True)
        lines[name] = [(percent(x, x_span), 100 - percent(y, y_span)) for x, y in points if y is not None]
    return Plot(y_span, [(f"{mark:g}", 100 - percent(mark, y_span)) for mark in marks], lines)
