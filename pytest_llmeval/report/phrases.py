"""The figures and phrases that the sentences of decisions are built from."""

from collections.abc import Mapping

from pytest_llmeval.core.text import number, plural
from pytest_llmeval.model import reasons
from pytest_llmeval.model.decision import CaseState, Comparison, Decision
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.reasons import GroupDrop, JudgeError
from pytest_llmeval.report.layout import figure

_BLAME = {"retrieval": "lost their passage", "generation": "had it and answered wrongly"}

_IN_WORDS = {CaseState.UNRECORDED: "unscored in the baseline", CaseState.EDITED: "edited or scored differently"}


def missing_cases(counts: Mapping[CaseState, int]) -> str:
    parts = []
    for state in CaseState:
        if state is not CaseState.SCORED and counts.get(state):
            parts.append(f"{counts[state]:,} {_IN_WORDS.get(state, state)}")
    return ", ".join(parts)


def measured(decision: Decision) -> str:
    """Such as `0.93 [0.86, 0.97] n=100, 2 unscored`."""
    missing = missing_cases(decision.cases)
    if not missing and decision.estimate and decision.estimate.unscored:
        missing = f"{decision.estimate.unscored:,} changed since they were labelled"
    return f"{figure(decision.estimate)}, {missing}" if missing else figure(decision.estimate)


def compared(decision: Decision, conclusion: str = "") -> str:
    """Such as `0.90 to 0.50, -0.40 [-0.60, -0.20] n=40 (18 worse, 2 better): CONCLUSION`."""
    comparison = decision.comparison
    if comparison is None:
        return conclusion
    size = f"n={comparison.change.n:,}"
    if comparison.change.n < comparison.paired:
        size += f" of {comparison.paired:,} results"
    counts = f"{comparison.worse_count} worse, {comparison.better_count} better"
    if missing := missing_cases(decision.cases):
        counts += f"; {missing}"
    change = _change(comparison.change, comparison.relative)
    said = f"{number(comparison.before)} to {number(comparison.after)}, {change} {size} ({counts})"
    if conclusion:
        said += f": {conclusion}"
    has_met_its_rule = decision.status == "passed" or decision.doubt
    if comparison.blame and not has_met_its_rule:
        said += f". {_blame(comparison)}"
    return said


def _change(change: Estimate, is_relative: bool) -> str:
    def shown(value: float | None, if_open: str) -> str:
        if value is None:
            return if_open
        return f"{value:+.0%}" if is_relative else number(value, "+")

    return f"{shown(change.value, '-')} [{shown(change.low, '-∞')}, {shown(change.high, '+∞')}]"


def _blame(comparison: Comparison) -> str:
    parts = [f"{comparison.blame[part]:,} {words}" for part, words in _BLAME.items() if part in comparison.blame]
    if unknown := comparison.worse_count - sum(comparison.blame.values()):
        parts.append(f"{unknown:,} cannot be told")
    return f"{comparison.worse_count:,} worse: {', '.join(parts)}"


def group_drop(drop: GroupDrop) -> str:
    return f"the {drop.key} '{drop.value}', {number(drop.before)} to {number(drop.after)},"


def measured_by(judge: JudgeError) -> str:
    return "by its audit" if judge.labels is None else f"by {plural(judge.labels, 'label')}"


def allowing_for(judge: JudgeError) -> str:
    if not judge.is_measured:
        return ""
    return f", allowing for a judge that shows {judge.share:.0%} of a drop ({measured_by(judge)})"


def drop_size(drop: float) -> str:
    return f"{drop:.3g}" if drop else "any size"


def ruled_out(reason: reasons.DropRuledOut) -> str:
    if reason.drop is None:
        said = "these are too few to rule out any drop"
    else:
        said = f"a drop of {drop_size(reason.drop)} is ruled out"
    if reason.judge.is_judged and not reason.judge.is_measured:
        return f"{said}, as the judge sees it"
    return said + allowing_for(reason.judge)
