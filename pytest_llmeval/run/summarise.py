"""Builds report.json from suites' results, and suites back from a stored run."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from pytest_llmeval.core import plugins
from pytest_llmeval.gate.decision import SuiteRun
from pytest_llmeval.gate.gate import Conditions, SuiteStatus, decide
from pytest_llmeval.kinds.own_tests import KIND, OwnTestsKind
from pytest_llmeval.kinds.summary import summarise_suite
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.run.misses import causes_of, worst_misses
from pytest_llmeval.run.movement import moves_in
from pytest_llmeval.run.setup import since_baseline
from pytest_llmeval.run.store import FORMAT, StoredRun

_OF_LATER_RELEASES = ("deselected", "former", "audited", "file", "flags", "setup", "recorded")


def build_report(runs: Sequence[SuiteRun], conditions: Conditions, facts: dict[str, Any]) -> dict[str, Any]:
    """`facts` hold the usage and the notices."""
    decided = decide(runs, conditions)
    mixed = {row["model"]: row["versions"] for row in facts["usage"] if len(row["versions"]) > 1}
    notices = [
        *facts["notices"],
        *(remark for run in runs for remark in run.remarks),
        *(
            f"Warning: replies from '{label}' mix model versions ({', '.join(versions)}). "
            "Ask again with --llmeval-refresh=all."
            for label, versions in mixed.items()
        ),
    ]
    sources = Counter(answer.source for run in runs if run.models for answer in _answers(run))
    return {
        "format": FORMAT if any(map(_needs_format_2, runs)) else 1,
        "status": decided.status,
        "reasons": decided.reasons,
        "reach": decided.reach,
        "version": plugins.own_version(),
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "shard": conditions.shard,
        "updating": conditions.updating,
        "cut_short": conditions.cut_short,
        "passed_early": conditions.passed_early,
        "answers": {source: sources[source] for source in ("fresh", "stored", "replayed")},
        **facts,
        "notices": list(dict.fromkeys(notices)),
        "troubles": list(conditions.troubles),
        "suites": [_suite(run, suite) for run, suite in zip(runs, decided.suites, strict=True)],
    }


def _needs_format_2(run: SuiteRun) -> bool:
    return (
        bool(run.kind._check_names)
        or run.kind.config.top_up > 1
        or any(
            each.steps is not None or each.asked or each.context_ids or each.context_scores for each in _answers(run)
        )
    )


def _answers(run: SuiteRun) -> Iterator[Sample]:
    return iter({answer.name: answer for result in run.results for answer in result.answers}.values())


def _suite(run: SuiteRun, verdict: SuiteStatus) -> dict[str, Any]:
    config = run.kind.config
    summary: dict[str, Any] = {
        "name": run.name,
        "kind": config.kind,
        "status": verdict.status,
        "gated": config.gate is not None,
        "selected": len(run.results),
        "total": run.total,
        **summarise_suite(run.kind, run.results),
        "gates": [asdict(decision) for decision in verdict.gates],
        "problems": [asdict(decision) for decision in verdict.problems],
        "alone": [asdict(decision) for decision in verdict.alone],
        "causes": causes_of(run.results, run.models),
        "notices": run.notices,
        "model_names": run.models,
        "judges": run.judges,
        "has_baseline": run.has_baseline,
        "removed": run.removed,
        "deselected": run.deselected,
        "former": run.former,
        "not_checked": verdict.not_checked,
        "config": run.kind.stored_config(),
        "state": run.kind.state,
        "checks": list(run.kind._check_names),
        "exact_checks": list(run.kind._exact_checks),
        "audited": run.audited,
        "file": run.file,
        "flags": run.flags,
        "setup": run.setup,
        "recorded": run.recorded,
        "since_baseline": since_baseline(run),
    }
    moves = moves_in(summary, run.results)
    ways = Counter(move.way for move in moves.values())
    misses = worst_misses(run.results, moves, run.kind.metrics()[0].name)
    return {**summary, "worse": ways[-1], "better": ways[1], "misses": misses}


def restore_suites(stored: StoredRun) -> list[SuiteRun]:
    by_suite = defaultdict(list)
    for result in stored.results:
        by_suite[result.suite].append(result)
    runs = []
    for suite in stored.report["suites"]:
        kind = OwnTestsKind if suite["kind"] == KIND else plugins.load("kinds", suite["kind"], str(stored.folder))
        restored = kind(kind.config_type.model_validate(suite["config"]), suite["state"])
        restored._check_names, restored._exact_checks = suite.get("checks", ()), suite.get("exact_checks", ())
        details = [suite[name] for name in ("total", "notices", "model_names", "judges", "has_baseline", "removed")]
        later = {name: suite[name] for name in _OF_LATER_RELEASES if name in suite}
        runs.append(SuiteRun(suite["name"], restored, by_suite[suite["name"]], *details, **later))
    return runs
