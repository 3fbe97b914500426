"""Reads any supported file as a sequence of records, each with the place where it stands."""

import glob
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.cells import Unquoted
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.parquet import parquet_rows
from pytest_llmeval.files.tables import Recognise, Row, delimited_rows
from pytest_llmeval.files.text import ignore, read_text, require_file
from pytest_llmeval.files.workbook import workbook_rows
from pytest_llmeval.files.yamlfile import MAX_DEPTH, Place, parse_yaml
from pytest_llmeval.model.notice import Notify

_JSON = (".json", ".jsonl", ".ndjson")
_YAML = (".yaml", ".yml")
_WORKBOOK = (".xlsx", ".xlsm")
_CODE_FENCE = re.compile(r"```\w*\n(.*\n)```\s*", re.DOTALL)
_DELIMITED = (".csv", ".tsv", ".tab", ".txt")


@dataclass(frozen=True)
class Reading:
    recognise: Recognise
    sheet: str | None = None
    encoding: str | None = None
    notify: Notify = ignore
    where: str = ""


def find_files(pattern: str, place: Place) -> list[Path]:
    path = place.path(pattern)
    if path.exists() or not glob.has_magic(pattern):
        require_file(path, str(place))
        return [path]
    matches = (place.path(name) for name in glob.glob(pattern, root_dir=place.folder, recursive=True))  # noqa: PTH207
    # Excel keeps a lock file beside a workbook that is open.
    if found := sorted(each for each in matches if each.is_file() and not each.name.startswith("~$")):
        return found
    raise ConfigError(f"{place}: no file matches {shown(path)}. Check the pattern, which is relative to this file.")


def read_records(path: Path, reading: Reading) -> Iterator[Row]:
    suffix = path.suffix.lower()
    if suffix in _WORKBOOK:
        return workbook_rows(path, reading.sheet, reading.recognise, reading.notify)
    if suffix == ".parquet":
        return parquet_rows(path)
    if suffix not in (*_JSON, *_YAML, *_DELIMITED):
        raise ConfigError(
            f"{shown(path)}: cannot read '{suffix}' files. Use CSV, TSV, xlsx, JSON, JSON Lines, Parquet or YAML."
        )
    text = read_text(path, reading.where, reading.encoding, reading.notify)
    if fenced := _CODE_FENCE.fullmatch(text):  # as pasted from a chat
        text = f"\n{fenced[1]}"
    if suffix in _JSON:
        return _json_rows(text, shown(path), reading.recognise)
    if suffix in _YAML:
        data, place = parse_yaml(text, shown(path), path.parent, all_text=True)
        key = _list_key(data, reading.recognise)
        return placed_rows(data[key], place / key) if key else placed_rows(data or [], place)
    return delimited_rows(text, path, reading.recognise, reading.notify)


def placed_rows(records: Any, place: Place) -> Iterator[Row]:
    for position, record in enumerate(records if isinstance(records, list) else [records]):
        yield _row(str(place / position), record)


def _row(where: str, record: Any) -> Row:
    if not isinstance(record, dict):
        raise ConfigError(f"{where}: expected a record with named fields, such as `question`.")
    return where, record


def _list_key(data: Any, recognise: Recognise) -> str | None:
    """The key under which a wrapper such as {"cases": [...]} holds its records."""
    if not isinstance(data, dict) or recognise(list(data)):
        return None
    lists = [key for key, value in data.items() if isinstance(value, list) and value and isinstance(value[0], dict)]
    return lists[0] if len(lists) == 1 else None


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


def _json_rows(text: str, name: str, recognise: Recognise) -> Iterator[Row]:
    """One reader serves JSON and JSON Lines, since people give either name to both."""
    offset, line = 0, 1
    while True:
        start = offset
        while start < len(text) and text[start].isspace():
            start += 1
        if start == len(text):
            return
        line += text.count("\n", offset, start)
        try:
            value, offset = _decoder.raw_decode(text, start)
            if text.count("[", start, offset) + text.count("{", start, offset) > MAX_DEPTH:
                _check_depth(value, MAX_DEPTH)
        except json.JSONDecodeError as error:
            at = line if text.startswith("{", start) and name.endswith("l") else error.lineno
            raise ConfigError(
                f"{name}:{at}: not valid JSON ({error.msg}). Look for a stray comma, a comment or a cut-off line."
            ) from None
        except RecursionError:
            raise ConfigError(f"{name}:{line}: nested more than {MAX_DEPTH} deep. Flatten it.") from None
        except ValueError as error:
            raise ConfigError(f"{name}:{line}: {error}. Keep one.") from None
        value = _as_pandas_meant(value)
        if key := _list_key(value, recognise):
            value = value[key]
        elif (
            is_columnar(value)
            and not _is_a_conversation(value)
            and not text[:start].strip()
            and not text[offset:].strip()
        ):
            value = [dict(zip(value, cells, strict=True)) for cells in zip(*value.values(), strict=True)]
        if isinstance(value, list):
            records = (flat for record in value for flat in _squad_questions(record))
            yield from (_row(f"{name} record {number}", record) for number, record in enumerate(records, 1))
        else:
            yield _row(f"{name}:{line}", value)
        line += text.count("\n", start, offset)


def _as_pandas_meant(value: Any) -> Any:
    """`to_json` writes a record for each column, or on request one for each row, or the rows apart from the header."""
    if not isinstance(value, dict) or not value:
        return value
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [dict(zip(value["columns"], row, strict=False)) for row in value["data"] if isinstance(row, list)]
    if not all(isinstance(each, dict) and each for each in value.values()):
        return value
    if all(map(str.isdigit, value)):
        return list(value.values())
    if all(map(str.isdigit, index := next(iter(value.values())))):
        return [{name: column.get(at) for name, column in value.items()} for at in index]
    return value


def _is_a_conversation(record: dict[str, list[Any]]) -> bool:
    return "turns" in record or any(
        isinstance(each, dict) and "role" in each for own in record.values() for each in own
    )


def _check_depth(value: Any, levels: int) -> None:
    if levels < 0:
        raise RecursionError
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        if isinstance(child, dict | list):
            _check_depth(child, levels - 1)


def is_columnar(value: Any) -> bool:
    """{"question": [...], "answer": [...]}, as data set libraries write it."""
    if not isinstance(value, dict) or len(value) < 2 or not all(isinstance(each, list) for each in value.values()):
        return False
    return len({len(each) for each in value.values()}) == 1


def _squad_questions(record: Any) -> Iterator[Any]:
    """SQuAD nests questions in paragraphs, and those in articles. Other records pass through."""
    paragraphs = record.get("paragraphs") if isinstance(record, dict) else None
    if not isinstance(paragraphs, list) or not all(isinstance(each, dict) and "qas" in each for each in paragraphs):
        yield record
        return
    for paragraph in paragraphs:
        for question in paragraph["qas"]:
            yield {
                "id": question.get("id"),
                "question": question.get("question"),
                "context": paragraph.get("context"),
                "reference": None if question.get("is_impossible") else question.get("answers"),
                "title": record.get("title"),
            }
