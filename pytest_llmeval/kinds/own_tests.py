"""The user's own tests as a kind."""

from typing import Literal

from pytest_llmeval.kinds.base import Kind
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.kinds.trag.case import TragCase
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.strict import OneOrMore

KIND = "test"


class OwnTestsConfig(SuiteConfig):
    on_error: Literal["unscored", "miss"] = "unscored"
    by: OneOrMore[str] | None = None
    """The parameters whose values each get their own verdict."""


class OwnTestsKind(Kind[SuiteConfig, TragCase]):
    """pytest runs these items, so it has nothing to evaluate."""

    config_type = OwnTestsConfig
    case_type = TragCase

    def metrics(self) -> list[Metric]:
        return [Metric("pass_rate", is_rate=True, is_verdict=True)]

    def overrule(self, result: Result, good: bool) -> None:
        """pytest has passed or failed a test that is not left to a gate, and the report must agree with it."""
        is_the_judges = result.is_failed_only_by_judges if good else bool(result.provenance.check_judges)
        if is_the_judges and self.config.gate is not None and not result.critical:
            super().overrule(result, good)
