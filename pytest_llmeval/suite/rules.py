"""Checks a gate's rules against the suite that they belong to."""

from collections.abc import Iterator, Sequence

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.text import keyword
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.model.metric import Metric, Source
from pytest_llmeval.model.notice import Notice, note, warning
from pytest_llmeval.model.rule import Rule


def check_rules(
    config: SuiteConfig,
    metrics: dict[str, Metric],
    names: dict[str, set[str]],
    cases: Sequence[Case],
    gate: Place,
    strictly: bool,
) -> Iterator[Notice]:
    """Raises for mistakes, and yields notices. `strictly` is off when the command line has swapped the models."""
    for name, rules in (config.gate or {}).items():
        if name not in metrics:
            raise ConfigError(f"{gate / name}: unknown metric '{name}'. {nearest(name, metrics)}")
        for position, rule in enumerate(rules):
            place = gate / name / position
            _check_limits(rule, metrics[name], metrics[metrics[name].compared_by or name], place)
            for key, values in (
                ("model", [*rule.model, *filter(None, [rule.against])]),
                ("prompt", [*rule.prompt, *filter(None, [rule.against_prompt])]),
            ):
                for value in sorted(set(values) - names[key]):
                    if strictly:
                        raise ConfigError(f"{place}: the suite has no {key} '{value}'. {nearest(value, names[key])}")
                    yield warning(
                        "rule-unused", f"the rule at {place} is not applied to '{value}', which this run leaves out."
                    )
            for key, value in rule.groups.items():
                valid = {each for case in cases for each in case.groups().get(key, ())}
                if key in rule.where and not valid:
                    columns = {name for case in cases[:100] for name in case.template_values()}
                    raise ConfigError(f"{place}: no case has a value in the column '{key}'. {nearest(key, columns)}")
                if keyword(value) not in map(keyword, valid) and config.sample is None:
                    yield note("group-empty", f"{place}: no case has the {key} '{value}'. {nearest(value, valid)}")


def _check_limits(rule: Rule, metric: Metric, compared: Metric, place: Place) -> None:
    low, high = metric.scale
    for bound in (rule.min, rule.max):
        if bound is not None and not low <= bound <= high:
            raise ConfigError(f"{place}: {metric.name} runs from {low:g} to {high:g}, so {bound:g} is out of range.")
    if metric.source is Source.LABELS and not all(demand.is_limit for demand in rule.demands):
        raise ConfigError(f"{place}: {metric.name} has no value for each case to compare. Use `min` or `max`.")
    low, high = compared.scale
    for key in ("max_drop", "margin", "tolerance"):
        if (drop := getattr(rule, key) or 0) > high - low:
            raise ConfigError(
                f"{place}: this rule compares {compared.name}, which runs from {low:g} to {high:g}, "
                f"so `{key}: {drop:g}` would allow any drop. Write it on that scale."
            )
