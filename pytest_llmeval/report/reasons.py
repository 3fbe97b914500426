"""The words for each of the gate's reasons. A decision's sentence is its figures, and then its reason."""

import math
from collections.abc import Sequence
from functools import singledispatch

from pytest_llmeval.core.text import plural
from pytest_llmeval.model import reasons
from pytest_llmeval.model.contract import LossKind
from pytest_llmeval.model.decision import Breakage, Decision
from pytest_llmeval.model.names import DEFAULT_ID
from pytest_llmeval.model.reasons import Lack, PairingRemedy, Reason, Unknown
from pytest_llmeval.model.result import Result
from pytest_llmeval.report.losses import ACCEPT, loss_in_words, some_of
from pytest_llmeval.report.phrases import (
    allowing_for,
    compared,
    drop_size,
    group_drop,
    measured,
    measured_by,
    missing_cases,
    ruled_out,
)

_UPDATE = "--llmeval-update-baseline"
_OF_A_DROP = (
    reasons.Regressed,
    reasons.CasesBroke,
    reasons.FellByTolerance,
    reasons.DropTooLarge,
    reasons.TooCloseToCall,
    reasons.SignificantAlone,
    reasons.GroupMayHaveRegressed,
    reasons.CouldGoEitherWay,
    reasons.StoppedEarly,
)
_STORED_TIMES = "these times come from stored replies. Measure them again with --llmeval-refresh=answers"
_TOO_BUSY = (
    "{who} was too busy to take some of these times exactly, and that could decide it either way. "
    "Take them again with {flags} and a lower --llmeval-concurrency"
)
_UNKNOWNS = {
    Unknown.MISSING_CASES: "the missing cases could decide it either way",
    Unknown.OTHER_EXAM: "the cases that were edited or scored differently could decide it either way",
    Unknown.DELAY_NOW: _TOO_BUSY.format(who="this process", flags="--llmeval-refresh=answers"),
    Unknown.DELAY_BEFORE: _TOO_BUSY.format(
        who="the process that timed the other side", flags=f"{_UPDATE}, --llmeval-refresh=answers"
    ),
}
_PAIRING_REMEDIES = {
    PairingRemedy.RUN_MORE: "Run more of the suite",
    PairingRemedy.RUN_BOTH_SIDES: "Run both sides on the same cases",
    PairingRemedy.NAME_FORMER_MODEL: "The baseline has the model '{0}'. If that was renamed, add `was: {0}` to it",
    PairingRemedy.NAME_FORMER_PROMPT: "The baseline has the prompt '{0}'. If that was renamed, add `was: {0}` to it",
    PairingRemedy.RECORD_AGAIN: f"Record it again with {_UPDATE}",
    PairingRemedy.ACCEPT: f"If that is intended, run {ACCEPT}",
}


def sentence(decision: Decision) -> str:
    said = _explain(decision.reason, decision)
    if decision.doubt:
        return f"{said}, but {_explain(decision.doubt, decision)}"
    if decision.breakage.broken and decision.status == "failed":
        return f"{said}. {_what_broke(decision.breakage)}"
    return said


def _what_broke(breakage: Breakage) -> str:
    said = f"Broken: {_named(breakage.broken)}"
    if breakage.raising:
        said += f". The application now raises on {breakage.raising:,} of them, in every try"
    if breakage.is_the_providers:
        said += (
            ". The baseline's own requests miss too, so the model has changed, and not this pull request. "
            "Once it is mended, ask again with --llmeval-refresh=answers"
        )
    return said


def _named(results: Sequence[Result]) -> str:
    """A default id is a hash, and the item's has words in it."""
    return some_of([result.id if DEFAULT_ID.fullmatch(result.case) else result.case for result in results])


def could_be_accepted(decision: Decision) -> bool:
    if decision.status == "passed":
        return False
    if isinstance(decision.reason, reasons.ExaminesLess):
        return decision.reason.loss.kind is not LossKind.CASE_CONFLICTED
    change = decision.comparison
    is_against_baseline = change is not None and change.against is None and change.worse_count > 0
    return is_against_baseline and isinstance(decision.reason, _OF_A_DROP)


