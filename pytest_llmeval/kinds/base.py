"""The protocol of a kind: its settings, its case, its items, how one is evaluated, and how all are summed up."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from pytest_llmeval.core.text import words_only
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.panels import Panels
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.checking import PASS_RATE, SuiteChecks
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.findings import Findings
from pytest_llmeval.kinds.labels import label_estimate
from pytest_llmeval.kinds.metrics import (
    COMMON_METRICS,
    LABEL_METRICS,
    PANEL_AGREEMENT,
    Metric,
    Observation,
    observe_answers,
    observe_scores,
    summarise,
)
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.notice import Notice
from pytest_llmeval.model.result import Result
from pytest_llmeval.providers.base import Provider

Config = TypeVar("Config", bound=SuiteConfig)
C = TypeVar("C", bound=Case)
_DEFAULT_ID = re.compile(r"[0-9a-f]{10}(-[0-9a-f]{6})?")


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
    position: int = 0

    @classmethod
    def of_case(
        cls, case: Case, model: str, metrics: tuple[str, ...], repeat: int, prompt: str | None = None
    ) -> "Item":
        words = words_only(case._title[:60])[:32].strip().replace(" ", "_") if _DEFAULT_ID.fullmatch(case.id) else ""
        parts = (model, prompt, words, case.id, f"r{repeat + 1}" if repeat else "")
        return cls("-".join(filter(None, parts)), model, metrics, case, None, prompt, repeat, case.id)


@dataclass(eq=False, kw_only=True)
class Contents:
    """What a kind sees of its suite."""

    place: Place
    cases: list[Any] = field(default_factory=list)
    models: dict[str, Provider[Any]] = field(default_factory=dict)
    judges: Panels = field(default_factory=lambda: Panels({}, {}, ""))
    notices: list[Notice | str] = field(default_factory=list)
    former_prompts: dict[str, str] = field(default_factory=dict)
    """The present name of each prompt that was renamed."""
    prompt_texts: dict[str, str] = field(default_factory=dict)
    """By name, so that a report can show how one has changed."""
    is_refreshing: bool = False
    """Its models are being asked again, so what the kind kept of their answers should not be used."""


class Kind(Generic[Config, C]):
    """Subclass this, and register the class under the `llmeval.kinds` entry point."""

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
    _dry_run_note: ClassVar[str] = ""
    _runs_checks: ClassVar[bool] = False
    """It runs the suite's checks itself. For other kinds, they follow `evaluate`."""
    _checks: SuiteChecks
    _check_names: Sequence[str] = ()
    _exact_checks: Sequence[str] = ()

    def __init__(self, config: Config, state: Any = None) -> None:
        """The settings and `state`, which is stored with a run, must be enough to sum up its results."""
        self.config = config
        self.state = state

    def metrics(self) -> list[Metric]:
        """The first orders the leaderboard."""
        raise NotImplementedError

    async def evaluate(self, item: Item, evaluation: Evaluation) -> None:
        """Fill in `evaluation.result`. A failed call raises Unscored: let it pass."""
        raise NotImplementedError

    def judgements_needed(self) -> Sequence[Judgement]:
        return self.judgements

    def _templates(self, place: Place) -> list[Any]:
        """Whatever holds `{{columns}}`, besides the checks."""
        return []

    def _add_checks(self, checks: SuiteChecks, case: C) -> None:
        checks.add(case, case._extras.get("checks"))

    def _derived_metrics(self) -> list[Metric]:
        """Those that `observe` works out from other scores."""
        return []

    def _leading(self) -> Collection[str]:
        """Further metrics for the first table."""
        return ()

    def _compared(self, result: Result) -> None:
        """A chance to revise a result, once it has its baseline."""

    def _overrule(self, result: Result, good: bool) -> None:
        """A person has found the judge's verdict wrong."""
        verdicts = (each.name for each in self.metrics() if each.is_verdict and each.name in result.scores)
        result.scores |= dict.fromkeys(verdicts, float(good))
        result.decide(good, f"A reviewer overruled the judge, who said: {result.reason}")

    def _is_judged(self, metric: Metric) -> bool:
        return not (metric.of_answers or metric.name in self._exact_checks)

    def _explain(self, metric: Metric, worse: Sequence[Result]) -> str:
        """What it can say of why these got worse."""
        return ""

    @cached_property
    def _scored_metrics(self) -> list[Metric]:
        own = self.metrics()
        names = [PASS_RATE, *self._check_names] if self._check_names else []
        return own + [Metric(name, is_rate=True) for name in names if name not in {each.name for each in own}]

    def items(self, suite: Contents) -> Iterator[Item]:
        """Case by case, so that a stopped run leaves comparable results."""
        names = tuple(metric.name for metric in self.metrics())
        for case in suite.cases:
            for repeat in range(self.config.repeats):
                yield from (Item.of_case(case, model, names, repeat) for model in suite.models)

    def finish(self, suite: Contents, results: Sequence[Result]) -> None:
        """Called once after a run, for anything that the kind keeps between runs."""

    def findings(self, results: Sequence[Result]) -> Findings:
        return Findings()

    def official_prompt(self, by_prompt: dict[str, dict[str, Estimate]]) -> str:
        first = self.metrics()[0]
        return max(by_prompt, key=lambda name: (by_prompt[name][first.name].value or 0) * (-1) ** first.lower_is_better)

    def within(self, groups: dict[str, str], results: Sequence[Result]) -> "Kind[Config, C]":
        """This kind with its state cut down to a rule's groups. `results` are cut down already."""
        return self

    @property
    def can_be_sharded(self) -> bool:
        return True

    def stored_config(self) -> dict[str, Any]:
        """The settings that a run keeps: no cases, and nothing that could hold a key."""
        stored = self.config.model_dump(
            mode="json", exclude_unset=True, exclude={"cases", "judge", "search", *["checks"] * bool(self._check_names)}
        )
        return {**stored, "gate": "report"} if self.config.gate == {} else stored

    @cached_property
    def all_metrics(self) -> dict[str, Metric]:
        own = [*self._scored_metrics, *self._derived_metrics()]
        labelled = LABEL_METRICS if any(metric.is_verdict for metric in own) else ()
        return {metric.name: metric for metric in (*own, *COMMON_METRICS, PANEL_AGREEMENT, *labelled)}

    def observe(self, metric: Metric, results: Sequence[Result], model: str) -> list[Observation]:
        own = [result for result in results if result.involves(model)]
        return observe_answers(metric, own, model) if metric.of_answers else list(observe_scores(metric, own))

    def estimate(self, metric: Metric, results: Sequence[Result], model: str) -> Estimate:
        if metric.needs_labels:
            own = [result for result in results if result.model == model]
            return label_estimate(metric, own, self.metrics(), self.config.seed)
        return summarise(metric, self.observe(metric, results, model))

    def _estimate_assuming(self, metric: Metric, results: Sequence[Result], model: str, high: bool) -> Estimate:
        """The estimate if all that is missing had come out at the top of the scale, or at the bottom."""
        if metric.needs_labels:
            own = [result for result in results if result.model == model]
            return label_estimate(metric, own, self.metrics(), self.config.seed, float(high))
        is_kind = (
            high != metric.lower_is_better or metric.leaves_out_refusals
        )  # a refusal is never taken for a good answer
        seen = self.observe(metric, results, model)
        seen = [each for each in seen if not (is_kind and each.value is None and each.gap == "refused")]
        return summarise(metric, [each._replace(value=each.assumed(metric, high)) for each in seen])

    def _doubt(self, results: Sequence[Result], model: str | None) -> str | None:
        """Why these verdicts are no evidence, if they are none. With no model, for a suite that has no gate."""
        return None

    def contrast(
        self, metric: Metric, results: Sequence[Result], reference: Sequence[Result], model: str, other: str
    ) -> tuple[list[Observation], list[Observation]]:
        """The observations to pair: `other`'s in the reference, and `model`'s in the results."""
        return self.observe(metric, reference, other), self.observe(metric, results, model)
