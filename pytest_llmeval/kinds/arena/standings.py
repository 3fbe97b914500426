"""Turns battles into ratings, tables and warnings. Runs and `llmeval rate` share it."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise

import numpy as np

from pytest_llmeval.core.text import keyword, plural
from pytest_llmeval.metrics.battles import rate
from pytest_llmeval.model.battle import SCORES, Battle
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.findings import EstimateTable, Findings, Heatmap, LineChart, Standing
from pytest_llmeval.model.notice import Notice, note, warning
from pytest_llmeval.stats.intervals import Floats
from pytest_llmeval.stats.ratings import FEW_BATTLES, Ratings

_MOST_CATEGORIES = 20
_CATEGORY_ROUNDS = 200


def standings(battles: Sequence[Battle], ratings: Ratings | None, rounds: int, seed: int) -> Findings:
    valid = [battle for battle in battles if battle.winner in SCORES]
    outcomes = Counter(battle.winner for battle in battles)
    details = {
        "battles": len(valid),
        "invalid": len(battles) - len(valid),
        "ties": outcomes["tie"],
        "both_bad": outcomes["both_bad"],
    }
    if ratings is None:
        return Findings(details=details)
    played, history = ratings.history
    findings = Findings(details=details, notes=_warnings(ratings, details["invalid"]))
    for at, model in enumerate(ratings.models):
        findings.standings[model] = Standing(
            ratings.ranks[at], ratings.groups[at], ratings.battles[at], ratings.is_uncertain(at), float(history[-1, at])
        )
    order = sorted(range(len(ratings.models)), key=lambda at: (ratings.groups[at], -ratings.strengths[at]))
    names = [ratings.models[at] for at in order]
    actual, predicted = ratings.win_rates()
    errors = np.abs(actual - predicted)[ratings.games > 0]
    findings.details |= {
        "win_rate_mae": float(errors.mean()),
        "win_rate_mse": float(np.square(errors).mean()),
        "rank_stability": asdict(ratings.stability()),
    }
    series = {ratings.models[at]: history[:, at].round(1).tolist() for at in order}
    findings.charts = [
        _heatmap("Win rate, row against column (a tie counts half)", names, actual[np.ix_(order, order)]),
        _heatmap(f"Predicted win rate (mean error {errors.mean():.3f})", names, predicted[np.ix_(order, order)]),
        _heatmap("Battles", names, ratings.games[np.ix_(order, order)], is_rate=False),
        LineChart(title="Elo rating, battle by battle", x=played, series=series),
    ]
    _add_adjusted_ratings(findings, valid, ratings, names, min(rounds, _CATEGORY_ROUNDS), seed)
    return findings


def _heatmap(title: str, names: list[str], cells: Floats, is_rate: bool = True) -> Heatmap:
    rows = [[None if math.isnan(cell) else round(cell, 4) for cell in row] for row in cells.tolist()]
    return Heatmap(title=title, labels=names, cells=rows, is_rate=is_rate)


def _add_adjusted_ratings(
    findings: Findings, valid: list[Battle], ratings: Ratings, names: list[str], rounds: int, seed: int
) -> None:
    columns: dict[str, dict[str, Estimate]] = {}
    if all(battle.length_a is not None and battle.length_b is not None for battle in valid):
        controlled = ratings.length_controlled([b.length_a or 0 for b in valid], [b.length_b or 0 for b in valid])
        columns["length-controlled"] = dict(zip(ratings.models, controlled, strict=True))
        for model, estimate in columns["length-controlled"].items():
            findings.standings[model].length_controlled = estimate
    by_category = defaultdict(list)
    for battle in valid:
        if battle.category:
            by_category[battle.category].append(battle)
    for category in sorted(sorted(by_category, key=lambda name: -len(by_category[name]))[:_MOST_CATEGORIES]):
        if within := rate(by_category[category], ratings.scale, rounds, seed):
            columns[category] = dict(zip(within.models, within.bradley_terry, strict=True))
            for model, estimate in columns[category].items():
                standing = findings.standings[model]
                standing.categories = (standing.categories or {}) | {category: estimate}
    if columns:
        rows: list[list[str | Estimate | None]] = [
            [name, *(column.get(model) for model in names)] for name, column in columns.items()
        ]
        title = "Bradley–Terry rating, length-controlled and by category"
        findings.charts.append(EstimateTable(title=title, columns=["", *names], rows=rows))


def _neighbours(ratings: Ratings) -> list[str]:
    """Overlap does not carry from one pair to the next, so ranks alone cannot say who is told apart."""
    order = sorted(range(len(ratings.models)), key=lambda at: (ratings.groups[at], -ratings.strengths[at]))
    pairs: dict[bool, list[str]] = defaultdict(list)
    for upper, lower in pairwise(order):
        if ratings.groups[upper] == ratings.groups[lower]:
            is_apart = (ratings.bradley_terry[upper].low or 0) > (ratings.bradley_terry[lower].high or 0)
            pairs[is_apart].append(f"{ratings.models[upper]} and {ratings.models[lower]}")
    if not pairs[False]:
        return ["Every model is separated from its neighbours."]
    return [
        "A rank counts the models whose whole interval lies higher. "
        f"Neighbours that are separated: {'; '.join(pairs[True]) or 'none'}. Not separated: {'; '.join(pairs[False])}."
    ]


def _warnings(ratings: Ratings, invalid: int) -> list[Notice]:
    notes = []
    if max(ratings.groups):
        groups = defaultdict(list)
        for model, group in zip(ratings.models, ratings.groups, strict=True):
            groups[group].append(model)
        listed = " | ".join(", ".join(members) for members in groups.values())
        notes.append(note("ratings", f"These groups never met, so their ratings are incomparable: {listed}."))
    if flagged := [model for model, row in zip(ratings.models, ratings.one_sided, strict=True) if row.any()]:
        extremes = [
            f"{model} {'is undefeated' if ratings.wins[at].any() else 'never scored'}"
            for at, model in enumerate(ratings.models)
            if not ratings.wins[at].any() or not ratings.wins[:, at].any()
        ]
        notes.append(
            warning(
                "ratings",
                f"{'; '.join(extremes) or 'results are one-sided among ' + ', '.join(flagged)}. "
                "A virtual tie keeps the ratings finite, and the true gaps may be wider.",
            )
        )
    if few := [model for model, count in zip(ratings.models, ratings.battles, strict=True) if count < FEW_BATTLES]:
        notes.append(
            note(
                "ratings",
                f"Under {FEW_BATTLES} battles are too few to rank by, so these are uncertain: {', '.join(few)}.",
            )
        )
    notes += [note("ratings", text) for text in _neighbours(ratings)]
    spellings = Counter(map(keyword, ratings.models))
    if twins := [name for name in ratings.models if spellings[keyword(name)] > 1]:
        notes.append(warning("ratings", f"{', '.join(twins)} differ only in spelling, and are rated apart."))
    if invalid:
        notes.append(note("ratings", f"Left out {plural(invalid, 'invalid battle')}."))
    return notes
