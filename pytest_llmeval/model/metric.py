"""What a metric is. All that the gate needs to know of one is a field here."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from pytest_llmeval.model.sample import Sample

COUNT = (0.0, math.inf)
"""The scale of what has no upper end."""
PASS_RATE = "pass_rate"
ROUNDING = 1e-9
"""Scores that differ by no more are the same."""


class Source(Enum):
    """Where a metric's values come from."""

    SCORES = auto()
    """The kind or a check puts one in `Result.scores`."""
    PANEL = auto()
    """A panel or a cascade of judges puts one there, whenever it rules."""
    TRIES = auto()
    """The `pass_rate` of a case's repeats, taken together."""
    ANSWERS = auto()
    """A time or a cost, which `Metric.read` takes from each answer."""
    BATTLES = auto()
    """Each battle gives 1, 0.5 or 0."""
    RATINGS = auto()
    """All battles give one figure together."""
    LABELS = auto()
    """People's labels and the judge's verdicts give one figure together."""


class Scale(NamedTuple):
    worst: float
    best: float


class Tries(NamedTuple):
    size: int
    needs_all: bool
    """Whether all of that many tries must pass, or any one."""


@dataclass(frozen=True)
class Metric:
    name: str
    scale: tuple[float, float] = (0.0, 1.0)
    is_rate: bool = False
    """A share of cases, whose values are each 0 or 1."""
    lower_is_better: bool = False
    source: Source = Source.SCORES

    # How far its values can be trusted.
    is_judged: bool = True
    """A judge has a part in it, if the suite has one."""
    is_verdict: bool = False
    """It is 1 when the judge calls the answer right, so people's labels can check it."""
    min_coverage: float = 0.0
    """A rule passes only if the metric applied to more than this share of the cases."""
    covered_by: str | None = None
    """The metric that a refusal lacks, if a refusal scores well on this one."""
    leaves_out_refusals: bool = False
    """To refuse is no fault by this metric, so a threshold goes by the other answers, if they are enough."""

    # How it is compared and shown.
    compared_by: str | None = None
    """The metric that comparisons use in its place."""
    is_blamed: bool = False
    """`Result.blame` explains a drop in it."""
    is_featured: bool = False
    """The first table shows it, though it is not among the kind's first metrics."""
    ranks_prompts: bool = False
    """The prompt that does best on these together is a model's official one. With none, the first metric decides."""
    has_tries: bool = False
    """With `repeats`, it also gives `pass_hat_K` and `pass_at_K`."""

    # For one source each.
    tries: Tries | None = None
    read: Callable[[Sample], float | None] | None = None
    quantile: float | None = None
    """In place of the mean of the answers' values."""
    is_time: bool = False
    """Its changes are shares of the earlier value, and only fresh answers can show one."""
    counts_timeouts: bool = False
    """A call that timed out took at least its limit."""

    @property
    def span(self) -> float:
        return self.scale[1] - self.scale[0]

    @property
    def is_bounded(self) -> bool:
        return math.isfinite(self.span)

    @property
    def sign(self) -> int:
        """A change times this is a gain."""
        return -1 if self.lower_is_better else 1

    @property
    def best(self) -> float:
        return self.scale[0] if self.lower_is_better else self.scale[1]

    @property
    def worst(self) -> float:
        return self.scale[1] if self.lower_is_better else self.scale[0]

    def better_of(self, first: float, second: float) -> float:
        return min(first, second) if self.lower_is_better else max(first, second)
