"""A suite's results with all that it takes to gate them, whether they have just been made or were stored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from pytest_llmeval.model.battle import Tournament
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.contract import CheckTerms, Contract
from pytest_llmeval.model.labels import Corrections
from pytest_llmeval.model.metric import Metric, Scale
from pytest_llmeval.model.notice import Notice
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.rule import Policy
from pytest_llmeval.model.setup import Recorded, Setup


class JudgeCounts(NamedTuple):
    """How a judge did on answers that are known to be good or bad."""

    accepted: int
    good: int
    rejected: int
    bad: int
    by_check: dict[str, "JudgeCounts"] | None = None
    """Of an audit: the same for each judged check that it measured. None if it told no check from another."""


@dataclass(frozen=True)
class Audit:
    judge: str
    """The version of the judge that was audited."""
    counts: JudgeCounts


@dataclass
class Absent:
    """Cases that have no result in this run, and that the same rules would have covered."""

    cases: list[str]
    model: str
    prompt: str | None = None
    opponent: str | None = None
    metrics: list[str] = field(default_factory=list)
    groups: dict[str, list[str]] | None = None
    """None if they are not known."""


@dataclass(kw_only=True)
class SuiteInfo:
    """What is known of a suite apart from its results. A stored run keeps it, so that it can be gated again."""

    name: str
    kind: str = ""
    total: int
    """Items in the whole suite, selected or not."""
    notices: list[Notice] = field(default_factory=list)
    model_names: dict[str, str] = field(default_factory=dict)
    """By label."""
    saved_models: list[str] = field(default_factory=list)
    """The labels of those that cannot be asked again."""
    hosted_models: list[str] = field(default_factory=list)
    rounds: int = 1
    most_rounds: int = 1
    has_all_its_rounds: bool = True
    """No outage, cap or interruption kept it from one that it wanted."""
    judges: list[str] = field(default_factory=list)
    edition: int | None = None
    """Of the judge prompts."""
    audited: JudgeCounts | None = None
    """From an audit of this very judge."""
    has_labels: bool = False
    has_baseline: bool = False
    removed: list[Absent] = field(default_factory=list)
    """The baseline's cases that the suite no longer has."""
    deselected: list[Absent] = field(default_factory=list)
    """The suite's cases that the selection left out."""
    former_models: list[str] = field(default_factory=list)
    former_prompts: list[str] = field(default_factory=list)
    """Those of the baseline that the suite no longer has."""
    setup: Setup = field(default_factory=dict)
    recorded: Recorded = field(default_factory=Recorded)
    """Of its baseline."""
    config: Json = field(default_factory=dict)
    """Its settings as the user wrote them, less the cases and all that could hold a key. They are validated again
    before they decide anything."""
    state: Any = None
    """The kind's own."""
    checks: list[str] = field(default_factory=list)
    exact_checks: list[str] = field(default_factory=list)
    """Those that no judge has a part in."""
    ungated_checks: list[str] = field(default_factory=list)
    scales: dict[str, Scale] = field(default_factory=dict)
    check_terms: list[CheckTerms] = field(default_factory=list)
    corrections: Corrections = field(default_factory=Corrections)
    contract: Contract = field(default_factory=Contract)
    file: str | None = None
    """As pytest is given it."""
    flags: list[str] | None = None
    """What pytest needs besides, to run it as it ran. None if Python defined part of it."""

    @property
    def removed_cases(self) -> set[str]:
        cases: set[str] = set()
        for absent in self.removed:
            cases.update(absent.cases)
        return cases


@dataclass(frozen=True, eq=False)
class SuiteRun:
    info: SuiteInfo
    pairs: list[Pair]
    metrics: Mapping[str, Metric]
    policy: Policy
    tournament: Tournament | None = None

    @cached_property
    def results(self) -> list[Result]:
        return [pair.now for pair in self.pairs]

    def compared_metric(self, metric: Metric) -> Metric:
        """The one that has a value for each case, where `metric` has none."""
        return self.metrics[metric.compared_by] if metric.compared_by else metric
