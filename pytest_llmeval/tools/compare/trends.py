"""How each leading metric went over the runs, and what changed between them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pytest_llmeval.formats.stored_run import StoredRun
from pytest_llmeval.model.decision import Status
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.report import Change, Estimates, Report, SuiteReport
from pytest_llmeval.report import tables
from pytest_llmeval.report.changes import changes_between


@dataclass
class Trend:
    suite: str
    metric: str
    models: dict[str, list[Estimate | None]] = field(default_factory=dict)
    """For each model and prompt, its estimate in every run, or None."""

    def values(self) -> dict[str, list[float | None]]:
        return {system: list(map(_value, estimates)) for system, estimates in self.models.items()}

    def ranges(self) -> dict[str, list[list[float | None]]]:
        """The interval of each estimate that there is."""
        ranges = {}
        for system, estimates in self.models.items():
            ranges[system] = [_ends(estimate) for estimate in estimates if estimate]
        return ranges

    def rows(self) -> list[list[str | Estimate | None]]:
        return [[system, *estimates] for system, estimates in self.models.items()]


def _value(estimate: Estimate | None) -> float | None:
    return estimate.value if estimate else None


def _ends(estimate: Estimate) -> list[float | None]:
    """An open end is drawn at the value."""
    return [estimate.value if end is None else end for end in (estimate.low, estimate.high)]


def trends(runs: Sequence[StoredRun]) -> list[Trend]:
    with_prompts: set[str] = set()
    for run in runs:
        with_prompts.update(suite.name for suite in run.report.suites if tables.has_several_prompts(suite))

    found: dict[tuple[str, str], Trend] = {}
    for position, run in enumerate(runs):
        for suite in run.report.suites:
            systems = _systems(suite, names_prompts=suite.name in with_prompts)
            for metric in tables.leading_metrics(suite):
                trend = found.setdefault((suite.name, metric), Trend(suite.name, metric))
                for system, estimates in systems.items():
                    if _value(estimates.get(metric)) is not None:
                        trend.models.setdefault(system, [None] * len(runs))[position] = estimates[metric]
    return [trend for trend in found.values() if trend.models]


def _systems(suite: SuiteReport, names_prompts: bool) -> dict[str, Estimates]:
    systems: dict[str, Estimates] = {}
    for label, model in suite.models.items():
        if names_prompts and model.prompts:
            systems |= {f"{label} ({prompt})": figures.metrics for prompt, figures in model.prompts.items()}
        else:
            systems[label] = model.metrics
    return systems


@dataclass(kw_only=True)
class SuiteChange(Change):
    suite: str


@dataclass
class Release:
    """One of the runs."""

    name: str
    created: str
    commit: str | None
    status: Status
    changes: list[SuiteChange]
    """Since the run before."""


def history(runs: Sequence[StoredRun], names: Sequence[str]) -> list[Release]:
    releases = []
    for position, run in enumerate(runs):
        report = run.report
        changes = _changes(runs[position - 1].report, report) if position else []
        releases.append(Release(names[position], report.created, report.commit, report.status, changes))
    return releases


def _changes(before: Report, now: Report) -> list[SuiteChange]:
    changes = []
    for suite in now.suites:
        if earlier := before.suite(suite.name):
            for change in changes_between(earlier.setup, suite.setup):
                changes.append(SuiteChange(**vars(change), suite=suite.name))
    return changes
