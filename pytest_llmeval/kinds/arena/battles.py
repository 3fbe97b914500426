"""A battle as the ratings see it, and the logs in which battles are kept or imported."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import as_cell, from_cell
from pytest_llmeval.files.cells import to_text
from pytest_llmeval.files.columns import Columns
from pytest_llmeval.files.delimited import layout_of
from pytest_llmeval.files.disk import replacing, shown, to_json
from pytest_llmeval.files.fields import to_flag
from pytest_llmeval.files.records import Reading, read_records
from pytest_llmeval.files.table import quoted
from pytest_llmeval.files.text import ignore, read_text
from pytest_llmeval.formats.versions import check_format
from pytest_llmeval.model.battle import Battle, question_key
from pytest_llmeval.model.notice import Notify, note

FORMAT = 1
_WINNERS = {
    **dict.fromkeys(("modela", "a", "left", "model1", "first", "1"), "model_a"),
    **dict.fromkeys(("modelb", "b", "right", "model2", "second", "2"), "model_b"),
    **dict.fromkeys(("tie", "draw", "tieinconsistent"), "tie"),
    **dict.fromkeys(("tieallbad", "tiebothbad", "bothbad"), "both_bad"),
    **dict.fromkeys(("", "invalid", "error", "nan", "none", "null"), "invalid"),
}
_OUTCOME_COLUMNS = {"winner_model_a": "model_a", "winner_model_b": "model_b", "winner_tie": "tie"}
_FIELDS = {
    "model_a": ("left", "model_1"),
    "model_b": ("right", "model_2"),
    "winner": ("g1_winner",),
    **dict.fromkeys(_OUTCOME_COLUMNS, ()),
    "second_winner": ("g2_winner",),
    "question": ("prompt", "question_id"),
    "category": (),
    "answer_a": (),
    "answer_b": (),
    "length_a": (),
    "length_b": (),
    "system_a": (),
    "system_b": (),
    "is_valid": (),
    "format": (),
}
_OF_ONE_BATTLE = ("question", "answer_a", "answer_b", "length_a", "length_b")
# EloBench keeps both, and the first also names the questions.
_USUAL_NAMES = ("battle_records.csv", "battled_pairs.csv")
_OWN_COLUMNS = [
    "model_a",
    "model_b",
    "winner",
    "question",
    "category",
    "length_a",
    "length_b",
    "system_a",
    "system_b",
    "format",
]


def read_battles(path: Path, where: str = "", notify: Notify = ignore) -> Iterator[Battle]:
    columns = Columns(_FIELDS, {})
    layouts: dict[tuple[str, ...], _Layout] = {}
    for place, row in read_records(path, Reading(columns.recognise, notify=notify, where=where)):
        if (layout := layouts.get(tuple(row))) is None:
            matched = columns.match(tuple(row), place)
            outcome = "winner_model_a" if "winner_model_a" in matched else "winner"
            columns.require(["model_a", "model_b", outcome], list(row), place)
            if not layouts and (unused := [name for name in row if name not in matched.values()]):
                notify(note("columns", f"{shown(path)}: not used: {quoted(unused)}."))
            layout = layouts[tuple(row)] = _Layout(matched, path)
        yield layout.battle(row, place)


class _Layout:
    """Reads rows that have the same columns. A long log repeats a few outcomes, and each is worked out once."""

    def __init__(self, matched: dict[str, str], path: Path) -> None:
        self._matched, self._path = matched, path
        self._repeating = {field: column for field, column in matched.items() if field not in _OF_ONE_BATTLE}
        self._outcome_cells = itemgetter(*self._repeating.values())
        self._sizes = {field: matched[field] for field in _OF_ONE_BATTLE[1:] if field in matched}
        self._outcomes: dict[tuple[Any, ...], Battle] = {}
        self._questions: dict[str, str | None] = {"": None}

    def battle(self, row: dict[str, Any], place: str) -> Battle:
        try:
            like = self._outcomes[self._outcome_cells(row)]
        except (KeyError, TypeError):
            like = self._outcome({field: _text(row[column]) for field, column in self._repeating.items()}, place)
            with suppress(TypeError):  # a list or a record is no key
                self._outcomes[self._outcome_cells(row)] = like
        question = _text(row[self._matched["question"]]) if "question" in self._matched else ""
        if question not in self._questions:
            self._questions[question] = question_key(question)
        length_a = length_b = None
        if self._sizes:
            sizes = {field: _text(row[column]) for field, column in self._sizes.items()}
            length_a, length_b = _length(sizes, "length_a", "answer_a"), _length(sizes, "length_b", "answer_b")
        a, b, winner, _, category, _, _, system_a, system_b = like
        return Battle(a, b, winner, self._questions[question], category, length_a, length_b, system_a, system_b)

    def _outcome(self, values: dict[str, str], place: str) -> Battle:
        if values.get("format", "").isdigit():
            check_format(int(values["format"]), FORMAT, self._path, "battle log")
        a, b, word = values["model_a"], values["model_b"], values.get("winner") or _marked(values, place)
        winner = "model_a" if word == a else "model_b" if word == b else _winner(word)
        if winner is None:
            raise ConfigError(f"{place}: the winner '{word}' is unclear. Write model_a, model_b, tie or both_bad.")
        if "second_winner" in values:  # MT-Bench judges both orders, and a disagreement is a tie
            other = _winner(values["second_winner"]) or "invalid"
            winner = "invalid" if "invalid" in (winner, other) else winner if winner == other else "tie"
        if not a or not b or a == b or values.get("is_valid", "").lower() in ("false", "0"):
            winner = "invalid"
        category, system_a, system_b = (values.get(name, "") for name in ("category", "system_a", "system_b"))
        return Battle(a, b, winner, category=category, system_a=system_a, system_b=system_b)


def _marked(values: dict[str, str], place: str) -> str:
    """The winner, where each outcome has a column."""
    try:
        marked = [winner for name, winner in _OUTCOME_COLUMNS.items() if to_flag(values.get(name) or "0")]
    except ValueError as error:
        raise ConfigError(f"{place}: {error}.") from None
    if len(marked) > 1:
        raise ConfigError(f"{place}: more than one outcome is marked. Keep one.")
    return "".join(marked)


def _text(value: Any) -> str:
    text = value.strip() if isinstance(value, str) else to_text(value)
    return from_cell(text) if text[:1] == "'" else text


def _winner(word: str) -> str | None:
    return "invalid" if word.startswith("-") else _WINNERS.get(re.sub(r"[\s_().-]", "", word.lower()))


def _length(values: dict[str, str], length: str, answer: str) -> int | None:
    if values.get(length, "").isdigit():
        return int(values[length])
    return len(values[answer]) if answer in values else None


def of_current_systems(battles: Sequence[Battle], systems: Mapping[str, str]) -> list[Battle]:
    """Less those of a model whose label now stands for another. Without its system, the log's last word counts."""
    signed = [battle for battle in battles if battle.system_a]
    current = {label: system for battle in signed for label, system in battle.systems.items()} | dict(systems)
    fought_again = {(battle.pair, battle.question) for battle in signed}
    latest = {battle.meeting: battle for battle in signed if battle.systems.items() <= current.items()}
    unsigned = (
        each for each in battles if not (each.system_a or (signed and (each.pair, each.question) in fought_again))
    )
    return [*unsigned, *latest.values()]


