"""Lists of tests and providers, whose members may stand in other files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.tools.promptfoo.cells import as_test
from pytest_llmeval.tools.promptfoo.files import (
    STRUCTURED,
    Entry,
    NotCarried,
    files_of,
    load,
    names_a_file,
    rows_in,
    text_in,
)
from pytest_llmeval.tools.promptfoo.javascript import parsed_json
from pytest_llmeval.tools.promptfoo.source import Source, entries, with_references_followed


def listed(source: Source, given: Any, place: Place, any_text_is_a_file: bool = True) -> Iterator[Entry]:
    """Among providers, text is an id unless it starts with `file://`."""
    for entry in entries(given, place):
        if names_a_file(entry.value) or (any_text_is_a_file and isinstance(entry.value, str)):
            found: list[Entry] = []
            with source.carrying(entry.place):
                for path in files_of(entry.value, entry.place):
                    found += _in_file(path)
            yield from found
        else:
            yield entry


def _in_file(path: Path) -> Iterator[Entry]:
    if path.suffix in STRUCTURED:
        value, place = load(path)
        if isinstance(value, dict):
            yield Entry(with_references_followed(value), place)
        else:
            yield from entries(with_references_followed(value), place)
    elif path.suffix == ".jsonl":
        for number, line in enumerate(text_in(path).split("\n"), start=1):
            if line.strip():
                yield Entry(parsed_json(line), Place(f"{shown(path)}:{number}", path.parent))
    elif path.suffix == ".csv":
        for row, place in rows_in(path):
            yield Entry(as_test(row), place)
    else:
        raise NotCarried(f"{shown(path)} is not CSV, YAML, JSON or JSON Lines. Save it as one of those")
