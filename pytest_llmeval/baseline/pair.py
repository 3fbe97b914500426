"""Sets a result beside its baseline. Gates, updates, comparisons and views all read the Pairs that are made here."""

from collections import defaultdict
from collections.abc import Sequence

from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.pair import Match, Pair
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.rule import Policy


def pair(now: Result, before: Result | None, later_tries: Sequence[Result] = ()) -> Pair:
    if before is None and not later_tries:
        return Pair(now)
    return Pair(now, before, tuple(later_tries), _match(now, before or later_tries[0]))


def _match(now: Result, before: Result) -> Match:
    if not now.provenance.is_same_case(before.provenance):
        return Match.EDITED
    # A result that was never scored says nothing of how it would have been.
    if not (now.is_scored and before.is_scored):
        return Match.SAME
    if before.is_scored_again or now.provenance.is_scored_like(before.provenance):
        return Match.SAME
    return Match.SCORED_DIFFERENTLY


def needs_scoring_again(now: Result, before: Result) -> bool:
    """Whether the two would compare, once today's judge and checks had seen the old answers."""
    return (
        before.outcome != "unscored"
        and now.provenance.is_same_case(before.provenance)
        and not now.provenance.is_scored_like(before.provenance)
    )


def pair_stored(results: Sequence[Result], baseline: Baseline, policy: Policy) -> list[Pair]:
    """For results whose items are not at hand. The first result of a case takes the baseline's further rounds."""
    later_tries = defaultdict(list)
    if policy.top_up > 1:
        for before in baseline.results.values():
            if before.repeat >= policy.repeats:
                later_tries[before.model, before.prompt, before.case].append(before)
    return [
        pair(now, baseline.results.get(now.id), later_tries.pop((now.model, now.prompt, now.case), ()))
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
