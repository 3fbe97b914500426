"""Decides every rule of a run, and from those each suite's status."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from pytest_llmeval.core.text import plural
from pytest_llmeval.gate.decision import Decision, Status, SuiteRun, checks_of, worst
from pytest_llmeval.gate.regression import Comparison
from pytest_llmeval.gate.thresholds import decide_threshold
from pytest_llmeval.stats.paired import holm


@dataclass
class Conditions:
    """What about the run as a whole bears on its gates."""

    updating: bool = False
    early_stop: bool = False
    shard: tuple[int, int] | None = None
    cut_short: bool = False
    established: dict[tuple[str, str], str] = field(default_factory=dict)
    """Why early stopping has already failed a rule, by suite and rule."""


@dataclass
class SuiteVerdict:
    gates: list[Decision]
    problems: list[Decision]
    """What stands in the way of a pass, apart from the rules."""
    status: Status


def decide(runs: Sequence[SuiteRun], conditions: Conditions) -> list[SuiteVerdict]:
    decided: list[list[Decision]] = []
    comparisons = []
    for run in runs:
        decided.append([])
        for check in () if conditions.shard else checks_of(run):
            if check.test in ("min", "max"):
                decided[-1].append(decide_threshold(check))
            elif conditions.updating and not check.rule.against:
                decided[-1].append(check.undecided().settle("passed", "the baseline is being updated"))
            else:
                comparisons.append(Comparison(check))
                decided[-1].append(comparisons[-1].decision)
    adjusted = iter(holm([each.p_value for each in comparisons if each.p_value is not None]))
    for each in comparisons:
        each.decide(None if each.p_value is None else next(adjusted), 0.5 if conditions.early_stop else 1)
    return [_verdict(run, gates, conditions) for run, gates in zip(runs, decided, strict=True)]


def _verdict(run: SuiteRun, gates: list[Decision], conditions: Conditions) -> SuiteVerdict:
    uses: Counter[str] = Counter()
    for decision in gates:
        if reason := conditions.established.get((run.name, decision.id)):
            decision.settle("failed", reason)
        uses[decision.id] += 1
        decision.id += f"-{uses[decision.id]}" if uses[decision.id] > 1 else ""
    config = run.kind.config
    binding = [result for result in run.results if config.gate is None or result.critical]
    outcomes = {result.outcome for result in binding}
    problems = []
    counted = run.counted
    unscored = sum(result.outcome == "unscored" for result in counted)
    if config.gate is not None and not conditions.shard:
        if unscored > config.max_unscored * len(counted) + 1e-9:
            reason = (
                f"{unscored:,} of {plural(len(counted), 'case')} unscored, over the limit of {config.max_unscored:.0%}"
            )
            problems.append(Decision("max_unscored", None, "unscored", {}, "inconclusive", reason))
        if config.gate and not gates:
            problems.append(Decision("rules", None, "rules", {}, "inconclusive", "no rule applies to what ran"))
    statuses = [decision.status for decision in (*gates, *problems)]
    statuses += ["failed"] if "bad" in outcomes else []
    statuses += ["inconclusive"] if "unscored" in outcomes or (conditions.cut_short and unscored) else []
    return SuiteVerdict(gates, problems, worst(statuses))
