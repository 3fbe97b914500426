"""Sets a result beside its baseline. Gates, updates, comparisons and views all read the Pairs that are made here."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pytest_llmeval.baseline.exams import fails_only_new_checks, is_same_exam
from pytest_llmeval.baseline.levelling import levelled
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.pair import Match, Pair
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.rule import Policy


@dataclass
class Retakes:
    """The further sittings of an item whose exam has changed."""

    again: dict[str, Result] = field(default_factory=dict)
    """By id, the baseline's answers at today's exam."""
    former: Result | None = None
    """Today's system at the baseline's exam."""


def pair(
    now: Result,
    before: Result | None,
    later_tries: Sequence[Result] = (),
    metrics: Mapping[str, Metric] | None = None,
    retakes: Retakes | None = None,
) -> Pair:
    earlier = [before, *later_tries] if before else list(later_tries)
    if not earlier:
        return Pair(now)
    is_edited = not now.provenance.is_same_case(earlier[0].provenance)
    paired = Pair(now, before, tuple(later_tries), Match.EDITED if is_edited else Match.SAME)
    if all(is_same_exam(now, was) or not was.is_scored for was in earlier):
        return paired
    if earlier[0].bouts:
        return _of_battles(paired, retakes or Retakes())
    return _of_other_exams(paired, metrics or {}, retakes or Retakes())


def _of_other_exams(paired: Pair, metrics: Mapping[str, Metric], retakes: Retakes) -> Pair:
    now = paired.now
    first = paired.earlier[0]
    tries = [levelled(now, was, metrics, retakes.again.get(was.id), retakes.former) for was in paired.earlier]
    earlier = [attempt.before for attempt in tries]
    uneven: set[str] = set()
    for attempt in tries:
        uneven.update(attempt.uneven)
    # A result that was never scored says nothing of how it would have been.
    is_scored_differently = bool(uneven) and now.is_scored and paired.match is Match.SAME
    return Pair(
        now,
        before=earlier.pop(0) if paired.before else None,
        later_tries=tuple(earlier),
        match=Match.SCORED_DIFFERENTLY if is_scored_differently else paired.match,
        uneven=tuple(sorted(uneven)) if is_scored_differently else (),
        edit=tries[0].edit,
        fails_only_new_checks=fails_only_new_checks(now, first),
    )


def _of_battles(paired: Pair, retakes: Retakes) -> Pair:
    """What one side wins the other loses, so no judge is stricter than another."""
    if again := retakes.again.get(paired.now.id):
        return replace(paired, before=replace(again, is_scored_again=True))
    if paired.now.is_scored and paired.match is Match.SAME:
        return replace(paired, match=Match.SCORED_DIFFERENTLY)
    return paired


def pair_stored(
    results: Sequence[Result], baseline: Baseline, policy: Policy, metrics: Mapping[str, Metric]
) -> list[Pair]:
    """For results whose items are not at hand. The first result of a case takes the baseline's further rounds."""
    later_tries = defaultdict(list)
    if policy.top_up > 1:
        for before in baseline.results.values():
            if before.repeat >= policy.repeats:
                later_tries[before.model, before.prompt, before.case].append(before)
    return [
        pair(now, baseline.results.get(now.id), later_tries.pop((now.model, now.prompt, now.case), ()), metrics)
        for now in results
    ]


def cases_that(match: Match, pairs: Sequence[Pair]) -> set[str]:
    """The cases with an item that matches its baseline in this way."""
    return {paired.now.case for paired in pairs if paired.match is match}


def earlier_results(pairs: Sequence[Pair]) -> list[Result]:
    """Each once. A further round of the baseline is in its own round's Pair as well as in the first's."""
    by_id = {}
    for paired in pairs:
        for before in paired.earlier:
            by_id[before.id] = before
    return list(by_id.values())
