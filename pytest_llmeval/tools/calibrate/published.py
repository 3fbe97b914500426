"""Public data sets whose labels are not one to a row."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.records import Reading, read_records
from pytest_llmeval.files.tables import Row


class _SystemColumns(NamedTuple):
    """How a row that holds several systems names the label and the answer of each."""

    label: re.Pattern[str]
    answer: str


RAGTRUTH_SOURCES = "source_info.jsonl"
_EVOUNA = _SystemColumns(label=re.compile("judge_(?P<system>.+)"), answer="answer_{system}")
_CHIE = _SystemColumns(label=re.compile("(?P<system>.+)_q1"), answer="{system}")
_FULLY_FAITHFUL = 3.5


def one_example_a_row(path: Path, rows: list[Row], judgement: str | None) -> list[Row]:
    if not rows:
        return []
    first_place, first_row = rows[0]
    columns = set(first_row)
    try:
        if columns >= {"source_id", "labels", "response"}:
            return list(_ragtruth(path, rows))
        if columns >= {"documents", "tasks", "evaluations"}:
            return list(_mtrag(first_place, first_row))
    except (KeyError, TypeError, ValueError) as error:
        raise ConfigError(f"{shown(path)} is not as it was published ({error!r}). Fetch it again.") from None
    if columns >= {"claim", "evidence", "supporting_sentences"} and judgement != "supported":
        return list(_wice(rows))
    examples: list[Row] = []
    for where, row in rows:
        examples += _by_system(where, row) or [(where, row)]
    return examples


def _label(is_faithful: bool) -> str:
    return "faithful" if is_faithful else "hallucinated"


def _ragtruth(path: Path, rows: list[Row]) -> Iterator[Row]:
    """Its `labels` are the spans that people marked as invented."""
    listed = read_records(path.with_name(RAGTRUTH_SOURCES), Reading(len))
    sources = {row["source_id"]: row["source_info"] for _, row in listed}
    for where, row in rows:
        source = sources[row["source_id"]]
        context = source if isinstance(source, str) else json.dumps(source, ensure_ascii=False)
        yield where, {"answer": row["response"], "context": context, "label": _label(not row["labels"])}


def _mtrag(where: str, whole: dict[str, Any]) -> Iterator[Row]:
    """Faithful is a median of 4, on people's scale from 1 to 4."""
    documents = {document["document_id"]: document["text"] for document in whole["documents"]}
    tasks = {task["task_id"]: task for task in whole["tasks"]}
    for number, evaluation in enumerate(whole["evaluations"], 1):
        task = tasks[evaluation["task_id"]]
        ratings = evaluation["annotations"].get("faithfulness", {}).values()
        if not ratings or not task["contexts"]:
            continue
        middle_rating = median(float(rating["value"]) for rating in ratings)
        example = {
            "question": task["input"][-1]["text"],
            "answer": evaluation["model_response"],
            "context": [documents[context["document_id"]] for context in task["contexts"]],
            "label": _label(middle_rating >= _FULLY_FAITHFUL),
        }
        yield f"{where} evaluation {number}", example


def _wice(rows: list[Row]) -> Iterator[Row]:
    """A claim is judged as an answer, with its whole page for the context."""
    for where, row in rows:
        label = _label(row["label"] == "supported")
        yield where, {"claim": row["claim"], "answer": row["claim"], "context": row["evidence"], "label": label}


def _by_system(where: str, row: dict[str, Any]) -> list[Row]:
    examples: list[Row] = []
    for layout in (_EVOUNA, _CHIE):
        for column in row:
            named = layout.label.fullmatch(column)
            if not named:
                continue
            answer_column = layout.answer.format(system=named["system"])
            if answer_column in row:
                example = {**row, "answer": row[answer_column], "label": row[column]}
                examples.append((f"{where} ({named['system']})", example))
    return examples
