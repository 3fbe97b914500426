"""One row of a battle log, in our own layout or in that of Chatbot Arena, MT-Bench, EloBench or Evalica."""

import re
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import from_cell
from pytest_llmeval.files.cells import to_text
from pytest_llmeval.files.fields import to_flag
from pytest_llmeval.formats.versions import check_format
from pytest_llmeval.model.battle import Battle, question_key

FORMAT = 1
OUTCOME_COLUMNS = {"winner_model_a": "model_a", "winner_model_b": "model_b", "winner_tie": "tie"}
"""Some logs have a column for each outcome, and mark one of them."""
FIELDS: dict[str, tuple[str, ...]] = {
    "model_a": ("left", "model_1"),
    "model_b": ("right", "model_2"),
    "winner": ("g1_winner",),
    **dict.fromkeys(OUTCOME_COLUMNS, ()),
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
"""What a log may hold, each with the other names that its column goes by."""
_SIZE_FIELDS = ("answer_a", "answer_b", "length_a", "length_b")
_WINNERS = {
    **dict.fromkeys(("modela", "a", "left", "model1", "first", "1"), "model_a"),
    **dict.fromkeys(("modelb", "b", "right", "model2", "second", "2"), "model_b"),
    **dict.fromkeys(("tie", "draw", "tieinconsistent"), "tie"),
    **dict.fromkeys(("tieallbad", "tiebothbad", "bothbad"), "both_bad"),
    **dict.fromkeys(("", "invalid", "error", "nan", "none", "null"), "invalid"),
}


class RowReader:
    """Reads rows that have the same columns. A long log repeats a few outcomes, and each is worked out once."""

    def __init__(self, columns: dict[str, str], path: Path) -> None:
        """`columns` gives the file's column for each field that it has."""
        self._path = path
        self._question_column = columns.get("question")
        self._size_columns: dict[str, str] = {}
        self._outcome_columns: dict[str, str] = {}
        for field, column in columns.items():
            if field in _SIZE_FIELDS:
                self._size_columns[field] = column
            elif field != "question":
                self._outcome_columns[field] = column
        self._outcome_cells = itemgetter(*self._outcome_columns.values())
        self._outcomes: dict[tuple[Any, ...], Battle] = {}
        self._question_keys: dict[str, str | None] = {"": None}

    def battle(self, row: dict[str, Any], place: str) -> Battle:
        try:
            outcome = self._outcomes[self._outcome_cells(row)]
        except (KeyError, TypeError):
            outcome = self._new_outcome(row, place)

        question = "" if self._question_column is None else _text(row[self._question_column])
        if question not in self._question_keys:
            self._question_keys[question] = question_key(question)

        length_a = length_b = None
        if self._size_columns:
            sizes = _texts(row, self._size_columns)
            length_a = _length(sizes.get("length_a", ""), sizes.get("answer_a"))
            length_b = _length(sizes.get("length_b", ""), sizes.get("answer_b"))

        # By position, which is several times faster than `_replace`.
        model_a, model_b, winner, _, category, _, _, system_a, system_b = outcome
        key = self._question_keys[question]
        return Battle(model_a, model_b, winner, key, category, length_a, length_b, system_a, system_b)

    def _new_outcome(self, row: dict[str, Any], place: str) -> Battle:
        """The row's battle, without its question and its lengths."""
        values = _texts(row, self._outcome_columns)
        if values.get("format", "").isdigit():
            check_format(int(values["format"]), FORMAT, self._path, "battle log")
        outcome = Battle(
            values["model_a"],
            values["model_b"],
            _winner(values, place),
            category=values.get("category", ""),
            system_a=values.get("system_a", ""),
            system_b=values.get("system_b", ""),
        )
        with suppress(TypeError):  # a cell that holds a list or a record is no key
            self._outcomes[self._outcome_cells(row)] = outcome
        return outcome


def _winner(values: dict[str, str], place: str) -> str:
    winner = _stated_winner(values, place)
    if not _is_valid(values):
        return "invalid"
    if "second_winner" not in values:
        return winner
    # MT-Bench judges both orders, and a disagreement is a tie.
    second = _winner_called(values["second_winner"]) or "invalid"
    if "invalid" in (winner, second):
        return "invalid"
    return winner if winner == second else "tie"


def _stated_winner(values: dict[str, str], place: str) -> str:
    word = values.get("winner") or _marked_winner(values, place)
    if word == values["model_a"]:
        return "model_a"
    if word == values["model_b"]:
        return "model_b"
    winner = _winner_called(word)
    if winner is None:
        raise ConfigError(f"{place}: the winner '{word}' is unclear. Write model_a, model_b, tie or both_bad.")
    return winner


def _marked_winner(values: dict[str, str], place: str) -> str:
    """Where each outcome has a column. Empty if none is marked."""
    try:
        marked = [winner for name, winner in OUTCOME_COLUMNS.items() if to_flag(values.get(name) or "0")]
    except ValueError as error:
        raise ConfigError(f"{place}: {error}.") from None
    if len(marked) > 1:
        raise ConfigError(f"{place}: more than one outcome is marked. Keep one.")
    return marked[0] if marked else ""


def _winner_called(word: str) -> str | None:
    if word.startswith("-"):  # without its sign, the error code -1 would be the first model
        return "invalid"
    return _WINNERS.get(re.sub(r"[\s_().-]", "", word.lower()))


def _is_valid(values: dict[str, str]) -> bool:
    if values.get("is_valid", "").lower() in ("false", "0"):
        return False
    models = {values["model_a"], values["model_b"]}
    return len(models) == 2 and "" not in models


def _texts(row: dict[str, Any], columns: dict[str, str]) -> dict[str, str]:
    return {field: _text(row[column]) for field, column in columns.items()}


def _text(value: Any) -> str:
    text = value.strip() if isinstance(value, str) else to_text(value)
    return from_cell(text) if text[:1] == "'" else text


def _length(stated: str, answer: str | None) -> int | None:
    if stated.isdigit():
        return int(stated)
    return None if answer is None else len(answer)
