"""`llmeval calibrate`: how well does a judge agree with people?"""

import argparse
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.tools.calibrate.examples import read_examples
from pytest_llmeval.tools.calibrate.measure import measure_judge, measure_rule, strongest_rule
from pytest_llmeval.tools.calibrate.records import Calibration
from pytest_llmeval.tools.calibrate.sampling import choose
from pytest_llmeval.tools.calibrate.tasks import TASKS
from pytest_llmeval.tools.calibrate.views import as_json, as_lines
from pytest_llmeval.tools.calling import add_engine_arguments, calling, settings_with
from pytest_llmeval.tools.console import notify, positive, show, show_json, whole
from pytest_llmeval.tools.main import INCONCLUSIVE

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
    calibration = _calibrate(options)
    if options.json:
        show_json(as_json(calibration))
    else:
        show(as_lines(calibration, options.show))
    allowed = _MOST_UNSCORED * calibration.examples
    if any(judge.measures.unscored > allowed for judge in calibration.judges.values()):
        return INCONCLUSIVE
    return 0


def _calibrate(options: argparse.Namespace) -> Calibration:
    labelled = read_examples(options.files, options.judgement, _named_columns(options.columns), notify)
    examples = choose(labelled.examples, options.part, options.sample, options.seed, options.balanced)
    if not examples:
        raise ConfigError("there is no labelled example to judge. Fill in the label column, or drop --part.")
    task = TASKS[labelled.judgement]
    rule = strongest_rule(task, examples)
    judges = {}
    for spec in options.judge or [None]:
        # Each judge has a session of its own, so that its calls are counted apart.
        with calling(options) as session:
            judge = measure_judge(task, examples, rule, session, settings_with(spec))
        judges[judge.label] = judge
    return Calibration(labelled.judgement, len(examples), measure_rule(rule, examples), judges)


def _named_columns(flags: list[str]) -> dict[str, str]:
    """Our field to the user's column. One flag may hold several, with commas between."""
    named = {}
    for flag in flags:
        for pair in flag.split(","):
            field, _, column = pair.partition("=")
            if not column:
                raise ConfigError("--columns takes FIELD=COLUMN, as in --columns label=human_verdict.")
            named[field] = column
    return named
