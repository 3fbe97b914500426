"""The `llmeval` command. Each subcommand is a module with `add_arguments` and `run`, imported only when it is used."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from pytest_llmeval.core.errors import ConfigError, Unscored
from pytest_llmeval.core.secrets import redact
from pytest_llmeval.core.text import for_log

USAGE_ERROR, INCONCLUSIVE, INTERRUPTED, BROKEN_PIPE = 4, 10, 2, 141
COMMANDS = {
    "init": "write a starter project, or a bundled suite",
    "import": "write settings and a suite from a promptfoo configuration",
    "check": "validate settings and suites, and try each model and search once",
    "report": "render a stored run again",
    "compare": "compare stored runs, oldest first",
    "merge": "join the shards of a run, and gate the whole",
    "audit": "damage a run's good answers, and see what the suite catches",
    "calibrate": "measure a judge against people's labels",
    "label": "export a sample of a run for a person to label",
    "factcheck": "check any text, fact by fact",
    "generate": "draft TRAG cases or LongFact prompts",
    "rate": "rate the models in a battle log",
    "arena": "run an EloBench experiment folder",
    "cache": "show or prune the stored calls",
    "schema": "print the JSON Schema of a YAML file",
}
_MODULES = {name: f"{name}.command" for name in ("arena", "audit", "calibrate", "check", "generate", "init")}
_MODULES["import"] = "promptfoo.command"


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(prog="llmeval", description="Tools around `pytest --llmeval`.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if name in arguments[:1]:
            module = import_module(f"{__package__}.{_MODULES.get(name, name)}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    options = parser.parse_args(arguments or ["--help"])
    try:
        return int(options.run(options))
    except BrokenPipeError:
        return BROKEN_PIPE
    except (ConfigError, Unscored, OSError) as error:
        print(f"llmeval: {for_log(redact(str(error)))}", file=sys.stderr)
        return INCONCLUSIVE if isinstance(error, Unscored) else USAGE_ERROR
    except KeyboardInterrupt:
        return INTERRUPTED
