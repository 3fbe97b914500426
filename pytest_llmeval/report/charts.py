"""The geometry of the page's bars, histograms and line charts."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.result import Result
from pytest_llmeval.report import tables
from pytest_llmeval.run.store import StoredRun

_BINS = 30
_TICKS = 4


def span_of(metric: Json, estimates: Iterable[Json | None]) -> tuple[float, float]:
    """What a column's bars are drawn against: the metric's scale, or where it has none, the values."""
    ends = [each[part] for each in estimates if each for part in ("value", "low", "high") if each[part] is not None]
    low = min(ends, default=0) if metric["low"] is None else metric["low"]
    high = max(ends, default=1) if metric["high"] is None else metric["high"]
    return low, high if high > low else low + 1


def percent(value: float, span: tuple[float, float]) -> float:
    return round(min(max((value - span[0]) / (span[1] - span[0]), 0), 1) * 100, 1)


def response_times(results: Iterable[Result]) -> dict[str, Json]:
    """For each suite, its models' histograms on one axis. The last bin takes the slowest hundredth as well."""
    times: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for result in results:
        for answer in result.answers:
            if answer.seconds is not None:
                times[result.suite][answer.model][answer.name] = answer.seconds
    drawn = {}
    for suite, models in times.items():
        top = ticks(0, float(np.quantile([each for own in models.values() for each in own.values()], 0.99)))[-1]
        counts = {
            model: np.histogram(np.minimum(list(own.values()), top), _BINS, (0, top))[0].tolist()
            for model, own in models.items()
        }
        drawn[suite] = {"top": top, "models": counts}
    return drawn


def ticks(low: float, high: float) -> list[float]:
    """Round numbers that enclose the range."""
    high = high if high > low else low + (abs(low) / 10 or 1)
    rough = (high - low) / _TICKS
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * each for each in (1, 2, 5, 10) if unit * each >= rough)
    return [round(at * step, 12) for at in range(math.floor(low / step), math.ceil(high / step) + 1)]


def line_chart(
    positions: Sequence[float], series: Mapping[str, Sequence[float | None]], also: Iterable[float] = ()
) -> Json:
    """Points in percent of the plot, with y downward. `also` are further values that must fit."""
    values = [*(value for own in series.values() for value in own if value is not None), *also] or [0]
    marks = ticks(min(values), max(values))
    across, up = (positions[0], max(positions[-1], positions[0] + 1)), (marks[0], marks[-1])
    return {
        "span": up,
        "ticks": [(f"{mark:g}", 100 - percent(mark, up)) for mark in marks],
        "lines": {
            name: [
                (percent(x, across), 100 - percent(y, up)) for x, y in zip(positions, own, strict=True) if y is not None
            ]
            for name, own in series.items()
        },
    }


def trend_lines(models: Mapping[str, Sequence[Json | None]]) -> tuple[Json, Json]:
    """Each model's values in every run, and the intervals of those that it has."""
    values = {label: [each and each["value"] for each in own] for label, own in models.items()}
    ranges = {
        label: [[each["value"] if each[end] is None else each[end] for end in ("low", "high")] for each in own if each]
        for label, own in models.items()
    }
    return values, ranges


def trend_rows(models: Mapping[str, Sequence[Json | None]]) -> list[list[Any]]:
    return [[label, *own] for label, own in models.items()]


def trends(runs: Sequence[StoredRun]) -> list[Json]:
    """For each suite and leading metric, the estimate of each model and prompt in every run, or None."""
    suites = [(at, suite) for at, run in enumerate(runs) for suite in run.report["suites"]]
    several = {suite["name"] for _, suite in suites if tables.has_several_prompts(suite)}
    found: dict[tuple[str, str], dict[str, list[Json | None]]] = {}
    for at, suite in suites:
        systems = {
            f"{label} ({prompt})" if prompt and suite["name"] in several else label: own["metrics"]
            for label, model in suite["models"].items()
            for prompt, own in (model.get("prompts") or {"": model}).items()
        }
        for metric in tables.leading_metrics(suite):
            for name, metrics in systems.items():
                if (estimate := metrics.get(metric)) and estimate["value"] is not None:
                    lines = found.setdefault((suite["name"], metric), {})
                    lines.setdefault(name, [None] * len(runs))[at] = estimate
    return [{"suite": suite, "metric": metric, "models": models} for (suite, metric), models in found.items()]
