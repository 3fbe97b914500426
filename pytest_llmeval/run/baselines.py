"""The baselines of a run's suites, under the names that everything has today."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_llmeval.baseline.absent import Absences
from pytest_llmeval.baseline.accept import reason_for_removal
from pytest_llmeval.baseline.answer_key import answers_in_prompts
from pytest_llmeval.baseline.case_checks import is_only_reworded, losses_on_cases
from pytest_llmeval.baseline.columns import with_todays_groups
from pytest_llmeval.baseline.contract import (
    acceptances_since,
    broken_since,
    conflicts_in,
    contract_with,
    dropped_cases,
    fallen_below,
    kept_by,
    promises_beyond,
    rescored_cases,
    stranded_cases,
    systems_in,
    with_renamed_checks,
    with_replacements,
)
from pytest_llmeval.baseline.find import find_baselines, readable_baseline, stored_baseline
from pytest_llmeval.baseline.git import ignores_answers, leaks_in_baseline
from pytest_llmeval.baseline.names import with_names
from pytest_llmeval.baseline.renames import relabelled, renamed
from pytest_llmeval.baseline.setup import models_now_saved
from pytest_llmeval.baseline.terms import Names, Scope, taken_from
from pytest_llmeval.formats.baseline import read_baseline
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.contract import Contract, Kept, Loss, LossKind
from pytest_llmeval.run.options import RunOptions
from pytest_llmeval.run.order import Entry
from pytest_llmeval.suite.suite import Suite


@dataclass(frozen=True)
class Baselines:
    compared: dict[Suite, Baseline] = field(default_factory=dict)
    own: dict[Suite, Baseline] = field(default_factory=dict)
    """Those beside the suites. Without --llmeval-baseline, they hold the same scores."""
    removed_suites: Sequence[Path] = ()
    """The places of the baselines of those that only the base branch has."""
    deleted: Collection[Suite] = ()
    """Those whose baseline only the base branch has."""
    are_of_a_checkout: bool = False


def load_baselines(suites: list[Suite], selected: Sequence[Entry], options: RunOptions) -> Baselines:
    found = find_baselines(suites, options.baseline, options.out) if options.baseline else None
    baselines = Baselines()
    if found:
        baselines = Baselines({}, {}, found.removed_suites, found.deleted, found.is_a_checkout)
    has_lost_a_suite = any(map(reason_for_removal, baselines.removed_suites))
    for suite in suites:
        items = [entry.item for entry in selected if entry.suite is suite]
        # A damaged one that this run needs is reported before anything is paid for.
        is_needed = options.updating or (suite.is_compared and not found)
        own = stored_baseline(suite) if is_needed else readable_baseline(suite, suite.baseline_path)
        suite.notices += leaks_in_baseline(suite)
        baselines.own[suite] = baselines.compared[suite] = _as_named_today(own, suite, items)
        if found:
            base = _as_named_today(found.baselines[suite], suite, items)
            present = _cases_today(suite, items)
            baselines.compared[suite] = with_replacements(base, baselines.own[suite], present, has_lost_a_suite)
        elif options.updating and own.results and ignores_answers(suite):
            # An acceptance has to cover the losses that CI will see, which has no old answers to excuse them.
            committed = read_baseline(suite.baseline_path, has_answers=False)
            baselines.compared[suite] = _as_named_today(committed, suite, items)
    return baselines


def _as_named_today(baseline: Baseline, suite: Suite, items: list[Item]) -> Baseline:
    fingerprints = {case: checks.fingerprints for case, checks in suite.checks.by_case.items()}
    named = with_todays_groups(with_names(baseline, suite, items), suite)
    named = with_renamed_checks(named, suite.terms, fingerprints)
    if suite.is_tests:
        return relabelled(named, {item.id: item.model for item in items})
    return renamed(named, suite)


def contract_of(
    suite: Suite, baselines: Baselines, selected: list[Item], absent: Absences, options: RunOptions
) -> Contract:
    baseline = baselines.compared[suite]
    own = baselines.own[suite]
    items = suite.items or selected
    scope = _scope(suite, items)
    # A flag may have chosen other models, the selection may have left some tests out, and battles may pick their own.
    knows_systems = not (options.overrides.labels or absent.is_part_of_tests) and all(item.model for item in items)
    contract = contract_with(baseline, suite.terms, scope, systems_in(items) if knows_systems else None, absent.cases)
    if contract.is_binding:
        contract.answers_in_prompts = answers_in_prompts(suite)
        contract.losses = [loss for loss in contract.losses if not is_only_reworded(loss, baseline, suite.checks)]
        already_lost = [loss.subject for loss in contract.losses]
        contract.losses += losses_on_cases(baseline, suite, already_lost, knows_items=not options.overrides.labels)
        for label in models_now_saved(suite, baseline.recorded.setup):
            if label not in options.overrides.models:
                contract.losses.append(Loss(LossKind.SYSTEM_SAVED, model=label))
    contract.kept = kept = kept_by(own, selected, suite.terms, scope)
    kept.has_removed_cases = not absent.is_part_of_tests and _has_removed_cases(own, suite, items)
    kept.has_edited_cases = _has_edited_cases(own, suite, selected)
    if options.baseline:
        _set_beside_base(contract, kept, baseline, own, suite, scope)
        kept.is_deleted = suite in baselines.deleted
        kept.dropped_cases = len(dropped_cases(baseline, own, suite.cases)) if baselines.are_of_a_checkout else 0
    if contract.is_binding and not options.updating:
        contract.losses += conflicts_in(own, LossKind.CASE_CONFLICTED)
    return contract


def _cases_today(suite: Suite, items: Sequence[Item]) -> set[str]:
    """A test without `cases` is a case by itself."""
    return {case.id for case in suite.cases} | {item.id for item in items}


def _has_removed_cases(own: Baseline, suite: Suite, items: Sequence[Item]) -> bool:
    present = _cases_today(suite, items)
    return any(not result.bouts and result.case not in present for result in own.results.values())


def _has_edited_cases(own: Baseline, suite: Suite, items: Sequence[Item]) -> bool:
    for item in items:
        recorded = own.results[item.id].provenance if item.id in own.results else None
        if not (item.case and recorded and recorded.case):
            continue
        checks = suite.checks.of(item.case)
        has_other_checks = checks and recorded.each_check and recorded.each_check != checks.fingerprints
        if has_other_checks or recorded.case != item.case.version():
            return True
    return False


def _set_beside_base(contract: Contract, kept: Kept, base: Baseline, own: Baseline, suite: Suite, scope: Scope) -> None:
    contract.is_with_base = True
    contract.acceptances = acceptances_since(base.acceptances, own.acceptances)
    kept.broken_since_accepted = broken_since(contract.acceptances, own)
    recorded = own.terms or suite.terms
    has_other_terms = base.terms and (
        taken_from(base.terms, recorded, scope) or taken_from(recorded, base.terms, scope)
    )
    kept.is_rewritten = bool(has_other_terms) or own.results != base.results or bool(base.borrowed)
    kept.stranded = stranded_cases(base, own, suite.cases)
    kept.rescored_cases = rescored_cases(base, own)
    kept.promises = promises_beyond(base, own)
    kept.fallen = fallen_below(base, own)
    if contract.is_binding:
        contract.losses += conflicts_in(base, LossKind.BASE_CONFLICTED)


def _scope(suite: Suite, items: Sequence[Item]) -> Scope:
    former_models = {model.options.was: label for label, model in suite.models.items() if model.options.was}
    models = Names({*suite.models, *(item.model for item in items)}, former_models)
    prompts = Names({item.prompt for item in items if item.prompt}, suite.former_prompts)
    return Scope(suite.metrics, models, prompts)
