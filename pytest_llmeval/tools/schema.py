"""`llmeval schema`: print the JSON Schema of a YAML file."""

import argparse

from pytest_llmeval.tools.console import show_json
from pytest_llmeval.tools.schemas import SCHEMAS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", choices=sorted(SCHEMAS), help="llmeval.yaml, or NAME.llmeval.yaml")


def run(options: argparse.Namespace) -> int:
    show_json(SCHEMAS[options.file]())
    return 0
