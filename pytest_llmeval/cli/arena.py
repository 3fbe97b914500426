"""`llmeval arena`: an EloBench experiment folder, run as an ordinary arena suite."""

import argparse
import json
import tempfile
from collections.abc import Collection
from pathlib import Path

import pytest

from pytest_llmeval.cli.console import notify, positive, show
from pytest_llmeval.core.files import shown, to_json, write_text
from pytest_llmeval.core.text import normalize, plural
from pytest_llmeval.engine.cache import FOLDER_NAME
from pytest_llmeval.kinds.arena import elobench
from pytest_llmeval.report.store import DEFAULT_FOLDER, REPORT_FILE, StoredRun
from pytest_llmeval.suite.settings import Overrides, load_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-e", "--experiment_dir", type=Path, required=True, metavar="DIR", help="models.csv and questions.csv"
    )
    parser.add_argument(
        "-c", "--cache_dir", type=Path, required=True, metavar="DIR", help="q_and_as.csv, if there is one"
    )
    parser.add_argument(
        "-n", "--notie_target_n", type=positive, required=True, metavar="N", help="decisive battles a pair"
    )
    parser.add_argument("--judge", metavar="SPEC", help="a label or spec (default: the judge of llmeval.yaml)")
    parser.add_argument("pytest", nargs="*", metavar="-- FLAG", help="further flags for pytest")


def run(options: argparse.Namespace) -> int:
    experiment, cache = options.experiment_dir.resolve(), options.cache_dir.resolve()
    models = elobench.read_names(experiment / "models.csv", "model")
    questions = elobench.read_names(experiment / "questions.csv", "question")
    settings = load_settings(experiment, Overrides())
    settings = settings if settings.file else load_settings(Path.cwd(), Overrides())
    specs, questions = _answer_sources(models, questions, cache / elobench.ANSWERS, settings.models)
    records = elobench.earlier_records(experiment, cache, models, questions)
    out = experiment / DEFAULT_FOLDER
    before = _written(out)
    # Beside llmeval.yaml, so that the suite finds it.
    with tempfile.TemporaryDirectory(prefix=".arena-", dir=settings.file and settings.file.parent) as name:
        folder = Path(name)
        write_text(folder / "pytest.ini", "[pytest]\n")
        write_text(folder / "questions.jsonl", "\n".join(to_json({"question": each}) for each in questions))
        suite = {
            "kind": "arena",
            "models": models,
            "cases": "questions.jsonl",
            "battles_per_pair": options.notie_target_n,
            "gate": "report",
        }
        if records:
            elobench.write_table(folder / "log.csv", records)
            suite["log"] = "log.csv"
        write_text(folder / "elobench.llmeval.yaml", to_json(suite))
        flags = [f"--llmeval-model={label}={spec}" for label, spec in specs.items()]
        flags += [f"--llmeval-judge={options.judge}"] * bool(options.judge)
        flags += [f"--llmeval-out={out}", f"--llmeval-cache={cache / FOLDER_NAME}", *options.pytest]
        status = int(pytest.main([str(folder), "--llmeval", "--noconftest", "-p", "no:cacheprovider", *flags]))
    if _written(out) != before:
        stored = StoredRun.open(out)
        judge = "+".join(stored.report["suites"][0]["judges"])
        battles = (battle for line in stored.lines() for battle in json.loads(line)["evidence"].get("battles", ()))
        if records := [*records, *(elobench.as_record(battle, judge) for battle in battles)]:
            elobench.write_results(experiment, records)
            show([f"Wrote battle_records.csv, battled_pairs.csv and elo_rating.csv to {shown(experiment)}."])
    return status


def _written(folder: Path) -> int | None:
    return (folder / REPORT_FILE).stat().st_mtime_ns if (folder / REPORT_FILE).exists() else None


def _answer_sources(
    models: list[str], questions: list[str], file: Path, labels: Collection[str]
) -> tuple[dict[str, str], list[str]]:
    """A spec for each model that llmeval.yaml does not serve, and the questions that every model can answer."""
    rows = elobench.read_table(file, "question") if file.exists() else []
    specs, usable = {}, set(map(normalize, questions))
    asked = set(usable)
    for model in models:
        answered = {normalize(row["question"]) for row in rows if row.get(model, "NaN") != "NaN"}
        if asked <= answered or (answered and model not in labels):
            specs[model] = to_json({"provider": "answers", "file": str(file), "columns": {"answer": model}})
            usable &= answered
        elif model not in labels:
            specs[model] = f"hf:{model}"
    if usable != asked:
        notify(
            f"Left out {plural(len(asked - usable), 'question')} that some model has no cached answer to. "
            "Define that model in llmeval.yaml to ask it."
        )
    return specs, [question for question in questions if normalize(question) in usable]
