"""The two sides of a `regression` or `max_drop` test, and whether they can be compared at all."""

import math

from pytest_llmeval.baseline.moves import ROUNDING
from pytest_llmeval.gate.change import Assuming, change_in
from pytest_llmeval.gate.comparison import describe
from pytest_llmeval.gate.evidence import of_both_sides, status_despite_gaps
from pytest_llmeval.gate.judge_error import judge_error
from pytest_llmeval.gate.rules import RuleTest
from pytest_llmeval.metrics.observe import has_stored_answers
from pytest_llmeval.model.decision import CaseState, Decision, Status
from pytest_llmeval.model.reasons import (
    CouldGoEitherWay,
    DropAllowed,
    DropTooLarge,
    NoBaseline,
    NothingPaired,
    PairingRemedy,
    Reason,
    StoredTimes,
    TooFewPaired,
)

LEAST_PAIRED = 0.8
TIME_MARGIN = 0.25
_TIME_TOLERANCE = 0.1


class Contrast:
    def __init__(self, test: RuleTest) -> None:
        self.test = test
        self.evidence = of_both_sides(test)
        self.metric = self.evidence.metric
        self.judge = judge_error(test.run, self.metric)

        has_edits = CaseState.EDITED in self.evidence.counts
        self.is_whole = not (self.evidence.has_gaps or has_edits or self.evidence.has_own_delay)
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
            return _TIME_TOLERANCE
        if math.isinf(self.metric.span):
            return abs(self.at_worst.level_before) / 10
        # A tenth of the scale would let a low score lose most of what it has, so a fifth of that is the most.
        return min(self.metric.span / 10, self.at_worst.room_to_fall / 5)

    def decision(self, status: Status, reason: Reason) -> Decision:
        decision = self.test.decision(status, reason)
        decision.cases = dict(self.evidence.counts)
        if self.known.cases:
            decision.comparison, decision.at_fault = describe(self.test, self.evidence, self.known)
        return decision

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

    def _find_obstacle(self) -> Reason | None:
        if self.test.reads_baseline and not self.test.run.info.has_baseline:
            return NoBaseline()
        if self.evidence.cases and self.evidence.paired_share < LEAST_PAIRED - ROUNDING:
            return self._too_few_paired()
        if not self.known.cases:
            return NothingPaired()
        if self.metric.is_time and self._has_stored_times():
            return StoredTimes()
        return None

    def _too_few_paired(self) -> TooFewPaired:
        share = self.evidence.paired_share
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
        return TooFewPaired(share, PairingRemedy.RECORD_AGAIN)

    def _has_stored_times(self) -> bool:
        timed = {self.test.model, self.test.rule.against or self.test.model}
        return any(has_stored_answers(self.test.run.results, model) for model in timed)
