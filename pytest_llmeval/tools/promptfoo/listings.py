"""Lists of tests and providers, whose members may stand in other files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_llmeval.files.records import Reading, read_records
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json
from pytest_llmeval.tools.promptfoo.assertions import assertion_in_cell
from pytest_llmeval.tools.promptfoo.source import STRUCTURED, Entry, Source, files_of, load, names_a_file

_EXPECTED = re.compile(r"__expected\d*")


def listed_providers(source: Source, given: Any, place: Place) -> Iterator[Entry]:
    """Among providers, text is an id unless it starts with `file://`."""
    for entry in source.entries(given, place):
        if names_a_file(entry.value):
            yield from _in_files(source, entry)
        else:
            yield entry


def listed_tests(source: Source, given: Any, place: Place) -> Iterator[Entry]:
    """Among tests, any text names a file."""
    for entry in source.entries(given, place):
        if isinstance(entry.value, str):
            yield from _in_files(source, entry)
        else:
            yield entry


def _in_files(source: Source, entry: Entry) -> Iterator[Entry]:
    with source.carrying(entry.place, entry.value):
        for path in files_of(entry.value, entry.place):
            if path.suffix.lower() in STRUCTURED:
                loaded = load(path)
                yield from source.entries(loaded.value, loaded.place)
            else:
                yield from _in_table(path)


def _in_table(path: Path) -> Iterator[Entry]:
    for where, row in read_records(path, Reading(lambda cells: 0)):
        yield Entry(_test_in(row), Place(where, path.parent))


def _test_in(row: Json) -> Json:
    """A column is a variable, unless its name starts with `__`."""
    if "vars" in row or "assert" in row:
        return row
    variables = {}
    assertions = []
    other_keys = {}
    for name, value in row.items():
        if not name.startswith("__"):
            variables[name] = value
        elif value and _EXPECTED.fullmatch(name):
            assertions.append(assertion_in_cell(value))
        elif value:
            other_keys[name.removeprefix("__")] = value
    return {"vars": variables, "assert": assertions, **other_keys}
