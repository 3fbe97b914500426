"""Checks a gate's rules against the suite that they belong to."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.text import keyword
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.model.metric import Metric, Source
from pytest_llmeval.model.notice import Notice, note, warning
from pytest_llmeval.model.rule import Rule

_CASES_SEARCHED_FOR_COLUMNS = 100


class Nameable(NamedTuple):
    """What a suite has that a rule may name."""

    metrics: dict[str, Metric]
    models: set[str]
    prompts: set[str]
    cases: Sequence[Case]


def check_rules(config: SuiteConfig, suite: Nameable, gate: Place, strictly: bool) -> Iterator[Notice]:
    """Raises for mistakes, and yields notices. `strictly` is off when the command line has swapped the models."""
    for name, rules in (config.gate or {}).items():
        if name not in suite.metrics:
            raise ConfigError(f"{gate / name}: unknown metric '{name}'. {nearest(name, suite.metrics)}")
        metric = suite.metrics[name]
        for position, rule in enumerate(rules):
            place = gate / name / position
            _check_limits(rule, metric, place)
            _check_drops(rule, suite.metrics[metric.compared_by or name], place)
            yield from _check_names("model", _named(rule.model, rule.against), suite.models, place, strictly)
            yield from _check_names("prompt", _named(rule.prompt, rule.against_prompt), suite.prompts, place, strictly)
            yield from _check_groups(rule, suite.cases, place, is_sampled=config.sample is not None)


def _check_limits(rule: Rule, metric: Metric, place: Place) -> None:
    low, high = metric.scale
    for bound in (rule.min, rule.max):
        if bound is not None and not low <= bound <= high:
            raise ConfigError(f"{place}: {metric.name} runs from {low:g} to {high:g}, so {bound:g} is out of range.")
    if metric.source is Source.LABELS and not all(demand.is_limit for demand in rule.demands):
        raise ConfigError(f"{place}: {metric.name} has no value for each case to compare. Use `min` or `max`.")


def _check_drops(rule: Rule, compared: Metric, place: Place) -> None:
    low, high = compared.scale
    drops = {"max_drop": rule.max_drop, "margin": rule.margin, "tolerance": rule.tolerance}
    for key, drop in drops.items():
        if drop is not None and drop > high - low:
            raise ConfigError(
                f"{place}: this rule compares {compared.name}, which runs from {low:g} to {high:g}, "
                f"so `{key}: {drop:g}` would allow any drop. Write it on that scale."
            )


def _named(selected: list[str], against: str | None) -> set[str]:
    return {*selected, against} if against else set(selected)


def _check_names(what: str, named: set[str], known: set[str], place: Place, strictly: bool) -> Iterator[Notice]:
    for name in sorted(named - known):
        if strictly:
            raise ConfigError(f"{place}: the suite has no {what} '{name}'. {nearest(name, known)}")
        yield warning("rule-unused", f"the rule at {place} is not applied to '{name}', which this run leaves out.")


def _check_groups(rule: Rule, cases: Sequence[Case], place: Place, is_sampled: bool) -> Iterator[Notice]:
    for key, value in rule.groups.items():
        known: set[str] = set()
        for case in cases:
            known.update(case.groups().get(key, ()))
        if key in rule.where and not known:
            raise ConfigError(f"{place}: no case has a value in the column '{key}'. {nearest(key, _columns(cases))}")
        if not is_sampled and keyword(value) not in map(keyword, known):
            yield note("group-empty", f"{place}: no case has the {key} '{value}'. {nearest(value, known)}")


def _columns(cases: Sequence[Case]) -> set[str]:
    columns: set[str] = set()
    for case in cases[:_CASES_SEARCHED_FOR_COLUMNS]:
        columns.update(case.template_values())
    return columns