def reach(decision: Decision) -> str:
    """What a pass does not say."""
    reason = decision.reason
    if isinstance(reason, reasons.DropRuledOut):
        return f"{ruled_out(reason)} (n={reason.units:,})"
    limits = []
    if isinstance(reason, reasons.LimitMet):
        if decision.straddles and decision.estimate:
            limits.append(f"the interval straddles {reason.limit:g} (n={decision.estimate.n:,})")
        if reason.has_stored_times:
            limits.append(_STORED_TIMES)
    return "; ".join(limits)


def no_early_pass(reason: Reason) -> str:
    if isinstance(reason, reasons.NeedsEveryCase):
        return f"{reason.metric} needs every case"
    if isinstance(reason, reasons.HasEditedCases):
        return "some of its cases or checks have been edited since the baseline"
    if isinstance(reason, reasons.HasSkippedItems):
        return "some of its items are skipped"
    return "only a suite file with rules and single answers can"


@singledispatch
def _explain(reason: Reason, decision: Decision) -> str:
    raise NotImplementedError(f"there are no words for {reason!r}")


@_explain.register
def _(reason: reasons.CouldGoEitherWay, decision: Decision) -> str:
    if decision.comparison:
        return compared(decision, _UNKNOWNS[reason.unknown])
    return f"{measured(decision)}: {_UNKNOWNS[reason.unknown]}"


@_explain.register
def _(reason: reasons.StoppedEarly, decision: Decision) -> str:
    if reason.cases is None:
        return "stopped early: the threshold can no longer be met"
    return f"stopped early: a regression was established after {plural(reason.cases, 'case')}"


@_explain.register
def _(reason: reasons.NothingToMeasure, decision: Decision) -> str:
    unscored = decision.estimate.unscored if decision.estimate else 0
    causes = {
        Lack.SCORES: f"every case is unscored ({unscored:,})",
        Lack.LABELS: "no answer has a label. See `llmeval label`",
        Lack.PRICE: "the price is unknown. Give the model a `price`",
        Lack.CASES: f"{decision.metric} applies to none of the cases that ran",
    }
    return f"nothing to measure: {causes[reason.lack]}"


@_explain.register
def _(reason: reasons.LimitMet, decision: Decision) -> str:
    if decision.straddles:
        return f"{measured(decision)}; the interval straddles {reason.limit:g}"
    return measured(decision)


@_explain.register
def _(reason: reasons.LimitMissed, decision: Decision) -> str:
    return f"{measured(decision)} is {'below' if reason.is_floor else 'above'} {reason.limit:g}"


@_explain.register
def _(reason: reasons.IntervalPastLimit, decision: Decision) -> str:
    return f"{measured(decision)}: the interval reaches past {reason.limit:g}. Add cases"


@_explain.register
def _(reason: reasons.BaselineUpdated, decision: Decision) -> str:
    return "the baseline is being updated"


@_explain.register
def _(reason: reasons.NoBaseline, decision: Decision) -> str:
    return f"there is no baseline. Record one with {_UPDATE}, and commit it"


@_explain.register
def _(reason: reasons.TooFewPaired, decision: Decision) -> str:
    percent = math.floor(100 * reason.share + 1e-9)  # down, or 79.6% would read as the 80% that is enough
    remedy = _PAIRING_REMEDIES[reason.remedy].format(reason.former_name)
    return f"only {percent}% of the cases could be paired ({missing_cases(decision.cases)}). {remedy}"


@_explain.register
def _(reason: reasons.NothingPaired, decision: Decision) -> str:
    return "nothing to measure: no case was scored on both sides. Mend what left them unscored, or give the rule cases"


@_explain.register
def _(reason: reasons.StoredTimes, decision: Decision) -> str:
    return _STORED_TIMES


@_explain.register
def _(reason: reasons.DropAllowed, decision: Decision) -> str:
    return compared(decision)


@_explain.register
def _(reason: reasons.DropTooLarge, decision: Decision) -> str:
    return compared(decision, f"worse by more than {reason.allowed:g}")


@_explain.register
def _(reason: reasons.Regressed, decision: Decision) -> str:
    where = f" in {group_drop(reason.group)}" if reason.group else ""
    return compared(decision, f"a significant regression{where} (p={reason.p:.2g})")


