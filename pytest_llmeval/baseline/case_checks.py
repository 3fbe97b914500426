"""What single cases are held to: their own checks, the columns that fill in the suite's, and the rules that cover them.

A suite's terms show none of that. To ease one case is an edit, which needs no ceremony while the case still passes.
To ease most of them alike is to loosen the suite.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from statistics import mode
from typing import NamedTuple

from pytest_llmeval.baseline.former import FormerExams
from pytest_llmeval.baseline.terms import is_split, rule_in_writing
from pytest_llmeval.checks.strictness import loosenings
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.checking import CaseChecks, SuiteChecks
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.contract import Loss, LossKind
from pytest_llmeval.model.names import is_a_part
from pytest_llmeval.model.provenance import AND_MARK
from pytest_llmeval.model.result import Result
from pytest_llmeval.suite.suite import Suite

_FEWEST = 3
"""Fewer are edits of single cases."""
_GONE = "gone from most of its cases"
_LOOSER = "on most of its cases"
_NO_CHECKS = CaseChecks([], [])


class _Term(NamedTuple):
    """One thing that a case was held to."""

    kind: LossKind
    subject: str
    now: str | None
    """What has become of it. None if it still holds."""


def losses_on_cases(baseline: Baseline, suite: Suite, already_lost: Collection[str], knows_items: bool) -> list[Loss]:
    """Among the cases that stay. Without `knows_items`, a flag has chosen other models than the baseline's."""
    exams = FormerExams(suite, baseline)
    today = {case.id: case for case in suite.cases}
    recorded = {result.case: result for result in baseline.results.values() if result.case in today}
    terms: list[_Term] = []
    for name, was in recorded.items():
        terms += _checks_of(was, suite, exams)
        terms += _rules_over(was, today[name], baseline, suite)
    if knows_items:
        terms += _metrics_of_the_kind(baseline, suite)

    excused = {*already_lost, *_checks_that_bind_no_case(baseline, suite)}
    losses = list(_lost_by_most([term for term in terms if term.subject not in excused]))
    return losses + _checks_ungated(baseline, recorded.values(), suite, exams) + _marks(baseline, suite)


def _checks_that_bind_no_case(baseline: Baseline, suite: Suite) -> Iterator[str]:
    """Those of the suite's that were not gated, or that live on under other names."""
    if baseline.terms:
        for check in baseline.terms.checks:
            if not check.is_gated or is_split(check.name, baseline.terms, suite.terms):
                yield check.name


def _lost_by_most(terms: Collection[_Term]) -> Iterator[Loss]:
    held = Counter(term.subject for term in terms)
    lost = defaultdict(list)
    for term in terms:
        if term.now:
            lost[term.subject].append(term)
    for subject, of_subject in lost.items():
        if len(of_subject) >= _FEWEST and 2 * len(of_subject) > held[subject]:
            usual = mode(of_subject)
            yield Loss(usual.kind, subject, now=usual.now or "")


def _checks_of(was: Result, suite: Suite, exams: FormerExams) -> Iterator[_Term]:
    today = suite.checks.by_case.get(was.case, _NO_CHECKS)
    demanded = set(AND_MARK.join(today.fingerprints.values()).split(AND_MARK))
    for name, fingerprint in (was.provenance.each_check or {}).items():
        if is_a_part(name):
            continue
        if demanded.issuperset(fingerprint.split(AND_MARK)):
            now = None
        elif name not in today.fingerprints:
            now = _GONE
        else:
            now = _LOOSER if _is_only_looser(name, exams.checks_of(was), today) else None
        yield _Term(LossKind.CHECK_LOOSENED, name, now)


def _is_only_looser(name: str, former: CaseChecks | None, today: CaseChecks) -> bool:
    """Other phrases in the place of the old are a new label, and the old exam shows whether that hides a loss."""
    before = (former or _NO_CHECKS).entries_named(name)
    now = today.entries_named(name)
    return bool(loosenings(before, now)) and not loosenings(now, before)


def _rules_over(was: Result, case: Case, baseline: Baseline, suite: Suite) -> Iterator[_Term]:
    """Those that are limited to a tag or a column."""
    promised = (baseline.terms and baseline.terms.rules) or {}
    for metric, rule in suite.policy.all_rules:
        is_promised = any(rule.groups == earlier.groups for earlier in promised.get(metric, ()))
        if rule.groups and is_promised and rule.covers(was.groups):
            now = None if rule.covers(case.groups()) else "the same, without most of its cases"
            yield _Term(LossKind.RULE_LOOSENED, rule_in_writing(metric, rule, rule.demands[0]), now)


def _metrics_of_the_kind(baseline: Baseline, suite: Suite) -> Iterator[_Term]:
    """Those that a rule reads. A case loses one when a column that it goes by is emptied."""
    items = {item.id: item for item in suite.items}
    ruled = (suite.policy.rules or {}).keys() - set(suite.check_names)
    ruled &= {name for item in suite.items for name in item.metrics}
    for was in {result.case: result for result in baseline.results.values() if result.id in items}.values():
        for name in sorted(ruled & was.scores.keys()):
            yield _Term(LossKind.CHECK_LOOSENED, name, None if name in items[was.id].metrics else _GONE)


def _checks_ungated(baseline: Baseline, recorded: Collection[Result], suite: Suite, exams: FormerExams) -> list[Loss]:
    """Each of the cases' own that says `gate: false` on all of them now, and did not in the baseline."""
    if not (baseline.terms and baseline.terms.rules):
        return []
    ungated = {name for name in suite.checks.ungated_names if not is_a_part(name)} - set(baseline.terms.checks_by_name)
    lost: set[str] = set()
    for was in recorded:
        names = (ungated - lost) & (was.provenance.each_check or {}).keys()
        if names and (former := exams.checks_of(was)):
            lost |= names.intersection(listed.name for listed in former.in_order() if listed.is_gated)
    return [Loss(LossKind.CHECK_UNGATED, name) for name in sorted(lost)]


def _marks(baseline: Baseline, suite: Suite) -> list[Loss]:
    """`critical` is gone from all at once, as when its column is renamed."""
    marked = {result.case for result in baseline.results.values() if result.critical}
    has_lost_several = sum(case.id in marked for case in suite.cases) > 1
    if has_lost_several and not any(case.critical for case in suite.cases):
        return [Loss(LossKind.RULE_LOOSENED, "critical")]
    return []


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
