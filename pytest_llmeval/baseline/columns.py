"""Follows a column to its new name. Under two names, its edits would go unseen."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import TypeVar

from pytest_llmeval.core.text import fold
from pytest_llmeval.files.template import value_named
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.names import public_group
from pytest_llmeval.model.provenance import SIMULATED_USER
from pytest_llmeval.suite.suite import Suite

T = TypeVar("T")


def with_todays_columns(baseline: Baseline, suite: Suite) -> Baseline:
    names = _respelled_columns(baseline, suite) | _renamed_columns(baseline, suite)
    if not names:
        return baseline
    results = {}
    for key, result in baseline.results.items():
        inputs = _under(names, result.provenance.inputs or {})
        results[key] = replace(result, provenance=replace(result.provenance, inputs=inputs or None))
    return replace(baseline, results=results)


def _respelled_columns(baseline: Baseline, suite: Suite) -> dict[str, str]:
    """A prompt names the same column in another case."""
    shown = suite.config.columns_in_prompts(suite.place)
    today = {fold(name): name for name in shown}
    stored = {name for result in baseline.results.values() for name in result.provenance.inputs or ()}
    return {old: today[fold(old)] for old in stored - shown if fold(old) in today}


def _renamed_columns(baseline: Baseline, suite: Suite) -> dict[str, str]:
    stored: dict[str, set[str]] = {}
    for result in baseline.results.values():
        for name, value in (result.provenance.inputs or {}).items():
            stored.setdefault(name, set()).add(value)
    gone = stored.keys() - {SIMULATED_USER}
    for case in suite.cases:
        if not gone:
            return {}
        values = case.template_values()
        gone = {name for name in gone if name not in values and value_named(name, values) is None}

    today: dict[str, set[str]] = {}
    for case in suite.cases:
        for name, value in case.hashes_of(case.metadata.keys() - stored.keys()).items():
            today.setdefault(name, set()).add(value)
    newly_shown = (suite.config.columns_in_prompts(suite.place) - stored.keys()) & today.keys()
    if len(gone) == len(newly_shown) == 1:
        return {gone.pop(): newly_shown.pop()}
    renamed: dict[str, str] = {}
    for old in sorted(gone):
        shared = {new: len(values & stored[old]) for new, values in today.items() if new not in renamed.values()}
        if shared and 2 * max(shared.values()) > len(stored[old]):
            renamed[old] = max(sorted(shared), key=shared.__getitem__)
    return renamed


def with_todays_groups(baseline: Baseline, suite: Suite) -> Baseline:
    """For a column that a rule's `where` names. `baseline` has today's ids."""
    rules = baseline.terms.rules if baseline.terms else None
    before = {column for listed in (rules or {}).values() for rule in listed for column in rule.where}
    today = {column for _, rule in suite.policy.all_rules for column in rule.where}
    names = {}
    for old, new in product(sorted(before - today), sorted(today - before)):
        if _groups_alike(baseline, suite, old, new):
            names[old] = new
    if not (names and rules and baseline.terms):
        return baseline
    renamed = {}
    for metric, listed in rules.items():
        renamed[metric] = [rule.model_copy(update={"where": _under(names, rule.where)}) for rule in listed]
    results = {key: replace(was, groups=_under(names, was.groups)) for key, was in baseline.results.items()}
    return replace(baseline, results=results, terms=replace(baseline.terms, rules=renamed))


def _groups_alike(baseline: Baseline, suite: Suite, old: str, new: str) -> bool:
    groups = {case.id: case.groups() for case in suite.cases}
    staying = [was for was in baseline.results.values() if was.case in groups]
    has_any = any(old in was.groups for was in staying)
    return has_any and all(_values(was.groups, old) == _values(groups[was.case], new) for was in staying)


def _values(groups: Mapping[str, Sequence[str]], column: str) -> set[str]:
    return set(map(public_group, groups.get(column, ())))


def _under(names: Mapping[str, str], by_column: Mapping[str, T]) -> dict[str, T]:
    return {names.get(column, column): value for column, value in by_column.items()}
