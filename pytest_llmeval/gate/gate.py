"""The verdict, as one pure function of results, baselines and rules."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pytest_llmeval.core.text import plural
from pytest_llmeval.gate.decision import Decision, RuleTest, Status, SuiteRun, rule_tests, worst
from pytest_llmeval.gate.evidence import listed
from pytest_llmeval.gate.regression import Comparison
from pytest_llmeval.gate.thresholds import decide_threshold
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.model.result import Result
from pytest_llmeval.stats.paired import holm

_ALONE: tuple[tuple[str, str, Status], ...] = (("bad", "missed", "failed"), ("unscored", "unscored", "inconclusive"))


@dataclass
class Conditions:
    """What about the run as a whole bears on its gates."""

    updating: bool = False
    early_stop: bool = False
    shard: tuple[int, int] | None = None
    cut_short: bool = False
    troubles: Sequence[str] = ()
    """What keeps the run from passing, whatever its results."""
    established: dict[tuple[str, str], str] = field(default_factory=dict)
    """Why early stopping has already failed a rule, by suite and rule."""
    early_pass: bool = False
    passed_early: dict[str, int] = field(default_factory=dict)
    """How many items each suite that passed early did not need."""


@dataclass
class SuiteStatus:
    gates: list[Decision]
    problems: list[Decision]
    """What stands in the way of a pass, apart from the rules."""
    alone: list[Decision]
    """Cases that need no rule to fail: the critical ones, or all in a suite without a gate."""
    status: Status
    reasons: list[str]
    not_checked: list[str]
    """Rules whose cases the selection left out."""


@dataclass
class RunStatus:
    status: Status
    reasons: list[str]
    suites: list[SuiteStatus]
    reach: list[str]
    """What the verdict leaves out or leaves open."""


def decide(runs: Sequence[SuiteRun], conditions: Conditions) -> RunStatus:
    decided: list[list[tuple[RuleTest, Decision]]] = []
    comparisons = []
    for run in runs:
        decided.append([])
        for test in () if conditions.shard else rule_tests(run):
            if test.key in ("min", "max"):
                decision = decide_threshold(test)
            elif conditions.updating and not test.rule.is_within_run:
                decision = test.undecided().settle("passed", "the baseline is being updated")
            else:
                comparisons.append(Comparison(test))
                decision = comparisons[-1].decision
            decided[-1].append((test, decision))
    p_values = [each.p_value for each in comparisons if each.p_value is not None]
    adjusted = iter(holm(p_values))
    for each in comparisons:
        own = None if each.p_value is None else next(adjusted)
        each.decide(own, len(p_values), conditions.early_stop, conditions.early_pass)
    suites = [_suite_status(run, gates, conditions) for run, gates in zip(runs, decided, strict=True)]
    failed, others = (
        [reason for suite in suites if (suite.status == "failed") == side for reason in suite.reasons]
        for side in (True, False)
    )
    reasons = [*failed, *conditions.troubles, *others]
    if conditions.shard:
        reasons.append("This is shard {}/{}. Its gates are decided by `llmeval merge`.".format(*conditions.shard))
    status = worst([*(suite.status for suite in suites), *["inconclusive"] * bool(conditions.troubles)])
    reach = [
        f"{run.name}: {each}."
        for run, suite in zip(runs, suites, strict=True)
        for each in _reach(run, suite, conditions)
    ]
    return RunStatus(status, reasons or [_why_passed(runs, suites)], suites, reach)


def _suite_status(run: SuiteRun, decided: list[tuple[RuleTest, Decision]], conditions: Conditions) -> SuiteStatus:
    gates, not_checked, uses = [], [], Counter[str]()
    for test, decision in decided:
        if decision.status == "passed" and decision.cases and (doubt := _doubt(test)):
            decision.settle("inconclusive", f"{decision.reason}, but {doubt}")
        if reason := conditions.established.get((run.name, decision.id)):
            decision.settle("failed", reason)
        uses[decision.id] += 1
        decision.id += f"-{uses[decision.id]}" if uses[decision.id] > 1 else ""
        if decision.cases.keys() - {"removed"} == {"deselected"} and decision.status == "inconclusive":
            not_checked.append(decision.id)
        else:
            gates.append(decision)
    alone = list(_alone(run))
    unscored = any(result.outcome == "unscored" for result in run.results)
    problems = [] if conditions.shard else list(_problems(run, bool(gates)))
    statuses = [decision.status for decision in (*gates, *problems, *alone)]
    statuses += ["inconclusive"] if conditions.cut_short and unscored else []
    reasons = [f"{each.id} {each.status}: {each.reason}" for each in (*gates, *problems) if each.status != "passed"]
    reasons = [f"{run.name}: {reason}." for reason in (*reasons, *(each.reason for each in alone))]
    return SuiteStatus(gates, problems, alone, worst(statuses), reasons, not_checked)


def _alone(run: SuiteRun) -> Iterator[Decision]:
    config = run.kind.config
    noun = "case" if config.gate is None else "critical case"
    for outcome, word, status in _ALONE:
        if own := [each.id for each in run.results if each.outcome == outcome and not is_left_to_gate(config, each)]:
            reason = f"{plural(len(own), noun)} {word}"
            yield Decision(word, None, word, {}, status, reason, at_fault=dict.fromkeys(own))


def _doubt(test: RuleTest) -> str | None:
    """Why scores that meet a rule may still not pass it."""
    metric = test.metric
    if metric.min_coverage:
        seen = test.kind.observe(metric, test.results, test.model)
        # Where there is no answer, to refuse is right.
        seen = [
            each
            for each in seen
            if not (each.gap == "refused" and each.result.outcome == "good" and metric.leaves_out_refusals)
        ]
        covered = sum(each.value is not None and each.gap != "refused" for each in seen)
        if covered <= metric.min_coverage * len(seen):
            return f"it rests on {covered} of {plural(len(seen), 'case')}; the model stated nothing in the rest"
    return None if metric.of_answers else test.kind._doubt(test.results, test.model)


def _problems(run: SuiteRun, has_rules: bool) -> Iterator[Decision]:
    config = run.kind.config
    if skipped := sum(each.critical and each.outcome == "skipped" for each in run.results):
        yield Decision("critical", None, "skipped", {}, "inconclusive", f"{plural(skipped, 'critical case')} skipped")
    if config.gate is None:
        if doubt := run.kind._doubt(run.results, None):
            yield Decision("judge", None, "judge", {}, "inconclusive", doubt)
        return
    outcomes: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in run.counted:
        for model in filter(lambda name: name is not None, (result.model, result.opponent)):
            outcomes[model or "", result.prompt or ""].append(result)
    for (model, prompt), own in sorted(outcomes.items()):
        unscored = dict.fromkeys(each.id for each in own if each.outcome == "unscored")
        if len(unscored) > config.max_unscored * len(own) + 1e-9:
            name = "-".join(filter(None, (model, prompt) if len(outcomes) > 1 else ()))
            share = f"{len(unscored):,} of {plural(len(own), 'case')}"
            reason = f"{share} unscored, over the limit of {config.max_unscored:.0%}"
            scope = {"prompt": prompt} if prompt else {}
            name = f"{name}-max_unscored".lstrip("-")
            yield Decision(name, model or None, "unscored", scope, "inconclusive", reason, at_fault=unscored)
    if config.gate and not has_rules:
        yield Decision("rules", None, "rules", {}, "inconclusive", "no rule applies to what ran")


def is_left_to_gate(config: SuiteConfig, result: Result) -> bool:
    """Whether the rules decide, and not the item by itself."""
    return config.gate is not None and not result.critical


def _why_passed(runs: Sequence[SuiteRun], suites: list[SuiteStatus]) -> str:
    rules = sum(len(suite.gates) for suite in suites)
    judged = sum(result.outcome == "good" for run in runs if run.kind.config.gate is None for result in run.results)
    measured = [
        run.name
        for run, suite in zip(runs, suites, strict=True)
        if run.kind.config.gate is not None and not suite.gates
    ]
    parts = [
        f"{plural(rules, 'rule')} passed" if rules else "",
        f"{plural(judged, 'case')} judged good" if judged else "",
        f"measured without rules: {', '.join(measured)}" if measured else "",
    ]
    sentence = "; ".join(filter(None, parts)) or "every item was skipped"
    return f"{sentence[0].upper()}{sentence[1:]}."


def _reach(run: SuiteRun, suite: SuiteStatus, conditions: Conditions) -> Iterator[str]:
    yield from (notice.rstrip(".") for notice in run.notices if notice.startswith("Warning"))
    if len(run.results) < run.total and not conditions.shard:
        yield f"only {len(run.results):,} of {plural(run.total, 'item')} were selected"
    if spared := conditions.passed_early.get(run.name):
        ran = f"{len(run.results) - spared:,} of {plural(len(run.results), 'item')}"
        yield f"it passed early, after {ran}; smaller drops were not looked for, nor those in one tag"
    if overruled := sum("judge_said" in result.data for result in run.results):
        yield f"a reviewer overruled the judge on {plural(overruled, 'answer')}, chosen by hand"
    if suite.not_checked:
        yield f"not checked on this selection: {', '.join(suite.not_checked)}"
    states = Counter[str]()
    for decision in suite.gates:
        states |= Counter(decision.cases)
    states["removed"] = max(states["removed"], len({each["case"] for each in run.removed}))
    states["skipped"] = max(
        states["skipped"], sum(result.outcome == "skipped" and "due" in result.data for result in run.results)
    )
    if missing := listed(states, set(states) - {"deselected"}):
        yield f"of its cases, {missing}"
    for what, names in run.former.items():
        yield f"the baseline's {what} {', '.join(names)} did not run"
    if conditions.updating and run.kind.config.baseline_rules:
        yield "the baseline was updated, so nothing was compared with it"
    yield from (f"{each.id}: {each.reach}" for each in suite.gates if each.reach and each.status == "passed")
