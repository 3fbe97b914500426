"""`regression`: did the same cases get worse, beyond chance?"""

import math
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from pytest_llmeval.gate import determinism
from pytest_llmeval.gate.breakage import breakage_of, is_too_many
from pytest_llmeval.gate.change import Assuming, change_in
from pytest_llmeval.gate.contrast import Contrast
from pytest_llmeval.gate.drift import last_straw, may_be_the_last_straw
from pytest_llmeval.gate.evidence import CaseEvidence
from pytest_llmeval.gate.judge_error import is_near_chance
from pytest_llmeval.gate.noise import Noise
from pytest_llmeval.gate.rounds import most_rounds, rounds_of_a_baseline
from pytest_llmeval.metrics.observation import UNBOUNDED
from pytest_llmeval.model.decision import Breakage, Conditions, Decision
from pytest_llmeval.model.metric import ROUNDING, Source
from pytest_llmeval.model.reasons import (
    CasesBroke,
    CasesMayHaveBroken,
    CouldGoEitherWay,
    DropRuledOut,
    FellByTolerance,
    GroupDrop,
    GroupMayHaveRegressed,
    JudgeNearChance,
    Reason,
    Regressed,
    RegressedAtWorst,
    SignificantAlone,
    TooCloseToCall,
    Unknown,
)
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.stats.paired import cases_to_settle

SMALLEST_GROUP = 5
# Shares of alpha. A drop in one group stands in the way of a pass well before it is sure enough to fail a run.
_GROUP_FAILS = 0.5
_GROUP_BLOCKS = 3
_NEAR_AMONG_OTHERS = 0.93
"""A share of the tolerance. Among other rules a drop takes more looks to fail, at each of which it might pass."""
_STEPS_TO_A_TOLERANCE = 3
_BEYOND_MEASURE = UNBOUNDED / 1e7


class _WorstGroup(NamedTuple):
    p: float
    """Corrected for the number of groups."""
    drop: GroupDrop