@_explain.register
def _(reason: reasons.DropRuledOut, decision: Decision) -> str:
    if reason.is_nothing_worse:
        return compared(decision, f"no case got worse, and {ruled_out(reason)}")
    return compared(decision, ruled_out(reason))


@_explain.register
def _(reason: reasons.JudgeNearChance, decision: Decision) -> str:
    said = f"the judge is little better than chance ({measured_by(reason.judge)}), so a drop would not show. Change it"
    return said if decision.doubt else compared(decision, said)


@_explain.register
def _(reason: reasons.RegressedAtWorst, decision: Decision) -> str:
    said = f"it would be a significant regression with the missing cases at their worst (p={reason.p:.2g})"
    return compared(decision, said)


@_explain.register
def _(reason: reasons.SignificantAlone, decision: Decision) -> str:
    if reason.is_widespread:
        cause = "not once corrected for the run's other tests"
    else:
        cause = "under half of the contexts got worse"
    return compared(decision, f"significant by itself (p={reason.p:.2g}), but {cause}. Add cases")


@_explain.register
def _(reason: reasons.GroupMayHaveRegressed, decision: Decision) -> str:
    said = f"{group_drop(reason.group)} may have regressed (p={reason.p:.2g}). Give it a rule of its own, or more cases"
    return compared(decision, said)


@_explain.register
def _(reason: reasons.TooCloseToCall, decision: Decision) -> str:
    gaps = missing_cases({state: count for state, count in decision.cases.items() if state.is_a_gap})
    ways = []
    if gaps:
        ways.append(f"a score for the missing cases ({gaps})")
    if reason.has_own_delay:
        ways.append("times taken by a less busy process")
    if reason.baseline_has_fewer_repeats:
        ways.append(f"a baseline with as many tries ({_UPDATE})")
    if reason.has_lost_a_round:
        ways.append("another run, since a further round could not be scored")
    elif reason.can_top_up and not gaps:
        ways.append("more rounds, which `top_up` sets")
    if not gaps:  # or more cases would bring more gaps, and no tolerance lifts `max_unscored`
        ways.append(f"about {reason.cases_needed:,} cases" if reason.cases_needed else "more cases")
    if reason.tolerance is not None and not gaps:
        ways.append(f"a looser rule (`tolerance: {drop_size(reason.tolerance)}`), which needs an acceptance")
    return compared(decision, f"too close to call{allowing_for(reason.judge)}. It would take {', or '.join(ways)}")


@_explain.register
def _(reason: reasons.TooFewStated, decision: Decision) -> str:
    return f"it rests on {reason.covered} of {plural(reason.total, 'case')}; the model stated nothing in the rest"


@_explain.register
def _(reason: reasons.JudgeWentBySeat, decision: Decision) -> str:
    return f"the judge told us nothing: it went by the seat in {reason.by_seat:,} of {plural(reason.battles, 'battle')}"


@_explain.register
def _(reason: reasons.JudgePickedOneSeat, decision: Decision) -> str:
    return f"the judge told us nothing: it picked seat {reason.seat} in all {reason.battles:,} decisive battles"


@_explain.register
def _(reason: reasons.CasesStandAlone, decision: Decision) -> str:
    cases = plural(reason.count, "critical case" if reason.are_critical else "case")
    return f"{cases} missed" if reason.are_missed else f"{cases} unscored"


@_explain.register
def _(reason: reasons.CriticalSkipped, decision: Decision) -> str:
    return f"{plural(reason.count, 'critical case')} skipped"


@_explain.register
def _(reason: reasons.TooManyUnscored, decision: Decision) -> str:
    total = plural(reason.total, "answer" if reason.has_further_tries else "case")
    return f"{reason.unscored:,} of {total} unscored, over the limit of {reason.limit:.0%}"


@_explain.register
def _(reason: reasons.NoRuleApplies, decision: Decision) -> str:
    return "no rule applies to what ran"


