"""How much of a comparison may be chance, as far as its cases' tries tell."""

import math
from functools import cached_property
from statistics import NormalDist

from pytest_llmeval.gate import determinism
from pytest_llmeval.gate.contrast import Contrast
from pytest_llmeval.gate.judge_error import is_near_chance
from pytest_llmeval.gate.rounds import rounds_to_show_a_slip
from pytest_llmeval.gate.spread import Spread
from pytest_llmeval.gate.streaks import Streaks
from pytest_llmeval.model.metric import ROUNDING, Source
from pytest_llmeval.model.setup import changed_parts
from pytest_llmeval.stats.tries import rate_of_odd_tries

_NORMAL = NormalDist()
# These were set by simulation, for the error rates in the manual.
_SHARE_OF_EACH_LOOK = 0.1
_SHARE_OF_SUCH_A_LAST_LOOK = 0.7
_LARGE_ENOUGH = 0.6
_DOUBT_AT_THE_LAST_LOOK = 0.05
_ERRORS_AT_A_LOOK = 1.92
_ERRORS_AT_THE_LAST_LOOK = 1.9
_ERRORS_FOR_A_JUDGE = 0.2
_SHARE_TO_TRUST_ONE_TRY = 0.94
_ERRORS_OF_AN_UNMEASURED_JUDGE = 0.05
"""At most. Any more is taken for the system's own noise."""


