"""`llmeval cache`: show or prune the stored calls."""

import argparse
import time
from contextlib import closing
from datetime import date
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import plural
from pytest_llmeval.files.disk import shown
from pytest_llmeval.formats.cache import FILE_NAME, Cache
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
    selects = options.all or options.model or options.older_than is not None
    if bool(selects) != (options.action == "prune"):
        raise ConfigError("to prune, write `llmeval cache prune` with --older-than DAYS, --model NAME or --all.")
    if not (options.cache / FILE_NAME).exists():
        show([f"There is no cache in {shown(options.cache)}."])
        return 0
    with closing(Cache(options.cache, notify)) as cache:
        if selects:
            since = None if options.older_than is None else time.time() - options.older_than * 86_400
            show([f"Removed {plural(cache.prune(since, options.model), 'call')}."])
        contents = cache.contents()
    rows = [[model, role, f"{calls:,}", str(date.fromtimestamp(used))] for model, role, calls, used in contents]
    megabytes = cache.path.stat().st_size / 1e6
    held = f"{shown(cache.path)}: {plural(sum(row[2] for row in contents), 'call')}, {megabytes:.1f} MB"
    show([*(table(["model", "role", "calls", "last used"], rows) if rows else ()), held])
    return 0
