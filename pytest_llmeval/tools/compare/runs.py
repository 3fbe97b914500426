"""The gate between stored runs: the last against the one before, and against the first."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from pytest_llmeval.baseline.find import baseline_in_run
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.formats.stored_run import StoredRun
from pytest_llmeval.model.decision import Conditions, worst
from pytest_llmeval.model.report import Report, ReportedDecision, RunInfo, SuiteReport
from pytest_llmeval.report.build import build_report, rule_in_words
from pytest_llmeval.run.conclusion import Conclusion, restore_suites
from pytest_llmeval.tools.compare.pairing import set_against


def compare(runs: Sequence[StoredRun], names: Sequence[str]) -> StoredRun:
    """The last run, as if the one before had been its baseline."""
    compared = _gate_between(runs[-2], runs[-1])
    report = compared.report
    if not report.suites:
        raise ConfigError(
            f"{runs[-2].folder} and {runs[-1].folder} have no suite in common. Compare runs of the same suites."
        )
    if len(runs) > 2:
        lost = _losses_on_the_way(runs[:-1])
        for since_first in _gate_between(runs[0], runs[-1]).report.suites:
            _add_drift(report, since_first, names[0])
            _add_standing_losses(report, since_first, names[0], lost)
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
    """Small steps add up. An old run may lack cases and rules of today's, and that settles nothing either way."""
    suite = report.suite(since_first.name)
    if suite is None:
        return
    status_now = {gate.id: gate.status for gate in suite.gates}
    for gate in since_first.gates:
        has_dropped = gate.comparison is not None and gate.comparison.worse_count > gate.comparison.better_count
        is_news = worst([gate.status, status_now.get(gate.id, "passed")]) != status_now.get(gate.id, "passed")
        if is_news and (has_dropped or (gate.status == "failed" and gate.comparison)):
            suite.gates.append(_counted(gate, report, suite, first))
        elif gate.comparison:
            suite.notes.append(f"Against {first}, {gate.id} is {gate.status}: {gate.reason}.")


def _losses_on_the_way(runs: Sequence[StoredRun]) -> set[tuple[str, str]]:
    """By suite and id. Only a run knows whether the cases that it edited or deleted still passed."""
    lost = set()
    for earlier, later in pairwise(runs):
        for suite in _gate_between(earlier, later).report.suites:
            lost |= {(suite.name, problem.id) for problem in suite.problems if problem.metric == "baseline"}
    return lost


def _add_standing_losses(report: Report, since_first: SuiteReport, first: str, lost: set[tuple[str, str]]) -> None:
    """What an earlier step came to examine less of, and nobody has restored or accepted since."""
    suite = report.suite(since_first.name)
    for problem in since_first.problems:
        if suite and (suite.name, problem.id) in lost:
            suite.problems.append(_counted(problem, report, suite, first))


def _counted(gate: ReportedDecision, report: Report, suite: SuiteReport, first: str) -> ReportedDecision:
    """Makes a decision against the first run a part of the verdict."""
    renamed = replace(gate, id=f"{gate.id}-since-{first}", since_first=True)
    if report.status == "passed":
        report.reasons.clear()
    suite.status = worst([suite.status, gate.status])
    report.status = worst([report.status, gate.status])
    report.reasons.insert(0, rule_in_words(suite.name, renamed))
    return renamed


def _gate_between(earlier: StoredRun, later: StoredRun) -> StoredRun:
    before = {suite.run.info.name: suite.run for suite in restore_suites(earlier)}
    suites = []
    for suite in restore_suites(later):
        then = before.get(suite.run.info.name)
        if then and then.info.kind == suite.run.info.kind:
            suites.append(replace(suite, run=set_against(suite, then, baseline_in_run(earlier, then.info.name))))

    troubles = list(later.report.troubles)
    if earlier.report.passed_early or later.report.passed_early:
        troubles.append("One of the runs passed early, so most of its cases never ran.")
    accepted = {name: reason for name, reason in later.report.removed_suites.items() if reason}
    compared = {suite.run.info.name for suite in suites}
    if gone := sorted(before.keys() - compared - {Path(name).name for name in accepted}):
        troubles.append(f"The later run lacks the suite {', '.join(gone)}, which may have got worse unseen.")
    pairs = []
    for suite in suites:
        pairs += suite.run.pairs
    info = RunInfo(commit=later.report.commit, removed_suites=dict(accepted))
    return StoredRun(later.folder, build_report(Conclusion(suites, Conditions(troubles=troubles), info)), pairs)
