"""A suite's rules, taken apart into single tests, each with the cases that it covers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pytest_llmeval.metrics.battles import narrowed
from pytest_llmeval.metrics.systems import models_in, prompts_of
from pytest_llmeval.model.contract import Measure
from pytest_llmeval.model.decision import Decision, Status
from pytest_llmeval.model.metric import PASS_RATE, Metric, Source
from pytest_llmeval.model.names import only_verdicts, verdict_of, whole_of
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.reasons import Reason
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.rule import USUAL_COMPARISON, Demand, Rule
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
    is_implied: bool = False
    """Nobody wrote it: every check is compared with its baseline."""

    @property
    def limit(self) -> float:
        return self.rule.limit(self.demand)

    @property
    def measure(self) -> Measure:
        return Measure(self.model, self.prompt or "", self.run.compared_metric(self.metric).name)

    @cached_property
    def accepted(self) -> dict[str, float]:
        """The scores that the change has accepted in place of the baseline's."""
        return self.run.info.contract.accepted_scores(self.measure) if self.reads_baseline else {}

    @property
    def is_recorded_by_the_change(self) -> bool:
        """The pull request's own baseline has this metric, whether or not the base branch's does."""
        contract = self.run.info.contract
        return contract.is_with_base and contract.kept is not None and contract.kept.has(self.measure)

    @property
    def can_ask_again(self) -> bool:
        """A file of saved answers may hold further rounds, which `top_up` asks for."""
        has_more = self.model not in self.run.info.saved_models or self.run.policy.top_up is not None
        return self.run.info.most_rounds > 1 and has_more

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
        if self.rule.covers(pair.now.groups):
            return True
        # Taking a tag off a case does not take it out of a comparison with the baseline, where it has the tag.
        return self.reads_baseline and pair.before is not None and self.rule.covers(pair.before.groups)

    def would_cover(self, absences: Sequence[Absent], metric: Metric) -> set[str]:
        """Of cases that have no result. Where their metrics or groups are not known, any of them might count."""
        cases: set[str] = set()
        for absent in absences:
            if self.model not in (absent.model, absent.opponent) or absent.prompt != self.prompt:
                continue
            if metric.source is Source.SCORES and absent.metrics and metric.name not in absent.metrics:
                continue
            if absent.groups is None or self.rule.covers(absent.groups):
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
    if run.policy.rules and run.info.checks and run.info.has_baseline:
        for model, prompt in systems:
            yield from _tests_of_checks(run, model, prompt)


def _tests_of_checks(run: SuiteRun, model: str, prompt: str | None) -> Iterator[RuleTest]:
    """For each check that no rule compares. It is allowed what `pass_rate` is, which sums up the checks."""
    of_all_checks = _comparing(run, PASS_RATE, model, prompt)
    if of_all_checks and len(run.info.checks) == 1 and _is_all_or_nothing(run):
        return  # that one check is the pass rate
    for name in gated_checks(run):
        if _comparing(run, name, model, prompt):
            continue
        for rule in _as_its_score(run, name, model, prompt) or of_all_checks or [USUAL_COMPARISON]:
            for demand in rule.demands:
                if not demand.is_limit:
                    yield RuleTest(run, run.metrics[name], rule, demand, model, prompt, is_implied=True)


def _as_its_score(run: SuiteRun, name: str, model: str, prompt: str | None) -> list[Rule]:
    """Whether a graded check passed is allowed the broken cases that its score is. Drops are on another scale."""
    graded = whole_of(name)
    if name != verdict_of(graded):
        return []
    rules = [rule for rule in _comparing(run, graded, model, prompt) if rule.max_broken is not None]
    return [USUAL_COMPARISON.model_copy(update={"max_broken": rule.max_broken}) for rule in rules]


def gated_checks(run: SuiteRun) -> list[str]:
    """`pass_rate` is among them where a miss is no check's, as when a conversation never reaches its goal."""
    names = [name for name in run.info.checks if name not in run.info.ungated_checks]
    if any(failed_checks(result, run.info.checks) == [PASS_RATE] for result in run.results):
        names.append(PASS_RATE)
    return names


def failed_checks(result: Result, checks: Sequence[str]) -> list[str]:
    """A check that gives a score may pass below 1. So of a miss, the lowest are taken to have failed."""
    if result.scores.get(PASS_RATE) != 0:
        return []
    graded = {verdict_of(name): name for name in checks}
    scores = {}
    for name in only_verdicts(checks):
        if (score := result.scores.get(name)) is not None:
            scores[graded.get(name, name)] = score
    lowest = min(scores.values(), default=1)
    return [name for name, score in scores.items() if score == lowest] if lowest < 1 else [PASS_RATE]


def _comparing(run: SuiteRun, metric: str, model: str, prompt: str | None) -> list[Rule]:
    """The rules that compare all of a system's cases with the baseline."""
    rules = run.policy.baseline_rules.get(metric, [])
    return [rule for rule in rules if not rule.groups and _demands_on(rule, model, prompt)]


def _is_all_or_nothing(run: SuiteRun) -> bool:
    check = run.info.checks[0]
    return all(result.scores.get(check) == result.scores.get(PASS_RATE) for result in run.results)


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
