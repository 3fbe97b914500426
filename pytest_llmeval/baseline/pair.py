"""Sets a result beside its baseline. Gates, updates, comparisons and views all read the Pairs that are made here."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pytest_llmeval.baseline.exams import fails_only_new_checks, has_begun, is_same_exam, lacks_assertions
from pytest_llmeval.baseline.levelling import Retakes, levelled
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.names import first_try_of
from pytest_llmeval.model.pair import Edit, Match, Pair
from pytest_llmeval.model.provenance import RETRIES, SHOWS_A_LABEL
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.rule import Policy

_MOSTLY = 0.8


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


def pair_of_further_try(now: Result, first: Result | None) -> Pair:
    """`first` is the baseline's. Its other tries, and all that an edit bears on, go with today's first."""
    if first is None:
        return Pair(now)
    return Pair(now, match=Match.SAME, fails_only_new_checks=fails_only_new_checks(now, first))


def further_tries_in(baseline: Baseline, policy: Policy) -> dict[str, list[Result]]:
    """By the id of each case's first try."""
    further = defaultdict(list)
    for result in baseline.results.values():
        if policy.is_further_try(result.repeat):
            further[first_try_of(result.id, result.repeat)].append(result)
    return {first: sorted(tries, key=lambda result: result.repeat) for first, tries in further.items()}


def _of_other_exams(paired: Pair, metrics: Mapping[str, Metric], retakes: Retakes) -> Pair:
    now = paired.now
    first = paired.earlier[0]
    tries = levelled(now, paired.earlier, metrics, retakes)
    earlier = [attempt.before for attempt in tries]
    uneven: set[str] = set()
    lowered: Counter[str] = Counter()
    for attempt in tries:
        uneven.update(attempt.uneven)
        lowered.update(attempt.lowered)
    # Where the old answers nearly all miss a tighter check, to pass it is no chance, and no gain either.
    uneven.update(name for name, count in lowered.items() if count >= _MOSTLY * len(tries))
    # A result that was never scored says nothing of how it would have been.
    is_scored_differently = bool(uneven) and now.is_scored and paired.match is Match.SAME
    edit = _edit_of([attempt.edit for attempt in tries])
    if lacks_assertions(now, first):
        edit = Edit.FEWER_ASSERTIONS
    elif has_begun(RETRIES, now, first):
        edit = Edit.RETRIES
    elif has_begun(SHOWS_A_LABEL, now, first):
        edit = Edit.SHOWS_A_LABEL
    elif retakes.is_looked_at_elsewhere:
        edit = Edit.LOOKS_ELSEWHERE
    return Pair(
        now,
        before=earlier.pop(0) if paired.before else None,
        later_tries=tuple(earlier),
        match=Match.SCORED_DIFFERENTLY if is_scored_differently else paired.match,
        uneven=tuple(sorted(uneven)) if is_scored_differently else (),
        edit=edit,
        fails_only_new_checks=fails_only_new_checks(now, first),
        passes_decoys=retakes.passes_decoys,
        former_drop=retakes.former_drop,
    )


def _edit_of(by_try: list[Edit | None]) -> Edit | None:
    """A case that was flaky anyway has no loss to hide."""
    if by_try.count(Edit.HIDES_LOSS) >= _MOSTLY * len(by_try):
        return Edit.HIDES_LOSS
    if Edit.OTHER_JUDGE in by_try:
        return Edit.OTHER_JUDGE
    return Edit.HARMLESS if any(by_try) else None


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
    """For results whose items are not at hand."""
    further = further_tries_in(baseline, policy)
    pairs = []
    for now in results:
        if policy.is_further_try(now.repeat):
            pairs.append(pair_of_further_try(now, baseline.results.get(first_try_of(now.id, now.repeat))))
        else:
            pairs.append(pair(now, baseline.results.get(now.id), further.get(now.id, ()), metrics))
    return pairs


def cases_that(match: Match, pairs: Sequence[Pair]) -> set[str]:
    """The cases with an item that matches its baseline in this way."""
    return {paired.now.case for paired in pairs if paired.match is match}


def earlier_results(pairs: Sequence[Pair]) -> list[Result]:
    """Each once. In a run of 0.1.0, a further round is in its own round's Pair as well as in the first's."""
    by_id = {}
    for paired in pairs:
        for before in paired.earlier:
            by_id[before.id] = before
    return list(by_id.values())
