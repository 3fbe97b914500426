"""Today's system at one case's former exam, as often as it takes to tell a loss from chance."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from pytest_llmeval.baseline.exams import has_lost_ground
from pytest_llmeval.gate.rounds import ROUNDS_TO_BE_IDENTICAL
from pytest_llmeval.metrics.systems import scores_vary
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.pair import FormerDrop
from pytest_llmeval.model.result import Result

_FURTHER_SITTINGS = 8
_MORE_MISSES_BY_CHANCE = 0.25
_MANY_MORE_MISSES = 0.5
_MOST_MISSES_BY_CHANCE = 0.9
_ANSWERS_TO_SHOW_A_THIN_DROP = 300
_THE_SAME_WHERE_NO_SCORE_VARIED = 72


def sittings_to_show_a_thin_drop(cases: int, have_scores_varied: bool) -> int:
    """Of each edited case. No one case shows such a drop, and an edit to them all would hide it."""
    return math.ceil((_ANSWERS_TO_SHOW_A_THIN_DROP if have_scores_varied else _THE_SAME_WHERE_NO_SCORE_VARIED) / cases)


class Sittings:
    """A system whose answers vary may miss by chance. After a miss, it must pass nearly as often as it used to."""

    def __init__(
        self, tries: Sequence[Result], metrics: Mapping[str, Metric], further_from: int | None, fewest: int = 0
    ) -> None:
        """`tries` are the baseline's. `further_from` numbers the second sitting, and is None if there can be none.

        The `fewest` take place whatever they show, so that they are a fair sample.
        """
        self._fewest = min(fewest, len(tries))
        self._tries = tries
        self._metrics = metrics
        self._further_from = further_from
        self._results: list[Result | None] = []

    def add(self, result: Result | None) -> None:
        """None where the exam could not be set."""
        self._results.append(result)

    @property
    def next_repeat(self) -> int | None:
        """The number of the try that it wants next, if it wants one."""
        if not self._results:
            return self._tries[0].repeat
        first, *further = self._results
        if first is None or self._further_from is None:
            return None
        is_in_doubt = not self._holds_up(first) and self._may_vary() and not self._has_missed_too_often()
        if len(self._results) < self._fewest or (is_in_doubt and len(further) < self._most_further):
            return self._further_from + len(further)
        return None

    @property
    def usual(self) -> Result | None:
        """The sitting that stands for them all."""
        first, *further = self._results
        if self._holds_up(first) or not self._may_vary():
            return first
        good = [result for result in further if self._holds_up(result)]
        return good[-1] if good and not self._has_missed_too_often() else first

    @property
    def drop(self) -> FormerDrop | None:
        if self._results[0] is None or self._fewest == 0 or len(self._tries) == 1:
            return None
        sample = self._results[: self._fewest]
        missed = fmean(not self._holds_up(result) for result in sample)
        before = self._missed_before
        return FormerDrop(missed - before, before * (1 - before) * (1 / len(sample) + 1 / len(self._tries)))

    @property
    def _missed_before(self) -> float:
        return fmean(map(self._has_lost_ground, self._tries))

    @property
    def _most_further(self) -> int:
        return max(_FURTHER_SITTINGS, len(self._tries))

    def _may_vary(self) -> bool:
        """A baseline stops after a few rounds only if the answers are identical."""
        return len(self._tries) >= ROUNDS_TO_BE_IDENTICAL or scores_vary(self._tries)

    def _has_missed_too_often(self) -> bool:
        misses = sum(not self._holds_up(result) for result in self._results[1:])
        # A flaky case may have been lucky in the baseline, and a sample's misses are also added up over the suite.
        by_chance = _MANY_MORE_MISSES if self._missed_before or self._fewest > 1 else _MORE_MISSES_BY_CHANCE
        return misses > min(self._missed_before + by_chance, _MOST_MISSES_BY_CHANCE) * self._most_further

    def _holds_up(self, result: Result | None) -> bool:
        return result is not None and result.is_scored and not self._has_lost_ground(result)

    def _has_lost_ground(self, result: Result) -> bool:
        return has_lost_ground(result, self._tries, self._metrics)
