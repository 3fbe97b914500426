"""`llmeval calibrate`: how well does a judge agree with people?"""

import argparse
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.suite.loading import load_suite
from pytest_llmeval.suite.settings import Overrides
from pytest_llmeval.tools.calibrate.examples import Example, example_of_check, read_examples, read_rows_of_check
from pytest_llmeval.tools.calibrate.improve import improve
from pytest_llmeval.tools.calibrate.measure import measure_judge, measure_rule, strongest_rule
from pytest_llmeval.tools.calibrate.of_suite import SuiteTask, find_suite, sample_of, task_of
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
    parser.add_argument("--suite", metavar="NAME", help="measure one of this suite's checks, as the suite runs it")
    parser.add_argument("--check", metavar="NAME", help="which one, if a judge decides several")
    parser.add_argument("--improve", action="store_true", help="try a better wording of that check's rubric")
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
    if not options.suite and (options.check or options.improve):
        raise ConfigError("--check and --improve are of a suite's check. Add --suite NAME.")
    if options.suite and options.judgement:
        raise ConfigError("--suite takes the judgement from its check. Drop --judgement.")
    if options.improve and (options.part != "all" or len(options.judge or ()) > 1):
        raise ConfigError("--improve parts the labels itself, for one judge. Drop --part, and any further --judge.")
    calibration = _calibrate_check(options) if options.suite else _calibrate(options)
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
    examples = _chosen(labelled.examples, options)
    task = TASKS[labelled.judgement]
    rule = strongest_rule(task, examples)
    judges = {}
    for spec in options.judge or [None]:
        # Each judge has a session of its own, so that its calls are counted apart.
        with calling(options) as session:
            judge = session.judge(settings_with(spec), task.judgements(example.inputs for example in examples))
            measured = measure_judge(task, examples, rule, session, judge)
        judges[measured.label] = measured
    return Calibration(labelled.judgement, len(examples), measure_rule(rule, examples), judges)


def _calibrate_check(options: argparse.Namespace) -> Calibration:
    path = find_suite(options.suite)
    judges = {}
    rewording = None
    for spec in options.judge or [None]:
        with calling(options) as session:
            suite = load_suite(path, Overrides.parse([], spec, None, Path.cwd(), prefix="--"), session.catalog)
            task, examples = _examples_of(task_of(suite, options.check), options)
            rule = strongest_rule(task, examples)
            judge = session.judge(suite.settings, task.check.judgements)
            measured = measure_judge(task, examples, rule, session, judge)
            if options.improve:
                rewording = session.wait(improve(task, examples, judge, options.seed))
        judges[measured.label] = measured
    return Calibration(task.name, len(examples), measure_rule(rule, examples), judges, rewording)


def _examples_of(task: SuiteTask, options: argparse.Namespace) -> tuple[SuiteTask, list[Example]]:
    rows = read_rows_of_check(options.files, task.name, _named_columns(options.columns), notify)
    task = task.with_labels([row.word for row in rows])
    examples = _chosen([example_of_check(task, row) for row in rows], options)
    for example in examples:
        try:
            task.exam_of(example.inputs)  # so that a mistake is found before any call
            sample_of(example.inputs)
        except ConfigError as error:
            raise ConfigError(f"{example.where}: {str(error).rstrip('.')}.") from None
    return task, examples


def _chosen(examples: list[Example], options: argparse.Namespace) -> list[Example]:
    chosen = choose(examples, options.part, options.sample, options.seed, options.balanced)
    if not chosen:
        raise ConfigError("there is no labelled example to judge. Fill in the label column, or drop --part.")
    return chosen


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
