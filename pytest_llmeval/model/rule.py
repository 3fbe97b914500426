"""The rules of a gate, as the user writes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from pytest_llmeval.core.text import keyword
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.strict import OneOrMore, Strict

TIME_MARGIN = 0.25
TIME_TOLERANCE = 0.1


class Demand(StrEnum):
    """What a rule may ask. One rule may ask several of these, and each is decided and reported by itself."""

    MIN = "min"
    MAX = "max"
    MAX_DROP = "max_drop"
    REGRESSION = "regression"

    @property
    def is_limit(self) -> bool:
        """It compares with a fixed number, and not with other results."""
        return self in (Demand.MIN, Demand.MAX)


class Rule(Strict):
    min: float | None = None
    max: float | None = None
    confident: bool = Field(False, description="Test the interval's bound rather than the estimate.")
    regression: bool = Field(False, description="Fail on a significant drop from the baseline.")
    max_drop: float | None = Field(None, ge=0, description="Fail on a larger drop than this, significant or not.")
    max_broken: int | None = Field(None, ge=0, description="With `regression`: fail only if more cases broke.")
    against: str | None = Field(None, description="Compare with this model of the same run, not with the baseline.")
    against_prompt: str | None = Field(None, description="Compare with this prompt of the same run.")
    alpha: float = Field(0.01, gt=0, le=0.5)
    margin: float | None = Field(None, ge=0, description="A drop of this size is not a regression.")
    tolerance: float | None = Field(None, gt=0, description="The rule passes once a drop of this size is ruled out.")
    model: OneOrMore[str] = []
    prompt: OneOrMore[str] = []
    tag: str | None = None
    domain: str | None = None
    scenario: str | None = None
    topic: str | None = None
    category: str | None = None
    criterion: str | None = Field(None, description="Of a rubric, by its `name` or else its text.")
    where: dict[str, str] = Field({}, description="Limits the rule to cases with these values in these columns.")

    @field_validator("where", mode="before")
    @classmethod
    def _spell_booleans(cls, where: Any) -> Any:
        if not isinstance(where, dict):
            return where
        return {column: str(value).lower() if isinstance(value, bool) else value for column, value in where.items()}

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not self.demands:
            raise ValueError("a rule needs `min`, `max`, `regression: true`, `max_drop`, `against` or `against_prompt`")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`, so nothing could pass")
        if self.max_broken is not None and self.is_within_run:
            raise ValueError("`max_broken` counts against the baseline, and cannot go with `against`")
        if Demand.REGRESSION not in self.demands and (self.margin is not None or self.tolerance is not None):
            raise ValueError("`margin` and `tolerance` belong to a rule with `regression: true`")
        return self

    @property
    def is_within_run(self) -> bool:
        return bool(self.against or self.against_prompt)

    @property
    def needs_baseline(self) -> bool:
        return not self.is_within_run and (Demand.REGRESSION in self.demands or self.max_drop is not None)

    @property
    def demands(self) -> list[Demand]:
        demands = []
        if self.min is not None:
            demands.append(Demand.MIN)
        if self.max is not None:
            demands.append(Demand.MAX)
        if self.max_drop is not None:
            demands.append(Demand.MAX_DROP)
        if self.regression or self.max_broken is not None or (self.is_within_run and self.max_drop is None):
            demands.append(Demand.REGRESSION)
        return demands

    def limit(self, demand: Demand) -> float:
        """The number that goes with `min`, `max` or `max_drop`."""
        limits = {Demand.MIN: self.min, Demand.MAX: self.max, Demand.MAX_DROP: self.max_drop}
        return limits.get(demand) or 0.0

    def covers(self, groups: Mapping[str, Sequence[str]]) -> bool:
        """Whether it applies to a case that is in these."""
        return all(keyword(wanted) in map(keyword, groups.get(key, ())) for key, wanted in self.groups.items())

    @property
    def groups(self) -> dict[str, str]:
        """The value that a case must have in each group or column, for the rule to cover it."""
        named = {
            "tag": self.tag,
            "domain": self.domain,
            "scenario": self.scenario,
            "topic": self.topic,
            "category": self.category,
        }
        return {key: value for key, value in named.items() if value is not None} | self.where


USUAL_COMPARISON = Rule.model_construct(regression=True)
"""What a check is held to where no rule compares it."""


@dataclass(frozen=True)
class Policy:
    """The settings of a suite that its verdict depends on."""

    rules: Mapping[str, Sequence[Rule]] | None = None
    """By metric. With None there is no gate, and each case passes or fails by itself. If empty, nothing fails."""
    max_unscored: float = 0.05
    repeats: int = 1
    top_up: int | None = None
    """The most rounds, if the user has set that."""
    seed: int = 0

    @property
    def is_gated(self) -> bool:
        return self.rules is not None

    @property
    def all_rules(self) -> list[tuple[str, Rule]]:
        """Each with the name of its metric."""
        listed = []
        for metric, rules in (self.rules or {}).items():
            listed += [(metric, rule) for rule in rules]
        return listed

    @property
    def baseline_rules(self) -> dict[str, list[Rule]]:
        """The rules that compare with an earlier run."""
        found: dict[str, list[Rule]] = {}
        for metric, rule in self.all_rules:
            if rule.needs_baseline:
                found.setdefault(metric, []).append(rule)
        return found

    @property
    def regression_rules(self) -> list[Rule]:
        return [rule for _, rule in self.all_rules if Demand.REGRESSION in rule.demands]

    def is_further_try(self, repeat: int) -> bool:
        """Whether it comes after the first round, and so is no item of the suite."""
        return repeat >= self.repeats

    def leaves_to_rules(self, result: Result) -> bool:
        """Whether the rules decide, and not the item by itself."""
        return self.is_gated and not result.critical
