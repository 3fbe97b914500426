"""Counts a panel's votes. A strict majority of the whole panel decides, so that an outage cannot change a verdict."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.judge.judgement import Judgement, Ruling


def count_votes(judgement: Judgement, ballots: Sequence[Ruling | Unscored]) -> Ruling:
    cast = [ballot for ballot in ballots if isinstance(ballot, Ruling)]
    votes = tuple(ballot.value if isinstance(ballot, Ruling) else None for ballot in ballots)
    decided = _decide(judgement, cast, len(ballots))
    if decided is None:
        tally = ", ".join(str(vote or "failed") for vote in votes)
        problem = f"the panel reached no majority ({tally})"
        for ballot in ballots:
            if isinstance(ballot, Unscored):
                problem += f"; {ballot}"
        raise Unscored(problem)
    served: dict[str, str] = {}
    for ballot in cast:
        served |= ballot.served
    return replace(decided, votes=votes, served=served)


def _decide(judgement: Judgement, cast: list[Ruling], seats: int) -> Ruling | None:
    majority = seats // 2 + 1
    if judgement.field == "rating" and len(cast) >= majority:
        return _median_rating(judgement, cast)
    if len(cast) == seats and all(label.isdigit() for label in judgement.labels):
        return sorted(cast, key=lambda ballot: int(ballot.value))[seats // 2]  # the steps of a scale have a median
    counts = Counter(ballot.value for ballot in cast)
    for ballot in cast:
        if counts[ballot.value] >= majority:
            return Ruling(ballot.value, ballot.reason, ballot.details)
    if judgement.undecided and len(cast) == seats:
        return Ruling(judgement.undecided, "The panel had no majority.")
    return None


def _median_rating(judgement: Judgement, cast: list[Ruling]) -> Ruling:
    rating = median(ballot.value for ballot in cast)
    nearest = min(cast, key=lambda ballot: abs(ballot.value - rating))
    sub_ratings = {}
    for name in judgement.sub_ratings:
        given = [ballot.details[name] for ballot in cast if name in ballot.details]
        if given:
            sub_ratings[name] = median(given)
    return Ruling(rating, nearest.reason, sub_ratings)
