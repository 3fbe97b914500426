"""The `llmeval` command. Each subcommand is a module with `add_arguments` and `run`, imported only when it is used."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

from pytest_llmeval.core.errors import ConfigError, Unscored
from pytest_llmeval.core.secrets import redact
from pytest_llmeval.core.text import for_log

INTERRUPTED = 2
USAGE_ERROR = 4
INCONCLUSIVE = 10
BROKEN_PIPE = 141


class Command(NamedTuple):
    name: str
    purpose: str
    module: str
    """Within this package."""


_TABLE = (
    Command("init", "write a starter project, or a bundled suite", "init.command"),
    Command("import", "write settings and a suite from a promptfoo configuration", "promptfoo.command"),
    Command("check", "validate settings and suites, and try each model and search once", "check.command"),
    Command("report", "render a stored run again", "report"),
    Command("compare", "compare stored runs, oldest first", "compare.command"),
    Command("merge", "join the shards of a run, and gate the whole", "merge"),
    Command("audit", "damage a run's good answers, and see what the suite catches", "audit.command"),
    Command("calibrate", "measure a judge against people's labels", "calibrate.command"),
    Command("label", "export a sample of a run for a person to label", "label"),
    Command("factcheck", "check any text, fact by fact", "factcheck"),
    Command("generate", "draft TRAG cases or LongFact prompts", "generate.command"),
    Command("rate", "rate the models in a battle log", "rate"),
    Command("arena", "run an EloBench experiment folder", "arena.command"),
    Command("cache", "show or prune the stored calls", "cache"),
    Command("schema", "print the JSON Schema of a YAML file", "schema"),
)
COMMANDS = {command.name: command for command in _TABLE}


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        arguments = sys.argv[1:]
    if not arguments:
        arguments = ["--help"]
    _escape_what_the_terminal_cannot_print()
    options = _parser(chosen=arguments[0]).parse_args(arguments)
    try:
        return int(options.run(options))
    except BrokenPipeError:
        return BROKEN_PIPE
    except Unscored as error:
        _print_error(error)
        return INCONCLUSIVE
    except (ConfigError, OSError) as error:
        _print_error(error)
        return USAGE_ERROR
    except KeyboardInterrupt:
        return INTERRUPTED


def _escape_what_the_terminal_cannot_print() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _parser(chosen: str) -> argparse.ArgumentParser:
    """It lists every command, and knows the arguments of the chosen one."""
    parser = argparse.ArgumentParser(prog="llmeval", description="Tools around `pytest --llmeval`.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS.values():
        sentence = f"{command.purpose[0].upper()}{command.purpose[1:]}."
        subparser = subparsers.add_parser(command.name, help=command.purpose, description=sentence)
        if command.name == chosen:
            module = import_module(f"{__package__}.{command.module}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser


def _print_error(error: Exception) -> None:
    print(f"llmeval: {for_log(redact(str(error)))}", file=sys.stderr)
