"""Measures of one ranking, as trec_eval defines them."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence


def names(cutoffs: Iterable[int]) -> list[str]:
    listed = []
    for k in cutoffs:
        listed += [f"recall_at_{k}", f"precision_at_{k}", f"ndcg_at_{k}"]
    return [*listed, "mrr", "map"]


def measures(
    ranking: Sequence[str | None], grades: Mapping[str, float], cutoffs: Iterable[int], least: float = 1
) -> dict[str, float]:
    """A document is relevant from the grade `least`. One that comes again keeps its place, and earns nothing."""
    unseen = dict(grades)
    gains = []
    relevant_ranks = []
    for rank, document in enumerate(ranking, 1):
        gain = max(unseen.pop(document or "", 0), 0)
        gains.append(gain)
        if gain >= least:
            relevant_ranks.append(rank)
    relevant_grades = [grade for grade in grades.values() if grade >= least]
    relevant = max(len(relevant_grades), 1)
    ideal_gains = sorted((grade for grade in grades.values() if grade > 0), reverse=True)

    measured = {}
    for k in cutoffs:
        found = bisect_right(relevant_ranks, k)
        ideal = _discounted_gain(ideal_gains[:k])
        measured[f"recall_at_{k}"] = found / relevant
        measured[f"precision_at_{k}"] = found / k
        measured[f"ndcg_at_{k}"] = _discounted_gain(gains[:k]) / ideal if ideal else 0.0
    measured["mrr"] = 1 / relevant_ranks[0] if relevant_ranks else 0.0
    precisions = [found / rank for found, rank in enumerate(relevant_ranks, 1)]
    measured["map"] = sum(precisions) / relevant
    return measured


def _discounted_gain(gains: Sequence[float]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))
