"""Reads YAML with line numbers, refusing repeated keys and documents built to exhaust memory."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.cells import Unquoted, Untyped
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.text import read_text

MAX_DEPTH = 64
MAX_ALIASED_VALUES = 1_000_000
Keys = tuple[str | int, ...]

# YAML 1.2's plain values. PyYAML follows 1.1, where `no` is false and `012` is ten.
_CONSTANTS = {"true": True, "false": False, "null": None}
_INTEGER = re.compile(r"[-+]?(0|[1-9]\d{0,17})")
_FLOAT = re.compile(r"[-+]?((0|[1-9]\d*)\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d+)?")
_MAY_BE_TYPED = re.compile(r"-?[\d.][\d.eE+-]*$|(?i:true|false)$")
# Text in YAML 1.2, but people mean them as in 1.1. So they are read as a table's cell is.
_WORDS_FOR_TRUTH = ("yes", "no", "on", "off")
# Under these keys nothing is a number: `0812` and `1.10` are text.
_TEXT_KEYS = frozenset(
    {"cases", "columns", "models", "model", "version", "api_version", "tag", "against", "checks", "tool_definitions"}
)
# What stands under these goes to a service with the types that it was written in.
_AS_WRITTEN = frozenset({"body", "extra_body"})


@dataclass(frozen=True)
class Place:
    """Where a value was written, for messages and for resolving the paths in it."""

    source: str
    folder: Path
    lines: dict[Keys, int] = field(default_factory=dict, repr=False)
    keys: Keys = ()
    in_python: bool = False
    """It has no lines, so its keys are the way to it."""

    def __truediv__(self, key: str | int) -> "Place":
        return Place(self.source, self.folder, self.lines, (*self.keys, key), self.in_python)

    def __str__(self) -> str:
        for length in range(len(self.keys), -1, -1):
            if line := self.lines.get(self.keys[:length]):
                return f"{self.source}:{line}"
        if self.in_python:
            return self.source + "".join(f"[{key!r}]" for key in self.keys)
        return self.source

    def path(self, name: str) -> Path:
        return self.folder / Path(name).expanduser()


def load_yaml(path: Path) -> tuple[Any, Place]:
    return parse_yaml(read_text(path), shown(path), path.parent)


def parse_yaml(text: str, source: str, folder: Path, all_text: bool = False) -> tuple[Any, Place]:
    place = Place(source, folder)
    try:
        events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        documents = _Builder(events, place).documents(all_text)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{source}:{mark.line + 1}" if mark else source
        problem = getattr(error, "problem", None) or getattr(error, "reason", "unreadable")
        raise ConfigError(
            f"{where}: not valid YAML ({problem}). Indent with spaces, and quote text that holds ': ', '#' or braces."
        ) from None
    if len(documents) > 1:
        raise ConfigError(f"{source} holds several YAML documents. Remove the '---' lines between them.")
    data = documents[0] if documents else None
    return data, place


class _Anchored(NamedTuple):
    value: Any
    size: int
    """How many values it holds, at any depth."""


class _Builder:
    """Builds values from the parser's events, and notes each one's line in `place`."""

    def __init__(self, events: Iterator[Any], place: Place) -> None:
        self._events = events
        self._place = place
        self._anchors: dict[str, _Anchored] = {}
        self._values = 0
        self._aliased = 0

    def documents(self, all_text: bool) -> list[Any]:
        """Those that are not empty."""
        documents = []
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                document = self._value(next(self._events), (), all_text)
                if document is not None:
                    documents.append(document)
        return documents

    def _value(self, event: Any, keys: Keys, as_text: bool) -> Any:
        self._place.lines.setdefault(keys, event.start_mark.line + 1)
        if len(keys) > MAX_DEPTH:
            raise self._error(event, f"nested more than {MAX_DEPTH} deep. Flatten it.")
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        before = self._values
        self._values += 1
        is_text = as_text or _holds_only_text(keys)
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event, is_text)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(child, (*keys, index), is_text) for index, child in enumerate(self._children())]
        else:
            value = self._mapping(keys, as_text)
        if event.anchor:
            self._anchors[event.anchor] = _Anchored(value, self._values - before)
        return value

    def _children(self) -> Iterator[Any]:
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                return
            yield event

    def _mapping(self, keys: Keys, as_text: bool) -> dict[str, Any]:
        written: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for event in self._children():
            line = event.start_mark.line + 1
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error(event, "a key must be plain text. Quote any value that starts with '{{'.")
            key = event.value
            if key in written:
                first = self._place.lines[(*keys, key)]
                raise self._error(event, f"the key '{key}' is repeated (first on line {first}). Keep one.")
            self._place.lines[(*keys, key)] = line
            following = next(self._events)
            is_a_switch = key.isidentifier() and "checks" in keys  # as in {path: a, is_json}
            if written and _lacks_its_colon(event, following) and not is_a_switch:
                raise self._error(event, f"within braces, a comma ends the value before '{key}'. Put quotes around it.")
            value = self._value(following, (*keys, key), as_text)
            if key == "<<":
                merged |= self._merged(event, value)
            else:
                written[key] = value
        return merged | written

    def _merged(self, event: Any, value: Any) -> dict[str, Any]:
        """What `<<` brings in. Of several mappings, the first wins."""
        bases = value if isinstance(value, list) else [value]
        merged: dict[str, Any] = {}
        for base in reversed(bases):
            if not isinstance(base, dict):
                raise self._error(event, "'<<' merges mappings only. Point it at an anchored mapping.")
            merged |= base
        return merged

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise self._error(event, f"*{event.anchor} has no anchor above it. Quote text that starts with '*'.")
        value, size = self._anchors[event.anchor]
        self._values += size
        self._aliased += size
        if self._aliased > MAX_ALIASED_VALUES:
            raise self._error(event, f"aliases expand past the limit of {MAX_ALIASED_VALUES:,} values. Use fewer.")
        return value

    def _error(self, event: Any, problem: str) -> ConfigError:
        return ConfigError(f"{self._place.source}:{event.start_mark.line + 1}: {problem}")


def _holds_only_text(keys: Keys) -> bool:
    return bool(keys) and keys[-1] in _TEXT_KEYS and _AS_WRITTEN.isdisjoint(keys[:-1])


def _lacks_its_colon(key: Any, value: Any) -> bool:
    return bool(value.start_mark.index == key.end_mark.index)


def _scalar(event: Any, as_text: bool) -> Any:
    text: str = event.value
    if event.style or event.tag:  # it is quoted, or a block
        return text
    if text in ("", "~", "null", ".nan", ".NaN"):  # the last are pandas' empty cells
        return None
    if as_text and text.lower() in _WORDS_FOR_TRUTH:
        return Untyped(text)
    if as_text:
        return Unquoted(text) if _MAY_BE_TYPED.match(text) else text
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text):
        return float(text)
    return text
