"""`llmeval calibrate`: how well does a judge agree with people?"""

import argparse
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import figure, plural
from pytest_llmeval.report.layout import WIDTH, clip, dollars, table, wrapped
from pytest_llmeval.suite.settings import Settings
from pytest_llmeval.tools.calibrate.examples import choose, read_examples
from pytest_llmeval.tools.calibrate.measure import calibrate
from pytest_llmeval.tools.calibrate.tasks import TASKS
from pytest_llmeval.tools.calling import add_engine_arguments, calling, settings_with
from pytest_llmeval.tools.console import notify, positive, show, show_json, whole
from pytest_llmeval.tools.main import INCONCLUSIVE
from pytest_llmeval.tools.session import Session

_FIGURES = ("agreement", "balanced_accuracy", "kappa", "lead_over_rule", "mean_error", "length_bias", "seat_bias")
_MOST_UNSCORED = 0.05


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="labelled examples")
    parser.add_argument("--judgement", choices=sorted(TASKS), help="what was labelled (default: told from the columns)")
    parser.add_argument("--judge", action="append", metavar="SPEC", help="a label or spec; repeat it to compare judges")
    parser.add_argument("--columns", action="append", default=[], metavar="FIELD=COLUMN", help="name a column")
    parser.add_argument(
        "--part", choices=("all", "tune", "report"), default="all", help="a seeded quarter, or the rest"
    )
    parser.add_argument("--sample", type=positive, metavar="N", help="use a seeded sample")
    parser.add_argument("--balanced", action="store_true", help="sample equally from each label")
    parser.add_argument("--seed", type=whole, default=0)
    parser.add_argument("--show", type=whole, default=5, metavar="N", help="disagreements to print (default 5)")
    parser.add_argument("--json", action="store_true", help="print JSON, with every disagreement")
    add_engine_arguments(parser)


def run(options: argparse.Namespace) -> int:
    pairs = [pair.partition("=") for given in options.columns for pair in given.split(",")]
    if not all(column for _, _, column in pairs):
        raise ConfigError("--columns takes FIELD=COLUMN, as in --columns label=human_verdict.")
    name, examples = read_examples(
        options.files, options.judgement, {field: column for field, _, column in pairs}, notify
    )
    examples = choose(examples, options.part, options.sample, options.seed, options.balanced)

    def judges() -> Generator[tuple[Session, Settings], None, None]:
        for spec in options.judge or [None]:
            with calling(options) as session:
                yield session, settings_with(spec)

    with closing(judges()) as each_judge:
        found = calibrate(name, examples, each_judge)
    if options.json:
        show_json(found)
    else:
        show(_lines(found, options.show))
    return (
        INCONCLUSIVE
        if any(each["unscored"] > _MOST_UNSCORED * len(examples) for each in found["judges"].values())
        else 0
    )


def _lines(found: dict[str, Any], shown: int) -> Iterator[str]:
    judges, rule = found["judges"], found["rule"]
    yield f"Judgement '{found['judgement']}' on {plural(found['examples'], 'example')}, with 95% intervals"
    yield ""
    rows = [
        [name, *(figure(each[name], "+" * name.startswith("le")) for each in judges.values())]
        for name in _FIGURES
        if all(name in each for each in judges.values())
    ]
    rows += [[name, *(f"{each[name]:,}" for each in judges.values())] for name in ("unreadable", "unscored", "calls")]
    rows.append(["cost", *(dollars(each["cost"]) for each in judges.values())])
    yield from table(["", *(label.rpartition("/")[2] for label in judges)], rows)
    yield ""
    yield from wrapped(
        f"The strongest trivial rule is {rule['name']}: balanced accuracy {figure(rule['balanced_accuracy'])}."
    )
    yield "No bias is 0 for length_bias, and 0.50 for seat_bias."
    for label, judge in judges.items():
        yield from ("", f"{label}: people by row, judge by column")
        matrix = judge["confusion"]
        yield from table(["", *matrix], [[name, *map(str, row.values())] for name, row in matrix.items()])
        for failure in judge["failures"]:
            yield from wrapped(f"Unscored: {failure}")
        if listed := judge["disagreements"][:shown]:
            yield from ("", f"{len(listed)} of {plural(len(judge['disagreements']), 'disagreement')}:")
        for each in listed:
            yield f"- people: {each['people']}, judge: {each['judge']} ({clip(each['where'][-60:], 60)})"
            texts = {name: text for name, text in each.items() if text and name not in ("where", "people", "judge")}
            yield from ("    " + clip(f"{name}: {text}", WIDTH - 4) for name, text in texts.items())
