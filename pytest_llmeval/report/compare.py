"""Compares stored runs: the gate between two, and metrics over several."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.gate.baseline import removed_cases
from pytest_llmeval.gate.decision import SuiteRun
from pytest_llmeval.gate.gate import Conditions
from pytest_llmeval.report import tables
from pytest_llmeval.report.build import build_report, restore_suites
from pytest_llmeval.report.store import StoredRun
from pytest_llmeval.suite.config import Rule

Json = dict[str, Any]


def gate_between(earlier: StoredRun, later: StoredRun) -> Json:
    before = {run.name: run for run in restore_suites(earlier)}
    runs = [
        run
        for run in restore_suites(later)
        if run.name in before and before[run.name].kind.config.kind == run.kind.config.kind
    ]
    if not runs:
        raise ConfigError(
            f"{earlier.folder} and {later.folder} have no suite in common. Compare runs of the same suites."
        )
    troubles = list(later.report["troubles"])
    for run in runs:
        entries = {result.id: result for result in before[run.name].results}
        run.results = [replace(result, baseline=entries.get(result.id), critical=False) for result in run.results]
        run.has_baseline, run.removed = True, removed_cases(entries.values(), {result.case for result in run.results})
        run.kind.config = run.kind.config.model_copy(
            update={"gate": run.kind.config.baseline_rules or _default_rules(run)}
        )
        if any(result.baseline and not result.is_judged_like(result.baseline) for result in run.results):
            run.kind.config = run.kind.config.model_copy(update={"gate": {}})
            troubles.append(
                f"{run.name}: the two runs had different judges or judge prompts, so their scores do not compare. "
                f"`pytest --llmeval --llmeval-baseline={earlier.folder}` judges the earlier answers again."
            )
    alone = sorted(
        {suite["name"] for run in (earlier, later) for suite in run.report["suites"]} - {run.name for run in runs}
    )
    notices = [f"In one run only, and so not compared: {', '.join(alone)}."] if alone else []
    return build_report(runs, Conditions(), {"usage": [], "replay": None, "notices": notices, "troubles": troubles})


def _default_rules(run: SuiteRun) -> dict[str, list[Rule]]:
    """For a suite whose gate has no rule about a baseline: its leading scores must not regress."""
    scored = {name for result in run.results for name in result.scores}
    leading = run.kind.metrics()[: run.kind.headline]
    names = {
        metric.compared_by or metric.name
        for metric in leading
        if metric.compared_by or (metric.name in scored and metric.scale[1] < float("inf"))
    }
    return {name: [Rule(regression=True)] for name in sorted(names)}


def trends(runs: Sequence[StoredRun]) -> list[Json]:
    """For each suite and leading metric, each model's estimate in every run; None where it has none."""
    found: dict[tuple[str, str], dict[str, list[Json | None]]] = {}
    for at, run in enumerate(runs):
        for suite in run.report["suites"]:
            for metric in tables.leading_metrics(suite):
                for label, model in suite["models"].items():
                    if (estimate := model["metrics"].get(metric)) and estimate["value"] is not None:
                        found.setdefault((suite["name"], metric), {}).setdefault(label, [None] * len(runs))[at] = (
                            estimate
                        )
    return [{"suite": suite, "metric": metric, "models": models} for (suite, metric), models in found.items()]
