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
        if self.config.gate is None or result.critical:
            result.judge_said = None
        else:
            super().overrule(result, good)
