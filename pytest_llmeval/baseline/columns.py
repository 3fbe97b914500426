"""Follows a column that reached the system to its new name. Under two names, its edits would go unseen."""

from dataclasses import replace

from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.provenance import SIMULATED_USER
from pytest_llmeval.suite.suite import Suite


def with_todays_columns(baseline: Baseline, suite: Suite) -> Baseline:
    names = _renamed_columns(baseline, suite)
    if not names:
        return baseline
    results = {}
    for key, result in baseline.results.items():
        inputs = {names.get(name, name): value for name, value in (result.provenance.inputs or {}).items()}
        results[key] = replace(result, provenance=replace(result.provenance, inputs=inputs or None))
    return replace(baseline, results=results)


def _renamed_columns(baseline: Baseline, suite: Suite) -> dict[str, str]:
    stored: dict[str, set[str]] = {}
    for result in baseline.results.values():
        for name, value in (result.provenance.inputs or {}).items():
            stored.setdefault(name, set()).add(value)
    gone = stored.keys() - {SIMULATED_USER}
    for case in suite.cases:
        if not gone:
            return {}
        gone -= case.template_values().keys()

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
