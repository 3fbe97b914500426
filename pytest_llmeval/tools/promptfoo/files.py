"""Files, read as promptfoo reads them."""

import csv
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.records import find_files
from pytest_llmeval.files.yamlfile import Place, parse_yaml

FILE = "file://"
YAML = (".yaml", ".yml")
STRUCTURED = (".json", *YAML)
_CODE = re.compile(r"\.(js|cjs|mjs|ts|cts|mts|py|go|rb|sh)(:[\w.]+)?$", re.IGNORECASE)
_PLAIN_VALUES = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9]+|0x[0-9a-fA-F]+|0o[0-7]+",
    "float": r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?",
    "timestamp": r"\d{4}-\d\d-\d\d(([Tt]|[ \t]+)\d\d?:\d\d:\d\d(\.\d*)?[ \t]*(Z|[-+]\d\d?(:\d\d)?)?)?",
    "merge": r"<<",
}
"""YAML 1.2's. PyYAML follows 1.1, where `no` is false and `012` is ten."""


class NotCarried(Exception):
    """Why this part has no counterpart."""


class Entry(NamedTuple):
    """A part of the configuration, as it was written."""

    value: Any
    place: Place


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: Any = {}

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        return {str(key): value for key, value in super().construct_mapping(node, deep).items()}


def _integer(loader: Any, node: Any) -> int:
    has_a_base = node.value.startswith(("0x", "0o"))
    return int(node.value, 0 if has_a_base else 10)


_Loader.add_constructor("tag:yaml.org,2002:int", _integer)
for _tag, _pattern in _PLAIN_VALUES.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


def text_in(path: Path) -> str:
    """With its own line endings, which promptfoo sends on."""
    try:
        text = path.read_bytes().decode()
    except (OSError, UnicodeDecodeError):
        raise NotCarried(f"{shown(path)} cannot be read as UTF-8 text") from None
    return text


def parsed_yaml(text: str) -> Any:
    parse_yaml(text, "the value", Path())  # refuses aliases that would exhaust memory
    return _values_in(text)


def _values_in(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        pass
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError):
        raise NotCarried("it is not plain YAML") from None


def load(path: Path) -> Entry:
    text = text_in(path).removeprefix("\ufeff")
    _, place = parse_yaml(text, shown(path), path.parent)
    return Entry(_values_in(text), place)


def rows_in(path: Path) -> Iterator[Entry]:
    """Of a CSV file. Each cell is text, with its spaces."""
    reader = csv.reader(io.StringIO(text_in(path).removeprefix("\ufeff"), newline=""))
    try:
        header = [name.strip() for name in next(reader, [])]
        line = reader.line_num + 1
        for cells in reader:
            if cells and len(cells) != len(header):
                raise NotCarried(f"{shown(path)}:{line} has {len(cells)} cells under {len(header)} columns")
            if cells:
                yield Entry(dict(zip(header, cells, strict=True)), Place(f"{shown(path)}:{line}", path.parent))
            line = reader.line_num + 1
    except csv.Error as error:
        raise NotCarried(f"{shown(path)} cannot be read ({error})") from None


def names_a_file(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(FILE)


def files_of(name: str, place: Place) -> list[Path]:
    name = name.removeprefix(FILE)
    if _CODE.search(name) or "://" in name or name.startswith("exec:"):
        raise NotCarried("code and remote files are not read")
    paths = find_files(name, place)
    if any(_CODE.search(path.name) for path in paths):
        raise NotCarried("code and remote files are not read")
    return paths


def one_file(name: str, place: Place) -> Path:
    path, *others = files_of(name, place)
    if others:
        raise NotCarried("it names several files, where one is read")
    return path
