"""Makes a baseline's result fit to compare with one that sat another exam.

Two further sittings help: the old answer at today's exam, and today's system at the old one. Whatever they show, a
change of exam never makes a gain.

                    the old exam    today's exam
    the old answer  was             again
    today's answer  former          now
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from pytest_llmeval.baseline.exams import (
    Difference,
    difference,
    fails_only_new_checks,
    former_score,
    has_fallen,
    has_same_answers,
    is_known_in_part,
    metrics_of,
)
from pytest_llmeval.model.metric import PASS_RATE, Metric
from pytest_llmeval.model.pair import Edit, FormerDrop
from pytest_llmeval.model.result import Result

_WAVERING = 0.35
"""A share of a score's scale. It allows for one error of a judge in three tries, the fewest that a baseline has."""


@dataclass
class Retakes:
    """The further sittings of an item whose exam has changed."""

    again: dict[str, Result] = field(default_factory=dict)
    """By id, the baseline's answers at today's exam."""
    former: Result | None = None
    """Today's system at the baseline's exam."""
    former_drop: FormerDrop | None = None
    passes_decoys: bool | None = None
    is_looked_at_elsewhere: bool = False


@dataclass(frozen=True)
class Levelled:
    before: Result
    uneven: list[str]
    """The metrics in which it can show a loss, and no gain."""
    lowered: list[str]
    """Those in which this old answer, one of several that vary, misses a tighter check."""
    edit: Edit | None


@dataclass(frozen=True)
class _Scores:
    """One metric's, from each sitting that took place."""

    metric: Metric
    difference: Difference
    was: float
    now: float | None
    again: float | None
    former: float | None
    is_same_answer: bool
    former_has_todays_answer: bool
    varies: bool
    """The baseline's tries gave different answers, so today's first stands for no other."""
    is_judged_much_alike: bool
    """Over all of the case's tries, a new judge differs from the old by no more than either may waver."""
    old_answer_lacks_the_path: bool
    """Then its miss at today's exam does not show that exam to be stricter."""

    def is_worse(self, first: float | None, second: float | None) -> bool:
        return first is not None and second is not None and self.metric.sign * first < self.metric.sign * second

    def is_as_good(self, first: float | None, second: float | None) -> bool:
        return first is not None and second is not None and not self.is_worse(first, second)

    @property
    def to_compare(self) -> float:
        if self.is_same_answer and self.now is not None:
            return self.now
        if self.again is not None and (self.is_stricter_on_some or self.difference is Difference.UNSURE):
            return self.again
        if self.again is not None and self.difference is Difference.JUDGE and self.is_judged_much_alike:
            return self.again  # to keep the better of two judgements of each try would invent a loss
        if self.now is not None and not self.varies and self._is_merely_stricter():
            return self.now
        # Otherwise the better of the two, since an old answer may fail a new check for its form alone.
        return self.was if self.again is None else self.metric.better_of(self.was, self.again)

    @property
    def is_stricter_on_some(self) -> bool:
        """Answers that vary miss a tighter check now and then, on both sides. The system holds up at the old one."""
        is_tighter = self.varies and self.difference is not Difference.PATH and self.is_worse(self.again, self.was)
        return is_tighter and self.is_as_good(self.former, self.was)

    def _is_merely_stricter(self) -> bool:
        """Today's answer holds up at the old exam, and the old answer does no better than it at today's."""
        holds_up = self.former_has_todays_answer and self.is_as_good(self.former, self.was)
        old_does_no_better = not self.is_worse(self.now, self.again) and not self.old_answer_lacks_the_path
        return holds_up and self.is_worse(self.now, self.was) and old_does_no_better

    @property
    def at_least(self) -> float | None:
        """Where a new judge may only be stricter: the least that the old answer is worth to it."""
        if self.difference is not Difference.JUDGE or self.is_same_answer:
            return None
        least = self.metric.worst if self.again is None else self.again
        return least if self.is_worse(least, self.to_compare) else None

    @property
    def is_even(self) -> bool:
        """A gain is the system's own."""
        if self.again is None:
            return self.difference is Difference.UNSURE
        if self.is_same_answer or self.difference <= Difference.PATH:
            return True
        if self.difference is Difference.SOME_CHECK and self.again == self.was:
            return True
        return self.is_as_good(self.former, self.now)

    @property
    def edit(self) -> Edit | None:
        if self.difference is Difference.UNSURE:
            return None
        if self.difference is Difference.JUDGE:
            is_unknown = self.again is None and not self.is_same_answer and self._could_have_fallen()
            return Edit.OTHER_JUDGE if is_unknown else None
        return Edit.HIDES_LOSS if self._hides_loss() else Edit.HARMLESS

    def _could_have_fallen(self) -> bool:
        return self.is_worse(self.metric.worst, self.was)

    def _hides_loss(self) -> bool:
        if not has_fallen(self.metric, self.was, self.metric.worst) or self.is_worse(self.now, self.to_compare):
            return False
        if self.former is not None:
            return has_fallen(self.metric, self.was, self.former)
        if self.is_same_answer:
            return False
        if self.difference is Difference.SOME_CHECK:
            return self.again is None or self.is_worse(self.again, self.was)
        return self.difference is Difference.DEMAND


