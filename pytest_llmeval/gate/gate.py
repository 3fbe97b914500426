"""The verdict, as one pure function of results, baselines and rules."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice

from pytest_llmeval.gate.breakage import breakage_of, flaky_items
from pytest_llmeval.gate.contract import breaches, gains_not_kept, unread_checks
from pytest_llmeval.gate.contrast import Contrast
from pytest_llmeval.gate.doubts import doubt_about_rule
from pytest_llmeval.gate.limits import decide_limit
from pytest_llmeval.gate.noise import Noise
from pytest_llmeval.gate.problems import failures_without_a_rule, problems_of
from pytest_llmeval.gate.promises import promises_in, promises_withdrawn
from pytest_llmeval.gate.regression import Regression
from pytest_llmeval.gate.rules import RuleTest, rule_tests
from pytest_llmeval.model.decision import Breakage, CaseState, Conditions, Decision, RunVerdict, SuiteVerdict, worst
from pytest_llmeval.model.reasons import BaselineUpdated, CouldNotHaveFailed, NewSinceBaseline
from pytest_llmeval.model.rule import Demand
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.stats.paired import holm


def decide(runs: Sequence[SuiteRun], conditions: Conditions) -> RunVerdict:
    # A shard has only a part of each rule's cases, so its rules wait for the merge.
    tests = [[] if conditions.shard else list(rule_tests(run)) for run in runs]
    decisions = iter(_decide_together(list(chain.from_iterable(tests)), conditions))
    suites = []
    for run, its_tests in zip(runs, tests, strict=True):
        suites.append(_suite_verdict(run, its_tests, list(islice(decisions, len(its_tests))), conditions))

    statuses = [suite.status for suite in suites]
    if conditions.troubles or conditions.lacks_suites:
        statuses.append("inconclusive")
    return RunVerdict(worst(statuses), suites)


def _decide_together(tests: list[RuleTest], conditions: Conditions) -> list[Decision]:
    """The regression tests of all suites share one error rate, by Holm's correction.

    Those that nobody wrote share it with the others, and yet take no power from them.
    """
    begun = [_begin(test, conditions) for test in tests]
    regressions = [pending for pending in begun if isinstance(pending, Regression)]
    written = [regression for regression in regressions if not regression.contrast.test.is_implied]
    corrected = _corrected(regressions) | _corrected(written)
    misses = _first_misses(regressions)
    decisions = []
    for test, decision in zip(tests, begun, strict=True):
        if isinstance(decision, Regression):
            rules = len(regressions if test.is_implied else written)
            decision = decision.decide(corrected[decision], rules, misses, conditions)
        _reconsider(test, decision, conditions)
        decisions.append(decision)
    return decisions


def _first_misses(regressions: list[Regression]) -> int:
    """Any of these might go on missing by chance."""
    missed: set[tuple[str, str]] = set()
    for regression in regressions:
        if regression.noise.streaks:
            suite = regression.contrast.test.run.info.name
            missed.update((suite, item) for item in regression.noise.streaks.first_misses)
    return len(missed)


def _corrected(regressions: list[Regression]) -> dict[Regression, float]:
    return dict(zip(regressions, holm([regression.p_value for regression in regressions]), strict=True))


def _begin(test: RuleTest, conditions: Conditions) -> Decision | Regression:
    if test.demand.is_limit:
        return decide_limit(test)
    if conditions.updating and test.reads_baseline:
        return _of_an_update(test, conditions)
    contrast = Contrast(test)
    if contrast.obstacle:
        return contrast.decision("inconclusive", contrast.obstacle)
    if test.demand is Demand.MAX_DROP:
        return contrast.decide_max_drop()
    return Regression(contrast)


def _of_an_update(test: RuleTest, conditions: Conditions) -> Decision:
    """It passes, and still tells which cases it records as broken or fixed."""
    decision = test.decision("passed", BaselineUpdated())
    contrast = Contrast(test)
    if test.demand is Demand.REGRESSION and not contrast.obstacle and (streaks := Noise(contrast).streaks):
        found = breakage_of(contrast, streaks, len(streaks.first_misses), conditions)
        decision.breakage = Breakage(broken=found.broken, fixed=found.fixed)
    return decision


def _reconsider(test: RuleTest, decision: Decision, conditions: Conditions) -> None:
    """What overrides a rule's own arithmetic."""
    lost = conditions.lost_rules.get((test.run.info.name, decision.id))
    if lost:
        decision.status = "failed"
        decision.reason = lost
    elif decision.status == "passed" and decision.cases and not isinstance(decision.reason, NewSinceBaseline):
        decision.doubt = doubt_about_rule(test)
        if decision.doubt:
            decision.status = "inconclusive"


