"""What a kind has to say of a suite's results, beyond its metrics."""

from dataclasses import dataclass, field
from typing import Literal

from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.notice import Notice


@dataclass(kw_only=True)
class Heatmap:
    type: Literal["heatmap"] = "heatmap"
    title: str
    labels: list[str]
    cells: list[list[float | None]]
    is_rate: bool = True


@dataclass(kw_only=True)
class LineChart:
    type: Literal["lines"] = "lines"
    title: str
    x: list[int]
    series: dict[str, list[float]]


@dataclass(kw_only=True)
class EstimateTable:
    type: Literal["table"] = "table"
    title: str
    columns: list[str]
    rows: list[list[str | Estimate | None]]
    """Each starts with its name."""


Chart = Heatmap | LineChart | EstimateTable


@dataclass
class Standing:
    """A model's place in a tournament."""

    rank: int
    group: int
    """Models of different groups never met, so their ratings do not compare."""
    battles: int
    uncertain: bool
    elo_online: float
    length_controlled: Estimate | None = None
    categories: dict[str, Estimate] | None = None


@dataclass
class Findings:
    standings: dict[str, Standing] = field(default_factory=dict)
    details: Json = field(default_factory=dict)
    """Further figures of the kind's own. They go into report.json as they are."""
    charts: list[Chart] = field(default_factory=list)
    notes: list[Notice] = field(default_factory=list)
