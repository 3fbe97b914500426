"""Turns a Conclusion into its Report: the figures of each suite, and the verdict in words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import fields
from datetime import UTC, datetime

from pytest_llmeval.baseline.moves import Direction
from pytest_llmeval.core import plugins
from pytest_llmeval.core.text import plural
from pytest_llmeval.model.decision import Decision, DecisionFacts, RunVerdict, SuiteVerdict
from pytest_llmeval.model.notice import Notice, note, warning
from pytest_llmeval.model.report import AnswerCounts, Report, ReportedDecision, RunInfo, SuiteReport
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.report import reasons
from pytest_llmeval.report.caveats import caveats_of
from pytest_llmeval.report.changes import moves_in, since_baseline
from pytest_llmeval.report.figures import SuiteFigures, count_answers
from pytest_llmeval.report.losses import IF_INTENDED, IF_INTENDED_OF_THE_BASE, acceptance_in_words, removal_in_words
from pytest_llmeval.report.misses import causes_of, stopped_among, worst_misses
from pytest_llmeval.report.notes import notes_on_answers, notes_on_baseline, notes_on_update
from pytest_llmeval.report.stored import rests_on_stored_answers
from pytest_llmeval.run.conclusion import Conclusion, FinishedSuite


def build_report(conclusion: Conclusion) -> Report:
    conditions = conclusion.conditions
    suites = []
    for suite, verdict in zip(conclusion.suites, conclusion.verdict.suites, strict=True):
        suites.append(_suite_report(suite, verdict, conclusion.info))

    closing = _how_to_accept(conclusion)
    if conditions.shard:
        closing.append("This is shard {}/{}. Its gates are decided by `llmeval merge`.".format(*conditions.shard))
    troubles = list(conditions.troubles)
    if conclusion.lost_suites:
        troubles.append(removal_in_words(conclusion.lost_suites))
    failed = [suite for suite in suites if suite.status == "failed"]
    others = [suite for suite in suites if suite.status != "failed"]
    all_reasons = [*_obstacles(failed), *troubles, *_obstacles(others), *closing]

    report = Report(
        **vars(conclusion.info),
        status=conclusion.verdict.status,
        reasons=all_reasons or [_why_passed(suites, conclusion.verdict)],
        run_reasons=[*troubles, *closing],
        accepted=_accepted(conclusion),
        reach=caveats_of(conclusion),
        version=plugins.own_version(),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        shard=conditions.shard,
        updating=conditions.updating,
        cut_short=conditions.cut_short,
        passed_early=conditions.passed_early,
        answers=_answer_counts(conclusion.suites),
        troubles=troubles,
        suites=suites,
    )
    report.reasons += rests_on_stored_answers(report)
    report.notices = _distinct([*report.notices, *_mixed_versions(conclusion.info)])
    return report


def _suite_report(suite: FinishedSuite, verdict: SuiteVerdict, run_info: RunInfo) -> SuiteReport:
    run = suite.run
    findings = suite.kind.findings(run)
    figures = SuiteFigures(suite)
    metrics = figures.metrics()
    models = figures.models(findings.standings)
    watched = list(run.policy.rules or [metrics[0].name])
    watched += [name for name in run.info.checks if name not in (*watched, *run.info.ungated_checks)]
    moves = moves_in(run.pairs, metrics, watched)
    directions = Counter(move.direction for move in moves.values())
    outcomes = Counter(result.outcome for result in run.results)
    causes = causes_of(run.results, run.info.model_names)
    notes = [*findings.notes, *notes_on_answers(run, models), *notes_on_baseline(run, suite.update is not None)]
    report = SuiteReport(
        **vars(run.info),
        status=verdict.status,
        gated=run.policy.is_gated,
        selected=len(run.results),
        good=outcomes["good"],
        bad=outcomes["bad"],
        unscored=outcomes["unscored"],
        metrics=metrics,
        models=models,
        details=findings.details,
        figures=findings.charts,
        notes=[str(notice) for notice in notes],
        gates=_in_words(verdict.rules),
        problems=_in_words(verdict.problems),
        alone=_in_words(verdict.alone),
        not_checked=verdict.not_checked,
        causes=causes,
        stopped_causes=stopped_among(causes, run_info.stop_messages),
        since_baseline=since_baseline(run),
        watched=watched,
        worse=directions[Direction.WORSE],
        better=directions[Direction.BETTER],
        broken=verdict.broken,
        fixed=verdict.fixed,
        flaky=verdict.flaky,
        misses=worst_misses(run.pairs, moves, verdict.broken, metrics[0].name),
    )
    report.notices = [*run.info.notices, *_notices_of_ending(suite)]
    return report


def _notices_of_ending(suite: FinishedSuite) -> Iterator[Notice]:
    if suite.obstacle_to_early_pass:
        yield note("no-early-pass", f"It cannot pass early: {reasons.no_early_pass(suite.obstacle_to_early_pass)}.")
    if suite.update:
        yield from notes_on_update(suite.update)


def _in_words(decisions: Sequence[Decision]) -> list[ReportedDecision]:
    reported = []
    for decision in decisions:
        facts = {field.name: getattr(decision, field.name) for field in fields(DecisionFacts)}
        reported.append(ReportedDecision(**facts, reason=reasons.sentence(decision), reach=reasons.reach(decision)))
    return reported


def _obstacles(suites: Sequence[SuiteReport]) -> Iterator[str]:
    for suite in suites:
        for decision in (*suite.gates, *suite.problems):
            if decision.status != "passed":
                yield rule_in_words(suite.name, decision)
        for decision in suite.alone:
            yield f"{suite.name}: {decision.reason}."


def rule_in_words(suite: str, decision: ReportedDecision) -> str:
    return f"{suite}: {decision.id} {decision.status}: {decision.reason}."


def _how_to_accept(conclusion: Conclusion) -> list[str]:
    """A baseline that the change has already rewritten may no longer show what the base branch does."""
    contracts = []
    for suite, verdict in zip(conclusion.suites, conclusion.verdict.suites, strict=True):
        if any(map(reasons.could_be_accepted, (*verdict.rules, *verdict.problems))):
            contracts.append(suite.run.info.contract)
    if any(contract.kept and contract.kept.is_rewritten for contract in contracts):
        return [IF_INTENDED_OF_THE_BASE]
    return [IF_INTENDED] if contracts else []


def _accepted(conclusion: Conclusion) -> list[str]:
    lines = []
    for suite in conclusion.suites:
        acceptances = list(suite.run.info.contract.acceptances)
        if suite.update and suite.update.acceptance:
            acceptances.append(suite.update.acceptance)
        lines += [acceptance_in_words(suite.run.info.name, acceptance) for acceptance in acceptances]
    for name, reason in conclusion.info.removed_suites.items():
        if reason:
            lines.append(f'Accepted for {name}: "{reason}" (removed the suite).')
    return list(dict.fromkeys(lines))


def _why_passed(suites: Sequence[SuiteReport], verdict: RunVerdict) -> str:
    parts = []
    if rules := sum(len(suite.gates) for suite in suites):
        parts.append(f"{plural(rules, 'rule')} passed")
    if held := sum(suite.checks_held for suite in verdict.suites):
        parts.append(f"{plural(held, 'further check')} held")
    if good := sum(suite.good for suite in suites if not suite.gated):
        parts.append(f"{plural(good, 'case')} judged good")
    if measured := [suite.name for suite in suites if suite.gated and not suite.gates]:
        parts.append(f"measured without rules: {', '.join(measured)}")
    sentence = "; ".join(parts) or "every item was skipped"
    return f"{sentence[0].upper()}{sentence[1:]}."


def _answer_counts(suites: Sequence[FinishedSuite]) -> AnswerCounts:
    """Each answer once, though several items may share it. The user's own tests bring theirs, and name no model."""
    answers: dict[tuple[str, str], Sample] = {}
    for suite in suites:
        if suite.run.info.model_names:
            for pair in suite.run.pairs:
                for result in (pair.now, *pair.follow_ups):
                    answers.update(((result.suite, answer.name), answer) for answer in result.answers)
    return count_answers(answers.values())


def _mixed_versions(info: RunInfo) -> Iterator[Notice]:
    for row in info.usage:
        if len(row.versions) > 1:
            text = f"replies from '{row.model}' mix model versions ({', '.join(row.versions)})."
            yield warning("mixed-versions", f"{text} Ask again with --llmeval-refresh=all.")


def _distinct(notices: list[Notice]) -> list[Notice]:
    return list({notice.text: notice for notice in notices}.values())
