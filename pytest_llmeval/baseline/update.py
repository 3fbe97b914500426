"""Updates a baseline: it takes what was measured, and keeps the rest unless the suite no longer has it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from pytest_llmeval.baseline.accept import (
    acceptance_of,
    fallen_cases,
    lost_scores,
    still_owing,
    with_raises_as_misses,
)
from pytest_llmeval.baseline.drift import Shift, shifts_in
from pytest_llmeval.baseline.former import as_stored
from pytest_llmeval.baseline.git import has_private_prompts, prepare_git
from pytest_llmeval.baseline.setup import as_committed, commit_at
from pytest_llmeval.formats.baseline import write_baseline
from pytest_llmeval.judge import editions
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.contract import Acceptance, Loss, Measure
from pytest_llmeval.model.names import first_try_of, stands_for_a_text
from pytest_llmeval.model.pair import Match
from pytest_llmeval.model.result import Result, place_of
from pytest_llmeval.model.setup import Recorded
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.suite.suite import Suite

Results = dict[str, Result]


@dataclass
class Update:
    """What an update did. With nothing measured, it left the files as they were."""

    path: Path
    measured: int = 0
    added: int = 0
    edited: int = 0
    removed: int = 0
    unscored: int = 0
    shifts: list[Shift] = field(default_factory=list)
    """Those worth telling of."""
    acceptance: Acceptance | None = None
    is_mixed: bool = False
    """It could not have all its rounds, so the baseline keeps further tries from before."""
    has_nothing_to_accept: bool = False
    unaccepted: Sequence[Loss] = ()
    """What it took from the contract."""


def update_baseline(suite: Suite, run: SuiteRun, own: Baseline, reason: str | None, keeps_other_models: bool) -> Update:
    """`own` is what the files hold, under today's names. With a `reason`, the losses are accepted."""
    earlier = own.results
    # So few can have passed the gate, and would then fail every later change. More may be an outage.
    are_few = sum(result.has_raised for result in run.results) <= run.policy.max_unscored * len(run.results)
    if reason is not None or are_few:
        run = with_raises_as_misses(run)
    measured = {result.id: result for result in run.results if _is_worth_keeping(result, earlier.get(result.id))}
    if not measured:
        return Update(suite.baseline_path)

    first_round = [result for result in run.results if not run.policy.is_further_try(result.repeat)]
    is_all_concluded = all(result.outcome != "unscored" for result in first_round)
    is_whole = is_all_concluded and len(run.results) == run.info.total and not keeps_other_models
    placeholders = _placeholders(first_round, earlier)
    kept = _still_wanted(earlier, run.results) if is_whole else earlier
    current = _less_outdated_tries(kept, measured, run)
    results = (current if run.info.has_all_its_rounds else kept) | placeholders | measured

    contract = run.info.contract
    shifts = list(shifts_in(run, dict(contract.drift) if contract.is_with_base else own.drift))
    fallen = fallen_cases(earlier, shifts)
    baseline = replace(
        own,
        suite=suite.name,
        recorded=_record(run, own, suite.baseline_path, is_whole, any(map(_has_moved, shifts))),
        terms=suite.terms,
        unaccepted=still_owing(own, run),
        drift=_drift(own, shifts),
        cases=_cases(suite, own, measured, results),
        prompts=suite.config.prompts_in_full(suite.place),
        conflicts=() if is_whole else own.conflicts,
    )
    is_prompt_private = has_private_prompts(suite)
    recorded = replace(baseline.recorded, setup=as_committed(baseline.recorded.setup, is_prompt_private))
    baseline = replace(baseline, recorded=recorded, prompts=() if is_prompt_private else baseline.prompts)
    update = Update(
        suite.baseline_path,
        measured=len(measured),
        added=_count_items(measured.keys() - earlier.keys(), measured, run) if earlier else 0,
        edited=sum(pair.match is Match.EDITED and pair.now.id in measured for pair in run.pairs),
        removed=_count_items(earlier.keys() - results.keys(), earlier, run),
        unscored=len(placeholders),
        is_mixed=not run.info.has_all_its_rounds and len(current) < len(kept),
        shifts=_worth_listing(shifts, suite),
    )
    losses = [*baseline.unaccepted, *lost_scores(shifts, fallen)]
    if reason is None:
        update.unaccepted = [loss for loss in baseline.unaccepted if loss not in own.unaccepted]
    elif losses:
        update.acceptance = acceptance_of(reason, losses)
        baseline = replace(baseline, acceptances=[*own.acceptances, update.acceptance], unaccepted=(), drift={})
        for result in measured.values():
            fallen.pop(place_of(result), None)
    else:
        update.has_nothing_to_accept = not contract.is_with_base

    marked = {name: replace(result, best_scores=fallen.get(place_of(result))) for name, result in results.items()}
    has_texts_as_labels = any(stands_for_a_text(result.model) for result in results.values())
    run.info.notices.extend(prepare_git(suite, is_prompt_private, has_texts_as_labels))
    write_baseline(suite.baseline_path, replace(baseline, results=marked))
    return update


def _has_moved(shift: Shift) -> bool:
    return any(means.before != means.now for means in shift.cases.values())


def _worth_listing(shifts: list[Shift], suite: Suite) -> list[Shift]:
    """The changes in the kind's leading metrics, in its checks, and in whatever a rule names."""
    watched = {*suite.check_names, *(suite.policy.rules or ())}
    watched.update(metric.compared_by or metric.name for metric in suite.kind.headline_metrics())
    return [shift for shift in shifts if shift.metric.name in watched and (shift.drift or _has_moved(shift))]


def _drift(own: Baseline, shifts: Sequence[Shift]) -> dict[Measure, float]:
    drift = own.drift | {shift.measure: round(shift.drift, 9) for shift in shifts}
    return {measure: size for measure, size in drift.items() if size}


def _cases(suite: Suite, own: Baseline, measured: Results, results: Results) -> dict[str, Json]:
    asked = {result.case for result in measured.values()}
    staying = {result.case for result in results.values()}
    kept = {name: row for name, row in own.cases.items() if name in staying}
    return kept | {case.id: as_stored(case) for case in suite.cases if case.id in asked}


def _still_wanted(earlier: Results, results: list[Result]) -> Results:
    """Only a whole run can show that an item is gone."""
    present = {result.id for result in results}
    return {
        name: was for name, was in earlier.items() if not present.isdisjoint((name, first_try_of(name, was.repeat)))
    }


def _less_outdated_tries(earlier: Results, measured: Results, run: SuiteRun) -> Results:
    """Those beyond this run's rounds were another system's."""
    tries = run.info.rounds * run.policy.repeats
    return {
        name: was
        for name, was in earlier.items()
        if was.repeat < tries or first_try_of(name, was.repeat) not in measured
    }


def _count_items(names: Iterable[str], results: Results, run: SuiteRun) -> int:
    return sum(not run.policy.is_further_try(results[name].repeat) for name in names)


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
            placeholders[result.id] = replace(result, scores=dict.fromkeys(result.scores), answers=[], timeouts=None)
    return placeholders


def _record(run: SuiteRun, own: Baseline, path: Path, is_whole: bool, has_moved: bool) -> Recorded:
    before = own.recorded
    if own.results and not before.setup and not is_whole:
        return before  # a setup has to account for all the results
    setup = run.info.setup if is_whole else before.setup | run.info.setup
    is_same_edition = (before.edition or editions.FIRST) == run.info.edition
    if setup == before.setup and is_same_edition and not has_moved:
        return before
    return Recorded(datetime.now(UTC).date().isoformat(), commit_at(path.parent), setup, run.info.edition)
