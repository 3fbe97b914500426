"""What every view says first: may this merge, and what stands in the way."""

from collections import Counter
from typing import NamedTuple
from urllib.parse import urlencode

from pytest_llmeval.core.text import plural
from pytest_llmeval.model.decision import WORST_FIRST
from pytest_llmeval.model.report import Miss, Report, ReportedDecision, SuiteReport


class SuiteDecision(NamedTuple):
    suite: SuiteReport
    decision: ReportedDecision

    @property
    def key(self) -> str:
        return key_of(self.suite.name, self.decision.id)

    @property
    def is_rule(self) -> bool:
        """It is not one of cases that fail by themselves."""
        return all(self.decision is not alone for alone in self.suite.alone)

    @property
    def subject(self) -> str:
        """Who and what it is about, in words."""
        decision = self.decision
        system = decision.model or ""
        if decision.scope:
            scope = [value if key == "prompt" else f"{key} {value}" for key, value in decision.scope.items()]
            system += f" ({', '.join(scope)})"
        parts = [self.suite.name]
        if system:
            parts.append(system)
        if self.is_rule:
            parts.append(decision.metric.replace("_", " "))
        return " · ".join(parts)

    @property
    def address(self) -> str:
        if self.decision.at_fault:
            return address(rule=self.key)
        return address(suite=self.suite.name, model=self.decision.model, prompt=self.decision.scope.get("prompt"))


def key_of(suite: str, name: str) -> str:
    return f"{suite}::{name}"


def address(**view: str | None) -> str:
    """Of a view of the page's cases."""
    return "#" + urlencode({name: value for name, value in view.items() if value}, safe=":/", errors="replace")


def worst_first(suites: list[SuiteReport]) -> list[SuiteReport]:
    return sorted(suites, key=lambda suite: WORST_FIRST.index(suite.status))


def obstacles(report: Report) -> list[SuiteDecision]:
    """The decisions that did not pass, failures first."""
    found = []
    for suite in report.suites:
        for decision in (*suite.gates, *suite.problems, *suite.alone):
            if decision.status != "passed":
                found.append(SuiteDecision(suite, decision))
    return sorted(found, key=lambda obstacle: WORST_FIRST.index(obstacle.decision.status))


def other_obstacles(report: Report) -> list[str]:
    """Those that are about the run as a whole. A run that passed has said them in its lead."""
    return [] if report.status == "passed" else report.run_reasons


def lead(report: Report) -> str:
    return " ".join([*report.accepted, _may_it_merge(report)])


def _may_it_merge(report: Report) -> str:
    if report.status == "passed":
        return " ".join(report.reasons)
    said = "Do not merge this as it is." if report.status == "failed" else "This run cannot tell whether to merge."
    rules: Counter[str] = Counter()
    for suite in report.suites:
        rules.update(gate.status for gate in suite.gates)
    if not rules:
        return said
    counts = ", ".join(f"{rules[status]:,} {status}" for status in WORST_FIRST if rules[status])
    return f"{said} Of {plural(rules.total(), 'rule')}: {counts}."


def first_misses(report: Report, most: int) -> list[tuple[SuiteReport, Miss]]:
    """New failures come first. A suite that passed has no old ones worth the room."""
    found = []
    for suite in worst_first(report.suites):
        found += [(suite, miss) for miss in suite.misses if suite.status != "passed" or miss.worse]

    def place(entry: tuple[SuiteReport, Miss]) -> tuple[bool, bool, bool]:
        suite, miss = entry
        return suite.status == "passed", not miss.broken, not miss.worse

    return sorted(found, key=place)[:most]
