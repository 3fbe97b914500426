"""`llmeval label`: export a sample of a run for a person to label."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.text import digest, plural
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.sheets import require_new, write_records
from pytest_llmeval.formats.report_folder import DEFAULT_FOLDER
from pytest_llmeval.formats.stored_run import StoredRun, open_run
from pytest_llmeval.kinds.conversation import transcript_of
from pytest_llmeval.kinds.labels import NO_ANSWER, key_of_check
from pytest_llmeval.metrics.labels import label_key
from pytest_llmeval.metrics.verdicts import Verdicts
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.names import verdict_of
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import as_one
from pytest_llmeval.model.transcript import in_words
from pytest_llmeval.run.conclusion import restore_suites
from pytest_llmeval.tools.console import positive, show, whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(DEFAULT_FOLDER), metavar="RUN")
    parser.add_argument("-o", "--out", type=Path, default=Path("labels.csv"), metavar="FILE", help=".csv or .xlsx")
    parser.add_argument("-n", "--sample", type=positive, default=100, metavar="N", help="answers (default 100)")
    parser.add_argument("--seed", type=whole, default=0)
    parser.add_argument("--suite", metavar="NAME", help="needed if the run has several that can be labelled")
    parser.add_argument("--model", metavar="LABEL", help="only this model's answers")


def run(options: argparse.Namespace) -> int:
    require_new(options.out)
    stored = open_run(options.folder)
    name, verdicts, judged = _judged_answers(stored, options.suite, options.model)
    sample = sorted(judged, key=lambda result: digest(options.seed, result.id))[: options.sample]
    evidence = _evidence_of(stored, sample)
    rows = []
    for result in sample:
        rows += _rows(result, evidence[result.id], verdicts)
    write_records(options.out, rows)
    wrote = f"Wrote {plural(len(sample), 'answer')} to {shown(options.out)}. Write correct or incorrect under `label`,"
    show([wrote, f"from the top down, then add `labels: {options.out.name}` to the suite '{name}'."])
    if verdicts.checks:
        show(["Where a row names a `check`, label the answer by that check alone: correct if it should pass."])
    return 0


def _judged_answers(stored: StoredRun, named: str | None, model: str | None) -> tuple[str, Verdicts, list[Result]]:
    """The suite to label, and those of its results that a judge called right or wrong."""
    by_suite = defaultdict(list)
    runs = {suite.run.info.name: suite.run for suite in restore_suites(stored)}
    verdicts = {name: Verdicts.of_run(run) for name, run in runs.items()}
    for result in stored.results:
        if runs[result.suite].policy.is_further_try(result.repeat):
            continue  # further rounds often give the same answers again
        if result.answers and verdicts[result.suite].as_judged(result) and model in (None, result.model):
            by_suite[result.suite].append(result)
    if not by_suite:
        raise ConfigError(
            f"{shown(stored.folder)} has no answer that was judged right or wrong. Check the run, and --model."
        )
    if not named and len(by_suite) == 1:
        [named] = by_suite
    if named is None or named not in by_suite:
        raise ConfigError(f"labels belong to one suite. Name it with --suite. {nearest(named or '', by_suite)}")
    return named, verdicts[named], by_suite[named]


def _evidence_of(stored: StoredRun, sample: list[Result]) -> dict[str, Json]:
    """By id. It is on disk only."""
    wanted = {(result.suite, result.id) for result in sample}
    evidence = {}
    for result, line in zip(stored.results, stored.lines(), strict=True):
        if (result.suite, result.id) in wanted:
            evidence[result.id] = json.loads(line)["evidence"]
    return evidence


def _rows(result: Result, evidence: Json, verdicts: Verdicts) -> list[dict[str, str]]:
    """One for each verdict. What it was, and the model's name, are left out, so that they cannot sway the label."""
    sent = [message["content"] for message in evidence.get("messages", ()) if message["role"] != "system"]
    if sent[-1:] == [result.question]:
        sent.pop()
    rows = []
    for name in verdicts.as_judged(result):
        is_check = name in verdicts.checks
        row = {
            "key": key_of_check(result, name) if is_check else label_key(result),
            "context": evidence.get("context") or "\n\n".join(result.answers[0].context or sent),
            "question": result.question,
            "reference": NO_ANSWER if evidence.get("answerable") is False else result.reference,
            "answer": result.answer or "",
        }
        if verdicts.checks:
            row |= _doings_of(result)
            row["check"] = name if is_check else ""
            row["rubric"] = _rubrics_of(name, evidence)
        rows.append(row | {"label": ""})
    return rows


def _doings_of(result: Result) -> dict[str, str]:
    """What its checks were given besides, so that `calibrate` can give it to them again."""
    whole = as_one(result.answers)
    has_more = whole.steps or len(result.answers) > 1
    return {
        "answer": whole.text,
        "transcript": in_words(transcript_of(result.answers)) if has_more else "",
        "tool_calls": "" if whole.steps is None else json.dumps(whole.tool_calls, ensure_ascii=False),
        "id": result.case,
    }


def _rubrics_of(verdict: str, evidence: Json) -> str:
    findings = [each for each in evidence.get("checked", ()) if verdict in (each["name"], verdict_of(each["name"]))]
    return "\n\n".join(finding["rubric"] for finding in findings if "rubric" in finding)
