"""EloBench's experiment folders: reading their files, and writing results in their columns."""

import csv
import time
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import as_cell, from_cell, normalize, plural
from pytest_llmeval.files.columns import Columns
from pytest_llmeval.files.disk import replacing, shown, to_json, write_text
from pytest_llmeval.files.records import Reading, read_records
from pytest_llmeval.formats.battle_log import read_battles
from pytest_llmeval.metrics.battles import rate
from pytest_llmeval.model.battle import SCORES
from pytest_llmeval.model.elo import Scale
from pytest_llmeval.model.notice import Notify, note

Record = dict[str, Any]
RECORDS, ANSWERS = "battle_records.csv", "q_and_as.csv"
_COLUMNS = "model_a model_b winner judger tstamp question answer_a answer_b gpt_4_response gpt_4_score is_valid".split()
_BOTH_BAD = "tie(all bad)"
_CODES = {"model_a": 1, "model_b": 2, "tie": 0, "both_bad": -1}


def read_table(path: Path, key: str) -> list[Record]:
    """The rows, with the column `key` under exactly that name."""
    columns = Columns({key: ()}, {})
    rows = []
    for where, row in read_records(path, Reading(columns.recognise)):
        columns.require([key], list(row), shown(path))
        name = columns.match(list(row), where)[key]
        rows.append({key if column == name else column: value or "" for column, value in row.items() if column})
    return rows


def read_names(path: Path, key: str) -> list[str]:
    if names := list(dict.fromkeys(row[key].strip() for row in read_table(path, key) if row[key].strip())):
        return names
    raise ConfigError(f"{shown(path)} lists no {key}. Add a row under the header.")


def earlier_records(experiment: Path, cache: Path, models: Sequence[str], questions: Iterable[str]) -> list[Record]:
    """The experiment's own battles, and those in the shared cache that belong to it."""
    own, shared = (
        read_table(each / RECORDS, "winner") if (each / RECORDS).exists() else [] for each in (experiment, cache)
    )
    asked, met = set(map(normalize, questions)), set(map(_meeting, own))
    for record in shared:
        pair, question = _meeting(record)
        if pair <= set(models) and question in asked and (pair, question) not in met:
            own.append(record)
            met.add((pair, question))
    return own


def _meeting(record: Record) -> tuple[frozenset[str], str]:
    return frozenset((record.get("model_a", ""), record.get("model_b", ""))), normalize(
        from_cell(record.get("question", ""))
    )


def as_record(battle: dict[str, Any], judge: str) -> Record:
    """From a battle in a result's evidence. EloBench keeps its two judge columns as Python prints them."""
    winner = battle["winner"]
    response = {"winner": _CODES[winner], "explanation": battle["verdicts"][0]["reason"]}
    scores = {"model_a": SCORES[winner], "model_b": 1 - SCORES[winner]}
    values = [
        *battle["models"],
        _BOTH_BAD if winner == "both_bad" else winner,
        judge,
        round(time.time(), 3),
        battle["question"],
        *battle["answers"],
        repr(response),
        repr(scores),
        True,
    ]
    return dict(zip(_COLUMNS, map(as_cell, values), strict=True))


def write_table(path: Path, records: Sequence[Record], columns: Sequence[str] = _COLUMNS) -> None:
    """With the unnamed index column that pandas writes. Earlier records go back exactly as they were read."""
    with replacing(path) as file:
        writer = csv.writer(file)
        writer.writerow(["", *columns])
        writer.writerows([at, *(record.get(name) for name in columns)] for at, record in enumerate(records))


def write_results(experiment: Path, records: Sequence[Record]) -> None:
    write_table(
        experiment / RECORDS, records, list(dict.fromkeys([*_COLUMNS, *(name for each in records for name in each)]))
    )
    write_table(experiment / "battled_pairs.csv", records, _COLUMNS[:3])
    ratings = rate(list(read_battles(experiment / RECORDS)), Scale(), rounds=1, seed=0)
    final = dict(zip(ratings.models, ratings.history[1][-1].tolist(), strict=True)) if ratings else {}
    rows = [
        {"model": as_cell(model), "elo_rating": rating, "rank": 1 + sum(other > rating for other in final.values())}
        for model, rating in sorted(final.items(), key=lambda each: -each[1])
    ]
    write_table(experiment / "elo_rating.csv", rows, ["model", "elo_rating", "rank"])


def answer_sources(
    models: list[str], questions: list[str], file: Path, labels: Collection[str], notify: Notify
) -> tuple[dict[str, str], list[str]]:
    """A spec for each model that llmeval.yaml does not serve, and the questions that every model can answer."""
    rows = read_table(file, "question") if file.exists() else []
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
            note(
                "questions-left-out",
                f"Left out {plural(len(asked - usable), 'question')} that some model has no cached answer to. "
                "Define that model in llmeval.yaml to ask it.",
            )
        )
    return specs, [question for question in questions if normalize(question) in usable]


def write_suite(folder: Path, models: list[str], questions: list[str], target: int, records: Sequence[Record]) -> Path:
    write_text(folder / "questions.jsonl", "\n".join(to_json({"question": each}) for each in questions))
    suite = {
        "kind": "arena",
        "models": models,
        "cases": "questions.jsonl",
        "battles_per_pair": target,
        "gate": "report",
    }
    if records:
        write_table(folder / "log.csv", records)
        suite["log"] = "log.csv"
    write_text(path := folder / "elobench.llmeval.yaml", to_json(suite))
    return path