@_explain.register
def _(reason: reasons.CouldNotHaveFailed, decision: Decision) -> str:
    if decision.status == "passed":
        return compared(decision, "it has nothing to lose here")
    said = "this rule could not have failed. Mend what it measures, or tighten or remove it"
    return compared(decision, said) if decision.comparison else f"{measured(decision)}: {said}"


@_explain.register
def _(reason: reasons.NewSinceBaseline, decision: Decision) -> str:
    return compared(decision, "it is new since the baseline, and is compared from the next one on")


@_explain.register
def _(reason: reasons.ExaminesLess, decision: Decision) -> str:
    if reason.loss.kind is LossKind.CASE_CONFLICTED:
        return f"{loss_in_words(reason.loss)}. Run {_UPDATE}"
    return loss_in_words(reason.loss)


@_explain.register
def _(reason: reasons.CheckUnread, decision: Decision) -> str:
    return (
        f"the check {reason.check} fails on {plural(reason.failing, 'case')}, and has neither a rule nor a baseline. "
        f"Record one with {_UPDATE}, or give the check a rule or `gate: false`"
    )


@_explain.register
def _(reason: reasons.BaselineOutdated, decision: Decision) -> str:
    return (
        f"the change's own baseline has {reason.metric} passing on {plural(reason.missed, 'case')} where it now fails. "
        f"Mend that, or run {_UPDATE}"
    )


@_explain.register
def _(reason: reasons.BaselineTooLow, decision: Decision) -> str:
    return (
        f"the change's own baseline has {reason.metric} failing on {plural(reason.mended, 'case')} where it passes "
        f"again, and would let the next break through. Run {_UPDATE}"
    )


@_explain.register
def _(reason: reasons.BaselineSetBack, decision: Decision) -> str:
    return (
        f"the change's baseline lacks {plural(reason.cases, 'case')} that the base's has, so later changes could "
        f"break them unseen. Run {_UPDATE}, and commit the baseline"
    )


@_explain.register
def _(reason: reasons.BaselineDeleted, decision: Decision) -> str:
    return (
        "the change leaves the suite without its baseline, which later ones are compared with. "
        f"Restore it under the suite's name, or run {_UPDATE}"
    )


@_explain.register
def _(reason: reasons.BrokenSinceAccepted, decision: Decision) -> str:
    return (
        f"{plural(reason.cases, 'case')} broke after an edit was accepted. "
        f"Mend that and run {_UPDATE}, or if it is intended, run {ACCEPT} again"
    )


@_explain.register
def _(reason: reasons.EditsNotRecorded, decision: Decision) -> str:
    return (
        f"the change edits or removes {plural(reason.cases, 'case')} that later ones could not ask as the baseline "
        f"has them. Run {_UPDATE}, and commit the baseline"
    )


@_explain.register
def _(reason: reasons.CasesBroke, decision: Decision) -> str:
    breakage = decision.breakage
    said = f"{plural(len(breakage.broken), 'case')} broke"
    if reason.allowed is not None:
        return compared(decision, f"{said}, and `max_broken` is {reason.allowed:,}")
    return compared(decision, f"{said}, and {len(breakage.fixed):,} got fixed" if breakage.fixed else said)


@_explain.register
def _(reason: reasons.CasesMayHaveBroken, decision: Decision) -> str:
    cases = decision.breakage.maybe_broken or decision.breakage.broken
    said = f"{plural(len(cases), 'case')} may be broken, and could not be scored often enough to tell ({_named(cases)})"
    return compared(decision, f"{said}. Run again once that is possible, or remove what cannot be scored")


@_explain.register
def _(reason: reasons.FellByTolerance, decision: Decision) -> str:
    if not reason.earlier_drift:
        return compared(decision, f"these cases are down by the tolerance of {reason.tolerance:.2g} or more")
    earlier = f"with the {reason.earlier_drift:.2g} that earlier changes lost"
    return compared(decision, f"{earlier}, that reaches the tolerance of {reason.tolerance:.2g}")


@_explain.register
def _(reason: reasons.LimitMissedNarrowly, decision: Decision) -> str:
    said = f"it misses {reason.limit:g} by less than its tries vary. Improve it, or loosen the limit"
    return f"{measured(decision)}: {said}. Where no other rule fails, a higher `top_up` may settle it"
