"""What the commands that call models share: the settings, the flags that override them, and the engine."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from pytest_llmeval.calls.broker import DEFAULT_CONCURRENCY, EngineOptions
from pytest_llmeval.formats.cache import FOLDER_NAME
from pytest_llmeval.report.progress import Progress
from pytest_llmeval.suite.settings import Overrides, Settings, default_cache, load_settings
from pytest_llmeval.tools.console import amount, notify, positive
from pytest_llmeval.tools.session import Session


def add_engine_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cache", type=Path, metavar="DIR", help=f"where calls are stored (default {FOLDER_NAME}/)")
    parser.add_argument(
        "--concurrency", type=positive, default=DEFAULT_CONCURRENCY, metavar="N", help="requests in flight per endpoint"
    )
    parser.add_argument("--max-calls", type=positive, metavar="N", help="stop after this many calls")
    parser.add_argument("--max-cost", type=amount, metavar="DOLLARS", help="stop once this much is spent")


def settings_with(judge: str | None) -> Settings:
    """The current folder's settings, with the judge of `--judge` if one was given."""
    overrides = Overrides.parse([], judge, None, Path.cwd(), prefix="--")
    return load_settings(Path.cwd(), overrides)


@contextmanager
def calling(options: argparse.Namespace) -> Iterator[Session]:
    """A session under the flags of `add_engine_arguments`. Its notices are printed when it ends, however it ends."""
    cache = options.cache or default_cache(Path.cwd())
    engine_options = EngineOptions(cache, options.concurrency, max_calls=options.max_calls, max_cost=options.max_cost)
    session = Session(engine_options, watch=partial(Progress, sys.stderr))
    try:
        with session:
            yield session
    finally:
        for notice in session.notices:
            notify(notice)
