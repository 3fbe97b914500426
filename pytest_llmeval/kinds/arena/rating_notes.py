"""What a reader should know before trusting a table of ratings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pytest_llmeval.core.text import keyword, plural
from pytest_llmeval.model.notice import Notice, note, warning
from pytest_llmeval.stats.ratings import FEW_BATTLES, Ratings


def rating_notes(ratings: Ratings, order: Sequence[int], invalid: int) -> Iterator[Notice]:
    """`order` gives the models' positions, best first."""
    if max(ratings.groups) > 0:
        yield _groups_never_met(ratings)
    if ratings.one_sided.any():
        yield _one_sided(ratings)

    few = [model for model, count in zip(ratings.models, ratings.battles, strict=True) if count < FEW_BATTLES]
    if few:
        text = f"Under {FEW_BATTLES} battles are too few to rank by, so these are uncertain: {', '.join(few)}."
        yield note("few-battles", text)

    yield _neighbours(ratings, order)

    spellings = Counter(map(keyword, ratings.models))
    twins = [model for model in ratings.models if spellings[keyword(model)] > 1]
    if twins:
        yield warning("models-spelled-alike", f"{', '.join(twins)} differ only in spelling, and are rated apart.")
    if invalid:
        yield note("invalid-battles", f"Left out {plural(invalid, 'invalid battle')}.")


def _groups_never_met(ratings: Ratings) -> Notice:
    groups = defaultdict(list)
    for model, group in zip(ratings.models, ratings.groups, strict=True):
        groups[group].append(model)
    listed = " | ".join(", ".join(members) for members in groups.values())
    return note("groups-never-met", f"These groups never met, so their ratings are incomparable: {listed}.")


def _one_sided(ratings: Ratings) -> Notice:
    extremes = []
    for at, model in enumerate(ratings.models):
        if not ratings.wins[at].any():
            extremes.append(f"{model} never scored")
        elif not ratings.wins[:, at].any():
            extremes.append(f"{model} is undefeated")
    if extremes:
        cause = "; ".join(extremes)
    else:
        flagged = [model for model, row in zip(ratings.models, ratings.one_sided, strict=True) if row.any()]
        cause = f"results are one-sided among {', '.join(flagged)}"
    return warning("one-sided", f"{cause}. A virtual tie keeps the ratings finite, and the true gaps may be wider.")


def _neighbours(ratings: Ratings, order: Sequence[int]) -> Notice:
    """Overlap does not carry from one pair to the next, so ranks alone cannot say who is told apart."""
    separated = []
    overlapping = []
    for upper, lower in pairwise(order):
        if ratings.groups[upper] != ratings.groups[lower]:
            continue
        pair = f"{ratings.models[upper]} and {ratings.models[lower]}"
        if (ratings.bradley_terry[upper].low or 0) > (ratings.bradley_terry[lower].high or 0):
            separated.append(pair)
        else:
            overlapping.append(pair)
    if not overlapping:
        return note("neighbours-separated", "Every model is separated from its neighbours.")
    return note(
        "neighbours-overlap",
        "A rank counts the models whose whole interval lies higher. "
        f"Neighbours that are separated: {'; '.join(separated) or 'none'}. Not separated: {'; '.join(overlapping)}.",
    )