class Regression:
    """It is decided in two steps, since the tests of a run's rules share their error rates."""

    def __init__(self, contrast: Contrast) -> None:
        self.contrast = contrast
        self.noise = Noise(contrast)
        self.p_value = min(contrast.at_best.p_value(contrast.margin), self.noise.p_value)

    def decide(self, corrected_p: float, rules: int, misses_in_run: int, conditions: Conditions) -> Decision:
        """`rules` counts the run's regression tests."""
        contrast = self.contrast
        streaks = self.noise.streaks
        breakage = breakage_of(contrast, streaks, misses_in_run, conditions) if streaks else Breakage()
        drop = self._largest_true_drop(contrast.tolerance, conditions)
        group = self._worst_group(Assuming.BEST)
        alpha = self.noise.alpha * (0.5 if conditions.early_stop else 1)

        if failure := self._failure(corrected_p, group, rules, alpha, breakage):
            decision = contrast.decision("failed", failure)
        elif is_too_many(contrast, len(breakage.broken) + len(breakage.maybe_broken), len(breakage.fixed)):
            decision = contrast.decision("inconclusive", CasesMayHaveBroken())
        elif doubt := self._doubt(drop, group, conditions):
            decision = contrast.decision("inconclusive", doubt)
            decision.is_unsettled = decision.status != "passed" and not is_near_chance(contrast.judge)
        else:
            decision = contrast.decision("passed", self._ruled_out(drop))
            decision.is_unsettled = isinstance(decision.reason, DropRuledOut) and self._may_pass_by_luck(drop, rules)
        if decision.is_unsettled:
            decision.is_unsettled = contrast.test.can_ask_again and self.noise.may_show_in_another_round

        decision.breakage = breakage
        for result in breakage.broken:
            decision.at_fault.setdefault(result.id, None)
        if decision.comparison:
            decision.comparison.p = corrected_p
            decision.comparison.rules_out = max(drop, 0.0) if abs(drop) < _BEYOND_MEASURE else None
        return decision

    def _may_pass_by_luck(self, drop: float, rules: int) -> bool:
        noise = self.noise
        if noise.spread is None:
            return False
        near = self.contrast.tolerance * (_NEAR_AMONG_OTHERS if rules > 1 else 1)
        is_near_the_tolerance = drop >= near or may_be_the_last_straw(self.contrast, noise)
        return is_near_the_tolerance or noise.may_hide_a_broken_case

    def _failure(
        self, corrected_p: float, group: _WorstGroup | None, rules: int, alpha: float, breakage: Breakage
    ) -> Reason | None:
        contrast = self.contrast
        allowed = contrast.test.rule.max_broken
        is_allowed_for = self.noise.is_absent and int((contrast.at_best.gains < 0).sum()) <= (allowed or 0)
        if corrected_p <= alpha and contrast.at_best.is_widespread and not is_allowed_for:
            return Regressed(corrected_p)
        if is_too_many(contrast, len(breakage.broken), len(breakage.fixed) + breakage.maybe_fixed):
            return CasesBroke(allowed)
        if group and group.p * rules <= alpha * _GROUP_FAILS and not is_allowed_for:
            return Regressed(group.p * rules, group.drop)
        drop = contrast.at_best.drop
        if self.noise.is_absent and drop > contrast.margin + ROUNDING and drop >= contrast.tolerance - ROUNDING:
            return FellByTolerance(contrast.tolerance)
        return last_straw(contrast, self.noise)

    def _largest_true_drop(self, tolerance: float, conditions: Conditions) -> float:
        """A judge that errs shows only a share of a drop."""
        contrast = self.contrast
        share = self.noise.visible_share
        error_rate = 0.025 if conditions.early_pass else 0.05
        has_passed_early = contrast.test.run.info.name in conditions.passed_early
        drop = self.noise.largest_drop(tolerance * share, error_rate, has_passed_early)
        return drop / share if drop > 0 else drop

    def _doubt(self, drop: float, group_at_best: _WorstGroup | None, conditions: Conditions) -> Reason | None:
        """What keeps it from passing. No correction is made here: another rule must never help this one."""
        contrast = self.contrast
        rule = contrast.test.rule
        if is_near_chance(contrast.judge):
            return JudgeNearChance(contrast.judge)
        if self.noise.is_absent:
            is_within = contrast.at_worst.drop / contrast.judge.share < contrast.tolerance - ROUNDING
            if contrast.at_worst.drop <= contrast.margin + ROUNDING or is_within:
                return None

        p = self.p_value if contrast.is_whole else contrast.at_worst.p_value(contrast.margin)
        if p <= self.noise.alpha:
            return self._nearly_failed(p)

        group = group_at_best if contrast.is_whole else self._worst_group(Assuming.WORST)
        if group and group.p <= self.noise.alpha * _GROUP_BLOCKS:
            return GroupMayHaveRegressed(group.p, group.drop)

        if drop < contrast.tolerance:
            return None
        if contrast.at_worst.is_nothing_worse(contrast.margin) and not rule.confident:
            return None
        return self._too_close(self._tolerance_to_pass(drop, conditions))

    def _tolerance_to_pass(self, drop: float, conditions: Conditions) -> float:
        """The bound allows for the spread of a drop as large as the tolerance, and so grows with it."""
        for _ in range(_STEPS_TO_A_TOLERANCE):
            if self.noise.spread and drop < _BEYOND_MEASURE:
                drop = max(drop, self._largest_true_drop(self._rounded_up(drop), conditions))
        return drop

    def _nearly_failed(self, p: float) -> Reason:
        unknown = self.contrast.evidence.why_undecided
        if unknown is not Unknown.MISSING_CASES:
            return CouldGoEitherWay(unknown)
        if not self.contrast.is_whole:
            return RegressedAtWorst(p)
        return SignificantAlone(p, self.contrast.at_worst.is_widespread)

    def _too_close(self, drop: float) -> TooCloseToCall:
        contrast = self.contrast
        run = contrast.test.run
        cases = [case.evidence for case in contrast.at_worst.cases]
        is_measurable = drop < _BEYOND_MEASURE
        needed = None
        if is_measurable and not contrast.metric.is_time:
            visible = contrast.tolerance * contrast.judge.share
            needed = cases_to_settle(contrast.at_worst.gains, visible, contrast.margin, contrast.test.rule.alpha)
        can_be_repeated = contrast.test.model not in run.info.saved_models and run.tournament is None
        can_be_repeated = can_be_repeated and not self.noise.only_repeats_itself
        tries_of_an_update = rounds_of_a_baseline(len(cases), run.policy) * run.policy.repeats
        has_fewer_tries = any(len(case.before) < min(len(case.now), tries_of_an_update) for case in cases)
        return TooCloseToCall(
            judge=contrast.judge,
            has_own_delay=contrast.evidence.has_own_delay,
            baseline_has_fewer_repeats=can_be_repeated and has_fewer_tries and not determinism.was_deterministic(cases),
            can_top_up=can_be_repeated and _could_have_more_rounds(run, len(cases)),
            has_lost_a_round=not run.info.has_all_its_rounds,
            cases_needed=needed,
            tolerance=self._rounded_up(drop) if is_measurable else None,
        )

    def _ruled_out(self, drop: float) -> DropRuledOut:
        at_worst = self.contrast.at_worst
        is_nothing_worse = bool(at_worst.gains.min() >= 0)
        ruled_out = self._rounded_up(drop) if math.isfinite(drop) else None
        if ruled_out and self.noise.is_absent and not is_nothing_worse:  # the drop is exact, and under the tolerance
            ruled_out = min(ruled_out, self.contrast.tolerance)
        return DropRuledOut(
            drop=ruled_out,
            units=at_worst.units,
            is_nothing_worse=is_nothing_worse,
            judge=self.contrast.judge,
        )

    def _rounded_up(self, drop: float) -> float:
        """To two digits, so that it would pass as a `tolerance`."""
        if drop <= 0:
            return 0.0
        unit = 10.0 ** (math.floor(math.log10(drop)) - 1)
        return min((math.floor(drop / unit) + 1) * unit, self.contrast.metric.span)

    def _worst_group(self, assuming: Assuming) -> _WorstGroup | None:
        """The tag or the like that fell most surely."""
        metric = self.contrast.metric
        if metric.source is Source.ANSWERS:
            return None
        groups = _groups_of(self.contrast.evidence.cases)
        fallen = []
        for (key, value), cases in sorted(groups.items()):
            change = change_in(metric, cases, assuming)
            if change.cases and change.drop > 0 and (assuming is Assuming.WORST or change.is_widespread):
                drop = GroupDrop(key, value, change.level_before, change.level_now)
                fallen.append(_WorstGroup(change.p_value(self.contrast.margin) * len(groups), drop))
        return min(fallen, key=lambda group: group.p, default=None)


def _could_have_more_rounds(run: SuiteRun, cases: int) -> bool:
    top_up = run.policy.top_up
    if top_up == 1 or run.info.rounds < run.info.most_rounds:
        return True
    return top_up is not None and top_up < most_rounds(cases, replace(run.policy, top_up=None))


def _groups_of(cases: list[CaseEvidence]) -> dict[tuple[str, str], list[CaseEvidence]]:
    """By key and value, those that are large enough to test and are not the whole. Either side puts a case in one."""
    paired = [case for case in cases if case.has_both_sides]
    members = defaultdict(list)
    for case in paired:
        names: set[tuple[str, str]] = set()
        for side in (case.before[0], case.now[0]):
            for key, values in side.result.groups.items():
                names.update((key, value) for value in values)
        for name in names:
            members[name].append(case)
    return {name: group for name, group in members.items() if SMALLEST_GROUP <= len(group) < len(paired)}
