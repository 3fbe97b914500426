"""Checks that stand on single cases, or that a column fills in. A suite's terms do not show when those go."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from pytest_llmeval.baseline.former import FormerExams
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.checking import SuiteChecks
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.contract import Loss, LossKind
from pytest_llmeval.model.names import is_a_part
from pytest_llmeval.model.provenance import AND_MARK
from pytest_llmeval.suite.suite import Suite

_FEWEST = 3
"""Fewer are edits of single cases, which need no ceremony while those still pass."""


def checks_taken_from_cases(
    baseline: Baseline, checks: SuiteChecks, present: Collection[str], already_lost: Collection[str]
) -> list[Loss]:
    """Each that most of its cases have lost, among those that are still `present`."""
    had = defaultdict(set)
    lost = defaultdict(set)
    for was in baseline.results.values():
        if was.case not in present:
            continue
        today = checks.by_case[was.case].fingerprints if was.case in checks.by_case else {}
        demands_today = set(AND_MARK.join(today.values()).split(AND_MARK))
        for name, fingerprint in (was.provenance.each_check or {}).items():
            had[name].add(was.case)
            if name not in today and not set(fingerprint.split(AND_MARK)) <= demands_today:
                lost[name].add(was.case)

    ungated = {check.name for check in baseline.terms.checks if not check.is_gated} if baseline.terms else set()
    losses = []
    for name in sorted(lost.keys() - ungated - set(already_lost)):
        if not is_a_part(name) and _are_most(lost[name], had[name]):
            losses.append(Loss(LossKind.CHECK_LOOSENED, name, now="gone from most of its cases"))
    return losses


def _are_most(lost: Collection[str], had: Collection[str]) -> bool:
    return len(lost) >= _FEWEST and 2 * len(lost) > len(had)


def checks_ungated_on_cases(baseline: Baseline, suite: Suite) -> list[Loss]:
    """Each of the cases' own that says `gate: false` now, and did not in the baseline."""
    if not (baseline.terms and baseline.terms.rules):
        return []
    ungated = {name for name in suite.checks.ungated_names if not is_a_part(name)} - set(baseline.terms.checks_by_name)
    exams = FormerExams(suite, baseline)
    lost: set[str] = set()
    for was in {result.case: result for result in baseline.results.values()}.values():
        names = (ungated - lost) & (was.provenance.each_check or {}).keys()
        if names and (former := exams.item_of(was, repeat=0)):
            checks = former.suite.checks
            lost |= names.intersection(checks.names).difference(checks.ungated_names)
    return [Loss(LossKind.CHECK_UNGATED, name) for name in sorted(lost)]


def is_only_reworded(loss: Loss, baseline: Baseline, checks: SuiteChecks) -> bool:
    """A check is written otherwise, as with a value in place of its column, and asks the same of every case."""
    if loss.kind is not LossKind.CHECK_LOOSENED:
        return False
    alike = []
    for was in baseline.results.values():
        recorded = (was.provenance.each_check or {}).get(loss.subject)
        if recorded and was.case in checks.by_case:
            alike.append(checks.by_case[was.case].fingerprints.get(loss.subject) == recorded)
    return bool(alike) and all(alike)


def metrics_taken_from_cases(baseline: Baseline, suite: Suite, already_lost: Collection[str]) -> list[Loss]:
    """Likewise of a kind's own that a rule reads, as when a column that it goes by is emptied."""
    today = {item.id: item for item in suite.items}
    losses = []
    for name in (suite.policy.rules or {}).keys() - {*suite.check_names, *already_lost}:
        had = [was for was in baseline.results.values() if name in was.scores and was.id in today]
        lost = {was.case for was in had if name not in today[was.id].metrics}
        is_an_items = any(name in item.metrics for item in suite.items)
        if is_an_items and _are_most(lost, {was.case for was in had}):
            losses.append(Loss(LossKind.CHECK_LOOSENED, name, now="gone from most of its cases"))
    return sorted(losses, key=lambda loss: loss.subject)


def critical_marks_taken(baseline: Baseline, cases: Sequence[Case]) -> list[Loss]:
    """All at once, as when their column is renamed."""
    marked = {result.case for result in baseline.results.values() if result.critical}
    has_lost_several = sum(case.id in marked for case in cases) > 1
    if has_lost_several and not any(case.critical for case in cases):
        return [Loss(LossKind.RULE_LOOSENED, "critical")]
    return []
