"""What a suite expected and a run does not have: cases that were deleted or deselected, and models that are gone."""

from collections.abc import Collection, Iterable, Sequence

from pytest_llmeval.kinds.base import Item
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.result import Result
from pytest_llmeval.run.baseline_file import Entries
from pytest_llmeval.run.own_tests import METRIC
from pytest_llmeval.suite.suite import Suite


def absent_from(suite: Suite, selected: Sequence[Item], total: int, baseline: Entries) -> Json:
    """As keywords of a SuiteRun."""
    ran = {item.id for item in selected}
    left_out = [suite.blank_result(item) for item in suite.items if item.id not in ran]
    cases = {case.id for case in suite.cases}
    if suite.is_tests and len(selected) < total:  # only pytest knows its items, so they are told from what is known
        left_out = [each for each in baseline.values() if each.id not in ran and (each.case in cases or not cases)]
        asked = {item.case.id for item in selected if item.case}
        left_out += [
            suite.blank_result(Item(case.id, model, (METRIC,), case))
            for case in suite.cases
            for model in {item.model for item in selected}
            if case.id not in asked
        ]
    items = suite.items or selected
    current: dict[str, set[str | None]] = {
        "model": {*suite.models, *(item.model for item in items)},
        "prompt": {item.prompt for item in items},
    }
    former = {
        what: sorted({getattr(each, what) for each in baseline.values()} - names) for what, names in current.items()
    }
    is_known = not suite.is_tests or len(selected) == total
    return {
        "removed": removed_cases(baseline.values(), cases | ran | {result.case for result in left_out}),
        "deselected": _grouped(left_out),
        "former": {what: names for what, names in former.items() if names and all(names) and is_known},
    }


def removed_cases(entries: Iterable[Result], cases: Collection[str]) -> list[Json]:
    return [{"case": entry.case, **_scope(entry)} for entry in entries if entry.case not in cases]


def _scope(result: Result) -> Json:
    groups = None if result.data.get("ungrouped") or not result.case_version else result.groups
    names = {"model": result.model, "opponent": result.opponent, "prompt": result.prompt}
    return {**names, "metrics": list(result.scores), "groups": groups}


def _grouped(results: Sequence[Result]) -> list[Json]:
    """A large suite has few scopes, and the report holds each once."""
    grouped: dict[str, Json] = {}
    for result in results:
        scope = _scope(result)
        grouped.setdefault(repr(scope), {**scope, "cases": []})["cases"].append(result.case)
    return list(grouped.values())
