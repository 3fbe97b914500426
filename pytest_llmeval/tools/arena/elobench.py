"""EloBench's experiment folders: reading their files, and writing results in their columns."""

import csv
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import as_cell, from_cell, normalize
from pytest_llmeval.files.columns import Columns
from pytest_llmeval.files.disk import replacing, shown
from pytest_llmeval.files.records import Reading, read_records
from pytest_llmeval.formats.battle_log import read_battles
from pytest_llmeval.metrics.ratings import rate
from pytest_llmeval.model.battle import SCORES
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.elo import Scale

Row = dict[str, Any]
"""Of a CSV file, with whatever columns the user's file has."""

MODELS = "models.csv"
QUESTIONS = "questions.csv"
ANSWERS = "q_and_as.csv"
_BATTLES = "battle_records.csv"
_PAIR_COLUMNS = ("model_a", "model_b", "winner")
BATTLE_COLUMNS = (
    *_PAIR_COLUMNS,
    *("judger", "tstamp", "question", "answer_a", "answer_b", "gpt_4_response", "gpt_4_score", "is_valid"),
)
_BOTH_BAD = "tie(all bad)"
_WINNER_CODES = {"model_a": 1, "model_b": 2, "tie": 0, "both_bad": -1}
_NO_ANSWER = "NaN"


class _Meeting(NamedTuple):
    pair: frozenset[str]
    question: str


def _read_table(path: Path, key: str) -> list[Row]:
    """The rows, with the column `key` under exactly that name."""
    columns = Columns({key: ()}, {})
    rows = []
    for where, record in read_records(path, Reading(columns.recognise)):
        columns.require([key], list(record), shown(path))
        key_as_written = columns.match(list(record), where)[key]
        row = {}
        for column, value in record.items():
            if column == key_as_written:
                row[key] = value or ""
            elif column:  # pandas writes its index as a column with no name
                row[column] = value or ""
        rows.append(row)
    return rows


def _read_table_if_there(path: Path, key: str) -> list[Row]:
    return _read_table(path, key) if path.exists() else []


def read_names(path: Path, key: str) -> list[str]:
    """The different values in one column."""
    names = []
    for row in _read_table(path, key):
        name = row[key].strip()
        if name:
            names.append(name)
    if not names:
        raise ConfigError(f"{shown(path)} lists no {key}. Add a row under the header.")
    return list(dict.fromkeys(names))


def answered_questions(path: Path, models: Sequence[str]) -> dict[str, set[str]]:
    """For each model, the normalized questions that its column has an answer to."""
    answered: dict[str, set[str]] = {model: set() for model in models}
    for row in _read_table_if_there(path, "question"):
        question = normalize(row["question"])
        for model in models:
            if row.get(model, _NO_ANSWER) != _NO_ANSWER:
                answered[model].add(question)
    return answered


def earlier_battles(folder: Path, cache_folder: Path, models: Sequence[str], questions: Iterable[str]) -> list[Row]:
    """The experiment's own battles, and those in the shared cache that belong to it."""
    battles = _read_table_if_there(folder / _BATTLES, "winner")
    asked = set(map(normalize, questions))
    met = set(map(_meeting, battles))
    for battle in _read_table_if_there(cache_folder / _BATTLES, "winner"):
        meeting = _meeting(battle)
        belongs = meeting.pair.issubset(models) and meeting.question in asked
        if belongs and meeting not in met:
            battles.append(battle)
            met.add(meeting)
    return battles


def not_fought_again(earlier: Iterable[Row], fought: Iterable[Row]) -> list[Row]:
    met_again = set(map(_meeting, fought))
    return [battle for battle in earlier if _meeting(battle) not in met_again]


def _meeting(battle: Row) -> _Meeting:
    pair = frozenset((battle.get("model_a", ""), battle.get("model_b", "")))
    question = from_cell(battle.get("question", ""))
    return _Meeting(pair, normalize(question))


def battle_row(battle: Json, judge: str) -> Row:
    """From a battle in a result's evidence. EloBench keeps its two judge columns as Python prints them."""
    winner = battle["winner"]
    model_a, model_b = battle["models"]
    answer_a, answer_b = battle["answers"]
    row = {
        "model_a": model_a,
        "model_b": model_b,
        "winner": _BOTH_BAD if winner == "both_bad" else winner,
        "judger": judge,
        "tstamp": round(time.time(), 3),
        "question": battle["question"],
        "answer_a": answer_a,
        "answer_b": answer_b,
        "gpt_4_response": repr({"winner": _WINNER_CODES[winner], "explanation": battle["verdicts"][0]["reason"]}),
        "gpt_4_score": repr({"model_a": SCORES[winner], "model_b": 1 - SCORES[winner]}),
        "is_valid": True,
    }
    return {column: as_cell(value) for column, value in row.items()}


def write_table(path: Path, rows: Sequence[Row], columns: Sequence[str]) -> None:
    """With the unnamed index column that pandas writes. Earlier rows go back exactly as they were read."""
    with replacing(path) as file:
        writer = csv.writer(file)
        writer.writerow(["", *columns])
        for index, row in enumerate(rows):
            writer.writerow([index, *map(row.get, columns)])


def write_battles_and_ratings(folder: Path, battles: Sequence[Row]) -> None:
    columns = dict.fromkeys(BATTLE_COLUMNS)
    for battle in battles:  # the user's own columns are kept
        columns |= dict.fromkeys(battle)
    write_table(folder / _BATTLES, battles, list(columns))
    write_table(folder / "battled_pairs.csv", battles, _PAIR_COLUMNS)
    write_table(folder / "elo_rating.csv", _rating_rows(folder / _BATTLES), ["model", "elo_rating", "rank"])


def _rating_rows(log: Path) -> list[Row]:
    """As EloBench rates: in one pass over the battles, in their order."""
    ratings = rate(list(read_battles(log)), Scale(), rounds=1, seed=0)
    if not ratings:
        return []
    _, history = ratings.history
    final = history[-1].tolist()
    rows = []
    for model, rating in zip(ratings.models, final, strict=True):
        ahead = [other for other in final if other > rating]
        rows.append({"model": as_cell(model), "elo_rating": rating, "rank": len(ahead) + 1})
    return sorted(rows, key=lambda row: row["rank"])
