"""`llmeval cache`: show or prune the stored calls."""

import argparse
import time
from contextlib import closing
from datetime import date
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import plural
from pytest_llmeval.files.disk import shown
from pytest_llmeval.formats.cache import FILE_NAME, SECONDS_A_DAY, Cache, Holding
from pytest_llmeval.report.layout import table
from pytest_llmeval.suite.settings import default_cache
from pytest_llmeval.tools.console import notify, show, whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("show", "prune"), default="show")
    parser.add_argument("--cache", type=Path, default=default_cache(Path.cwd()), metavar="DIR")
    parser.add_argument("--older-than", type=whole, metavar="DAYS", help="prune calls unused for this long")
    parser.add_argument("--model", metavar="NAME", help="prune this model's calls")
    parser.add_argument("--all", action="store_true", help="prune everything")


def run(options: argparse.Namespace) -> int:
    is_pruning = options.action == "prune"
    selects_calls = bool(options.all or options.model or options.older_than is not None)
    if is_pruning != selects_calls:
        raise ConfigError("to prune, write `llmeval cache prune` with --older-than DAYS, --model NAME or --all.")
    if not (options.cache / FILE_NAME).exists():
        show([f"There is no cache in {shown(options.cache)}."])
        return 0
    with closing(Cache(options.cache, notify)) as cache:
        if is_pruning:
            _prune(cache, options.older_than, options.model)
        holdings = cache.contents()
    show(_describe(cache.path, holdings))
    return 0


def _prune(cache: Cache, days_unused: int | None, model: str | None) -> None:
    unused_since = None if days_unused is None else time.time() - days_unused * SECONDS_A_DAY
    removed = cache.prune(unused_since, model)
    show([f"Removed {plural(removed, 'call')}."])


def _describe(path: Path, holdings: list[Holding]) -> list[str]:
    lines: list[str] = []
    if holdings:
        lines += table(["model", "role", "calls", "last used"], [_row(holding) for holding in holdings])
    calls = sum(holding.calls for holding in holdings)
    megabytes = path.stat().st_size / 1e6
    lines.append(f"{shown(path)}: {plural(calls, 'call')}, {megabytes:.1f} MB")
    return lines


def _row(holding: Holding) -> list[str]:
    return [holding.model, holding.role, f"{holding.calls:,}", str(date.fromtimestamp(holding.last_used))]
