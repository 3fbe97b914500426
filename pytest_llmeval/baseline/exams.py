"""In what way the exam that a result sat differs from its baseline's, for one metric."""

from collections.abc import Mapping, Sequence
from enum import IntEnum, auto

from pytest_llmeval.model.metric import PASS_RATE, ROUNDING, Metric, Source
from pytest_llmeval.model.provenance import AND_MARK, CODE_MARK, PATH_MARK, RETRIES, SHOWS_A_LABEL, UNRECORDED
from pytest_llmeval.model.result import Result


class Difference(IntEnum):
    """Where there are several, the later one counts."""

    NONE = auto()
    UNSURE = auto()
    """The baseline has no fingerprint of what its checks read, nor of their code."""
    JUDGE = auto()
    ADDED = auto()
    """All that was demanded still is, and more under the same name."""
    PATH = auto()
    """A check looks elsewhere in the answer for the same thing."""
    SOME_CHECK = auto()
    """The checks have changed, and the baseline does not say which."""
    QUESTION = auto()
    """The system is asked something else, and the same is expected of it."""
    DEMAND = auto()
    """Something else is expected of it."""


def difference(metric: Metric, now: Result, was: Result) -> Difference:
    """For a metric that the baseline's result has."""
    found = [_in_checks(metric, now, was), _in_assertions(now, was)]
    if metric.is_judged and not _is_judged_alike(now, was):
        found.append(Difference.JUDGE)
    if not now.provenance.is_same_case(was.provenance):
        found.append(Difference.QUESTION)
        if now.provenance.reference != was.provenance.reference:
            found.append(Difference.DEMAND)
    is_of_retrieval = not metric.is_judged and metric.name not in (now.provenance.each_check or ())
    if is_of_retrieval and now.is_scored and now.provenance.relevance != was.provenance.relevance:
        found.append(Difference.DEMAND)
    return max(found)


def metrics_of(was: Result, metrics: Mapping[str, Metric]) -> list[Metric]:
    """One that the suite no longer has was a check's."""
    return [metrics.get(name) or Metric(name, is_rate=True) for name in was.scores]


def is_edited(now: Result, was: Result, metrics: Mapping[str, Metric]) -> bool:
    """More has changed than the judge, or the addition of a check."""
    return any(difference(metric, now, was) > Difference.JUDGE for metric in metrics_of(was, metrics))


def may_be_easier(now: Result, was: Result, metrics: Mapping[str, Metric]) -> bool:
    """It asks or expects something else, and not only more, or the same in another place."""
    return any(difference(metric, now, was) >= Difference.QUESTION for metric in metrics_of(was, metrics))


def former_score(metric: Metric, former: Result | None, was: Result) -> float | None:
    """Only if the old exam could be set again. The judge is always today's, and a check follows a renamed key."""
    if former and not former.is_scored and metric.is_bounded:
        return metric.worst  # the system may fail on just what the edit has taken out
    if former is None or not former.is_scored or difference(metric, former, was) > Difference.PATH:
        return None
    if former.lacks_paths and metric.name in (*former.lacks_paths, PASS_RATE):
        return None
    return former.scores.get(metric.name)


def passes_as_it_was(former: Result | None, was: Result, metrics: Mapping[str, Metric]) -> bool:
    """Whether today's system is known to pass the old exam."""
    if former is None or former.outcome != "good":
        return False
    is_as_it_was = all(difference(metric, former, was) <= Difference.PATH for metric in metrics_of(was, metrics))
    return is_as_it_was and not has_lost_ground(former, [was], metrics)


def has_lost_ground(now: Result, earlier: Sequence[Result], metrics: Mapping[str, Metric]) -> bool:
    """On any of these tries."""
    for was in earlier:
        for metric in metrics_of(was, metrics):
            if has_fallen(metric, was.scores[metric.name], now.scores.get(metric.name)):
                return True
    return False


def has_fallen(metric: Metric, before: float | None, now: float | None) -> bool:
    """In one try. A judge's grades waver a little, so only a clear fall in those counts."""
    if before is None or now is None or metric.source is not Source.SCORES or not metric.is_bounded:
        return False
    wavering = metric.span / 5 if metric.is_judged else 0
    return metric.sign * (before - now) > wavering + ROUNDING


