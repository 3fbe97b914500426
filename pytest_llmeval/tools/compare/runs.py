"""The gate between stored runs: the last against the one before, and against the first."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

from pytest_llmeval.baseline.absent import removed_from
from pytest_llmeval.baseline.find import baseline_in_run
from pytest_llmeval.baseline.pair import cases_that, pair_stored
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import plural
from pytest_llmeval.formats.stored_run import StoredRun
from pytest_llmeval.metrics.labels import label_key
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.decision import Conditions, RunVerdict
from pytest_llmeval.model.pair import Match
from pytest_llmeval.model.reasons import PairingRemedy, TooFewPaired
from pytest_llmeval.model.report import Report, RunInfo, SuiteReport
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.rule import Rule
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.report.build import build_report, rule_in_words
from pytest_llmeval.run.conclusion import Conclusion, FinishedSuite, restore_suites


def compare(runs: Sequence[StoredRun], names: Sequence[str]) -> StoredRun:
    """The last run, as if the one before had been its baseline."""
    compared = _gate_between(runs[-2], runs[-1])
    report = compared.report
    if not report.suites:
        raise ConfigError(
            f"{runs[-2].folder} and {runs[-1].folder} have no suite in common. Compare runs of the same suites."
        )
    if len(runs) > 2:
        for since_first in _gate_between(runs[0], runs[-1]).report.suites:
            _add_drift(report, since_first, names[0])
    report.reach[:0] = _suites_that_some_lack(runs, names)
    for suite in report.suites:
        if suite.since_baseline:
            suite.since_baseline.run = names[-2]
    return compared


def _suites_that_some_lack(runs: Sequence[StoredRun], names: Sequence[str]) -> list[str]:
    everywhere: set[str] = set()
    for run in runs:
        everywhere.update(suite.name for suite in run.report.suites)
    lines = []
    for suite in sorted(everywhere):
        lacking = [name for name, run in zip(names, runs, strict=True) if run.report.suite(suite) is None]
        if not lacking:
            continue
        is_compared = all(run.report.suite(suite) for run in runs[-2:])
        consequence = "" if is_compared else ", and so is not compared"
        lines.append(f"{suite} is not in {', '.join(lacking)}{consequence}.")
    return lines


def _add_drift(report: Report, since_first: SuiteReport, first: str) -> None:
    """Small steps add up. Only a failure counts, since an old run may differ in ways that settle nothing."""
    suite = report.suite(since_first.name)
    if suite is None:
        return
    failed_already = {gate.id for gate in suite.gates if gate.status == "failed"}
    for gate in since_first.gates:
        if gate.status == "failed" and gate.id not in failed_already:
            drift = replace(gate, id=f"{gate.id}-since-{first}", since_first=True)
            suite.gates.append(drift)
            suite.status = report.status = "failed"
            report.reasons.insert(0, rule_in_words(suite.name, drift))
        else:
            suite.notes.append(f"Against {first}, {gate.id} is {gate.status}: {gate.reason}.")


def _gate_between(earlier: StoredRun, later: StoredRun) -> StoredRun:
    kinds_before = {suite.name: suite.kind for suite in earlier.report.suites}
    suites = []
    for suite in restore_suites(later):
        if kinds_before.get(suite.run.info.name) == suite.run.info.kind:
            suites.append(replace(suite, run=_against(earlier, suite)))

    troubles = list(later.report.troubles)
    if earlier.report.passed_early or later.report.passed_early:
        troubles.append("One of the runs passed early, so most of its cases never ran.")
    if gone := sorted(kinds_before.keys() - {suite.run.info.name for suite in suites}):
        troubles.append(f"The later run lacks the suite {', '.join(gone)}, which may have got worse unseen.")
    pairs = []
    for suite in suites:
        pairs += suite.run.pairs
        scored_differently = cases_that(Match.SCORED_DIFFERENTLY, suite.run.pairs)
        if scored_differently:
            troubles.append(
                f"{suite.run.info.name}: the two runs had different judges, judge prompts or checks for "
                f"{plural(len(scored_differently), 'case')}, whose scores do not compare. "
                f"`pytest --llmeval --llmeval-baseline={earlier.folder}` scores the earlier answers again."
            )
    conclusion = Conclusion(suites, Conditions(troubles=troubles), RunInfo(commit=later.report.commit))
    _advise_no_update(conclusion.verdict)
    return StoredRun(later.folder, build_report(conclusion), pairs)


def _advise_no_update(verdict: RunVerdict) -> None:
    """Two stored runs have no baseline that could be recorded again."""
    for suite in verdict.suites:
        for rule in suite.rules:
            if isinstance(rule.reason, TooFewPaired) and rule.reason.remedy is PairingRemedy.RECORD_AGAIN:
                rule.reason = replace(rule.reason, remedy=PairingRemedy.RUN_BOTH_SIDES)


def _against(earlier: StoredRun, suite: FinishedSuite) -> SuiteRun:
    run = suite.run
    baseline = baseline_in_run(earlier, run.info.name)
    then = earlier.report.suite(run.info.name)
    info = replace(
        run.info,
        has_baseline=True,
        recorded=baseline.recorded,
        removed=removed_from(baseline, {result.case for result in run.results}),
        former_models=sorted(then.model_names.keys() - run.info.model_names.keys()) if then else [],
        former_prompts=[],
    )
    results = [_critical_if_it_was_good(result, baseline.results.get(result.id)) for result in run.results]
    baseline = replace(baseline, results=baseline.results | _overruled_since(baseline, suite))
    policy = replace(run.policy, rules=run.policy.baseline_rules or _default_rules(suite))
    return replace(run, info=info, pairs=pair_stored(results, baseline, policy), policy=policy)


def _overruled_since(baseline: Baseline, suite: FinishedSuite) -> dict[str, Result]:
    """As in the gate, a reviewer's word on an answer holds for the earlier run too, where it gave the same one."""
    overruled = {}
    for now in suite.run.results:
        before = baseline.results.get(now.id)
        if before is None or now.judge_said is None:
            continue
        if before.is_scored and before.judge_said is None and label_key(before) == label_key(now):
            overruled[now.id] = deepcopy(before)
            suite.kind.overrule(overruled[now.id], good=not now.judge_said)
    return overruled


def _critical_if_it_was_good(now: Result, before: Result | None) -> Result:
    """A comparison is about what changed, so a critical case that was missed before does not fail it."""
    if now.critical and not (before and before.outcome == "good"):
        return replace(now, critical=False)
    return now


def _default_rules(suite: FinishedSuite) -> dict[str, list[Rule]]:
    """For a suite whose gate has no rule about a baseline: its leading scores must not regress."""
    scored: set[str] = set()
    for result in suite.run.results:
        scored.update(result.scores)
    names = set()
    for metric in suite.kind.headline_metrics():
        if metric.compared_by:
            names.add(metric.compared_by)
        elif metric.name in scored and metric.is_bounded:
            names.add(metric.name)
    return {name: [Rule(regression=True)] for name in sorted(names)}
