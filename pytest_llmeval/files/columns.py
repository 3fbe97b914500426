"""Matches a user's column names to our fields."""

import re
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.text import fold

CASE_NAMES: dict[str, tuple[str, ...]] = {
    "id": ("case_id", "question_id", "qid", "รหัส"),
    "question": tuple("prompt query user_input input instruction questions q turns คำถาม messages".split()),
}
"""What tells which case a row is about, in any file."""
WRAPPERS = ("inputs", "outputs", "reference_outputs", "item", "vars")
"""Records in which tools nest a case's fields."""
_WRAPPED = re.compile(rf"^(?:(?:{'|'.join(WRAPPERS)})\.|(?:in|out)puts?_(?=question|answer|context))", re.IGNORECASE)
QUESTION_POINTS = 1000
"""What `recognise` adds for the question, which no row can lack. Any other field adds 1."""
OWN_NAME_POINTS = 500
"""What it adds again if the question's column has its first choice of name."""
_USED_COLUMN_POINTS = 2000


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    """The form in which `Ground Truth` and `ground_truth` are one name."""
    return re.sub(r"[\s_\-.:*?]+", "", fold(name[:200]))


def _plain_unwrapped(name: str) -> str:
    """`inputs.question` and `input_question` both give `question`."""
    return _plain(_WRAPPED.sub("", name))


class Columns:
    def __init__(
        self,
        synonyms: Mapping[str, Sequence[str]],
        named: Mapping[str, str],
        where: str = "",
        used: Collection[str] = (),
    ) -> None:
        """`synonyms` gives each field's usual names, best first. `named` is the user's own choice, which wins, and
        `where` is the place to make it, if there is one. `used` are further columns that are sure to be there."""
        for field in named:
            if field not in synonyms:
                raise ConfigError(f"{where}: `columns` names an unknown field '{field}'. {nearest(field, synonyms)}")
        self._named = named
        self._where = where
        self._used = set(map(_plain, used)) - set(map(_plain, synonyms))
        self._names = _names_by_field(synonyms, named)
        self._matches: dict[tuple[str, ...], dict[str, str]] = {}
        self.paths = [column for column in named.values() if "." in column or "[" in column]
        """The user's choices that lead into a nested record."""

    def is_named(self, field: str) -> bool:
        return field in self._named

    def recognise(self, cells: list[str]) -> int:
        """How much these cells look like the header."""
        present = {*map(_plain, cells), *map(_plain_unwrapped, cells)}
        found = [field for field, names in self._names.items() if not present.isdisjoint(names)]
        points = len(found) + _USED_COLUMN_POINTS * len(self._used & present)
        if "question" in found:
            points += QUESTION_POINTS
            if self._names["question"][0] in present:
                points += OWN_NAME_POINTS
        heads_of_paths = [path.split(".")[0] for path in self.paths]
        for record in (*WRAPPERS, *heads_of_paths):
            if record in cells:
                points += 1
        return points

    def match(self, columns: Sequence[str], where: str) -> dict[str, str]:
        """Our field to their column, for the fields that are present."""
        layout = tuple(columns)
        if layout not in self._matches:
            matched = {}
            for field in self._names:
                column = self._column_for(field, columns, where)
                if column is not None:
                    matched[field] = column
            self._matches[layout] = matched
        return self._matches[layout]

    def _column_for(self, field: str, columns: Sequence[str], where: str) -> str | None:
        for name in self._names[field]:
            found = [column for column in columns if _plain(column) == name]
            if len(found) > 1:
                raise ConfigError(f"{where}: both '{found[0]}' and '{found[1]}' could be the {field}. Remove one.")
            if found:
                return found[0]
        if field in self._named:
            return None
        return self._wrapped_column_for(field, columns)

    def _wrapped_column_for(self, field: str, columns: Sequence[str]) -> str | None:
        free = [column for column in columns if column not in self._named.values()]
        # `reference_outputs.answer` is the first choice for the reference, and the last for any other field.
        free.sort(key=lambda column: column.startswith("reference_"), reverse=field == "reference")
        for name in self._names[field]:
            for column in free:
                if _plain_unwrapped(column) == name:
                    return column
        return None

    def require(self, fields: Sequence[str], columns: Sequence[str], where: str) -> None:
        """Check that a file has these fields, and every column that the user named."""
        matched = self.match(columns, where)
        for field, column in self._named.items():
            if field not in matched:
                raise ConfigError(f"{where}: there is no column '{column}'. {nearest(column, columns)}")
        for field in fields:
            if field not in matched:
                found = ", ".join(columns[:20])
                raise ConfigError(f"{where}: there is no '{field}' column (found: {found}). {self._remedy(field)}")

    def _remedy(self, field: str) -> str:
        if not self._where:
            return "Add it."
        return f"Rename yours, or name it with `columns: {{{field}: YOUR_COLUMN}}`."

    def mistyped(self, columns: Sequence[str], matched: Mapping[str, str]) -> dict[str, str]:
        """Unused columns that nearly spell a field which was not found, each with that field."""
        missing: dict[str, str] = {}
        for field, names in self._names.items():
            if field not in matched:
                missing |= dict.fromkeys(names, field)
        mistyped = {}
        for column in columns:
            if column in matched.values():
                continue
            if close := get_close_matches(_plain(column), missing, n=1, cutoff=0.85):
                mistyped[column] = missing[close[0]]
        return mistyped


def _names_by_field(synonyms: Mapping[str, Sequence[str]], named: Mapping[str, str]) -> dict[str, list[str]]:
    """The plain names that each field goes by, best first. A column that the user gave to one field serves no other."""
    taken = set(map(_plain, named.values()))
    names = {}
    for field, usual in synonyms.items():
        if field in named:
            names[field] = [_plain(named[field])]
        else:
            names[field] = [name for name in map(_plain, (field, *usual)) if name not in taken]
    return names
