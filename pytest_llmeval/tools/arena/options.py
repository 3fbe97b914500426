"""The options of `llmeval arena` that steer its run."""

import argparse
from pathlib import Path

from pytest_llmeval.calls.broker import DEFAULT_CONCURRENCY, EngineOptions
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.formats.cache import FOLDER_NAME
from pytest_llmeval.formats.report_folder import DEFAULT_FOLDER
from pytest_llmeval.run.options import RunOptions
from pytest_llmeval.suite.settings import SETTINGS_FILE, Overrides
from pytest_llmeval.tools.console import amount, positive, whole


def add_run_arguments(parser: argparse.ArgumentParser, prefix: str = "--") -> None:
    add = parser.add_argument
    add(f"{prefix}judge", dest="judge", metavar="SPEC", help=f"a label or spec (default: the judge of {SETTINGS_FILE})")
    add(f"{prefix}model", dest="model", action="append", metavar="LABEL=SPEC", help="define a model (repeatable)")
    add(f"{prefix}models", dest="models", metavar="A,B", help="play these instead of all in models.csv")
    add(f"{prefix}concurrency", dest="concurrency", type=positive, metavar="N", help="requests in flight per endpoint")
    add(f"{prefix}max-cost", dest="max_cost", type=amount, metavar="DOLLARS", help="stop once this much is spent")
    add(f"{prefix}max-calls", dest="max_calls", type=whole, metavar="N", help="stop after this many calls")
    add(f"{prefix}dry-run", dest="dry_run", action="store_true", help="estimate the calls and their cost, with no call")
    add(f"{prefix}refresh", dest="refresh", choices=("answers", "all"), help="ask again, and replace what is stored")
    add(f"{prefix}record", dest="record", type=_path, metavar="FILE", help="write the run's calls")
    add(f"{prefix}replay", dest="replay", type=_path, metavar="FILE", help="serve every call from a recording")
    add(f"{prefix}baseline", dest="baseline", type=_path, metavar="DIR", help="compare with another run's folder")
    add(f"{prefix}out", dest="out", type=_path, metavar="DIR", help="for reports (default: in the experiment_dir)")
    add(f"{prefix}cache", dest="cache", type=_path, metavar="DIR", help="for stored calls (default: in the cache_dir)")


def _path(text: str) -> Path | None:
    """An empty one, as from a variable that is not set, leaves the default."""
    return Path(text).expanduser().absolute() if text else None


def read_further_flags(flags: list[str], options: argparse.Namespace) -> None:
    """After `--`, each option may be spelled as pytest spells it, such as `--llmeval-concurrency=4`.

    They are added to `options`.
    """
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    add_run_arguments(parser, prefix="--llmeval-")
    try:
        _, unknown = parser.parse_known_args(flags, options)
    except argparse.ArgumentError as error:
        raise ConfigError(f"{error}.") from None
    if unknown:
        name, _, _ = unknown[0].partition("=")
        raise ConfigError(
            f"`llmeval arena` does not take {name} after `--`. Its own options go before that, and --help lists them. "
            "To choose who plays, pass --models=A,B. For pytest's flags, write a suite with `kind: arena`, "
            "and run `pytest --llmeval`."
        )


def run_options(options: argparse.Namespace, folder: Path, cache_folder: Path) -> RunOptions:
    if options.replay and options.refresh:
        raise ConfigError("A replay asks no model, so it cannot be refreshed. Drop --replay or --refresh.")
    engine = EngineOptions(
        cache=options.cache or cache_folder / FOLDER_NAME,
        concurrency=options.concurrency or DEFAULT_CONCURRENCY,
        refresh=options.refresh,
        record=options.record,
        replay=options.replay,
        max_cost=options.max_cost,
        max_calls=options.max_calls,
        dry_run=options.dry_run,
    )
    overrides = Overrides.parse(options.model or [], options.judge, options.models, Path.cwd(), prefix="--")
    return RunOptions(engine, overrides, out=options.out or folder / DEFAULT_FOLDER, baseline=options.baseline)
