"""`llmeval rate`: ratings from any battle log."""

import argparse
import gc
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import plural
from pytest_llmeval.files.disk import shown
from pytest_llmeval.formats.battle_log import log_in, read_battles
from pytest_llmeval.kinds.arena.standings import standings
from pytest_llmeval.metrics.ratings import of_current_systems, rate
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.elo import Scale
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.findings import Findings, Standing
from pytest_llmeval.model.notice import Notice, note
from pytest_llmeval.report.layout import figure, table, wrapped
from pytest_llmeval.tools.console import above_zero, finite, positive, show, show_json, whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", nargs="?", type=Path, metavar="FILE_OR_DIR")
    parser.add_argument("-b", "--battle_outcome_dir", type=Path, metavar="DIR", help="EloBench's name for the above")
    parser.add_argument("-n", "--rounds", "--num_bootstrap", type=positive, default=1000, metavar="N", help="resamples")
    parser.add_argument("--seed", type=whole, default=0)
    usual = Scale()
    parser.add_argument("--start", type=finite, default=usual.start, help=f"Elo's start (default {usual.start})")
    parser.add_argument("--k", type=above_zero, default=usual.k, help=f"Elo's k (default {usual.k})")
    parser.add_argument("--scale", type=above_zero, default=usual.scale, help=f"Elo's scale (default {usual.scale})")
    parser.add_argument("--json", action="store_true")


def run(options: argparse.Namespace) -> int:
    if (options.log is None) == (options.battle_outcome_dir is None):
        raise ConfigError("give one battle log, or the folder that holds it.")
    scale = Scale(options.start, options.k, options.scale)
    path = log_in(options.log or options.battle_outcome_dir)
    gc.disable()  # a long log is many small objects, with no cycle to find among them
    try:
        models, findings = _rate_log(path, scale, options.rounds, options.seed)
    finally:
        gc.enable()
    if options.json:
        show_json(_as_json(models, findings))
    else:
        show(_lines(models, findings))
    return 0


class _Rated(NamedTuple):
    name: str
    standing: Standing
    bradley_terry: Estimate
    elo: Estimate


def _rate_log(path: Path, scale: Scale, rounds: int, seed: int) -> tuple[list[_Rated], Findings]:
    """The models come best first."""
    notices: list[Notice] = []
    logged = list(read_battles(path, notify=notices.append))
    battles = of_current_systems(logged, {})
    ratings = rate(battles, scale, rounds, seed)
    if ratings is None:
        raise ConfigError(f"{shown(path)} holds no valid battle. Check its `winner` column.")
    findings = standings(battles, ratings, rounds, seed)
    if len(battles) < len(logged):
        replaced = f"Left out {plural(len(logged) - len(battles), 'battle')} that later ones replace."
        findings.notes.append(note("battles-left-out", replaced))
    findings.notes += notices
    models = []
    for name, strength, elo in zip(ratings.models, ratings.bradley_terry, ratings.elo, strict=True):
        models.append(_Rated(name, findings.standings[name], strength, elo))
    models.sort(key=lambda model: (model.standing.group, -(model.bradley_terry.value or 0)))
    return models, findings


def _as_json(models: list[_Rated], findings: Findings) -> Json:
    by_name = {}
    for model in models:
        standing = {name: value for name, value in asdict(model.standing).items() if value is not None}
        by_name[model.name] = standing | {"bradley_terry": asdict(model.bradley_terry), "elo": asdict(model.elo)}
    return {
        **findings.details,
        "models": by_name,
        "notes": [str(notice) for notice in findings.notes],
        "figures": [asdict(chart) for chart in findings.charts],
    }


def _lines(models: list[_Rated], findings: Findings) -> Iterator[str]:
    rows = []
    for name, standing, strength, elo in models:
        ratings = [figure(strength, n=False), figure(elo, n=False), f"{standing.elo_online:.0f}"]
        rows.append([f"{standing.rank}. {name}", *ratings, f"{standing.battles:,}"])
    yield from table(["model", "bradley_terry", "elo", "online", "n"], rows)
    yield ""
    details = findings.details
    yield from wrapped(
        f"{plural(details['battles'], 'battle')}, with 95% intervals. Rank stability (Kendall's tau) is "
        f"{figure(Estimate(**details['rank_stability']), n=False)}; "
        f"predicted win rates are off by {details['win_rate_mae']:.3f} on average."
    )
    for notice in findings.notes:
        yield from wrapped(str(notice), "- ")
