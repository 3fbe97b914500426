"""One suite of a stored run, as if an earlier run had been its baseline."""

from copy import deepcopy
from dataclasses import replace

from pytest_llmeval.baseline.absent import cases_in, removed_from
from pytest_llmeval.baseline.contract import acceptances_since, contract_with, systems_in, with_renamed_checks
from pytest_llmeval.baseline.exams import has_same_answers
from pytest_llmeval.baseline.find import terms_in_run
from pytest_llmeval.baseline.names import as_named_in
from pytest_llmeval.baseline.pair import pair_stored
from pytest_llmeval.baseline.terms import Names, Scope
from pytest_llmeval.gate.limits import decide_limit
from pytest_llmeval.gate.rules import rule_tests
from pytest_llmeval.kinds.corrections import apply_corrections
from pytest_llmeval.metrics.systems import mean_scores
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.contract import Contract
from pytest_llmeval.model.metric import Source
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.rule import Rule
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.run.conclusion import FinishedSuite

_OF_A_LIMIT = {"min", "max", "confident", "model", "prompt", "tag", "domain", "scenario", "topic", "category", "where"}


def set_against(suite: FinishedSuite, then: SuiteRun, baseline: Baseline) -> SuiteRun:
    run = suite.run
    baseline = as_named_in(run.results, baseline)
    fingerprints = {result.case: result.provenance.each_check or {} for result in run.results}
    baseline = with_renamed_checks(baseline, terms_in_run(run.info), fingerprints)
    results = [_critical_if_it_was_good(result, baseline.results.get(result.id)) for result in run.results]
    if run.info.corrections.labels:  # as in the gate, a reviewer's word holds for the earlier answers too
        baseline = deepcopy(baseline)
        for result in baseline.results.values():
            apply_corrections(result, run.info.corrections, suite.kind)
    info = replace(
        run.info,
        has_baseline=True,
        recorded=baseline.recorded,
        removed=removed_from(baseline, {result.case for result in run.results}),
        former_models=sorted(then.info.model_names.keys() - run.info.model_names.keys()),
        former_prompts=[],
        contract=_contract(run, baseline),
    )
    pairs = []
    for made, stored in zip(pair_stored(results, baseline, run.policy, run.metrics), run.pairs, strict=True):
        if _has_same_baseline(made, stored, baseline):
            pairs.append(replace(stored, now=made.now))
        else:
            pairs.append(replace(made, follow_ups=stored.follow_ups))
    if any(map(_has_moved_unnoticed, pairs, run.pairs)):  # the run had no reason to follow it up, and now none can
        info.most_rounds = 1
    return replace(run, info=info, pairs=pairs, policy=replace(run.policy, rules=_rules(suite, then)))


def _has_moved_unnoticed(compared: Pair, stored: Pair) -> bool:
    if compared.before is None or compared.before.scores == compared.now.scores:
        return False
    return stored.before is None or stored.before.scores != compared.before.scores


def _has_same_baseline(made: Pair, stored: Pair, baseline: Baseline) -> bool:
    """Then the run itself may know more: the further tries, and what the calls for a change of exam have shown."""
    was = baseline.results.get(made.now.id)
    if was is None or stored.before is None or len(stored.later_tries) < len(made.later_tries):
        return False
    if made.now.provenance.is_same_exam(was.provenance) and len(stored.later_tries) == len(made.later_tries):
        return False
    return has_same_answers(stored.before, was) and stored.before.provenance.is_same_exam(was.provenance)


def _contract(run: SuiteRun, baseline: Baseline) -> Contract:
    systems = systems_in(run.results)
    models = Names({model for model, _ in systems}, {})
    prompts = Names({prompt for _, prompt in systems if prompt}, {})
    present = cases_in(run.results)
    for absent in run.info.deselected:
        present.update(absent.cases)
    # A battle that is not fought again has not lost its question.
    removed = set() if run.tournament else cases_in(baseline.results.values()) - present
    contract = contract_with(baseline, terms_in_run(run.info), Scope(run.metrics, models, prompts), systems, removed)
    contract.still_passing = run.info.contract.still_passing
    if kept := run.info.contract.kept:
        contract.acceptances = acceptances_since(baseline.acceptances, kept.acceptances)
    return contract


def _critical_if_it_was_good(now: Result, before: Result | None) -> Result:
    """A comparison is about what changed, so a critical case that was missed before does not fail it."""
    if now.critical and not (before and before.outcome == "good"):
        return replace(now, critical=False)
    return now


def _rules(suite: FinishedSuite, then: SuiteRun) -> dict[str, list[Rule]]:
    """A limit counts if the earlier run met it. If not, its metric must not regress."""
    run = suite.run
    rules: dict[str, list[Rule]] = {}
    for name, of_baseline in (run.policy.baseline_rules or _default_rules(suite, then)).items():
        rules[name] = [rule.model_copy(update={"min": None, "max": None}) for rule in of_baseline]
    for name, rule in run.policy.all_rules:
        if rule.min is None and rule.max is None:
            continue
        limit = Rule(**rule.model_dump(include=_OF_A_LIMIT, exclude_defaults=True))
        if _was_met(name, limit, then):
            rules.setdefault(name, []).append(limit)
        elif name not in rules and run.metrics[name].source is Source.SCORES:
            rules[name] = [Rule(regression=True)]
    return rules


def _was_met(metric: str, limit: Rule, then: SuiteRun) -> bool:
    if metric not in then.metrics:
        return False
    run = replace(then, info=replace(then.info, checks=[]), policy=replace(then.policy, rules={metric: [limit]}))
    return all(decide_limit(test).status == "passed" for test in rule_tests(run))


def _default_rules(suite: FinishedSuite, then: SuiteRun) -> dict[str, list[Rule]]:
    """For a suite whose gate has no rule about a baseline: its leading scores must not regress."""
    if _only_read_one_log(suite.run, then):
        return {}
    scored: set[str] = set()
    for result in suite.run.results:
        scored.update(result.scores)
    means_then = mean_scores(then.results)
    names = set()
    for metric in suite.kind.headline_metrics():
        has_room_to_fall = any(
            mean != metric.worst for measure, mean in means_then.items() if measure.metric == metric.name
        )
        if metric.compared_by:
            names.add(metric.compared_by)
        elif metric.name in scored and metric.is_bounded and has_room_to_fall:
            names.add(metric.name)
    leading = suite.kind.headline_metrics()[0].name
    return {name: [Rule(regression=True)] for name in sorted(names or [leading])}


def _only_read_one_log(run: SuiteRun, then: SuiteRun) -> bool:
    """Each found all its battles there, so nothing can have changed."""
    if run.tournament is None or then.tournament is None or run.tournament.logged != then.tournament.logged:
        return False
    return all(result.is_scored and not result.bouts for result in (*run.results, *then.results))
