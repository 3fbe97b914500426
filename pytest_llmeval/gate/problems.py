"""What stands in a suite's way apart from its rules."""

from collections import defaultdict

from pytest_llmeval.gate.doubts import doubt_about_cases
from pytest_llmeval.model.contract import Measure
from pytest_llmeval.model.decision import Decision, Status
from pytest_llmeval.model.metric import ROUNDING
from pytest_llmeval.model.names import public_case
from pytest_llmeval.model.reasons import CasesStandAlone, CriticalSkipped, NoRuleApplies, Reason, TooManyUnscored
from pytest_llmeval.model.result import Outcome, Result, place_of
from pytest_llmeval.model.suite_run import SuiteRun

_ALONE: tuple[tuple[Outcome, str, Status], ...] = (
    ("bad", "missed", "failed"),
    ("unscored", "unscored", "inconclusive"),
)


def failures_without_a_rule(run: SuiteRun) -> list[Decision]:
    """A critical case fails the suite by itself, and so does any case of a suite that has no gate."""
    alone = [result for result in run.results if not run.policy.leaves_to_rules(result)]
    decisions = []
    for outcome, name, status in _ALONE:
        items = [result.id for result in alone if result.outcome == outcome]
        if items:
            reason = CasesStandAlone(len(items), are_critical=run.policy.is_gated, are_missed=outcome == "bad")
            at_fault: dict[str, str | None] = dict.fromkeys(items)  # none of them was compared with another
            decisions.append(Decision(id=name, metric=name, status=status, reason=reason, at_fault=at_fault))
    return decisions


def problems_of(run: SuiteRun, has_decided_rules: bool, is_update: bool) -> list[Decision]:
    problems = []
    skipped = sum(result.critical and result.outcome == "skipped" for result in run.results)
    if skipped:
        problems.append(_problem("critical", "skipped", CriticalSkipped(skipped)))
    if run.policy.is_gated:
        problems += _too_many_unscored(run, _known_to_raise(run, is_update))
    elif doubt := doubt_about_cases(run):
        problems.append(_problem("judge", "judge", doubt))
    if run.policy.rules and not has_decided_rules:
        problems.append(_problem("rules", "rules", NoRuleApplies()))
    return problems


def _problem(name: str, subject: str, reason: Reason) -> Decision:
    return Decision(id=name, metric=subject, status="inconclusive", reason=reason)


def _known_to_raise(run: SuiteRun, is_update: bool) -> set[str]:
    """The tries that raise on a case which the baseline has as a miss, or is about to. They hide nothing."""
    if not any(result.is_scored for result in run.results) or not any(result.has_raised for result in run.results):
        return set()
    known = set()
    for pair in run.pairs:
        if pair.earlier and (
            is_update or all(was.outcome == "bad" for was in pair.earlier) or _is_accepted(pair.now, run)
        ):
            known.add(place_of(pair.now))
    return {result.id for result in run.results if result.has_raised and place_of(result) in known}


def _is_accepted(result: Result, run: SuiteRun) -> bool:
    for name in result.scores:
        accepted = run.info.contract.accepted_scores(Measure(result.model, result.prompt or "", name))
        if accepted.get(public_case(result.case)) == run.metrics[name].worst:
            return True
    return False


def _too_many_unscored(run: SuiteRun, excused: set[str]) -> list[Decision]:
    """For each model and prompt by itself. A skipped item is in no denominator."""
    by_system: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in run.results:
        if result.outcome == "skipped":
            continue
        by_system[result.model, result.prompt or ""].append(result)
        if result.opponent is not None:
            by_system[result.opponent, result.prompt or ""].append(result)

    problems = []
    for (model, prompt), results in sorted(by_system.items()):
        unscored = [result.id for result in results if result.outcome == "unscored" and result.id not in excused]
        if len(unscored) <= run.policy.max_unscored * len(results) + ROUNDING:
            continue
        system = [name for name in (model, prompt) if name] if len(by_system) > 1 else []
        reason = TooManyUnscored(len(unscored), len(results), run.policy.max_unscored, run.info.rounds > 1)
        problem = _problem("-".join([*system, "max_unscored"]), "unscored", reason)
        problem.model = model or None
        problem.scope = {"prompt": prompt} if prompt else {}
        problem.at_fault = dict.fromkeys(unscored)
        problems.append(problem)
    return problems
