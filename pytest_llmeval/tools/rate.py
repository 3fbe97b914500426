"""`llmeval rate`: ratings from any battle log."""

import argparse
import gc
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import figure, plural
from pytest_llmeval.kinds.arena.battles import log_in
from pytest_llmeval.kinds.arena.standings import rate_log
from pytest_llmeval.kinds.findings import Findings
from pytest_llmeval.model.elo import Scale
from pytest_llmeval.report.layout import table, wrapped
from pytest_llmeval.tools.console import above_zero, finite, positive, show, show_json, whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", nargs="?", type=Path, metavar="FILE_OR_DIR")
    parser.add_argument("-b", "--battle_outcome_dir", type=Path, metavar="DIR", help="EloBench's name for the above")
    parser.add_argument("-n", "--rounds", "--num_bootstrap", type=positive, default=1000, metavar="N", help="resamples")
    parser.add_argument("--seed", type=whole, default=0)
    for name, default in asdict(Scale()).items():
        parser.add_argument(
            f"--{name}",
            type=finite if name == "start" else above_zero,
            default=default,
            help=f"Elo's {name} (default {default})",
        )
    parser.add_argument("--json", action="store_true")


def run(options: argparse.Namespace) -> int:
    if (options.log is None) == (options.battle_outcome_dir is None):
        raise ConfigError("give one battle log, or the folder that holds it.")
    scale = Scale(options.start, options.k, options.scale)
    path = log_in(options.log or options.battle_outcome_dir)
    gc.disable()  # a long log is many small objects, with no cycle to find among them
    try:
        models, findings = rate_log(path, scale, options.rounds, options.seed)
    finally:
        gc.enable()
    if options.json:
        show_json({**findings.details, "models": models, "notes": findings.notes, "figures": findings.figures})
    else:
        show(_lines(models, findings))
    return 0


def _lines(models: dict[str, dict[str, Any]], findings: Findings) -> Iterator[str]:
    rows = [
        [
            f"{model['rank']}. {name}",
            *(figure(model[rating], n=False) for rating in ("bradley_terry", "elo")),
            f"{model['elo_online']:.0f}",
            f"{model['battles']:,}",
        ]
        for name, model in models.items()
    ]
    yield from (*table(["model", "bradley_terry", "elo", "online", "n"], rows), "")
    details = findings.details
    yield from wrapped(
        f"{plural(details['battles'], 'battle')}, with 95% intervals. Rank stability (Kendall's tau) is "
        f"{figure(details['rank_stability'], n=False)}; "
        f"predicted win rates are off by {details['win_rate_mae']:.3f} on average."
    )
    for note in findings.notes:
        yield from wrapped(note, "- ")
