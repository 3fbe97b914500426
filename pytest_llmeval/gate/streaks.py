"""Tells a broken case from a flaky one, by a streak of misses too long for any true rate to explain.

Such a case is asked again by itself. Those follow-ups may convict it, and never enter a score: to count them would let
most thinly spread drops pass.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from pytest_llmeval.gate.determinism import repeats_a_new_answer
from pytest_llmeval.gate.evidence import CaseEvidence
from pytest_llmeval.gate.rounds import ROUNDS_TO_BE_IDENTICAL
from pytest_llmeval.gate.rules import RuleTest
from pytest_llmeval.metrics.observation import Observation
from pytest_llmeval.metrics.observe import observe
from pytest_llmeval.model.decision import CaseState
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.names import public_case
from pytest_llmeval.model.result import Result
from pytest_llmeval.stats.tries import chance_of_so_many, streak_chance

LONGEST_STREAK = 60
_SHORTEST_STREAK = 4
_MOSTLY = 0.8
_MOSTLY_TO_A_JUDGE = 0.75
_MISSES_FOR_EACH_STRAY = 3
_PRICE_OF_A_STRAY = 3
"""Each that is allowed gives chance another way to make a streak, and has to be paid for."""
_MISNAMED = 0.05
"""Of the cases that are named together, the share that may only be flaky."""
_GOOD = 0.75
_BAD = 0.5
"""Shares of a score's scale. A try between the two is neither a pass nor a miss."""


class Streak(NamedTuple):
    """A case that mostly went one way in the baseline, and has only gone the other way since."""

    first: Result
    """Today's first try."""
    agreeing: int
    tries: int
    """Of the baseline."""
    length: int
    gaps: int
    """Today's tries that have no score."""
    has_raised: bool
    strays: int = 0
    """Those of its `length` that went the old way, as a judge's own errors do."""


@dataclass(frozen=True)
class Odds:
    """What it takes for a streak to be no accident."""

    at_risk: int
    """How many cases have begun one, in the whole run."""
    alpha: float
    if_steady: int
    """How many further answers it takes in all, where no score has ever varied."""


@dataclass
class Findings:
    certain: list[Streak]
    open: list[Streak]
    wanted: dict[str, int]
    """By the id of an open one's first try, how many more it should get at once."""


