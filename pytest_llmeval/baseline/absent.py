"""What a suite expected and a run does not have: cases that were deleted or deselected, and models that are gone."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from pytest_llmeval.kinds.base import Item
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.metric import PASS_RATE
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.suite_run import Absent
from pytest_llmeval.suite.suite import Suite


class Absences(NamedTuple):
    removed: list[Absent]
    deselected: list[Absent]
    former_models: list[str]
    former_prompts: list[str]
    cases: set[str]
    """The baseline's that the suite no longer has. Of battles, their questions."""
    is_part_of_tests: bool = False


def absences(suite: Suite, selected: Sequence[Item], total: int, baseline: Baseline) -> Absences:
    ran = {item.id for item in selected}
    is_part_of_tests = suite.is_tests and len(selected) < total
    if is_part_of_tests:
        left_out = _tests_left_out(suite, selected, baseline)
    else:
        left_out = [suite.blank_result(item) for item in suite.items if item.id not in ran]
    present = {case.id for case in suite.cases} | ran | {result.case for result in left_out}
    removed = removed_from(baseline, present)
    gone = cases_in(baseline.results.values()) - present
    if is_part_of_tests:  # the tests that did not run may be of any model
        return Absences(removed, _by_scope(left_out), [], [], gone, is_part_of_tests=True)

    items = suite.items or selected
    earlier = baseline.results.values()
    former_models = {result.model for result in earlier} - {*suite.models, *(item.model for item in items)}
    former_prompts = {result.prompt for result in earlier} - {item.prompt for item in items}
    return Absences(removed, _by_scope(left_out), _named(former_models), _named(former_prompts), gone)


def cases_in(results: Iterable[Result]) -> set[str]:
    cases = set()
    for result in results:
        cases.add(result.case)
        cases.update(bout.case for bout in result.bouts if bout.case)
    return cases


def removed_from(baseline: Baseline, present: Collection[str]) -> list[Absent]:
    return _by_scope(result for result in baseline.results.values() if result.case not in present)


def _named(names: Collection[str | None]) -> list[str]:
    return sorted(name for name in names if name)


def _tests_left_out(suite: Suite, selected: Sequence[Item], baseline: Baseline) -> list[Result]:
    """Only pytest knows a suite of tests' items, so they are told from its baseline and its cases."""
    ran = {item.id for item in selected}
    cases = {case.id for case in suite.cases}
    left_out = []
    for result in baseline.results.values():
        if result.id not in ran and (result.case in cases or not cases):
            left_out.append(result)
    asked = {item.case.id for item in selected if item.case}
    models = {item.model for item in selected}
    for case in suite.cases:
        if case.id not in asked:
            left_out += [suite.blank_result(Item(case.id, model, (PASS_RATE,), case)) for model in models]
    return left_out


def _by_scope(results: Iterable[Result]) -> list[Absent]:
    """A large suite has few scopes, and the report holds each once."""
    scopes: dict[str, Absent] = {}
    for result in results:
        knows_groups = bool(result.provenance.case) and not result.has_unknown_groups
        groups = result.groups if knows_groups else None
        scope = Absent([], result.model, result.prompt, result.opponent, list(result.scores), groups)
        scopes.setdefault(repr(scope), scope).cases.append(result.case)
    return list(scopes.values())
