"""`llmeval import`: write settings and a suite from a promptfoo configuration."""

import argparse
from pathlib import Path

from pytest_llmeval.tools.console import show
from pytest_llmeval.tools.promptfoo.writing import import_promptfoo


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, default=Path("promptfooconfig.yaml"), metavar="FILE")
    parser.add_argument("-o", "--out", type=Path, default=Path(), metavar="DIR", help="where to write (default: here)")


def run(options: argparse.Namespace) -> int:
    show(import_promptfoo(options.file, options.out))
    return 0
