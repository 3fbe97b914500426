"""What a calibration finds."""

from dataclasses import dataclass, field

from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.tools.calibrate.examples import Example


@dataclass(frozen=True)
class Judged:
    """What the judge made of one example."""

    example: Example
    label: str = ""
    reason: str = ""
    seats: list[str] = field(default_factory=list)
    """For a pair of answers, the seat that it picked in each order."""
    failure: Unscored | None = None

    @property
    def agrees(self) -> bool:
        return self.label == self.example.label


@dataclass(frozen=True)
class Measures:
    """How a judge's labels stand to people's. Examples that it failed on are counted, and are in no figure."""

    agreement: Estimate
    balanced_accuracy: Estimate
    kappa: Estimate
    lead_over_rule: Estimate
    length_bias: Estimate
    seat_bias: Estimate | None
    """Only where it picked between seats."""
    mean_error: Estimate | None
    correlation: Estimate | None
    """These two, only of ratings."""
    unreadable: int
    unscored: int
    failures: list[str]
    """The first few causes."""
    confusion: dict[str, dict[str, int]]
    """Counts by people's label, and then by the judge's."""
    disagreements: list[Judged]

    def figures(self) -> dict[str, Estimate]:
        """Those that apply, under the names that a reader sees."""
        figures = {
            "agreement": self.agreement,
            "balanced_accuracy": self.balanced_accuracy,
            "kappa": self.kappa,
            "lead_over_rule": self.lead_over_rule,
            "length_bias": self.length_bias,
        }
        if self.seat_bias is not None:
            figures["seat_bias"] = self.seat_bias
        if self.mean_error is not None:
            figures["mean_error"] = self.mean_error
        if self.correlation is not None:
            figures["correlation"] = self.correlation
        return figures


@dataclass(frozen=True)
class MeasuredJudge:
    label: str
    measures: Measures
    calls: int
    cost: float | None
    """Of all its calls, stored ones too."""


@dataclass(frozen=True)
class MeasuredRule:
    name: str
    balanced_accuracy: Estimate


@dataclass(frozen=True)
class Rewording:
    tuned_on: int
    wording: str | None = None
    """None if the judge agreed with all of those labels, or gave no wording that can be used."""
    lead: Estimate | None = None
    """In balanced accuracy over the suite's own wording, on the other labels."""
    failure: str | None = None

    @property
    def wins(self) -> bool:
        return self.lead is not None and self.lead.low is not None and self.lead.low > 0


@dataclass(frozen=True)
class Calibration:
    judgement: str
    examples: int
    rule: MeasuredRule
    """The strongest trivial rule."""
    judges: dict[str, MeasuredJudge]
    """By label."""
    rewording: Rewording | None = None
