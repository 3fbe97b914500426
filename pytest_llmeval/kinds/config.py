"""The keys of a suite file that every kind shares."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.names import part_of
from pytest_llmeval.model.rule import Policy, Rule
from pytest_llmeval.model.strict import OneOrMore, Strict

SUITE_SUFFIX = ".llmeval.yaml"
Share = Annotated[float, Field(ge=0, le=1)]


class JudgingKeys(Strict):
    """The keys that a suite may override."""

    judge: Any = Field(
        None,
        description="A model label, an odd-sized list, `cascade: [CHEAP, STRONG]`, or a mapping from roles to those.",
    )
    judge_prompts: dict[str, str] = Field({}, description="Files that replace the judge's prompts, by prompt name.")
    search: Any = Field(None, description="The search engine that supplies evidence.")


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
    top_up: int | None = Field(None, ge=1, le=20, description="The most rounds. It sizes itself; 1 never asks again.")
    checks: OneOrMore[Any] = Field([], description="What every answer is held to. Each is a metric.")
    gate: dict[str, OneOrMore[Rule]] | None = Field(None, description="Rules by metric, or `report`.")
    max_unscored: Share = 0.05
    labels: str | list[str] | None = Field(None, description="People's verdicts, from `llmeval label` or the report.")

    def columns_in_prompts(self, place: Place) -> set[str]:
        """The columns that its prompts fill in, besides a case's fields. `place` is the suite's."""
        return set()

    def prompts_in_full(self, place: Place) -> list[Json]:
        """Its `prompts` as they could be written without any file, so that they can be asked again later."""
        return []

    def renamed_prompts(self) -> dict[str, str]:
        """The present name of each prompt that was renamed."""
        return {}

    def optional_judging(self) -> dict[str, Any]:
        """The keys that turn off what the judge is asked only by default."""
        return {}

    @property
    def policy(self) -> Policy:
        return Policy(self.gate, self.max_unscored, self.repeats, self.top_up, self.seed)

    @property
    def can_be_sharded(self) -> bool:
        return True

    @field_validator("gate", mode="before", json_schema_input_type=dict[str, OneOrMore[Rule]] | Literal["report"])
    @classmethod
    def _report_has_no_rules(cls, gate: Any) -> Any:
        if not gate or (isinstance(gate, str) and gate != "report"):
            raise ValueError("it should be `report`, or a mapping from metrics to rules")
        return {} if gate == "report" else gate

    @field_validator("gate")
    @classmethod
    def _a_criterion_is_a_metric(cls, gate: dict[str, list[Rule]] | None) -> dict[str, list[Rule]] | None:
        by_metric: dict[str, list[Rule]] = {name: [] for name, rules in (gate or {}).items() if not rules}
        for name, rules in (gate or {}).items():
            for rule in rules:
                metric = part_of(name, rule.criterion) if rule.criterion else name
                rest = Rule.model_validate(rule.model_dump(exclude_unset=True, exclude={"criterion"}))
                by_metric.setdefault(metric, []).append(rest)
        return by_metric if gate else gate
