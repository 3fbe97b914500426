"""Sets a suite beside its baseline's contract, before any of its results is in."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import TypeVar

from pytest_llmeval.baseline.exams import demands_in
from pytest_llmeval.baseline.former import as_stored
from pytest_llmeval.baseline.terms import Scope, renamed_checks, renamed_parts, taken_from
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.metrics.systems import mean_scores, scores_vary
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.contract import Acceptance, Contract, Kept, Loss, LossKind, Measure, Terms, accepted_cases
from pytest_llmeval.model.metric import Source
from pytest_llmeval.model.names import public_case
from pytest_llmeval.model.result import Result

T = TypeVar("T")
_REMOVALS = {LossKind.SYSTEM_REMOVED, LossKind.CASE_REMOVED, LossKind.CASE_REPLACED}
System = tuple[str, str]
"""A model, and a prompt or ""."""
Fingerprints = Mapping[str, Mapping[str, str]]
"""Today's, by case and then by check."""


def contract_with(
    baseline: Baseline, terms: Terms, scope: Scope, systems: Collection[System] | None, removed: Collection[str]
) -> Contract:
    """`systems` are the suite's, or None if this run does not tell. `removed` are the cases that it has lost."""
    promised = baseline.terms or terms
    contract = Contract(is_binding=promised.is_binding, had_no_gate=promised.rules is None)
    recorded = _metrics_in(baseline.results.values())
    if recorded:
        scores = [name for name, metric in scope.metrics.items() if metric.source is Source.SCORES]
        contract.new_metrics = [name for name in scores if name not in recorded]
    if not contract.is_binding:
        return contract

    contract.drift = list(baseline.drift.items())
    contract.losses = taken_from(promised, terms, scope)
    if systems is not None:
        for model, prompt in sorted(systems_in(baseline.results.values()) - set(systems)):
            contract.losses.append(Loss(LossKind.SYSTEM_REMOVED, model=model, prompt=prompt))
    contract.removed = sorted(_scored_cases(baseline.results.values()).intersection(removed))
    return contract


def conflicts_in(baseline: Baseline, kind: LossKind) -> list[Loss]:
    cases: dict[str, float | str] = dict.fromkeys(map(public_case, baseline.conflicts), "")
    return [Loss(kind, cases=cases)] if cases else []


def _metrics_in(results: Iterable[Result]) -> set[str]:
    names: set[str] = set()
    for result in results:
        names.update(result.scores)
    return names


def systems_in(results: Iterable[Result | Item]) -> set[System]:
    systems = set()
    for result in results:
        systems.add((result.model, result.prompt or ""))
        if result.opponent:
            systems.add((result.opponent, result.prompt or ""))
    return systems


def _scored_cases(results: Iterable[Result]) -> set[str]:
    cases: set[str] = set()
    for result in results:
        if result.bouts:
            cases.update(bout.case for bout in result.bouts)
        elif result.is_scored:
            cases.add(result.case)
    return cases


def kept_by(own: Baseline, selected: Sequence[Item], terms: Terms, scope: Scope) -> Kept:
    """`own` is the baseline beside the suite."""
    scored = [result for result in own.results.values() if result.is_scored]
    return Kept(
        means=list(mean_scores(scored).items()),
        systems=sorted(systems_in(scored)),
        lacks_items=any(item.id not in own.results for item in selected),
        varies=scores_vary(scored),
        has_unscored=any(result.outcome == "unscored" for result in own.results.values()),
        lacks_terms=own.terms is not None and bool(taken_from(terms, own.terms, scope) or _lacks_checks(own, terms)),
        acceptances=list(own.acceptances),
        drift=list(own.drift.items()),
    )


def _lacks_checks(own: Baseline, terms: Terms) -> bool:
    recorded = own.terms.checks if own.terms else ()
    is_all_readable = all(check.entry for check in recorded)
    if is_all_readable and any(check not in recorded for check in terms.checks):
        return True
    return not _metrics_in(own.results.values()).issuperset(check.name for check in terms.checks)


