"""The verdict, as one pure function of results, baselines and rules."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice

from pytest_llmeval.gate.contrast import Contrast
from pytest_llmeval.gate.doubts import doubt_about_rule
from pytest_llmeval.gate.limits import decide_limit
from pytest_llmeval.gate.problems import failures_without_a_rule, problems_of
from pytest_llmeval.gate.regression import Regression
from pytest_llmeval.gate.rules import RuleTest, rule_tests
from pytest_llmeval.model.decision import CaseState, Conditions, Decision, RunVerdict, SuiteVerdict, worst
from pytest_llmeval.model.reasons import BaselineUpdated
from pytest_llmeval.model.rule import Demand
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.stats.paired import holm


def decide(runs: Sequence[SuiteRun], conditions: Conditions) -> RunVerdict:
    # A shard has only a part of each rule's cases, so its rules wait for the merge.
    tests = [[] if conditions.shard else list(rule_tests(run)) for run in runs]
    decisions = iter(_decide_together(list(chain.from_iterable(tests)), conditions))
    suites = []
    for run, its_tests in zip(runs, tests, strict=True):
        suites.append(_suite_verdict(run, list(islice(decisions, len(its_tests))), conditions))

    statuses = [suite.status for suite in suites]
    if conditions.troubles:
        statuses.append("inconclusive")
    return RunVerdict(worst(statuses), suites)


def _decide_together(tests: list[RuleTest], conditions: Conditions) -> list[Decision]:
    """The regression tests of all suites share one error rate, by Holm's correction."""
    begun = [_begin(test, conditions) for test in tests]
    regressions = [pending for pending in begun if isinstance(pending, Regression)]
    corrected = dict(zip(regressions, holm([regression.p_value for regression in regressions]), strict=True))
    decisions = []
    for test, decision in zip(tests, begun, strict=True):
        if isinstance(decision, Regression):
            decision = decision.decide(corrected[decision], len(regressions), conditions)
        _reconsider(test, decision, conditions)
        decisions.append(decision)
    return decisions


def _begin(test: RuleTest, conditions: Conditions) -> Decision | Regression:
    if test.demand.is_limit:
        return decide_limit(test)
    if conditions.updating and test.reads_baseline:
        return test.decision("passed", BaselineUpdated())
    contrast = Contrast(test)
    if contrast.obstacle:
        return contrast.decision("inconclusive", contrast.obstacle)
    if test.demand is Demand.MAX_DROP:
        return contrast.decide_max_drop()
    return Regression(contrast)


def _reconsider(test: RuleTest, decision: Decision, conditions: Conditions) -> None:
    """What overrides a rule's own arithmetic."""
    lost = conditions.lost_rules.get((test.run.info.name, decision.id))
    if lost:
        decision.status = "failed"
        decision.reason = lost
    elif decision.status == "passed" and decision.cases:
        decision.doubt = doubt_about_rule(test)
        if decision.doubt:
            decision.status = "inconclusive"


def _suite_verdict(run: SuiteRun, decisions: list[Decision], conditions: Conditions) -> SuiteVerdict:
    _number_namesakes(decisions)
    rules = [decision for decision in decisions if not _was_deselected(decision)]
    not_checked = [decision.id for decision in decisions if _was_deselected(decision)]
    problems = [] if conditions.shard else problems_of(run, has_decided_rules=bool(rules))
    alone = failures_without_a_rule(run)

    statuses = [decision.status for decision in (*rules, *problems, *alone)]
    if conditions.cut_short and any(result.outcome == "unscored" for result in run.results):
        statuses.append("inconclusive")
    return SuiteVerdict(worst(statuses), rules, problems, alone, not_checked)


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
