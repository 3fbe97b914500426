"""A verdict's caveats, so that a pass is not taken for more than it is. `report.json` lists them as its `reach`."""

from collections import Counter
from collections.abc import Iterator

from pytest_llmeval.core.text import plural
from pytest_llmeval.gate.rules import failed_checks
from pytest_llmeval.model.decision import CaseState, Conditions, SuiteVerdict
from pytest_llmeval.model.notice import Level
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.report import reasons
from pytest_llmeval.report.layout import first_few
from pytest_llmeval.report.phrases import missing_cases
from pytest_llmeval.run.conclusion import Conclusion


def caveats_of(conclusion: Conclusion) -> list[str]:
    """What was left out of whole suites comes first, and the limits of single rules follow."""
    of_suites = []
    of_rules = []
    for suite, verdict in zip(conclusion.suites, conclusion.verdict.suites, strict=True):
        name = suite.run.info.name
        of_suites += [f"{name}: {line}." for line in _left_out(suite.run, verdict, conclusion.conditions)]
        for decision in verdict.rules:
            if decision.status == "passed" and reasons.reach(decision):
                of_rules.append(f"{name}: {decision.id}: {reasons.reach(decision)}.")
    return of_suites + of_rules


def _left_out(run: SuiteRun, verdict: SuiteVerdict, conditions: Conditions) -> Iterator[str]:
    info = run.info
    if verdict.status == "passed" and not (conditions.updating or conditions.shard):
        if verdict.broken:
            yield f"it passes, though {plural(len(verdict.broken), 'case')} broke: {first_few(verdict.broken, 5)}"
        yield from _worth_an_update(run, verdict)
    for notice in info.notices:
        if notice.level is Level.WARNING:
            yield str(notice).rstrip(".")
    yield from _items_not_run(run, conditions)
    yield from _new_checks_that_fail(run)
    if overruled := sum(result.judge_said is not None for result in run.results):
        yield f"a reviewer overruled the judge on {plural(overruled, 'answer')}, chosen by hand"
    if verdict.not_checked:
        yield f"not checked on this selection: {', '.join(verdict.not_checked)}"
    if missing := missing_cases(_most_in_each_state(run, verdict)):
        yield f"of its cases, {missing}"
    if info.former_models:
        yield f"the baseline's model {', '.join(info.former_models)} did not run"
    if info.former_prompts:
        yield f"the baseline's prompt {', '.join(info.former_prompts)} did not run"
    if conditions.updating and any(pair.before and pair.now.outcome == "skipped" for pair in run.pairs):
        yield "a skipped case keeps its old score, and no acceptance covers it: delete it, and accept that"
    if conditions.updating and (run.policy.baseline_rules or (run.policy.rules and info.checks)):
        yield "the baseline was updated, so no rule was decided by it"


def _new_checks_that_fail(run: SuiteRun) -> Iterator[str]:
    for check in run.info.contract.new_metrics:
        failing = {result.case for result in run.results if check in failed_checks(result, run.info.checks)}
        if failing:
            yield f"the new check {check} fails on {plural(len(failing), 'case')}"


def _worth_an_update(run: SuiteRun, verdict: SuiteVerdict) -> Iterator[str]:
    """Until a baseline holds it, a later change can undo it unseen."""
    kept = run.info.contract.kept
    if kept is None or not kept.systems or not run.policy.rules:
        return
    news = []
    if verdict.gains:
        news.append(f"the gains in {', '.join(verdict.gains)}")
    turned = {*verdict.broken, *verdict.fixed}
    if any(result.id in turned and result.case not in kept.rescored_cases for result in run.results):
        news.append("the scores of the cases that were fixed or broke")
    if kept.lacks_items:
        news.append("the new cases")
    if kept.has_removed_cases:
        news.append("the removal of cases")
    if kept.has_unscored and all(result.outcome != "unscored" for result in run.results):
        news.append("the cases that it lacks a score for")
    if kept.lacks_terms:
        news.append("the new checks or rules")
    elif kept.has_edited_cases:
        news.append("the edits to cases or checks")
    if news:
        yield f"to keep {' and '.join(news)}, run --llmeval-update-baseline and commit the baseline"


def _items_not_run(run: SuiteRun, conditions: Conditions) -> Iterator[str]:
    selected = len(run.results)
    if selected < run.info.total and not conditions.shard:
        yield f"only {selected:,} of {plural(run.info.total, 'item')} were selected"
    if unneeded := conditions.passed_early.get(run.info.name):
        ran = f"{selected - unneeded:,} of {plural(selected, 'item')}"
        yield f"it passed early, after {ran}; smaller drops were not looked for"


def _most_in_each_state(run: SuiteRun, verdict: SuiteVerdict) -> Counter[CaseState]:
    """Rules cover the same cases, so their counts are not added up. The selection has a line of its own."""
    skipped = sum(bool(result.skipped_metrics) for result in run.results)
    most = Counter({CaseState.REMOVED: len(run.info.removed_cases), CaseState.SKIPPED: skipped})
    for decision in verdict.rules:
        most |= Counter(decision.cases)  # keeps the larger of each count
    del most[CaseState.DESELECTED]
    return most