def acceptances_since(base: Sequence[Acceptance], own: Sequence[Acceptance]) -> list[Acceptance]:
    """One that the base branch has too was for another change."""
    earlier = {acceptance.id for acceptance in base}
    return [acceptance for acceptance in own if acceptance.id not in earlier]


def with_replacements(base: Baseline, own: Baseline, present: Collection[str], has_lost_a_suite: bool) -> Baseline:
    """What takes the place of an accepted removal is not simply new: it must keep the scores that were accepted.

    Only the `present` cases take a place. A merge may leave the lines of others, which the base has deleted.
    """
    kinds: set[LossKind] = set()
    for acceptance in acceptances_since(base.acceptances, own.acceptances):
        kinds.update(loss.kind for loss in acceptance.losses)
    is_replacing = bool(kinds & _REMOVALS) if base.results else has_lost_a_suite
    if not is_replacing:
        return base
    replacements = {}
    for name, result in own.results.items():
        if result.case in present or result.bouts:
            replacements[name] = replace(result, scores=result.scores | (result.best_scores or {}))
    return replace(base, results=replacements | base.results, recorded=base.recorded if base.results else own.recorded)


def with_renamed_checks(baseline: Baseline, terms: Terms, fingerprints: Fingerprints) -> Baseline:
    names = renamed_checks(baseline.terms, terms) if baseline.terms else {}
    names = _by_their_fingerprints(baseline, terms, fingerprints, taken=names.values()) | names
    if baseline.terms:
        names |= renamed_parts(baseline.terms, terms, names)
    if not baseline.terms or not names:
        return baseline
    results = {}
    for key, result in baseline.results.items():
        best_scores = result.best_scores and _renamed(result.best_scores, names)
        results[key] = replace(result, scores=_renamed(result.scores, names), best_scores=best_scores)
        if result.provenance.each_check:
            each_check = _renamed(result.provenance.each_check, names)
            results[key].provenance = replace(result.provenance, each_check=each_check)
    checks = [replace(check, name=names.get(check.name, check.name)) for check in baseline.terms.checks]
    rules = baseline.terms.rules and _renamed(baseline.terms.rules, names)
    return replace(
        baseline,
        results=results,
        terms=replace(baseline.terms, rules=rules, checks=checks),
        drift={at._replace(metric=names.get(at.metric, at.metric)): size for at, size in baseline.drift.items()},
    ).with_losses(lambda loss: replace(loss, subject=names.get(loss.subject, loss.subject)))


def _by_their_fingerprints(
    baseline: Baseline, terms: Terms, today: Fingerprints, taken: Collection[str]
) -> dict[str, str]:
    """Those go by a column's values, and so hold where the column and the answer's key are renamed with the check."""
    before = baseline.terms.checks_by_name.keys() if baseline.terms else set()
    gone = before - terms.checks_by_name.keys()
    new = terms.checks_by_name.keys() - before - set(taken)
    agreeing: Counter[tuple[str, str]] = Counter()
    results = [result for result in baseline.results.values() if result.case in today] if gone and new else []
    for result in results:
        was = result.provenance.each_check or {}
        now = today[result.case]
        for old, name in product(gone & was.keys(), new & now.keys()):
            agreeing[old, name] += demands_in(now[name]) == demands_in(was[old])
    return {old: name for (old, name), count in agreeing.items() if 2 * count > len(results)}


def _renamed(by_name: Mapping[str, T], names: Mapping[str, str]) -> dict[str, T]:
    return {names.get(name, name): value for name, value in by_name.items()}


