"""The protocol of a kind: its settings, its case, its items, how one is evaluated, and how all are summed up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Self, TypeVar

from pytest_llmeval.core.secrets import redact
from pytest_llmeval.core.text import words_only
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.panels import Panels
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.checking import SuiteChecks
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.model.battle import Tournament
from pytest_llmeval.model.findings import Findings
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.names import DEFAULT_ID, plain_id
from pytest_llmeval.model.notice import Notice
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.result import Alias, Result, id_of_repeat
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.providers.base import Provider

Config = TypeVar("Config", bound=SuiteConfig)
C = TypeVar("C", bound=Case)


@dataclass(slots=True)
class Item:
    """One pytest item, before it is evaluated."""

    id: str
    model: str
    metrics: tuple[str, ...]
    """The metrics that apply to it. If it is never judged, it counts as unscored in each."""
    case: Any = None
    opponent: str | None = None
    prompt: str | None = None
    repeat: int = 0
    unit: str = ""
    """Items of one unit stay on one shard. The case, unless set."""
    detail: Any = None
    """A record of the kind's own, with whatever else `evaluate` needs."""
    position: int = 0

    @property
    def cluster(self) -> str:
        """The same for items whose cases share a context. Empty for one by itself."""
        cluster: str = self.case.cluster_key() if self.case else ""
        return cluster

    @classmethod
    def of_case(
        cls, case: Case, model: str, metrics: tuple[str, ...], repeat: int, prompt: str | None = None
    ) -> "Item":
        name = _item_id(case.id, case.display_title(), model, prompt, repeat)
        return cls(name, model, metrics, case, prompt=prompt, repeat=repeat, unit=case.id)

    @property
    def alias(self) -> Alias | None:
        case = self.case.loaded_row.alias if self.case else None
        if case is None:
            return None
        return Alias(_item_id(case.id, case.title, self.model, self.prompt, self.repeat), case.id, case.version)


def _item_id(case_id: str, title: str, model: str, prompt: str | None, repeat: int) -> str:
    """A default id is a hash, which tells a reader nothing. So the first words of the question go before it."""
    if DEFAULT_ID.fullmatch(case_id):
        words = words_only(redact(title)[:60])[:32].strip().replace(" ", "_")
        case_id = f"{words}-{case_id}".lstrip("-")
    return id_of_repeat(plain_id(model, prompt, case_id), 0, repeat)


@dataclass(eq=False, kw_only=True)
class Contents:
    """What a kind sees of its suite."""

    place: Place
    cases: list[Any] = field(default_factory=list)
    models: dict[str, Provider[Any]] = field(default_factory=dict)
    judges: Panels = field(default_factory=lambda: Panels({}, {}, ""))
    notices: list[Notice] = field(default_factory=list)
    checks: SuiteChecks = field(default_factory=SuiteChecks)
    is_refreshing: bool = False
    """Its models are being asked again, so what the kind kept of their answers should not be used."""


class Kind(Generic[Config, C]):
    """Subclass this, and register the class under the `llmeval.kinds` entry point.

    `metrics` and `evaluate` are required. Each of the other methods has a default, and says when it is called.
    """

    config_type: ClassVar[type[SuiteConfig]] = SuiteConfig
    case_type: ClassVar[type[Case]] = Case
    judgements: ClassVar[tuple[Judgement, ...]] = ()
    judging_keys: ClassVar[tuple[str, ...]] = ()
    """Its own keys that change how an answer is scored. A baseline is judged again when they change."""
    uses_search: ClassVar[bool] = False
    has_groups: ClassVar[bool] = True
    """Whether the report breaks its metrics down by tag and the like."""
    headline: ClassVar[int] = 4
    """How many of the first metrics the terminal's table shows."""
    dry_run_note: ClassVar[str] = ""
    runs_checks: ClassVar[bool] = False
    """It runs the suite's checks itself. For other kinds, they follow `evaluate`."""

    def __init__(self, config: Config, state: Any = None) -> None:
        """The settings and `state`, which is stored with a run, must be enough to sum up its results."""
        self.config = config
        self.state = state

    def metrics(self) -> list[Metric]:
        """The first orders the leaderboard. The suite's checks add theirs."""
        raise NotImplementedError

    async def evaluate(self, item: Item, evaluation: Evaluation) -> None:
        """Fill in `evaluation.result`. A failed call raises Unscored: let it pass."""
        raise NotImplementedError

    def judgements_needed(self, cases: Sequence[C]) -> Sequence[Judgement]:
        """Called once the cases are read, to seat the judges."""
        return self.judgements

    def for_suite(self, suite: Contents) -> Self:
        """Called once the judges are seated. If its `state` depends on the suite, it returns a new kind with that."""
        return self

    def items(self, suite: Contents) -> Iterator[Item]:
        """Called on what `for_suite` returned. Go case by case, so that a stopped run leaves comparable results."""
        names = tuple(metric.name for metric in self.metrics())
        for case in suite.cases:
            for repeat in range(self.config.repeats):
                for model in suite.models:
                    yield Item.of_case(case, model, names, repeat)

    def prompt_texts(self, suite: Contents) -> dict[str, str]:
        """Called on loading. A baseline keeps them by name, so that a report can show how one has changed."""
        return {}

    def overrule(self, result: Result, good: bool) -> None:
        """Called after `evaluate`, where a person has found a judge wrong. `good` is the verdict as it should be."""
        for metric in self.metrics():
            if metric.is_verdict and metric.name in result.scores:
                result.scores[metric.name] = float(good)
        result.decide(good, f"A reviewer overruled the judge, who said: {result.reason}")

    def revise(self, pair: Pair) -> None:
        """Called for each result once it stands beside its baseline, and before it is stored."""

    def finish(self, suite: Contents, results: Sequence[Result]) -> None:
        """Called once after a run, for anything that the kind keeps between runs."""

    def headline_metrics(self) -> list[Metric]:
        """Called whenever a run is summed up, be it live or stored."""
        return self.metrics()[: self.headline]

    def findings(self, run: SuiteRun) -> Findings:
        """Called whenever a report is built, for what the kind has to say beyond its metrics."""
        return Findings()

    def tournament(self) -> Tournament | None:
        """Called whenever a run is summed up. Only a kind whose items are battles has one."""
        return None