def is_same_exam(now: Result, was: Result) -> bool:
    return now.provenance.is_same_exam(was.provenance) and _is_judged_alike(now, was) and not _is_unsure(now, was)


def _is_unsure(now: Result, was: Result) -> bool:
    """It is worth finding out only where that could explain a move. The checks themselves may read better by now."""
    has_no_fingerprints = not was.provenance.each_check and bool(now.provenance.each_check)
    return has_no_fingerprints and now.is_scored and now.scores != was.scores


def _is_judged_alike(now: Result, was: Result) -> bool:
    """A reviewer's word holds for both sides only if the old answer is there to be recognised."""
    if now.judge_said is not None and was.judge_said is None and not was.has_its_answers:
        return False
    return now.provenance.is_judged_like(was.provenance)


def _in_assertions(now: Result, was: Result) -> Difference:
    today = now.provenance.assertions
    earlier = was.provenance.assertions
    if today is None or earlier is None or today == earlier:
        return Difference.NONE
    return Difference.ADDED if set(earlier) <= set(today) else Difference.DEMAND


def lacks_assertions(now: Result, was: Result) -> bool:
    """A user's own test makes fewer than it did, so it examines less whatever today's answer is."""
    today = now.provenance.assertions
    earlier = was.provenance.assertions
    return today is not None and earlier is not None and _count_of(today) < _count_of(earlier)


def _count_of(assertions: Sequence[str]) -> int:
    return sum(assertion not in (RETRIES, SHOWS_A_LABEL, UNRECORDED) for assertion in assertions)


def is_known_in_part(result: Result) -> bool:
    """Its answer may have changed where the recorded one has not."""
    return UNRECORDED in (result.provenance.assertions or ())


def has_begun(shortcut: str, now: Result, was: Result) -> bool:
    """With one, a test may get the very same answer, however often the system would now miss."""
    earlier = was.provenance.assertions
    return earlier is not None and shortcut not in earlier and shortcut in (now.provenance.assertions or ())


def _in_checks(metric: Metric, now: Result, was: Result) -> Difference:
    name = metric.name
    if now.provenance.is_checked_like(was.provenance):
        return Difference.UNSURE if _is_unsure(now, was) else Difference.NONE
    today = now.provenance.each_check or {}
    earlier = was.provenance.each_check
    if earlier is None:
        if now.is_scored and name not in (*now.scores, *now.left_out) and not metric.min_coverage:
            return Difference.DEMAND  # the case has lost this check
        is_of_checks = not today or name in today or name == PASS_RATE
        return Difference.SOME_CHECK if is_of_checks else Difference.NONE
    names = list(earlier) if name == PASS_RATE else earlier.keys() & {name}
    reads_the_same = now.provenance.has_same_columns(was.provenance)
    found = [_in_one_check(today.get(check), earlier[check], reads_the_same) for check in names]
    return max(found, default=Difference.NONE)


def _in_one_check(today: str | None, earlier: str, has_same_columns: bool) -> Difference:
    if today is None or (CODE_MARK in earlier and not has_same_columns):
        return Difference.DEMAND
    if today == earlier:
        return Difference.NONE
    if set(today.split(AND_MARK)) >= set(earlier.split(AND_MARK)):
        return Difference.ADDED
    return Difference.PATH if demands_in(today) >= demands_in(earlier) else Difference.DEMAND


def demands_in(fingerprint: str) -> set[str]:
    return {part.partition(PATH_MARK)[0] for part in fingerprint.split(AND_MARK)}


def fails_only_new_checks(result: Result, was: Result) -> bool:
    """It missed a check that the baseline lacks, and did as well as it had to on the others."""
    checks = result.provenance.each_check or {}
    if result.scores.get(PASS_RATE) != 0 or PASS_RATE not in was.scores or checks.keys() <= was.scores.keys():
        return False
    for name in checks.keys() & was.scores.keys():
        # A check that gives a score passes below 1, and the baseline shows a score that did.
        enough = was.scores[name] if was.scores[PASS_RATE] else 1.0
        score = result.scores.get(name)
        if score is None or enough is None or score < enough:
            return False
    return True


def has_same_answers(first: Result, second: Result) -> bool:
    ours = [answer.fingerprint for answer in first.answers]
    return bool(ours) and all(ours) and ours == [answer.fingerprint for answer in second.answers]
