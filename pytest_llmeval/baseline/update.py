"""Updates a baseline: it takes what was measured, and keeps the rest unless the suite no longer has it."""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from pytest_llmeval.baseline.drift import Accepted, Drift
from pytest_llmeval.baseline.find import stored_baseline
from pytest_llmeval.baseline.names import items_of, with_names
from pytest_llmeval.baseline.pair import pair
from pytest_llmeval.baseline.renames import renamed
from pytest_llmeval.baseline.setup import commit_at
from pytest_llmeval.formats.baseline import write_baseline
from pytest_llmeval.judge import editions
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.contract import Terms
from pytest_llmeval.model.metric import Source
from pytest_llmeval.model.pair import Match
from pytest_llmeval.model.provenance import Provenance
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.setup import Recorded
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.suite.suite import Suite

Results = dict[str, Result]


@dataclass
class Update:
    """What an update did. With nothing measured, it left the file as it was."""

    path: Path
    measured: int = 0
    added: int = 0
    edited: int = 0
    scored_differently: int = 0
    """By another judge or other checks than the results that they replace, so what changed in them is unknown."""
    removed: int = 0
    unscored: int = 0
    accepted: list[Accepted] = field(default_factory=list)
    attributes: Path | None = None
    """The .gitattributes that it changed."""


def update_baseline(suite: Suite, run: SuiteRun, keeps_other_models: bool) -> Update:
    path = suite.baseline_path
    stored = with_names(stored_baseline(suite), suite, items_of(run.results, suite))
    earlier = renamed(stored, suite).results
    measured = {result.id: result for result in run.results if _is_worth_keeping(result, earlier.get(result.id))}
    if not measured:
        return Update(path)

    concluded = sum(result.outcome != "unscored" for result in run.results)
    is_whole = concluded == run.info.total and not keeps_other_models
    placeholders = _placeholders(run.results, earlier)
    results = _still_wanted(earlier, run.results, is_whole) | placeholders | measured

    reviewed = _as_reviewed(suite, earlier, measured)
    pairs = [pair(results[name], reviewed[name]) for name in sorted(results.keys() & earlier.keys())]
    drift = Drift(pairs, [metric for metric in run.metrics.values() if metric.source is Source.SCORES])
    for name, best_scores in drift.best_scores.items():
        results[name] = replace(results[name], best_scores=best_scores)

    replaced = {paired.now.id: paired.match for paired in pairs if paired.now.id in measured}
    edited = {name for name, match in replaced.items() if match is Match.EDITED}
    unchanged = {name for name in replaced if _is_unchanged(earlier[name], results[name])}

    has_moved = len(replaced) > len(edited | unchanged)
    recorded = _record(run, stored.recorded, path, is_whole, has_moved)
    write_baseline(path, Baseline(suite.name, results, recorded, Terms(run.policy.rules, run.policy.max_unscored)))
    return Update(
        path,
        measured=len(measured),
        added=len(measured.keys() - earlier.keys()) if earlier else 0,
        edited=len(edited),
        scored_differently=sum(match is Match.SCORED_DIFFERENTLY for match in replaced.values()),
        removed=len(earlier.keys() - results.keys()),
        unscored=len(placeholders),
        accepted=_worth_listing(drift.accepted, suite, run),
        attributes=_let_git_merge(path),
    )


def _worth_listing(accepted: list[Accepted], suite: Suite, run: SuiteRun) -> list[Accepted]:
    """The changes in the kind's leading metrics, and in those that a rule names."""
    watched = {metric.name for metric in suite.kind.headline_metrics()}
    watched.update(run.policy.rules or ())
    return [change for change in accepted if change.metric in watched]


def _as_reviewed(suite: Suite, earlier: Results, measured: Results) -> Results:
    """As in the gate, today's labels hold for the old answers too, so that a reviewer's word is no drop."""
    reviewed = dict(earlier)
    if suite.labels:
        for name in measured.keys() & earlier.keys():
            reviewed[name] = deepcopy(earlier[name])
            suite.attach_label(reviewed[name])
    return reviewed


def _still_wanted(earlier: Results, results: list[Result], is_whole: bool) -> Results:
    """Only a whole run can show that an item is gone."""
    if not is_whole:
        return dict(earlier)
    present = {result.id for result in results}
    return {name: result for name, result in earlier.items() if name in present}


def _is_worth_keeping(result: Result, before: Result | None) -> bool:
    """A result that lacks a score never takes the place of one that was scored."""
    if not result.is_scored or not (result.answers or result.scores):
        return False
    return None not in result.scores.values() or before is None or before.outcome == "unscored"


def _placeholders(results: list[Result], earlier: Results) -> Results:
    """A new case that went unscored is listed all the same, so that later runs do not take it for an added one."""
    placeholders = {}
    for result in results:
        if result.outcome == "unscored" and result.id not in earlier and result.provenance.case:
            placeholders[result.id] = Result(
                result.suite,
                result.id,
                result.case,
                result.model,
                result.opponent,
                result.prompt,
                result.repeat,
                scores=dict.fromkeys(result.scores),
                groups=result.groups,
                provenance=Provenance(case=result.provenance.case, judge=result.provenance.judge),
            )
    return placeholders


def _is_unchanged(before: Result, now: Result) -> bool:
    return before.outcome == now.outcome and before.scores == now.scores


def _record(run: SuiteRun, before: Recorded, path: Path, is_whole: bool, has_moved: bool) -> Recorded:
    setup = run.info.setup if is_whole else before.setup | run.info.setup
    # Branches that only add or edit cases leave this line alone, and so do not conflict over it.
    is_same_edition = (before.edition or editions.FIRST) == run.info.edition
    if setup == before.setup and is_same_edition and not has_moved:
        return before
    return Recorded(datetime.now(UTC).date().isoformat(), commit_at(path.parent), setup, run.info.edition)


def _let_git_merge(path: Path) -> Path | None:
    """Without this, two branches that each add a case in one place conflict. Returns the file, if it was changed."""
    attributes = path.with_name(".gitattributes")
    written = attributes.read_bytes() if attributes.exists() else b""
    if b".baseline.json" in written:
        return None
    if written and not written.endswith(b"\n"):
        written += b"\n"
    attributes.write_bytes(written + b"*.baseline.json merge=union\n")
    return attributes
