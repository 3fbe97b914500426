"""The two sides of a `regression` or `max_drop` test, and whether they can be compared at all."""

import math
from dataclasses import replace
from itertools import chain
from statistics import fmean

from pytest_llmeval.gate.change import Assuming, change_in
from pytest_llmeval.gate.comparison import describe
from pytest_llmeval.gate.evidence import Evidence, of_both_sides, status_despite_gaps
from pytest_llmeval.gate.judge_error import judge_error
from pytest_llmeval.gate.rules import RuleTest
from pytest_llmeval.metrics.observation import means_by_key
from pytest_llmeval.metrics.observe import has_stored_answers
from pytest_llmeval.model.decision import CaseState, Decision, Status
from pytest_llmeval.model.metric import ROUNDING, Source
from pytest_llmeval.model.reasons import (
    CouldGoEitherWay,
    CouldNotHaveFailed,
    DropAllowed,
    DropTooLarge,
    NewSinceBaseline,
    NoBaseline,
    NothingPaired,
    PairingRemedy,
    Reason,
    StoredTimes,
    TooFewPaired,
)
from pytest_llmeval.model.rule import TIME_MARGIN, TIME_TOLERANCE, Demand

LEAST_PAIRED = 0.8


class Contrast:
    def __init__(self, test: RuleTest) -> None:
        self.test = test
        self.evidence = of_both_sides(test)
        self.metric = self.evidence.metric
        self.judge = judge_error(test.run, self.metric)

        self.is_whole = not (self.evidence.has_gaps or self.evidence.has_other_exams or self.evidence.has_own_delay)
        """Nothing is unknown, so the change is the same at its best and at its worst."""
        self.known = self.at_best = self.at_worst = change_in(self.metric, self.evidence.cases, Assuming.NOTHING)
        if not self.is_whole:
            self.at_best = change_in(self.metric, self.evidence.cases, Assuming.BEST)
            self.at_worst = change_in(self.metric, self.evidence.cases, Assuming.WORST)
        self.obstacle = self._find_obstacle()

    @property
    def margin(self) -> float:
        """A drop this small never fails."""
        if self.test.rule.margin is not None:
            return self.test.rule.margin
        return TIME_MARGIN if self.metric.is_time else 0

    @property
    def tolerance(self) -> float:
        """The test passes once a drop this large is ruled out."""
        return max(self.test.rule.tolerance or self._usual_tolerance(), self.margin)

    def _usual_tolerance(self) -> float:
        if self.metric.is_time:
            return TIME_TOLERANCE
        if math.isinf(self.metric.span):
            return abs(self.at_worst.level_before) / 10
        # A tenth of the scale would let a low score lose most of what it has, so a fifth of that is the most.
        return min(self.metric.span / 10, self.at_worst.room_to_fall / 5)

    def decision(self, status: Status, reason: Reason) -> Decision:
        decision = self.test.decision(status, reason)
        is_deselected = CaseState.DESELECTED in self.evidence.counts and not self.known.cases
        if status != "failed" and self.is_new and not is_deselected:
            decision = self.test.decision("passed", NewSinceBaseline())
        elif status == "passed" and self.could_not_have_failed:
            decision = self.test.decision("inconclusive", CouldNotHaveFailed())
        evidence = self._as_it_is_told()
        decision.cases = dict(evidence.counts)
        if self.known.cases:
            decision.comparison, decision.at_fault = describe(self.test, evidence, self.known)
        return decision

    def _as_it_is_told(self) -> Evidence:
        """An old case that a new check has no old answer for counts as an added one does, and is none."""
        if not (self.known.cases and self.metric.name in self.test.run.info.contract.new_metrics):
            return self.evidence
        old = {pair.now.case for pair in self.test.pairs if pair.before}
        cases = []
        for case in self.evidence.cases:
            is_old = case.state is CaseState.ADDED and case.key in old
            cases.append(replace(case, state=CaseState.UNRECORDED) if is_old else case)
        return Evidence(self.metric, cases)

    def decide_max_drop(self) -> Decision:
        allowed = self.test.limit + ROUNDING
        status = status_despite_gaps(
            fails_at_best=self.at_best.drop > allowed, passes_at_worst=self.at_worst.drop <= allowed
        )
        if status == "failed":
            return self.decision(status, DropTooLarge(self.test.limit))
        if status == "passed":
            return self.decision(status, DropAllowed())
        return self.decision(status, CouldGoEitherWay(self.evidence.why_undecided))

    @property
    def is_new(self) -> bool:
        """The baseline has none of its cases, or not its metric, and that must not block a change."""
        test = self.test
        if not test.reads_baseline:
            return False
        has_scores = any(case.before for case in self.evidence.cases)
        if self.metric.name in test.run.info.contract.new_metrics and has_scores:
            return True
        has_cases = any(case.now for case in self.evidence.cases)
        return not has_scores and (test.is_implied or (has_cases and test.is_recorded_by_the_change))

    def _find_obstacle(self) -> Reason | None:
        if self.test.reads_baseline and not self.test.run.info.has_baseline:
            return NoBaseline()
        share = self.evidence.paired_share(self._states_that_weaken())
        is_all_new = self.evidence.counts.keys() - {CaseState.REMOVED} == {CaseState.ADDED}
        if is_all_new or share < LEAST_PAIRED - ROUNDING or self._selects_less_than_its_base():
            return self._too_few_paired(0 if is_all_new else share)
        if not self.known.cases:
            return NothingPaired()
        if self.metric.is_time and self._has_stored_times():
            return StoredTimes()
        return None

    def _selects_less_than_its_base(self) -> bool:
        test = self.test
        is_with_base = test.reads_baseline and test.run.info.contract.is_with_base
        return is_with_base and not test.is_implied and CaseState.DESELECTED in self.evidence.counts

    def _states_that_weaken(self) -> list[CaseState]:
        """New cases take nothing from the old ones' evidence, and the contract answers for those that are gone."""
        test = self.test
        if test.rule.is_within_run:
            return [CaseState.DESELECTED, CaseState.UNRECORDED, CaseState.ADDED, CaseState.REMOVED]
        states = [] if test.is_implied else [CaseState.DESELECTED]
        kept = test.run.info.contract.kept
        if not test.is_recorded_by_the_change or (kept and kept.has_unscored):
            states.append(CaseState.UNRECORDED)
        if self.metric.source is Source.BATTLES and not test.accepted:
            states += [CaseState.ADDED, CaseState.EDITED]  # a battle takes another's place
        return states

    def _too_few_paired(self, share: float) -> TooFewPaired:
        counts = self.evidence.counts
        info = self.test.run.info
        if counts[CaseState.DESELECTED]:
            return TooFewPaired(share, PairingRemedy.RUN_MORE)
        if self.test.rule.is_within_run:
            return TooFewPaired(share, PairingRemedy.RUN_BOTH_SIDES)
        if counts[CaseState.ADDED] and info.former_models:
            return TooFewPaired(share, PairingRemedy.NAME_FORMER_MODEL, info.former_models[0])
        if counts[CaseState.ADDED] and info.former_prompts:
            return TooFewPaired(share, PairingRemedy.NAME_FORMER_PROMPT, info.former_prompts[0])
        if info.contract.kept is None:  # stored runs, which have no baseline to record again
            return TooFewPaired(share, PairingRemedy.RUN_BOTH_SIDES)
        if self.metric.source is Source.BATTLES and share:
            return TooFewPaired(share, PairingRemedy.ACCEPT)
        return TooFewPaired(share, PairingRemedy.RECORD_AGAIN)

    @property
    def could_not_have_failed(self) -> bool:
        """Both sides are at the bottom of the scale, or the rule allows all that there is to lose."""
        change = self.known
        if not self.metric.is_bounded or self.test.is_implied or self.test.accepted or not change.cases:
            return False
        # The gain of an edited or a new case counts for nothing else, and yet shows that the score can move.
        today = means_by_key(list(chain.from_iterable(case.now for case in self.evidence.cases)))
        if self.metric.sign * (fmean(today.values()) - change.level_before) > ROUNDING:
            return False
        allowed = self.margin if self.test.demand is Demand.REGRESSION else self.test.limit
        return change.room_to_fall <= allowed + ROUNDING

    def _has_stored_times(self) -> bool:
        timed = {self.test.model, self.test.rule.against or self.test.model}
        return any(has_stored_answers(self.test.run.results, model) for model in timed)
