"""`llmeval label`: a random sample of a run, with the judge's verdicts and the models' names hidden."""

import argparse
import json
from pathlib import Path
from typing import Any

from pytest_llmeval.cli.console import positive, show, whole
from pytest_llmeval.cli.sheets import require_new, write_records
from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.files import shown
from pytest_llmeval.core.results import Result
from pytest_llmeval.core.text import digest, plural
from pytest_llmeval.kinds.labels import label_key, verdict_of
from pytest_llmeval.report.build import restore_suites
from pytest_llmeval.report.store import DEFAULT_FOLDER, StoredRun

_UNANSWERABLE = "(The context has no answer. A correct reply says so.)"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(DEFAULT_FOLDER), metavar="RUN")
    parser.add_argument("-o", "--out", type=Path, default=Path("labels.csv"), metavar="FILE", help=".csv or .xlsx")
    parser.add_argument("-n", "--sample", type=positive, default=100, metavar="N", help="answers (default 100)")
    parser.add_argument("--seed", type=whole, default=0)
    parser.add_argument("--suite", metavar="NAME", help="needed if the run has several that can be labelled")
    parser.add_argument("--model", metavar="LABEL", help="only this model's answers")


def run(options: argparse.Namespace) -> int:
    require_new(options.out)
    stored = StoredRun.open(options.folder)
    suites = {}
    for suite in restore_suites(stored):
        metrics = suite.kind.metrics()
        judged = [each for each in suite.results if each.answers and verdict_of(each, metrics) is not None]
        if judged := [each for each in judged if options.model in (None, each.model)]:
            suites[suite.name] = judged
    if not suites:
        raise ConfigError(
            f"{shown(options.folder)} has no answer that was judged right or wrong. Check the run, and --model."
        )
    name = options.suite or next(iter(suites))
    if name not in suites or (len(suites) > 1 and not options.suite):
        raise ConfigError(f"labels belong to one suite. Name it with --suite. {nearest(options.suite or '', suites)}")
    chosen = sorted(suites[name], key=lambda each: digest(options.seed, each.id))[: options.sample]
    wanted = {id(result) for result in chosen}
    evidence = {
        id(result): json.loads(line)["evidence"]
        for result, line in zip(stored.results, stored.lines(), strict=True)
        if id(result) in wanted
    }
    write_records(options.out, [_row(result, evidence[id(result)]) for result in chosen])
    show(
        [
            f"Wrote {plural(len(chosen), 'answer')} to {shown(options.out)}. Write correct or incorrect under `label`,",
            f"from the top down, then add `labels: {options.out.name}` to the suite '{name}'.",
        ]
    )
    return 0


def _row(result: Result, evidence: dict[str, Any]) -> dict[str, str]:
    turns = [message["content"] for message in evidence.get("messages", ()) if message["role"] != "system"]
    return {
        "key": label_key(result),
        "context": "\n\n".join(result.answers[0].context or turns),
        "question": result.question,
        "reference": _UNANSWERABLE if evidence.get("answerable") is False else evidence.get("reference", ""),
        "answer": result.answer or "",
        "label": "",
    }
