"""A finished run as its readers get it. report.json holds this, and every view is drawn from it."""

from dataclasses import dataclass, field

from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.decision import DecisionFacts, Status
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.findings import Chart, Standing
from pytest_llmeval.model.notice import Notice
from pytest_llmeval.model.suite_run import SuiteInfo
from pytest_llmeval.model.usage import Usage

Estimates = dict[str, Estimate]
"""By metric."""


@dataclass
class AnswerCounts:
    fresh: int = 0
    stored: int = 0
    replayed: int = 0

    @property
    def total(self) -> int:
        return self.fresh + self.stored + self.replayed


@dataclass
class MetricInfo:
    name: str
    low: float | None
    high: float | None
    """The ends of its scale, or None where it is open."""
    headline: bool
    lower_is_better: bool
    is_verdict: bool = False


@dataclass(kw_only=True)
class Figures:
    good: int
    bad: int
    unscored: int
    metrics: Estimates


@dataclass(kw_only=True)
class ModelFigures(Figures):
    """Its metrics and groups are those of its official prompt."""

    prompt: str | None = None
    prompts: dict[str, Figures] = field(default_factory=dict)
    groups: dict[str, dict[str, Estimates]]
    """By `tag` or the like, and then by its value."""
    answers: AnswerCounts
    truncated: int
    batched: bool
    stale_labels: int
    standing: Standing | None = None


@dataclass(kw_only=True)
class ReportedDecision(DecisionFacts):
    reason: str
    reach: str = ""
    """What a pass does not say."""
    since_first: bool = False
    """In a comparison of several runs: it is against the first, and not the one before."""


@dataclass
class Change:
    """Of a prompt, a model or the judge. One that only a hash tells of has no `before` or `after`."""

    what: str
    before: str | None
    after: str | None
    is_prompt: bool = False


@dataclass(kw_only=True)
class SinceBaseline:
    commit: str | None
    date: str | None
    changes: list[Change] | None
    """None if the baseline does not say what it was made with."""
    of_battles: bool = False
    has_comparable: bool = True
    """Some case can be compared with its baseline."""
    cases: dict[str, int]
    """How many were added, edited, scored differently and removed."""
    run: str | None = None
    """The stored run that stands for the baseline, in a comparison."""


@dataclass(kw_only=True)
class Miss:
    id: str
    worse: bool = False
    broken: bool = False
    question: str
    answer: str
    reference: str
    reason: str
    context: str = ""
    before: str = ""


@dataclass(kw_only=True)
class SuiteReport(SuiteInfo):
    status: Status
    gated: bool
    selected: int
    good: int
    bad: int
    unscored: int
    metrics: list[MetricInfo]
    models: dict[str, ModelFigures]
    """Best first."""
    details: Json
    figures: list[Chart]
    notes: list[str]
    gates: list[ReportedDecision]
    problems: list[ReportedDecision]
    alone: list[ReportedDecision] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    causes: dict[str, int]
    """Why cases were unscored."""
    stopped_causes: dict[str, str] = field(default_factory=dict)
    """For each cause that only says that a service was stopped, its label."""
    since_baseline: SinceBaseline | None = None
    watched: list[str]
    """The metrics that say whether a case got worse, where its outcome stayed the same."""
    worse: int = 0
    better: int = 0
    broken: list[str] = field(default_factory=list)
    fixed: list[str] = field(default_factory=list)
    flaky: list[str] = field(default_factory=list)
    """Each of these lists has the ids of first tries."""
    misses: list[Miss]


@dataclass(kw_only=True)
class RunInfo:
    """What is known of a run apart from its suites."""

    seconds: float | None = None
    replay: str | None = None
    commit: str | None = None
    fingerprint: str = ""
    """The same for every shard of one run."""
    oldest_answer: float | None = None
    """The Unix time at which the oldest stored answer was made."""
    usage: list[Usage] = field(default_factory=list)
    loads: list[str] = field(default_factory=list)
    """The local models, in the order in which they were loaded."""
    stop_messages: dict[str, str] = field(default_factory=dict)
    """The errors that only say why a service was stopped, each with its label."""
    notices: list[Notice] = field(default_factory=list)
    removed_suites: dict[str, str | None] = field(default_factory=dict)
    """Those that only the base branch has, each with the reason for which that was accepted, if it was."""


@dataclass(kw_only=True)
class Report(RunInfo):
    status: Status
    reasons: list[str]
    run_reasons: list[str]
    """Those of `reasons` that belong to no suite's decision."""
    accepted: list[str] = field(default_factory=list)
    """The reasons that the change gives for its losses. Every view starts with them."""
    reach: list[str]
    """What the verdict leaves out or leaves open, the most telling first."""
    version: str
    created: str
    shard: tuple[int, int] | None
    updating: bool
    cut_short: bool
    passed_early: dict[str, int] = field(default_factory=dict)
    answers: AnswerCounts
    troubles: list[str]
    suites: list[SuiteReport]

    def suite(self, name: str) -> SuiteReport | None:
        return next((suite for suite in self.suites if suite.name == name), None)