def levelled(now: Result, earlier: Sequence[Result], metrics: Mapping[str, Metric], retakes: Retakes) -> list[Levelled]:
    """For each of a case's tries in the baseline."""
    varies = any(was.has_its_answers and not has_same_answers(was, earlier[0]) for was in earlier)
    alike = {metric.name for metric in metrics.values() if _is_judged_much_alike(metric, earlier, retakes)}
    return [_levelled_try(now, was, metrics, retakes, varies, alike) for was in earlier]


def _is_judged_much_alike(metric: Metric, earlier: Sequence[Result], retakes: Retakes) -> bool:
    falls = []
    for was in earlier:
        before = was.scores.get(metric.name)
        again = retakes.again[was.id].scores.get(metric.name) if was.id in retakes.again else None
        if before is not None and again is not None:
            falls.append(metric.sign * (before - again))
    return len(falls) > 1 and metric.is_bounded and fmean(falls) < _WAVERING * metric.span


def _levelled_try(
    now: Result, was: Result, metrics: Mapping[str, Metric], retakes: Retakes, varies: bool, alike: set[str]
) -> Levelled:
    again = retakes.again.get(was.id)
    former = retakes.former
    is_same_answer = again is None and now.is_scored and has_same_answers(now, was) and not is_known_in_part(was)
    if is_same_answer and now.provenance.is_same_case(was.provenance):
        again = now
    today = _by_shared_checks(now, was)
    rescored = _by_shared_checks(again, was) if again and again.is_scored else None
    lacking = set(again.lacks_paths if again else ()) & was.scores.keys()

    by_metric: dict[str, _Scores] = {}
    for metric in metrics_of(was, metrics):
        score = was.scores[metric.name]
        differs_by = difference(metric, now, was)
        if score is not None and differs_by is not Difference.NONE:
            by_metric[metric.name] = _Scores(
                metric,
                differs_by,
                was=score,
                now=today.scores.get(metric.name),
                again=rescored.scores.get(metric.name) if rescored else None,
                former=former_score(metric, former, was),
                is_same_answer=is_same_answer,
                former_has_todays_answer=former is not None and has_same_answers(former, now),
                varies=varies,
                is_judged_much_alike=metric.name in alike,
                old_answer_lacks_the_path=bool(lacking) if metric.name == PASS_RATE else metric.name in lacking,
            )
    return _summed_up(by_metric, was, rescored, today)


def _summed_up(by_metric: dict[str, _Scores], was: Result, rescored: Result | None, today: Result) -> Levelled:
    scores = (rescored.scores if rescored else {}) | was.scores
    at_least = {}
    edits = set()
    for name, sittings in by_metric.items():
        scores[name] = sittings.to_compare
        if sittings.at_least is not None:
            at_least[name] = sittings.at_least
        is_summary = name == PASS_RATE and was.provenance.each_check  # each check speaks for itself
        if not is_summary:
            edits.add(sittings.edit)

    before = _with_scores(was, scores, [rescored, today])
    before.least_scores = at_least or None
    is_only_a_doubt = all(sittings.difference is Difference.UNSURE for sittings in by_metric.values())
    before.is_scored_again = rescored is not None and not (by_metric and is_only_a_doubt and scores == was.scores)
    return Levelled(
        before,
        uneven=[name for name, sittings in by_metric.items() if not sittings.is_even],
        lowered=[name for name, sittings in by_metric.items() if sittings.is_stricter_on_some],
        edit=_gravest(edits),
    )


def _by_shared_checks(result: Result, was: Result) -> Result:
    return result.as_passing_its_checks() if fails_only_new_checks(result, was) else result


def _with_scores(was: Result, scores: dict[str, float | None], sittings: list[Result | None]) -> Result:
    """It takes its outcome from the sitting that gave these very scores, if one did."""
    before = replace(was, scores=scores)
    for sitting in sittings:
        if sitting and sitting.is_scored and all(sitting.scores.get(name) == scores[name] for name in was.scores):
            before.decide(sitting.outcome == "good", was.reason)
            before.judge_said = sitting.judge_said
            break
    return before


def _gravest(edits: set[Edit | None]) -> Edit | None:
    for edit in (Edit.HIDES_LOSS, Edit.OTHER_JUDGE, Edit.HARMLESS):
        if edit in edits:
            return edit
    return None
