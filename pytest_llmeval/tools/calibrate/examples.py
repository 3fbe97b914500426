"""Reads labelled examples."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import fold, keyword, plural
from pytest_llmeval.files.cells import as_text, to_text
from pytest_llmeval.files.columns import Columns
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.fields import to_alternatives, to_flag, to_passages
from pytest_llmeval.files.records import Reading, read_records
from pytest_llmeval.files.table import Table
from pytest_llmeval.kinds.labels import BY_HAND
from pytest_llmeval.model.calls import Inputs
from pytest_llmeval.model.names import verdict_of, whole_of
from pytest_llmeval.model.notice import Notify, note, warning
from pytest_llmeval.tools.calibrate.published import RAGTRUTH_SOURCES, one_example_a_row
from pytest_llmeval.tools.calibrate.tasks import FIELDS, TASKS, Task

_UNLABELLED = ("", "nan", "none", "null")
_SURELY_RATINGS = {"2", "3", "4", "5", "6", "7", "8", "9", "10"}
"""A 1 may also mean yes."""
_HIGH_RATINGS = {"8", "9", "10"}
"""Shorter scales end at 5 or 7."""


@dataclass(frozen=True)
class Example:
    where: str
    inputs: Inputs
    label: str

    @property
    def subject(self) -> str:
        """Examples about one question or claim are not independent."""
        return (
            self.inputs.get("claim")
            or self.inputs.get("question")
            or self.inputs.get("context")
            or self.inputs["answer"]
        )


class Labelled(NamedTuple):
    judgement: str
    examples: list[Example]


class Row(NamedTuple):
    where: str
    inputs: dict[str, str]
    word: str
    """The label, as it was spelt."""
    others: dict[str, str]
    """Its further columns, which a suite's check may fill in."""


def read_examples(paths: Sequence[Path], judgement: str | None, named: Mapping[str, str], notify: Notify) -> Labelled:
    """If the judgement is not named, the first file's columns and labels give it away."""
    rows: list[Row] = []
    for path, table, rows_of_file in _read_files(paths, judgement, named, notify):
        _refuse_a_suites_labels(rows_of_file, path)
        judgement = judgement or _guess_judgement(rows_of_file, path)
        Columns(FIELDS, named, "--columns").require(TASKS[judgement].required, table.names, shown(path))
        rows += rows_of_file
    assert judgement, "there is at least one file"
    return Labelled(judgement, [_example(TASKS[judgement], row) for row in _labelled(rows, notify)])


def read_rows_of_check(paths: Sequence[Path], check: str, named: Mapping[str, str], notify: Notify) -> list[Row]:
    """An export has a row for each judged check of an answer."""
    rows = []
    for path, table, rows_of_file in _read_files(paths, None, named, notify):
        Columns(FIELDS, named, "--columns").require(["answer"], table.names, shown(path))
        has_checks = table.has("check")
        rows += [row for row in rows_of_file if not has_checks or row.inputs.get("check") in (check, verdict_of(check))]
    return _labelled(rows, notify)


def example_of_check(task: Task, row: Row) -> Example:
    inputs = {name: text for name, text in row.inputs.items() if name not in ("rubric", "check")}
    return _example(task, row._replace(inputs=row.others | inputs))


def _read_files(
    paths: Sequence[Path], judgement: str | None, named: Mapping[str, str], notify: Notify
) -> Iterator[tuple[Path, Table, list[Row]]]:
    for path in _files_of_examples(paths):
        table = _read_table(path, Columns(FIELDS, named, "--columns"), judgement, notify)
        yield path, table, [_row(*row) for row in table]


def _labelled(rows: Sequence[Row], notify: Notify) -> list[Row]:
    labelled = [row for row in rows if row.word not in _UNLABELLED]
    if len(labelled) < len(rows):
        notify(note("unlabelled-rows", f"Left out {plural(len(rows) - len(labelled), 'row')} with no label."))
    return labelled


def _refuse_a_suites_labels(rows: Sequence[Row], path: Path) -> None:
    """No built-in judgement asks what such a check does, so its agreement with these labels would mean nothing."""
    checks = {whole_of(row.inputs["check"]) for row in rows if "check" in row.inputs} - {"correct"}
    if checks:
        raise ConfigError(
            f"{shown(path)} has labels of a suite's checks ({', '.join(sorted(checks))}). "
            "Measure each as the suite runs it, with --suite NAME --check NAME."
        )


def _files_of_examples(paths: Sequence[Path]) -> Sequence[Path]:
    """A glob over RAGTruth also names its sources, which are read with its responses."""
    return [path for path in paths if path.name != RAGTRUTH_SOURCES] or paths


def _read_table(path: Path, columns: Columns, judgement: str | None, notify: Notify) -> Table:
    records = list(read_records(path, Reading(columns.recognise, notify=notify)))
    if not columns.is_named("answer"):
        records = one_example_a_row(path, records, judgement)
    proper = [(where, record) for where, record in records if not _is_improper(record)]
    table = Table(proper, columns)
    columns.require(["label"], table.names, shown(path))
    notify(note("columns-taken", f"{shown(path)}: {table.account()}."))
    if any(str(record.get("key", "")).startswith(BY_HAND) for _, record in table.rows):
        text = f"the labels in {shown(path)} were chosen by hand, so they are no sample of the judge's work."
        notify(warning("labels-chosen-by-hand", text))
    return table


def _is_improper(record: Mapping[str, Any]) -> bool:
    """EVOUNA marks so the questions that its makers left out."""
    return fold(str(record.get("improper"))) == "true"


def _row(where: str, values: Mapping[str, Any], others: Mapping[str, Any]) -> Row:
    try:
        inputs = {field: _as_text(field, value) for field, value in values.items()}
    except ValueError as error:
        raise ConfigError(f"{where}: {error}.") from None
    word = keyword(inputs.pop("label", "")).removesuffix(".0")
    return Row(where, inputs, word, {name: as_text(value) for name, value in others.items()})


def _as_text(field: str, value: Any) -> str:
    if field in ("context", "evidence"):
        return "\n\n".join(to_passages(value))
    if field == "reference":
        return to_alternatives(value)
    return to_text(value)


def _guess_judgement(rows: Sequence[Row], path: Path) -> str:
    words = set()
    fields: set[str] = set()
    for row in rows:
        words.add(row.word)
        fields.update(row.inputs)
    if words & {"faithful", "hallucinated", "unfaithful"}:
        return "faithful"
    if "answer_a" in fields:
        return "better"
    if "claim" in fields:
        return "supported"
    if words & {"abstained", "answered"}:
        return "abstained"
    if not words & _SURELY_RATINGS:
        return "rubric" if "rubric" in fields else "correct"
    if "rubric" in fields or not words & _HIGH_RATINGS:
        raise ConfigError(
            f"{shown(path)}: these labels may be on a rubric's own scale. If so, give --suite NAME --check NAME. "
            "If they are overall ratings from 1 to 10, give --judgement rating."
        )
    return "rating"


def _example(task: Task, row: Row) -> Example:
    blanks = dict.fromkeys(task.required, "")
    return Example(row.where, blanks | row.inputs, _label(task, row))


def _label(task: Task, row: Row) -> str:
    for label, spellings in task.spellings.items():
        if row.word == label.lower() or row.word in spellings:
            return label
    if task.is_yes_or_no:
        with suppress(ValueError):
            return task.label_for(to_flag(row.word))
    raise ConfigError(f"{row.where}: the label '{row.word}' is unclear. Write one of: {', '.join(task.labels)}.")
