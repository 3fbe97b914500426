"""Turns battles and their ratings into standings and charts. Runs and `llmeval rate` share it."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from pytest_llmeval.kinds.arena.rating_notes import rating_notes
from pytest_llmeval.metrics.ratings import rate
from pytest_llmeval.model.battle import SCORES, Battle
from pytest_llmeval.model.elo import Scale
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.findings import Chart, EstimateTable, Findings, Heatmap, LineChart, Standing
from pytest_llmeval.stats.intervals import Floats
from pytest_llmeval.stats.ratings import Ratings

_MOST_CATEGORIES = 20
_CATEGORY_ROUNDS = 200

_ByModel = dict[str, Estimate]


def standings(battles: Sequence[Battle], ratings: Ratings | None, rounds: int, seed: int) -> Findings:
    valid = [battle for battle in battles if battle.winner in SCORES]
    invalid = len(battles) - len(valid)
    outcomes = Counter(battle.winner for battle in battles)
    details = {"battles": len(valid), "invalid": invalid, "ties": outcomes["tie"], "both_bad": outcomes["both_bad"]}
    findings = Findings(details=details)
    if ratings is None:
        return findings

    order = sorted(range(len(ratings.models)), key=lambda at: (ratings.groups[at], -ratings.strengths[at]))
    findings.notes = list(rating_notes(ratings, order, invalid))

    actual, predicted = ratings.win_rates()
    errors = np.abs(actual - predicted)[ratings.games > 0]
    findings.details["win_rate_mae"] = float(errors.mean())
    findings.details["win_rate_mse"] = float(np.square(errors).mean())
    findings.details["rank_stability"] = asdict(ratings.stability())

    controlled = _length_controlled(valid, ratings)
    by_category = _by_category(valid, ratings.scale, min(rounds, _CATEGORY_ROUNDS), seed)
    for at, model in enumerate(ratings.models):
        findings.standings[model] = _standing(ratings, at, controlled.get(model), by_category)

    names = [ratings.models[at] for at in order]
    best_first = np.ix_(order, order)
    findings.charts = [
        _heatmap("Win rate, row against column (a tie counts half)", names, actual[best_first]),
        _heatmap(f"Predicted win rate (mean error {errors.mean():.3f})", names, predicted[best_first]),
        _heatmap("Battles", names, ratings.games[best_first], is_rate=False),
        _elo_chart(ratings, order),
    ]
    if controlled:
        findings.charts.append(_ratings_table(names, {"length-controlled": controlled, **by_category}))
    elif by_category:
        findings.charts.append(_ratings_table(names, by_category))
    return findings


def _standing(ratings: Ratings, at: int, controlled: Estimate | None, by_category: dict[str, _ByModel]) -> Standing:
    model = ratings.models[at]
    _, history = ratings.history
    categories = {category: rated[model] for category, rated in by_category.items() if model in rated}
    return Standing(
        rank=ratings.ranks[at],
        group=ratings.groups[at],
        battles=ratings.battles[at],
        uncertain=ratings.is_uncertain(at),
        elo_online=float(history[-1, at]),
        length_controlled=controlled,
        categories=categories or None,
    )


def _length_controlled(battles: Sequence[Battle], ratings: Ratings) -> _ByModel:
    """Empty unless every battle has the lengths of its answers."""
    lengths_a = []
    lengths_b = []
    for battle in battles:
        if battle.length_a is None or battle.length_b is None:
            return {}
        lengths_a.append(battle.length_a)
        lengths_b.append(battle.length_b)
    return dict(zip(ratings.models, ratings.length_controlled(lengths_a, lengths_b), strict=True))


def _by_category(battles: Sequence[Battle], scale: Scale, rounds: int, seed: int) -> dict[str, _ByModel]:
    """The ratings within each of the largest categories."""
    battles_of = defaultdict(list)
    for battle in battles:
        if battle.category:
            battles_of[battle.category].append(battle)
    largest_first = sorted(battles_of, key=lambda category: -len(battles_of[category]))
    rated = {}
    for category in sorted(largest_first[:_MOST_CATEGORIES]):
        if ratings := rate(battles_of[category], scale, rounds, seed):
            rated[category] = dict(zip(ratings.models, ratings.bradley_terry, strict=True))
    return rated


def _heatmap(title: str, names: list[str], cells: Floats, is_rate: bool = True) -> Chart:
    rows = []
    for row in cells.tolist():
        rows.append([None if math.isnan(cell) else round(cell, 4) for cell in row])
    return Heatmap(title=title, labels=names, cells=rows, is_rate=is_rate)


def _elo_chart(ratings: Ratings, order: Sequence[int]) -> Chart:
    played, history = ratings.history
    series = {ratings.models[at]: history[:, at].round(1).tolist() for at in order}
    return LineChart(title="Elo rating, battle by battle", x=played, series=series)


def _ratings_table(names: list[str], ratings_by_row: dict[str, _ByModel]) -> Chart:
    rows: list[list[str | Estimate | None]] = []
    for title, rated in ratings_by_row.items():
        rows.append([title, *map(rated.get, names)])
    title = "Bradley–Terry rating, length-controlled and by category"
    return EstimateTable(title=title, columns=["", *names], rows=rows)
