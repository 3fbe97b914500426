"""Reads the records of JSON and JSON Lines. One reader serves both, since people give either name to both."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files import shapes
from pytest_llmeval.files.cells import Unquoted
from pytest_llmeval.files.tables import Recognise, Row
from pytest_llmeval.files.yamlfile import MAX_DEPTH


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key '{repeated}' is repeated")
    return record


# Numbers keep their spelling, and pandas' NaN is an empty cell.
_decoder = json.JSONDecoder(
    parse_int=Unquoted,
    parse_float=Unquoted,
    parse_constant=lambda _: None,
    object_pairs_hook=_without_repeats,
    strict=False,
)


def json_rows(text: str, name: str, recognise: Recognise) -> Iterator[Row]:
    first = _skip_space(text, 0)
    start = first
    line = 1 + text.count("\n", 0, start)
    while start < len(text):
        value, end = _decode(text, start, name, line)
        following = _skip_space(text, end)
        is_whole_file = start == first and following == len(text)
        value = _unwrapped(value, recognise, is_whole_file)
        if isinstance(value, list):
            for number, record in enumerate(shapes.from_squad(value), 1):
                yield shapes.as_row(f"{name} record {number}", record)
        else:
            yield shapes.as_row(f"{name}:{line}", value)
        line += text.count("\n", start, following)
        start = following


def _skip_space(text: str, position: int) -> int:
    while position < len(text) and text[position].isspace():
        position += 1
    return position


def _decode(text: str, start: int, name: str, line: int) -> tuple[Any, int]:
    """The value that begins at `start`, and where it ends."""
    try:
        value, end = _decoder.raw_decode(text, start)
        brackets = text.count("[", start, end) + text.count("{", start, end)
        if brackets > MAX_DEPTH:
            _check_depth(value, MAX_DEPTH)
    except json.JSONDecodeError as error:
        # In JSON Lines, a record that is cut off only fails on a later line.
        is_json_lines = text.startswith("{", start) and name.lower().endswith((".jsonl", ".ndjson"))
        bad_line = line if is_json_lines else error.lineno
        raise ConfigError(
            f"{name}:{bad_line}: not valid JSON ({error.msg}). Look for a stray comma, a comment or a cut-off line."
        ) from None
    except RecursionError:
        raise ConfigError(f"{name}:{line}: nested more than {MAX_DEPTH} deep. Flatten it.") from None
    except ValueError as error:
        raise ConfigError(f"{name}:{line}: {error}. Keep one.") from None
    return value, end


def _check_depth(value: Any, levels: int) -> None:
    if levels < 0:
        raise RecursionError
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for child in value:
            if isinstance(child, dict | list):
                _check_depth(child, levels - 1)


def _unwrapped(value: Any, recognise: Recognise, is_whole_file: bool) -> Any:
    """The list of records that it holds, or else the value itself."""
    value = shapes.from_pandas(value)
    if key := shapes.key_of_records(value, recognise):
        return value[key]
    if is_whole_file and shapes.is_columnar(value) and not shapes.is_a_conversation(value):
        return shapes.from_columns(value)
    return value
