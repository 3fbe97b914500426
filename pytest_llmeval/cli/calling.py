"""What the commands that call models share: the settings, the flags that override them, and the engine."""

import argparse
import sys
from collections.abc import Coroutine, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

from pytest_llmeval.cli.console import notify, positive
from pytest_llmeval.engine.broker import DEFAULT_CONCURRENCY, EngineOptions
from pytest_llmeval.engine.cache import FOLDER_NAME, default_folder
from pytest_llmeval.engine.catalog import Catalog
from pytest_llmeval.engine.engine import Engine
from pytest_llmeval.judge.bench import Bench
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.kinds.suite import bench_for
from pytest_llmeval.report.progress import Progress
from pytest_llmeval.suite.settings import Overrides, Settings, load_settings

T = TypeVar("T")


def add_engine_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cache", type=Path, metavar="DIR", help=f"where calls are stored (default {FOLDER_NAME}/)")
    parser.add_argument(
        "--concurrency", type=positive, default=DEFAULT_CONCURRENCY, metavar="N", help="requests in flight per endpoint"
    )
    parser.add_argument("--max-calls", type=positive, metavar="N", help="stop after this many calls")


def settings_with(judge: str | None) -> Settings:
    return load_settings(Path.cwd(), Overrides.parse([], judge, None, Path.cwd(), prefix="--"))


class Caller:
    def __init__(self, options: argparse.Namespace) -> None:
        cache = options.cache or default_folder(Path.cwd())
        self.catalog = Catalog()
        self.engine = Engine(EngineOptions(cache, options.concurrency, max_calls=options.max_calls))
        self.broker = self.engine.broker

    def bench(self, settings: Settings, needed: Sequence[Judgement]) -> Bench:
        bench = bench_for(settings, self.catalog, needed, "")
        for member in bench.members:
            self.broker.enrol(member)
        return bench

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        with Progress(sys.stderr, self.engine):
            return self.engine.wait(work)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.close()
        for notice in self.engine.notices:
            notify(notice)
