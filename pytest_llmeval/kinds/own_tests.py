"""The user's own tests as a kind."""

from typing import Literal

from pytest_llmeval.checks.base import all_checks
from pytest_llmeval.kinds.base import Kind
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.kinds.trag.case import TragCase
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.own_tests import LISTED_CHECKS
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.strict import OneOrMore, as_list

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
            return
        checks = result.evidence.get("checks", [])
        if good:
            failed = [check for check in checks if not check.get("passed")]
            is_the_judges = bool(failed) and all(map(_is_only_judged, failed))
        else:
            is_the_judges = bool(result.provenance.check_judges) or any(map(_is_judged, checks))
        if is_the_judges:
            super().overrule(result, good)


def _is_judged(check: Json) -> bool:
    return check["check"] != LISTED_CHECKS or "verdicts" in check or "facts" in check


def _is_only_judged(check: Json) -> bool:
    """A list has one verdict for all its checks, so its miss may be that of any exact one among them."""
    if check["check"] != LISTED_CHECKS:
        return True
    for entry in as_list(check["inputs"]["checks"]):
        keys = [entry] if isinstance(entry, str) else list(entry)
        for key in keys:
            listed = all_checks().get(key.removeprefix("not_"))
            if listed and not listed.judgements:
                return False
    return _is_judged(check)
