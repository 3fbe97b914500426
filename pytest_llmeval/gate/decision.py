"""What a gate decides, and the rules that it is deciding."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from pytest_llmeval.core.text import keyword
from pytest_llmeval.kinds.base import Kind
from pytest_llmeval.kinds.config import Rule
from pytest_llmeval.kinds.metrics import Metric
from pytest_llmeval.kinds.summary import players, prompts_of
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.result import Result

Status = Literal["passed", "failed", "inconclusive"]
EXIT_CODES: dict[str, int] = {"passed": 0, "failed": 1, "inconclusive": 10}


def worst(statuses: Iterable[str]) -> Status:
    found = set(statuses)
    return "failed" if "failed" in found else "inconclusive" if "inconclusive" in found else "passed"


@dataclass
class SuiteRun:
    """All that is needed to sum up and gate a suite, whether it has just run or was stored."""

    name: str
    kind: Kind[Any, Any]
    results: list[Result]
    total: int
    """Items in the whole suite, selected or not."""
    notices: list[str] = field(default_factory=list)
    models: dict[str, str] = field(default_factory=dict)
    judges: list[str] = field(default_factory=list)
    has_baseline: bool = False
    removed: list[dict[str, Any]] = field(default_factory=list)
    """The baseline's cases that the suite no longer has."""
    remarks: list[str] = field(default_factory=list)
    """The `note` of each model that took part."""
    deselected: list[Json] = field(default_factory=list)
    """The suite's cases that the selection left out."""
    former: dict[str, list[str]] = field(default_factory=dict)
    """The baseline's models and prompts that the suite no longer has."""
    audited: list[int] | None = None
    """From an audit of this very judge: good answers accepted, and tried; wrong ones rejected, and tried."""
    file: str | None = None
    """As pytest is given it."""
    flags: list[str] | None = None
    """What pytest needs besides, to run it as it ran. None if Python defined part of it."""
    setup: dict[str, str] = field(default_factory=dict)
    recorded: Json = field(default_factory=dict)
    """The baseline's `setup`, `commit` and `date`."""

    @property
    def counted(self) -> list[Result]:
        """A skipped item is in no denominator."""
        return [result for result in self.results if result.outcome != "skipped"]


@dataclass
class Decision:
    id: str
    model: str | None
    metric: str
    scope: dict[str, str]
    status: Status = "inconclusive"
    reason: str = ""
    estimate: dict[str, Any] | None = None
    straddles: bool = False
    comparison: dict[str, Any] | None = None
    cases: dict[str, int] = field(default_factory=dict)
    """How many of the cases that the rule expected are in each state."""
    reach: str = ""
    """What a pass does not say."""
    is_unsettled: bool = False
    """More repeats might settle it."""
    at_fault: dict[str, str | None] = field(default_factory=dict)
    """The items that count against it, each with the one that it was compared with."""

    def settle(self, status: Status, reason: str) -> "Decision":
        self.status, self.reason = status, reason
        return self


@dataclass
class RuleTest:
    """One test of one rule, for one model under one prompt."""

    run: SuiteRun
    metric: Metric
    rule: Rule
    key: str
    """`min`, `max`, `max_drop` or `regression`."""
    model: str
    prompt: str | None

    def covers(self, groups: Mapping[str, Sequence[str]]) -> bool:
        return all(keyword(value) in map(keyword, groups.get(key, ())) for key, value in self.rule.groups.items())

    def in_scope(self, results: Sequence[Result], prompt: str | None) -> list[Result]:
        """Taking a tag off a case does not take it out of a comparison with the baseline, where it has the tag."""
        own = [each for each in results if each.prompt == prompt]
        if not self.rule.groups:
            return own
        looks_back = self.key not in ("min", "max") and not self.rule.is_within_run
        return [
            each
            for each in own
            if self.covers(each.groups) or (looks_back and each.baseline and self.covers(each.baseline.groups))
        ]

    def among(self, absent: Sequence[Json], metric: Metric) -> list[str]:
        """Those that this rule would have covered. An old baseline has no groups, so any of its cases might be."""
        return [
            case
            for each in absent
            if self.model in (each["model"], each.get("opponent")) and each["prompt"] == self.prompt
            if metric.name in each["metrics"] or not each["metrics"] or metric not in self.run.kind._scored_metrics
            if each.get("groups") is None or self.covers(each["groups"])
            for case in each.get("cases") or [each["case"]]
        ]

    @cached_property
    def results(self) -> list[Result]:
        return self.in_scope(self.run.results, self.prompt)

    @cached_property
    def kind(self) -> Kind[Any, Any]:
        return self.run.kind.within(self.rule.groups, self.results) if self.rule.groups else self.run.kind

    def undecided(self) -> Decision:
        scope = ({"prompt": self.prompt} if self.prompt else {}) | self.rule.groups
        wording = {"min": ">={:g}", "max": "<={:g}", "max_drop": "-max_drop={:g}", "regression": "-regression"}
        parts = [
            self.model,
            *filter(None, [self.prompt]),
            *(f"{key}={value}" for key, value in self.rule.groups.items()),
        ]
        name = self.metric.name + wording[self.key].format(getattr(self.rule, self.key))
        if self.key in ("min", "max"):
            name += "-confident" if self.rule.confident else ""
        elif self.rule.is_within_run:
            name += "-".join(["-against", *filter(None, (self.rule.against, self.rule.against_prompt))])
        return Decision("-".join([*parts, name]), self.model, self.metric.name, scope)


def rule_tests(run: SuiteRun) -> Iterator[RuleTest]:
    """The gate covers what ran: a model or prompt that the selection left out has no test."""
    ran: dict[str, list[str | None]] = {model: prompts_of(run.results, model) for model in players(run.results)}
    if any(not result.model for result in run.results):  # items that would have chosen their models as they ran
        ran = {model: ran.get(model, [None]) for model in run.models}
    for name, rules in (run.kind.config.gate or {}).items():
        for rule in rules:
            for model, prompts in ran.items():
                for prompt in prompts:
                    if (not rule.model or model in rule.model) and (not rule.prompt or prompt in rule.prompt):
                        is_itself = rule.is_within_run and (model, prompt) == (
                            rule.against or model,
                            rule.against_prompt or prompt,
                        )
                        keys = [key for key in rule.tests if not is_itself or key in ("min", "max")]
                        yield from (RuleTest(run, run.kind.all_metrics[name], rule, key, model, prompt) for key in keys)