class Noise:
    def __init__(self, contrast: Contrast) -> None:
        self._contrast = contrast
        test = contrast.test
        is_of_scores = contrast.metric.source is Source.SCORES and contrast.metric.is_bounded
        self.spread = Spread.of(contrast.at_worst) if is_of_scores else None
        self.streaks: Streaks | None = None
        """None where cases are not told apart: times and costs, battles, and two systems of one run."""
        if is_of_scores and test.reads_baseline:
            self.streaks = Streaks(test, contrast.metric, contrast.evidence.cases, contrast.judge.is_judged)
        self._cases = [case.evidence for case in contrast.known.cases]
        self.is_absent = self._is_absent()
        """The system answers identically, and each case that got worse has done so twice."""
        self._p_value = self._chance_of_the_drop()

    def _is_absent(self) -> bool:
        if not (self.streaks and self.streaks.is_identical):
            return False
        if determinism.varies_now(self._cases):
            return False
        change = self._contrast.at_worst
        worse = {case.evidence.key for case, gain in zip(change.cases, change.gains, strict=True) if gain < 0}
        return worse.isdisjoint(self.streaks.unconfirmed)

    @property
    def may_show_in_another_round(self) -> bool:
        return self._may_have_begun_to_vary() if self.is_absent else not self.only_repeats_itself

    def _may_have_begun_to_vary(self) -> bool:
        contrast = self._contrast
        run = contrast.test.run
        if run.info.rounds == 1 and determinism.is_reworded(self._cases):
            return True
        # An application can change in ways that no setting shows.
        if contrast.test.model in run.info.hosted_models and not changed_parts(run.info.recorded.setup, run.info.setup):
            return False
        is_known_to_repeat = any(len(case.before) > run.policy.repeats for case in self._cases)
        if not (is_known_to_repeat and contrast.known.room_to_fall):
            return False
        chance_of_a_slip = contrast.tolerance / contrast.known.room_to_fall
        return run.info.rounds < rounds_to_show_a_slip(len(self._cases), run.policy, chance_of_a_slip)

    @property
    def only_repeats_itself(self) -> bool:
        """A count or a cost has been the same in every try of each case, so further tries would tell nothing."""
        contrast = self._contrast
        if contrast.metric.is_bounded or contrast.metric.is_time or not contrast.is_whole:
            return False
        sides = [side for case in contrast.known.cases for side in (case.before, case.now)]
        return all(len(side) > 1 and len(set(side)) == 1 for side in sides)

    def _chance_of_the_drop(self) -> float:
        contrast = self._contrast
        if self.spread is None or self.is_absent or contrast.at_best.drop <= contrast.margin:
            return 1.0
        spread = self.spread if contrast.is_whole else Spread.of(contrast.at_best)
        is_baseline_exact = determinism.varies_now(self._cases) and determinism.was_deterministic(self._cases)
        error = spread.error_if_unchanged(contrast.tolerance, is_baseline_exact) if spread else math.inf
        return _NORMAL.cdf((contrast.margin - contrast.at_best.drop) / error) if error else 0.0

    @property
    def p_value(self) -> float:
        """This finds a thin drop sooner than the test of cases does, and is kept for one near the tolerance."""
        contrast = self._contrast
        allowed = min(contrast.test.rule.max_broken or 0, len(self.streaks.falling)) if self.streaks else 0
        of_allowed_breaks = allowed * contrast.metric.span / len(contrast.at_best.cases) if allowed else 0
        is_large_enough = contrast.at_best.drop - of_allowed_breaks >= _LARGE_ENOUGH * contrast.tolerance
        return self._p_value if is_large_enough else 1.0

    @property
    def cannot_explain_the_drop(self) -> bool:
        """However small that is."""
        change = self._contrast.at_best
        if self.is_absent:
            return change.drop > ROUNDING
        if self.spread is None:
            return bool((change.gains < 0).sum() > 2 * (change.gains > 0).sum())
        info = self._contrast.test.run.info
        if info.rounds >= info.most_rounds > 1:
            return self._p_value <= _DOUBT_AT_THE_LAST_LOOK
        return self._p_value <= self._contrast.test.rule.alpha * _SHARE_OF_EACH_LOOK

    @property
    def alpha(self) -> float:
        """Where noise may lead to several looks at the data, each takes a share of the errors."""
        test = self._contrast.test
        if self.streaks is None:
            has_looks = test.run.info.rounds > 1
        else:
            has_further_tries = any(len(case.before) > test.run.policy.repeats for case in self._contrast.known.cases)
            has_looks = has_further_tries and not self.streaks.is_steady
        if not has_looks:
            return test.rule.alpha
        # A baseline that never varied has few tries, and no more rounds can make up for that.
        is_the_last = test.run.info.rounds >= test.run.info.most_rounds
        has_never_varied = self.streaks and all(len(set(case.before)) == 1 for case in self._contrast.known.cases)
        share = _SHARE_OF_SUCH_A_LAST_LOOK if is_the_last and has_never_varied else _SHARE_OF_EACH_LOOK
        return test.rule.alpha * share

    @cached_property
    def visible_share(self) -> float:
        """Of a true drop. Where nobody has measured a judge, the baseline's odd tries may be its errors."""
        judge = self._contrast.judge
        if is_near_chance(judge):
            return 1.0
        if judge.is_measured or not judge.is_judged or self.spread is None:
            return judge.share
        odd_tries = rate_of_odd_tries([case.before for case in self._contrast.known.cases])
        return 1 - 2 * min(odd_tries, _ERRORS_OF_AN_UNMEASURED_JUDGE)

    @property
    def may_hide_a_broken_case(self) -> bool:
        """A judge that errs often may have passed its only try."""
        return self.visible_share < _SHARE_TO_TRUST_ONE_TRY and self._contrast.test.run.info.rounds == 1

    def largest_drop(self, tolerance: float, error_rate: float, has_passed_early: bool) -> float:
        """That the tries leave possible. Without a spread, the cases are taken for a sample, at that `error_rate`."""
        change = self._contrast.at_worst
        info = self._contrast.test.run.info
        if self.spread is None:
            return change.largest_drop(1 - error_rate / math.cbrt(info.rounds))
        errors = _ERRORS_AT_THE_LAST_LOOK
        if info.rounds < info.most_rounds and not has_passed_early:  # fewer cases take more looks, each with its risk
            errors = _ERRORS_AT_A_LOOK + 8 / max(len(change.cases), 23)
        # A judge that errs adds noise, and so looks, and its share is only an estimate.
        errors += min(2 * (1 - self.visible_share), _ERRORS_FOR_A_JUDGE)
        return change.drop + errors * self.spread.error_if_dropped(tolerance)
