"""The baseline as a contract: to examine less is no pass, unless that has been accepted."""

from collections.abc import Sequence

from pytest_llmeval.baseline.losses import uncovered_losses
from pytest_llmeval.baseline.moves import Direction, direction
from pytest_llmeval.baseline.pair import earlier_results
from pytest_llmeval.gate.rules import failed_checks, gated_checks
from pytest_llmeval.metrics.systems import mean_scores, scores_vary
from pytest_llmeval.model.contract import Kept, Measure
from pytest_llmeval.model.decision import Decision
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.metric import PASS_RATE, ROUNDING, Source
from pytest_llmeval.model.names import is_a_part, verdict_of
from pytest_llmeval.model.reasons import CheckUnread, ExaminesLess
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.suite_run import SuiteRun

_LUCKY_SHARE = 0.075
"""Of its scale, by which one run of a noisy system may beat its baseline."""


def breaches(run: SuiteRun) -> list[Decision]:
    decisions = []
    for loss in uncovered_losses(run):
        name = loss.kind.value.replace("_", "-")
        decision = Decision(id=name, metric="baseline", status="inconclusive", reason=ExaminesLess(loss))
        decision.at_fault = {result.id: None for result in run.results if result.case in loss.cases}
        decisions.append(decision)
    return decisions


def unread_checks(run: SuiteRun) -> list[Decision]:
    """Checks that fail where there is neither a rule on them nor an earlier score to compare them with."""
    if not (run.policy.rules and run.info.checks):
        return []
    kept = dict(run.info.contract.kept.means) if run.info.contract.kept else {}
    unknown = [check for check in gated_checks(run) if not (is_a_part(check) or _is_read(check, run))]
    compared = mean_scores(earlier_results(run.pairs)) if unknown else {}
    decisions = []
    for name in unknown:
        if failing := _failing_unrecorded(name, run, recorded=compared.keys() | kept.keys()):
            reason = CheckUnread(name, len({result.case for result in failing}))
            decision = Decision(id=f"{name}-unread", metric=name, status="inconclusive", reason=reason)
            decision.at_fault = dict.fromkeys(result.id for result in failing)
            decisions.append(decision)
    return decisions


def _failing_unrecorded(check: str, run: SuiteRun, recorded: set[Measure]) -> list[Result]:
    failing = []
    for result in run.results:
        is_recorded = Measure(result.model, result.prompt or "", check) in recorded
        if not is_recorded and check in failed_checks(result, run.info.checks):
            failing.append(result)
    return failing


def _is_read(check: str, run: SuiteRun) -> bool:
    """By a rule of its own, or by one on all the checks. A comparison with the baseline leaves a new check out."""
    for name, rule in run.policy.all_rules:
        is_of_all = name == PASS_RATE or run.metrics[name].tries is not None
        sees_it = check not in run.info.contract.new_metrics or any(demand.is_limit for demand in rule.demands)
        if not rule.groups and (name in (check, verdict_of(check)) or (is_of_all and (sees_it or rule.is_within_run))):
            return True
    return False


def gains_not_kept(run: SuiteRun, decisions: Sequence[Decision]) -> list[str]:
    """The metrics in which it does better than the baseline, and than the suite's own if that is another."""
    kept = run.info.contract.kept or Kept()
    is_noisy = kept.varies or scores_vary(run.results)
    kept_means = dict(kept.means)
    now = mean_scores(run.results) if kept_means else {}
    gains: dict[str, None] = {}
    for decision in decisions:
        if not _has_gained(run, decision, is_noisy):
            continue
        metric = run.compared_metric(run.metrics[decision.metric])
        measure = Measure(decision.model or "", decision.scope.get("prompt", ""), metric.name)
        luck = _LUCKY_SHARE * metric.span if is_noisy and metric.is_bounded else ROUNDING
        is_kept = (
            measure in kept_means and measure in now and metric.sign * (now[measure] - kept_means[measure]) <= luck
        )
        if not is_kept:
            gains[metric.name] = None
    return list(gains)


def _has_gained(run: SuiteRun, decision: Decision, is_noisy: bool) -> bool:
    change = decision.comparison
    if change is None or change.against or change.metric in run.info.contract.new_metrics:
        return False
    metric = run.metrics[change.metric]
    if metric.source is Source.ANSWERS or (is_noisy and not _is_beyond_doubt(change.change)):
        return False
    return direction(change.before, change.after, metric.lower_is_better) is Direction.BETTER


def _is_beyond_doubt(change: Estimate) -> bool:
    return change.low is not None and change.high is not None and change.low * change.high > 0
