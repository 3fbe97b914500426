"""Reads labelled examples, and draws seeded parts and samples of them."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import digest, fold, keyword, plural
from pytest_llmeval.files.cells import to_text
from pytest_llmeval.files.columns import Columns
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.fields import to_alternatives, to_flag, to_passages
from pytest_llmeval.files.records import Reading, read_records
from pytest_llmeval.files.table import Table
from pytest_llmeval.kinds.labels import BY_HAND
from pytest_llmeval.model.calls import Inputs
from pytest_llmeval.model.notice import Notify
from pytest_llmeval.tools.calibrate.published import RAGTRUTH_SOURCES, one_example_a_row
from pytest_llmeval.tools.calibrate.tasks import FIELDS, TASKS, Task

_UNLABELLED = ("", "nan", "none", "null")


@dataclass(frozen=True)
class Example:
    where: str
    inputs: Inputs
    label: str

    @property
    def subject(self) -> str:
        """Examples about one question or claim are not independent."""
        return self.inputs.get("claim") or self.inputs.get("question") or self.inputs["context"]


def read_examples(
    paths: Sequence[Path], judgement: str | None, named: Mapping[str, str], notify: Notify
) -> tuple[str, list[Example]]:
    """The judgement, which the columns and labels give away if it is not named, and the examples."""
    columns = Columns(FIELDS, named, "--columns")
    found: list[tuple[str, dict[str, str]]] = []
    for path in (each for each in paths if each.name != RAGTRUTH_SOURCES or len(paths) == 1):
        rows = list(read_records(path, Reading(columns.recognise, notify=notify)))
        if "answer" not in named:
            rows = one_example_a_row(path, rows, judgement)
        table = Table((row for row in rows if fold(str(row[1].get("improper"))) != "true"), columns)
        names = table.names
        columns.require(["label"], names, shown(path))
        notify(f"{shown(path)}: {table.account()}.")
        if any(str(row.get("key", "")).startswith(BY_HAND) for _, row in table.rows):
            notify(
                f"Warning: the labels in {shown(path)} were chosen by hand, so they are no sample of the judge's work."
            )
        own = [(where, _texts(where, values)) for where, values, _ in table]
        judgement = judgement or _guess([values for _, values in own])
        columns.require(TASKS[judgement].required, names, shown(path))
        found += own
    task = TASKS[judgement or ""]
    examples = [
        Example(where, dict.fromkeys(task.required, "") | values, _label(task, word, where))
        for where, values in found
        if (word := keyword(values.pop("label", ""))) not in _UNLABELLED
    ]
    if len(examples) < len(found):
        notify(f"Left out {plural(len(found) - len(examples), 'row')} with no label.")
    return judgement or "", examples


def _texts(where: str, values: dict[str, Any]) -> dict[str, str]:
    try:
        return {
            field: "\n\n".join(to_passages(value))
            if field in ("context", "evidence")
            else (to_alternatives if field == "reference" else to_text)(value)
            for field, value in values.items()
        }
    except ValueError as error:
        raise ConfigError(f"{where}: {error}.") from None


def _guess(rows: Sequence[Inputs]) -> str:
    fields = {field for row in rows for field in row}
    labels = {keyword(row.get("label", "")) for row in rows}
    if labels & {"faithful", "hallucinated", "unfaithful"}:
        return "faithful"
    if "answer_a" in fields or "claim" in fields:
        return "better" if "answer_a" in fields else "supported"
    if labels & {"abstained", "answered"}:
        return "abstained"
    return "rating" if labels & set(map(str, range(2, 11))) else "correct"


def _label(task: Task, word: str, where: str) -> str:
    for label, spellings in task.spellings.items():
        if word == label.lower() or word in spellings:
            return label
    if len(task.spellings) == 2:
        with suppress(ValueError):
            return list(task.spellings)[not to_flag(word)]
    raise ConfigError(f"{where}: the label '{word}' is unclear. Write one of: {', '.join(task.spellings)}.")


def is_for_tuning(subject: str, seed: int = 0) -> bool:
    """A quarter of the subjects. Our own prompts were tuned on this part alone, with seed 0."""
    return int(hashlib.sha256(f"{seed}:{subject}".encode()).hexdigest()[:8], 16) % 4 == 0


def choose(examples: list[Example], part: str, sample: int | None, seed: int, balanced: bool) -> list[Example]:
    if part != "all":
        examples = [each for each in examples if is_for_tuning(each.subject, seed) == (part == "tune")]
    if sample is None:
        return examples
    shuffled = sorted(examples, key=lambda each: digest(seed, each.inputs))
    if balanced:
        by_label = [[each for each in shuffled if each.label == label] for label in sorted({e.label for e in shuffled})]
        shuffled = [each for turn in zip_longest(*by_label) for each in turn if each]
    return shuffled[:sample]
