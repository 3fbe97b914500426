"""The keys of a suite file that every kind shares, and the rules of its gate."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from pytest_llmeval.model.strict import OneOrMore, Strict

SUITE_SUFFIX = ".llmeval.yaml"
GROUP_KEYS = ("tag", "domain", "scenario", "topic", "category")
Share = Annotated[float, Field(ge=0, le=1)]


class JudgingKeys(Strict):
    """The keys that a suite may override."""

    judge: Any = Field(
        None, description="A model label, an odd-sized list of labels, or a mapping from roles to those."
    )
    judge_prompts: dict[str, str] = Field({}, description="Files that replace the judge's prompts, by prompt name.")
    search: Any = Field(None, description="The search engine that supplies evidence.")


class Rule(Strict):
    min: float | None = None
    max: float | None = None
    confident: bool = Field(False, description="Test the interval's bound rather than the estimate.")
    regression: bool = Field(False, description="Fail on a significant drop from the baseline.")
    max_drop: float | None = Field(None, ge=0, description="Fail on a larger drop than this, significant or not.")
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
    where: dict[str, str] = Field({}, description="Limits the rule to cases with these values in these columns.")

    @field_validator("where", mode="before")
    @classmethod
    def _as_text(cls, where: Any) -> Any:
        return (
            {k: str(v).lower() if isinstance(v, bool) else v for k, v in where.items()}
            if isinstance(where, dict)
            else where
        )

    @property
    def is_within_run(self) -> bool:
        return bool(self.against or self.against_prompt)

    @property
    def tests(self) -> list[str]:
        """Each of these is decided, and reported, by itself."""
        named = [name for name in ("min", "max", "max_drop") if getattr(self, name) is not None]
        implied = self.is_within_run and self.max_drop is None
        return [*named, "regression"] if self.regression or implied else named

    @property
    def groups(self) -> dict[str, str]:
        return {key: value for key in GROUP_KEYS if (value := getattr(self, key)) is not None} | self.where

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not self.tests:
            raise ValueError("a rule needs `min`, `max`, `regression: true`, `max_drop`, `against` or `against_prompt`")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`, so nothing could pass")
        if "regression" not in self.tests and (self.margin is not None or self.tolerance is not None):
            raise ValueError("`margin` and `tolerance` belong to a rule with `regression: true`")
        return self


class SuiteConfig(JudgingKeys):
    """Subclass this to give a kind keys of its own."""

    kind: str
    models: OneOrMore[str] = Field([], description="Labels from llmeval.yaml.")
    cases: Any = Field(None, description="A path, a glob, a list of those, or the cases themselves.")
    columns: dict[str, str] = Field({}, description="Our field: your column.")
    sheet: str | None = None
    encoding: str | None = None
    sample: int | None = Field(None, ge=1, description="Run a seeded sample of this many cases.")
    seed: int = Field(0, ge=0)
    repeats: int = Field(1, ge=1, le=1000)
    top_up: int = Field(1, ge=1, le=20, description="Run all cases again, up to this often, while a rule is unsettled.")
    checks: OneOrMore[Any] = Field([], description="What every answer is held to. Each is a metric.")
    gate: dict[str, OneOrMore[Rule]] | None = Field(None, description="Rules by metric, or `report`.")
    max_unscored: Share = 0.05
    labels: str | list[str] | None = Field(None, description="People's verdicts, from `llmeval label` or the report.")

    def _optional_judging(self) -> dict[str, Any]:
        """The keys that turn off what the judge is asked only by default."""
        return {}

    @property
    def baseline_rules(self) -> dict[str, list[Rule]]:
        """The rules that compare with an earlier run."""
        rules = {
            metric: [
                rule for rule in rules if not rule.is_within_run and (rule.regression or rule.max_drop is not None)
            ]
            for metric, rules in (self.gate or {}).items()
        }
        return {metric: found for metric, found in rules.items() if found}

    @field_validator("gate", mode="before", json_schema_input_type=dict[str, OneOrMore[Rule]] | Literal["report"])
    @classmethod
    def _report_has_no_rules(cls, gate: Any) -> Any:
        if not gate or (isinstance(gate, str) and gate != "report"):
            raise ValueError("it should be `report`, or a mapping from metrics to rules")
        return {} if gate == "report" else gate
