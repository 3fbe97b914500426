"""Turns battles into ratings, tables and warnings. Runs and `llmeval rate` share it."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import keyword, plural
from pytest_llmeval.files.disk import shown
from pytest_llmeval.kinds.arena.battles import SCORES, Battle, of_current_systems, read_battles
from pytest_llmeval.kinds.findings import Findings
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.elo import Scale
from pytest_llmeval.model.notice import Notice
from pytest_llmeval.stats.intervals import Floats
from pytest_llmeval.stats.ratings import FEW_BATTLES, Ratings

_MOST_CATEGORIES = 20
_CATEGORY_ROUNDS = 200


def rate(battles: Sequence[Battle], scale: Scale, rounds: int, seed: int) -> Ratings | None:
    valid = [battle for battle in battles if battle.winner in SCORES]
    if not valid:
        return None
    known = any(battle.question for battle in valid)
    questions = [battle.question or position for position, battle in enumerate(valid)] if known else None
    first, second = [battle.model_a for battle in valid], [battle.model_b for battle in valid]
    return Ratings(first, second, [SCORES[battle.winner] for battle in valid], questions, scale, rounds, seed)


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
        findings.models[model] = {
            "rank": ratings.ranks[at],
            "group": ratings.groups[at],
            "battles": ratings.battles[at],
            "uncertain": ratings.is_uncertain(at),
            "elo_online": float(history[-1, at]),
        }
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
    findings.figures = [
        _heatmap("Win rate, row against column (a tie counts half)", names, actual[np.ix_(order, order)]),
        _heatmap(f"Predicted win rate (mean error {errors.mean():.3f})", names, predicted[np.ix_(order, order)]),
        _heatmap("Battles", names, ratings.games[np.ix_(order, order)], is_rate=False),
        {"type": "lines", "title": "Elo rating, battle by battle", "x": played, "series": series},
    ]
    _add_adjusted_ratings(findings, valid, ratings, names, min(rounds, _CATEGORY_ROUNDS), seed)
    return findings


def _heatmap(title: str, names: list[str], cells: Floats, is_rate: bool = True) -> dict[str, Any]:
    rows = [[None if math.isnan(cell) else round(cell, 4) for cell in row] for row in cells.tolist()]
    return {"type": "heatmap", "title": title, "labels": names, "cells": rows, "is_rate": is_rate}


def _add_adjusted_ratings(
    findings: Findings, valid: list[Battle], ratings: Ratings, names: list[str], rounds: int, seed: int
) -> None:
    columns: dict[str, dict[str, Any]] = {}
    if all(battle.length_a is not None and battle.length_b is not None for battle in valid):
        controlled = ratings.length_controlled([b.length_a or 0 for b in valid], [b.length_b or 0 for b in valid])
        columns["length-controlled"] = dict(zip(ratings.models, map(asdict, controlled), strict=True))
        for model, estimate in columns["length-controlled"].items():
            findings.models[model]["length_controlled"] = estimate
    by_category = defaultdict(list)
    for battle in valid:
        if battle.category:
            by_category[battle.category].append(battle)
    for category in sorted(sorted(by_category, key=lambda name: -len(by_category[name]))[:_MOST_CATEGORIES]):
        if within := rate(by_category[category], ratings.scale, rounds, seed):
            columns[category] = dict(zip(within.models, map(asdict, within.bradley_terry), strict=True))
            for model, estimate in columns[category].items():
                findings.models[model].setdefault("categories", {})[category] = estimate
    if columns:
        rows = [[name, *(column.get(model) for model in names)] for name, column in columns.items()]
        title = "Bradley–Terry rating, length-controlled and by category"
        findings.figures.append({"type": "table", "title": title, "columns": ["", *names], "rows": rows})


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


def _warnings(ratings: Ratings, invalid: int) -> list[str]:
    notes = []
    if max(ratings.groups):
        groups = defaultdict(list)
        for model, group in zip(ratings.models, ratings.groups, strict=True):
            groups[group].append(model)
        listed = " | ".join(", ".join(members) for members in groups.values())
        notes.append(f"These groups never met, so their ratings are incomparable: {listed}.")
    if flagged := [model for model, row in zip(ratings.models, ratings.one_sided, strict=True) if row.any()]:
        extremes = [
            f"{model} {'is undefeated' if ratings.wins[at].any() else 'never scored'}"
            for at, model in enumerate(ratings.models)
            if not ratings.wins[at].any() or not ratings.wins[:, at].any()
        ]
        notes.append(
            f"Warning: {'; '.join(extremes) or 'results are one-sided among ' + ', '.join(flagged)}. "
            "A virtual tie keeps the ratings finite, and the true gaps may be wider."
        )
    if few := [model for model, count in zip(ratings.models, ratings.battles, strict=True) if count < FEW_BATTLES]:
        notes.append(f"Under {FEW_BATTLES} battles are too few to rank by, so these are uncertain: {', '.join(few)}.")
    notes += _neighbours(ratings)
    spellings = Counter(map(keyword, ratings.models))
    if twins := [name for name in ratings.models if spellings[keyword(name)] > 1]:
        notes.append(f"Warning: {', '.join(twins)} differ only in spelling, and are rated apart.")
    if invalid:
        notes.append(f"Left out {plural(invalid, 'invalid battle')}.")
    return notes


def rate_log(path: Path, scale: Scale, rounds: int, seed: int) -> tuple[dict[str, Json], Findings]:
    """Each model's ratings, best first."""
    notices: list[Notice | str] = []
    battles = of_current_systems(logged := list(read_battles(path, notify=notices.append)), {})
    ratings = rate(battles, scale, rounds, seed)
    if ratings is None:
        raise ConfigError(f"{shown(path)} holds no valid battle. Check its `winner` column.")
    findings = standings(battles, ratings, rounds, seed)
    for model, strength, median in zip(ratings.models, ratings.bradley_terry, ratings.elo, strict=True):
        findings.models[model] |= {"bradley_terry": asdict(strength), "elo": asdict(median)}
    models = dict(
        sorted(findings.models.items(), key=lambda each: (each[1]["group"], -each[1]["bradley_terry"]["value"]))
    )
    if len(battles) < len(logged):
        findings.notes.append(f"Left out {plural(len(logged) - len(battles), 'battle')} that later ones replace.")
    findings.notes += map(str, notices)
    return models, findings