class Streaks:
    """Of one comparison with the baseline."""

    def __init__(self, test: RuleTest, metric: Metric, cases: Sequence[CaseEvidence], is_judged: bool) -> None:
        self.falling: list[Streak] = []
        self.rising: list[Streak] = []
        self.first_misses: set[str] = set()
        self.first_passes = 0
        self.unconfirmed: set[str] = set()
        """The cases that have a single scored try today."""
        self._metric = metric
        self._is_judged = is_judged
        self._has_varied = False
        self._accepted = test.accepted
        follow_ups = {pair.now.id: pair.follow_ups for pair in test.pairs if pair.follow_ups}
        paired = [case for case in cases if case.has_both_sides]
        for case in paired:
            tries = case.now
            if further := follow_ups.get(tries[0].result.id):
                in_rounds = {seen.result.repeat for seen in tries}
                further = tuple(result for result in further if result.repeat not in in_rounds)
                tries = [*tries, *observe(test.run, metric, further, test.model)]
            self._read(case, tries)
        repeated = sum(len(case.before) > 1 for case in paired)
        self.has_history = repeated >= _MOSTLY * len(paired)
        """The baseline has several tries of most cases."""
        self.is_steady = self.has_history and not self._has_varied
        """No case's score has varied within a side, though the baseline gave it the chance."""
        most_tries = max((len(case.before) for case in paired), default=0)
        self.is_identical = self.is_steady and most_tries <= ROUNDS_TO_BE_IDENTICAL * test.run.policy.repeats
        """The baseline stopped asking, as it does when the very answers are the same."""

    def _read(self, case: CaseEvidence, tries: list[Observation]) -> None:
        before = [seen.at_worst(self._metric) for seen in case.before if seen.value is not None]
        now = [self._value_of(seen) for seen in tries]
        scored = [value for value in now if value is not None]
        if self._is_judged and repeats_a_new_answer(case.before, tries):
            scored = self._less_judges_errors(scored)
        if len(set(before)) > 1 or len(set(scored)) > 1:
            self._has_varied = True
        if len(scored) < 2:
            self.unconfirmed.add(case.key)
        if not before or any(seen.is_refusal for seen in tries):
            return
        has_raised = bool(scored) and all(seen.value is None for seen in tries)
        # A baseline leaves out the tries that raised, which their numbers still show.
        asked_before = max(seen.result.repeat for seen in case.before) + 1 if has_raised else len(before)
        streak = Streak(
            tries[0].result, 0, max(asked_before, len(before)), len(scored), len(now) - len(scored), has_raised
        )
        self._keep_if_it_has_turned(streak, before, scored, can_gain=case.state is not CaseState.EDITED)
        if now[0] is None or self._is_miss(now[0]):
            self.first_misses.add(streak.first.id)
        else:
            self.first_passes += 1

    def _less_judges_errors(self, scores: list[float]) -> list[float]:
        """Of one answer, judged over and over. The odd pass is then no sign of a flaky system."""
        misses = list(filter(self._is_miss, scores))
        if misses and len(scores) - len(misses) <= self._strays_allowed(len(misses)):
            return [misses[0]] * len(scores)
        return scores

    def _keep_if_it_has_turned(self, streak: Streak, before: list[float], now: list[float], can_gain: bool) -> None:
        passed = sum(map(self._is_pass, before))
        misses = sum(map(self._is_miss, now))
        strays = len(now) - misses
        if streak.has_raised and passed:  # however flaky its answers were, it gave one
            self.falling.append(streak._replace(agreeing=len(before)))
        elif self._had_a_pass_to_lose(streak.first, passed, before) and strays <= self._strays_allowed(misses):
            self.falling.append(streak._replace(agreeing=passed, strays=strays))
        missed = sum(map(self._is_miss, before))
        if can_gain and now and self._is_most_of(missed, before) and all(map(self._is_pass, now)):
            self.rising.append(streak._replace(agreeing=missed))

    def _had_a_pass_to_lose(self, first: Result, passed: int, before: list[float]) -> bool:
        """A dip that was accepted, be it one that chance made, does not excuse a collapse."""
        is_accepted = public_case(first.case) in self._accepted
        return self._is_most_of(passed, before) or (is_accepted and passed > 0)

    def _is_most_of(self, count: int, tries: list[float]) -> bool:
        return count >= (_MOSTLY_TO_A_JUDGE if self._is_judged else _MOSTLY) * len(tries)

    def _strays_allowed(self, misses: int) -> int:
        """A judge passes a wrong answer now and then, and one such pass must not clear a broken case."""
        return math.ceil(misses / _MISSES_FOR_EACH_STRAY) if self._is_judged else 0

    def _value_of(self, seen: Observation) -> float | None:
        return self._metric.worst if seen.value is None and seen.result.has_raised else seen.value

    def _is_pass(self, value: float) -> bool:
        return abs(value - self._metric.worst) >= _GOOD * self._metric.span

    def _is_miss(self, value: float) -> bool:
        return is_miss(self._metric, value)

    def findings(self, streaks: list[Streak], odds: Odds, asks_all: bool = False) -> Findings:
        """Several are evidence for each other. One that no affordable streak would settle is left out, unless a
        shard `asks_all`, since it cannot know of the others."""
        possible = streaks if asks_all else self._long_enough(streaks, odds, at_most=True)
        certain = self._long_enough(possible, odds, at_most=False)
        settled = {streak.first.id for streak in certain}
        findings = Findings(certain, [streak for streak in possible if streak.first.id not in settled], {})
        can_be_asked = [streak for streak in findings.open if _is_worth_asking(streak)]
        for streak in can_be_asked:
            needed = self._needed(streak, len(certain) + len(can_be_asked), odds) or LONGEST_STREAK
            if needed > streak.length:  # most flaky ones pass at once, so the steps start small
                findings.wanted[streak.first.id] = min(needed - streak.length, max(streak.length - 1, 1))
        return findings

    def _long_enough(self, streaks: list[Streak], odds: Odds, at_most: bool) -> list[Streak]:
        """The largest set of which each is, or with `at_most` could become so, given the size of the set."""
        while True:
            kept = []
            for streak in streaks:
                needed = self._needed(streak, len(streaks), odds)
                if needed and (at_most or streak.length >= needed):
                    kept.append(streak)
            if len(kept) == len(streaks):
                return kept
            streaks = kept

    def _needed(self, streak: Streak, together: int, odds: Odds) -> int | None:
        if self.is_steady and streak.tries > 1 and streak.agreeing == streak.tries:
            most = 1 + math.ceil(odds.if_steady / together)
            return min(most, _shortest(streak.agreeing, streak.tries, streak.strays, together, odds) or most)
        return _shortest(streak.agreeing, streak.tries, streak.strays, together, odds)


def is_miss(metric: Metric, score: float) -> bool:
    return abs(score - metric.worst) <= _BAD * metric.span


@lru_cache(maxsize=1024)
def _shortest(agreeing: int, tries: int, strays: int, together: int, odds: Odds) -> int | None:
    for length in range(_SHORTEST_STREAK, LONGEST_STREAK + 1):
        expected = odds.at_risk * streak_chance(agreeing, tries, length, strays) * _PRICE_OF_A_STRAY**strays
        if expected <= _MISNAMED * together and chance_of_so_many(together, expected) <= odds.alpha:
            return length
    return None


def _is_worth_asking(streak: Streak) -> bool:
    """A call that failed is tried once more, unless it took all of its time."""
    return streak.gaps < 2 and streak.first.outcome != "skipped" and not streak.first.timeouts
