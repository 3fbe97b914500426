"""A suite's rules, taken apart into single tests, each with the cases that it covers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pytest_llmeval.core.text import keyword
from pytest_llmeval.metrics.battles import narrowed
from pytest_llmeval.metrics.systems import models_in, prompts_of
from pytest_llmeval.model.decision import Decision, Status
from pytest_llmeval.model.metric import Metric, Source
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.reasons import Reason
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.rule import Demand, Rule
from pytest_llmeval.model.suite_run import Absent, SuiteRun


@dataclass
class RuleTest:
    """One demand of one rule, for one model under one prompt."""

    run: SuiteRun
    metric: Metric
    rule: Rule
    demand: Demand
    model: str
    prompt: str | None

    @property
    def limit(self) -> float:
        """The number that goes with `min`, `max` or `max_drop`."""
        limits = {Demand.MIN: self.rule.min, Demand.MAX: self.rule.max, Demand.MAX_DROP: self.rule.max_drop}
        return limits.get(self.demand) or 0.0

    @property
    def reads_baseline(self) -> bool:
        return not self.demand.is_limit and not self.rule.is_within_run

    @cached_property
    def pairs(self) -> list[Pair]:
        return self.in_scope(self.run.pairs, self.prompt)

    @cached_property
    def results(self) -> list[Result]:
        return [pair.now for pair in self.pairs]

    @cached_property
    def scoped_run(self) -> SuiteRun:
        """The run, with only those of its logged battles that the rule covers."""
        if self.run.tournament is None or not self.rule.groups:
            return self.run
        return replace(self.run, tournament=narrowed(self.run.tournament, self.rule.groups, self.results))

    def in_scope(self, pairs: Sequence[Pair], prompt: str | None) -> list[Pair]:
        of_prompt = [pair for pair in pairs if pair.now.prompt == prompt]
        if not self.rule.groups:
            return of_prompt
        return [pair for pair in of_prompt if self._covers_pair(pair)]

    def _covers_pair(self, pair: Pair) -> bool:
        if self._covers(pair.now.groups):
            return True
        # Taking a tag off a case does not take it out of a comparison with the baseline, where it has the tag.
        return self.reads_baseline and pair.before is not None and self._covers(pair.before.groups)

    def _covers(self, groups: Mapping[str, Sequence[str]]) -> bool:
        return all(keyword(wanted) in map(keyword, groups.get(key, ())) for key, wanted in self.rule.groups.items())

    def would_cover(self, absences: Sequence[Absent], metric: Metric) -> set[str]:
        """Of cases that have no result. Where their metrics or groups are not known, any of them might count."""
        cases: set[str] = set()
        for absent in absences:
            if self.model not in (absent.model, absent.opponent) or absent.prompt != self.prompt:
                continue
            if metric.source is Source.SCORES and absent.metrics and metric.name not in absent.metrics:
                continue
            if absent.groups is None or self._covers(absent.groups):
                cases.update(absent.cases)
        return cases

    @cached_property
    def id(self) -> str:
        """Such as `prod-strict-tag=fees-answerable_accuracy>=0.9`."""
        parts = [self.model]
        if self.prompt:
            parts.append(self.prompt)
        parts += [f"{key}={value}" for key, value in self.rule.groups.items()]
        demands = {
            Demand.MIN: f">={self.limit:g}",
            Demand.MAX: f"<={self.limit:g}",
            Demand.MAX_DROP: f"-max_drop={self.limit:g}",
            Demand.REGRESSION: "-regression",
        }
        parts.append(self.metric.name + demands[self.demand])
        if self.demand.is_limit and self.rule.confident:
            parts.append("confident")
        if not self.demand.is_limit and self.rule.is_within_run:
            parts.append("against")
            parts += [name for name in (self.rule.against, self.rule.against_prompt) if name]
        return "-".join(parts)

    def decision(self, status: Status, reason: Reason) -> Decision:
        scope = {"prompt": self.prompt} if self.prompt else {}
        scope |= self.rule.groups
        return Decision(
            id=self.id, model=self.model, metric=self.metric.name, scope=scope, status=status, reason=reason
        )


def rule_tests(run: SuiteRun) -> Iterator[RuleTest]:
    """The gate covers what ran: a model or prompt that the selection left out has no test."""
    systems = _systems_in(run)
    for metric, rule in run.policy.all_rules:
        for model, prompt in systems:
            for demand in _demands_on(rule, model, prompt):
                yield RuleTest(run, run.metrics[metric], rule, demand, model, prompt)


def _systems_in(run: SuiteRun) -> list[tuple[str, str | None]]:
    """Each model with each of its prompts."""
    # An item that would have chosen its models as it ran may have been of any.
    has_open_items = any(not result.model for result in run.results)
    models = list(run.info.model_names) if has_open_items else models_in(run.results)
    systems: list[tuple[str, str | None]] = []
    for model in models:
        prompts = prompts_of(run.results, model) or [None]
        systems += [(model, prompt) for prompt in prompts]
    return systems


def _demands_on(rule: Rule, model: str, prompt: str | None) -> list[Demand]:
    if rule.model and model not in rule.model:
        return []
    if rule.prompt and prompt not in rule.prompt:
        return []
    compared_with = (rule.against or model, rule.against_prompt or prompt)
    if rule.is_within_run and compared_with == (model, prompt):
        return [demand for demand in rule.demands if demand.is_limit]
    return rule.demands