def promises_beyond(base: Baseline, own: Baseline) -> list[tuple[Measure, list[str]]]:
    """New or edited cases and checks, and gains, have no such score in the base. Later changes will be held to it.

    Nor has a case whose loss the change has accepted, since the base's score no longer binds it.
    """
    accepted = accepted_cases(acceptances_since(base.acceptances, own.acceptances))
    is_full: dict[Measure, dict[str, bool]] = defaultdict(dict)
    known = {(result.model, result.prompt, result.case): result for result in base.results.values()}
    for result in own.results.values():
        was = known.get((result.model, result.prompt, result.case))
        scores = was.scores if was and result.provenance.is_same_exam(was.provenance) else {}
        for metric, score in result.scores.items():
            if scores.get(metric) != 1 or public_case(result.case) in accepted:
                by_case = is_full[Measure(result.model, result.prompt or "", metric)]
                by_case[result.case] = score == 1 and by_case.get(result.case, True)
    return [(measure, [case for case, full in cases.items() if full]) for measure, cases in is_full.items()]


def broken_since(acceptances: Sequence[Acceptance], own: Baseline) -> list[str]:
    """The cases whose edit was accepted while they passed. The base cannot show their fall, but an update has."""
    edits = [loss for each in acceptances for loss in each.losses if loss.kind is LossKind.CASE_EDITED]
    accepted = {case for loss in edits for case in loss.cases}
    results = [result for result in own.results.values() if public_case(result.case) in accepted]
    best = {(result.model, result.prompt or "", result.case): result.best_scores or {} for result in results}
    broken = set()
    for (measure, case), scores in _scores_by_case(results).items():
        if best[measure.model, measure.prompt, case].get(measure.metric) == 1 and set(scores) == {0}:
            broken.add(case)
    return sorted(broken)


def fallen_below(base: Baseline, own: Baseline) -> list[tuple[Measure, list[str]]]:
    """Each always passed at the base, and has missed in several tries of the change's update."""
    in_the_base = _scores_by_case(base.results.values())
    fallen = defaultdict(list)
    for (measure, case), scores in _scores_by_case(own.results.values()).items():
        if len(scores) > 1 and set(scores) == {0} and set(in_the_base.get((measure, case), ())) == {1}:
            fallen[measure].append(case)
    return list(fallen.items())


def _scores_by_case(results: Iterable[Result]) -> dict[tuple[Measure, str], list[float | None]]:
    scores = defaultdict(list)
    for result in results:
        for metric, score in result.scores.items():
            scores[Measure(result.model, result.prompt or "", metric), result.case].append(score)
    return scores


def stranded_cases(base: Baseline, own: Baseline, cases: Sequence[Case]) -> list[str]:
    """Those with a pass to lose, which the change has edited or removed, and its baseline has as they were."""
    if not base.borrowed:
        return []
    today = {case.id: as_stored(case) for case in cases if case.id in base.borrowed}
    stranded = set()
    recorded_anew = set()
    for name, result in own.results.items():
        if name not in base.results:
            continue
        has_changed = result.case in base.borrowed and today.get(result.case) != base.cases.get(result.case)
        if result.provenance != base.results[name].provenance:
            recorded_anew.add(result.case)
        elif has_changed and result.outcome == "good":
            stranded.add(result.case)
    # The lines of a new prompt may stand in the base as replacements, and so are always alike.
    return sorted(stranded - recorded_anew)


def dropped_cases(base: Baseline, own: Baseline, cases: Sequence[Case]) -> set[str]:
    """As when a conflict is settled by taking the older file. One that is still in conflict is told so."""
    if own.conflicts or not own.results:
        return set()
    lacking = {result.case for result in base.results.values() if result.is_scored} - {
        result.case for result in own.results.values()
    }
    return lacking & {case.id for case in cases}


def rescored_cases(base: Baseline, own: Baseline) -> list[str]:
    rescored = set()
    for name in own.results.keys() & base.results.keys():
        ours = own.results[name]
        theirs = base.results[name]
        if ours.scores != theirs.scores or not ours.provenance.is_same_exam(theirs.provenance):
            rescored.add(ours.case)
    return sorted(rescored)
