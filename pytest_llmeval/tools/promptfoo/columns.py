"""A variable whose name would mean something to a suite gets a prefix, in every template too."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from pytest_llmeval.checks.listing import listed_names
from pytest_llmeval.files.cells import unpacked
from pytest_llmeval.files.columns import WRAPPERS, Columns
from pytest_llmeval.kinds.checks.case import ChecksCase
from pytest_llmeval.model.calls import Json

_PREFIX = "var_"
_SHARED_FIELDS = ("question", "context")
"""They mean the same in both tools, as long as they hold plain text."""
_TAG = re.compile(r"\{%-?\s*raw\b.*?endraw\s*-?%\}|(?P<code>\{\{.*?\}\}|\{%.*?%\})", re.DOTALL)
_WORD = re.compile(r""""[^"]*"|'[^']*'|[.|]\s*\w+|\w+""")


@cache
def is_reserved(name: str) -> bool:
    fields = {field: ChecksCase.synonyms.get(field, ()) for field in ChecksCase.model_fields}
    columns = Columns({**fields, "checks": ()}, {})
    if columns.match([name], "") or columns.mistyped([name], {}):
        return True
    is_a_check = name.removeprefix("not_") in (*listed_names(), "assert", "check") and name != "language"
    return is_a_check or name.lower() in WRAPPERS


class Renaming:
    def __init__(self, variables_of_tests: Sequence[Json]) -> None:
        values: dict[str, list[Any]] = {}
        for variables in variables_of_tests:
            for name, value in variables.items():
                values.setdefault(name, []).append(value)
        self._columns = {}
        for name in values:
            is_shared = name in _SHARED_FIELDS and len(values[name]) == len(variables_of_tests)
            if is_shared and all(map(_is_plain_text, values[name])):
                continue
            if is_reserved(name):
                column = _PREFIX + name
                while column in values or is_reserved(column):
                    column = _PREFIX + column
                self._columns[name] = column

    def column(self, variable: str) -> str:
        return self._columns.get(variable, variable)

    def template(self, text: str) -> str:
        return _TAG.sub(self._tag, text)

    def _tag(self, tag: re.Match[str]) -> str:
        if not tag["code"]:
            return tag[0]
        return _WORD.sub(lambda word: self.column(word[0]), tag[0])


def _is_plain_text(value: Any) -> bool:
    if not isinstance(value, str) or not value:
        return False
    return value == value.strip().strip("\ufeff\u200b") and unpacked(value) is value
