"""`llmeval init`: write a starter project, or a bundled suite."""

import argparse
from pathlib import Path

from pytest_llmeval.tools.console import show
from pytest_llmeval.tools.init.starter import bundled_names, start_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite", nargs="?", help=f"a bundled suite: {', '.join(bundled_names())}")
    parser.add_argument(
        "--model", action="append", default=[], metavar="SPEC", help="such as openai:NAME; give two for an arena"
    )
    parser.add_argument("--judge", metavar="SPEC", help="needed with --model")
    parser.add_argument("--github", action="store_true", help="add a GitHub Actions workflow")


def run(options: argparse.Namespace) -> int:
    show(start_project(Path.cwd(), options.suite, options.model, options.judge, options.github))
    return 0