def _suite_verdict(
    run: SuiteRun, tests: list[RuleTest], decisions: list[Decision], conditions: Conditions
) -> SuiteVerdict:
    _number_namesakes(decisions)
    _excuse_the_weakest(tests, decisions)
    verdict = SuiteVerdict("passed", rules=[], problems=[], alone=failures_without_a_rule(run), not_checked=[])
    for test, decision in zip(tests, decisions, strict=True):
        if _was_deselected(decision) and (test.is_implied or not run.info.contract.is_with_base):
            verdict.not_checked.append(decision.id)
        elif not test.is_implied or decision.status != "passed":
            verdict.rules.append(decision)
        elif decision.comparison and decision.metric not in run.info.contract.new_metrics:
            verdict.checks_held += 1
    _gather_cases(verdict, decisions, run)
    verdict.wanted = _follow_ups_wanted(decisions)
    verdict.is_unsettled = any(decision.is_unsettled for decision in decisions)
    if not conditions.shard:
        verdict.problems = problems_of(run, has_decided_rules=bool(verdict.rules), is_update=conditions.updating)
    if not conditions.shard and not conditions.updating:
        promises = promises_in(run)
        verdict.wanted = promises.wanted | verdict.wanted
        verdict.problems += [*breaches(run), *promises.broken, *promises_withdrawn(run), *unread_checks(run)]
        verdict.gains = gains_not_kept(run, decisions)
    _number_namesakes(verdict.problems)

    statuses = [decision.status for decision in (*verdict.rules, *verdict.problems, *verdict.alone)]
    if conditions.cut_short and any(result.outcome == "unscored" for result in run.results):
        statuses.append("inconclusive")
    verdict.status = worst(statuses)
    return verdict


def _gather_cases(verdict: SuiteVerdict, decisions: list[Decision], run: SuiteRun) -> None:
    """A case that is broken by one rule is broken, whatever it is by another."""
    broken: set[str] = set()
    fixed: set[str] = set()
    for decision in decisions:
        broken.update(result.id for result in decision.breakage.broken)
        if decision.metric not in run.info.contract.new_metrics:  # to pass a new check mends nothing
            fixed.update(result.id for result in decision.breakage.fixed)
    fixed -= broken
    verdict.broken = [result.id for result in run.results if result.id in broken]
    verdict.fixed = [result.id for result in run.results if result.id in fixed]
    verdict.flaky = [item for item in flaky_items(run) if item not in broken and item not in fixed]


def _follow_ups_wanted(decisions: list[Decision]) -> dict[str, int]:
    is_lost = any(decision.is_lost for decision in decisions)
    wanted: dict[str, int] = {}
    for decision in decisions:
        if is_lost and not decision.breakage.has_history:
            continue  # names would take dozens of tries each, and change nothing
        for item, tries in decision.breakage.wanted.items():
            wanted[item] = max(tries, wanted.get(item, 0))
    return wanted


def _excuse_the_weakest(tests: list[RuleTest], decisions: list[Decision]) -> None:
    """A rule over several models could have failed, though one, such as an arena's last, has nothing to lose."""
    could_fail = set()
    for test, decision in zip(tests, decisions, strict=True):
        if not isinstance(decision.reason, CouldNotHaveFailed):
            could_fail.add((id(test.rule), test.metric.name, test.demand))
    for test, decision in zip(tests, decisions, strict=True):
        if (
            isinstance(decision.reason, CouldNotHaveFailed)
            and (id(test.rule), test.metric.name, test.demand) in could_fail
        ):
            decision.status = "passed"


def _number_namesakes(decisions: list[Decision]) -> None:
    """Two rules may differ only in what an id leaves out, such as `alpha`."""
    uses: Counter[str] = Counter()
    for decision in decisions:
        uses[decision.id] += 1
        if uses[decision.id] > 1:
            decision.id += f"-{uses[decision.id]}"


def _was_deselected(decision: Decision) -> bool:
    """The selection left out every one of its cases."""
    return decision.status == "inconclusive" and decision.cases.keys() - {CaseState.REMOVED} == {CaseState.DESELECTED}
