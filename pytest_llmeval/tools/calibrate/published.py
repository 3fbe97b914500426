"""Public data sets whose labels are not one to a row."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.records import Reading, read_records
from pytest_llmeval.files.tables import Row

RAGTRUTH_SOURCES = "source_info.jsonl"
# A row may hold several systems, each with a column for its label and one for its answer: EVOUNA's way, and CHIE's.
_SEVERAL_SYSTEMS = {"judge_(.+)": "answer_{}", "(.+)_q1": "{}"}
_FULLY_FAITHFUL = 3.5


def one_example_a_row(path: Path, rows: list[Row], judgement: str | None) -> list[Row]:
    columns = rows[0][1].keys() if rows else set[str]()
    try:
        if columns >= {"source_id", "labels", "response"}:
            return list(_ragtruth(path, rows))
        if columns >= {"documents", "tasks", "evaluations"}:
            return list(_mtrag(*rows[0]))
    except (KeyError, TypeError, ValueError) as error:
        raise ConfigError(f"{shown(path)} is not as it was published ({error!r}). Fetch it again.") from None
    if columns >= {"claim", "evidence", "supporting_sentences"} and judgement != "supported":  # WiCE
        return [
            (
                where,
                {
                    "claim": r["claim"],
                    "answer": r["claim"],
                    "context": r["evidence"],
                    "label": _label(r["label"] == "supported"),
                },
            )
            for where, r in rows
        ]
    return [each for where, row in rows for each in _by_system(where, row)]


def _label(is_faithful: bool) -> str:
    return "faithful" if is_faithful else "hallucinated"


def _ragtruth(path: Path, rows: list[Row]) -> Iterator[Row]:
    listed = read_records(path.with_name(RAGTRUTH_SOURCES), Reading(len))
    sources = {row["source_id"]: row["source_info"] for _, row in listed}
    for where, row in rows:
        source = sources[row["source_id"]]
        context = source if isinstance(source, str) else json.dumps(source, ensure_ascii=False)
        yield where, {"answer": row["response"], "context": context, "label": _label(not row["labels"])}


def _mtrag(where: str, whole: dict[str, Any]) -> Iterator[Row]:
    """Faithful is a median of 4, on people's scale from 1 to 4."""
    documents = {each["document_id"]: each["text"] for each in whole["documents"]}
    tasks = {each["task_id"]: each for each in whole["tasks"]}
    for number, each in enumerate(whole["evaluations"], 1):
        task, ratings = tasks[each["task_id"]], each["annotations"].get("faithfulness", {}).values()
        if ratings and task["contexts"]:
            example = {
                "question": task["input"][-1]["text"],
                "answer": each["model_response"],
                "context": [documents[context["document_id"]] for context in task["contexts"]],
                "label": _label(median(float(rating["value"]) for rating in ratings) >= _FULLY_FAITHFUL),
            }
            yield f"{where} evaluation {number}", example


def _by_system(where: str, row: dict[str, Any]) -> Iterator[Row]:
    systems = [
        (found[1], answer, label)
        for pattern, answers in _SEVERAL_SYSTEMS.items()
        for label in row
        if (found := re.fullmatch(pattern, label)) and (answer := answers.format(found[1])) in row
    ]
    for system, answer, label in systems:
        yield f"{where} ({system})", {**row, "answer": row[answer], "label": row[label]}
    if not systems:
        yield where, row
