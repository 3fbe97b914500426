"""A run that has been decided, and is ready to be put into words. It may have just ended, or have been stored."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from pytest_llmeval.baseline.update import Update
from pytest_llmeval.core import plugins
from pytest_llmeval.formats.stored_run import StoredRun
from pytest_llmeval.gate.gate import decide
from pytest_llmeval.kinds.base import Kind
from pytest_llmeval.kinds.own_tests import KIND, OwnTestsKind
from pytest_llmeval.metrics.table import metric_table
from pytest_llmeval.model.decision import Conditions, RunVerdict
from pytest_llmeval.model.reasons import Reason
from pytest_llmeval.model.report import RunInfo, SuiteReport
from pytest_llmeval.model.suite_run import SuiteInfo, SuiteRun


@dataclass
class FinishedSuite:
    run: SuiteRun
    kind: Kind[Any, Any]
    update: Update | None = None
    obstacle_to_early_pass: Reason | None = None


@dataclass
class Conclusion:
    suites: list[FinishedSuite]
    conditions: Conditions
    info: RunInfo

    @cached_property
    def verdict(self) -> RunVerdict:
        return decide(
            [suite.run for suite in self.suites], replace(self.conditions, lacks_suites=bool(self.lost_suites))
        )

    @property
    def lost_suites(self) -> list[str]:
        """Removed, and not accepted. As with every rule, a shard leaves that to the merge."""
        if self.conditions.shard or self.conditions.updating:
            return []
        return [name for name, reason in self.info.removed_suites.items() if reason is None]


def restore_suites(stored: StoredRun) -> list[FinishedSuite]:
    return [_restored(suite, stored) for suite in stored.report.suites]


def _restored(suite: SuiteReport, stored: StoredRun) -> FinishedSuite:
    kind_type = OwnTestsKind if suite.kind == KIND else plugins.load("kinds", suite.kind, str(stored.folder))
    kind: Kind[Any, Any] = kind_type(kind_type.config_type.model_validate(suite.config), suite.state)
    info = SuiteInfo(**{field.name: getattr(suite, field.name) for field in fields(SuiteInfo)})
    metrics = metric_table(kind.metrics(), info.checks, info.exact_checks, kind.config.repeats, info.scales)
    run = SuiteRun(info, stored.pairs_of(suite.name), metrics, kind.config.policy, kind.tournament())
    return FinishedSuite(run, kind)