def check_appendable(path: Path, where: str) -> None:
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise ConfigError(f"{where}: a log must be a .csv or .jsonl file, so that battles can be appended. Convert it.")


def append_battles(path: Path, new: Iterable[tuple[Battle, str]], again: bool) -> None:
    """Add battles, each with its question's text, unless another run has added the same meanwhile."""
    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")):
        text = read_text(path).rstrip("\n") if path.exists() else ""
        met = (
            {battle.meeting for battle in read_battles(path) if battle.winner != "invalid"}
            if text and not again
            else set()
        )
        rows = [
            {**battle._asdict(), "question": question, "format": FORMAT}
            for battle, question in new
            if battle.meeting not in met
        ]
        if rows:
            # With the byte-order mark, Excel still reads a table that was in a legacy encoding.
            is_table = path.suffix.lower() == ".csv"
            with replacing(path, "utf-8-sig" if is_table and not text.isascii() else "utf-8") as file:
                if is_table:
                    file.write(_extended_table(text, rows, path))
                else:
                    file.writelines(f"{line}\n" for line in filter(None, [text, *map(to_json, rows)]))


def _extended_table(text: str, rows: list[dict[str, Any]], path: Path) -> str:
    """Every line stays as it is, but that the header gains those of our columns that it lacks."""
    columns = Columns(_FIELDS, {})
    lines = (text or ",".join(_OWN_COLUMNS)).split("\n")
    delimiter, number, header = layout_of("\n".join(lines), path, columns.recognise)
    header = [name.strip() for name in header]
    names = {field: field for field in _OWN_COLUMNS} | columns.match(header, shown(path))
    added = [name for name in names.values() if name not in header]
    lines[number - 1] = delimiter.join([lines[number - 1], *added])
    table = io.StringIO()
    writer = csv.writer(table, delimiter=delimiter, lineterminator="\n")
    for row in rows:
        row |= {name: int(row["winner"].replace("both_bad", "tie") == won) for name, won in _OUTCOME_COLUMNS.items()}
        cells = {column: row.get(field, row["winner"] * (field == "second_winner")) for field, column in names.items()}
        writer.writerow(as_cell(cells.get(name)) for name in (*header, *added))
    return "\n".join([*lines, table.getvalue()])


def log_in(path: Path) -> Path:
    if not path.is_dir():
        return path
    found = [path / name for name in _USUAL_NAMES if (path / name).is_file()][:1]
    found = found or sorted(each for each in path.iterdir() if each.suffix.lower() in (".csv", ".jsonl", ".json"))
    if len(found) != 1:
        raise ConfigError(f"{shown(path)} has no {' or '.join(_USUAL_NAMES)}. Name the battle log itself.")
    return found[0]
