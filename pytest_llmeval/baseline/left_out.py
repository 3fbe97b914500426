"""Whether a checkout's own settings tell pytest to pass a file over. They are read, and none of its code is run."""

import ast
import configparser
import re
import shlex
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatch
from itertools import pairwise
from pathlib import Path
from typing import Any

_SECTIONS = {"pytest.ini": "pytest", ".pytest.ini": "pytest", "tox.ini": "pytest", "setup.cfg": "tool:pytest"}
_TABLES = {
    "pytest.toml": ["pytest"],
    ".pytest.toml": ["pytest"],
    "pyproject.toml": ["tool", "pytest"],
}
_IGNORING_FLAGS = ("--ignore", "--ignore-glob", "--deselect")
_WORD = re.compile(r"[^\s()]+")
_OPERATORS = ("and", "or", "not")
_IGNORING_LISTS = ("collect_ignore", "collect_ignore_glob")


def is_left_out(root: Path, file: Path) -> bool:
    """`file` is relative to the root."""
    for folder in file.parents:
        within = file.relative_to(folder)
        places = [place.as_posix() for place in (within, *within.parents[:-1])]
        for pattern in _ignored_by(root / folder):
            if any(fnmatch(place, pattern) for place in places):
                return True
    return False


def is_deselected(root: Path, nodeid: str, marks: Collection[str]) -> bool:
    """By the `addopts` of the root's settings."""
    for settings in _settings_in(root):
        for flag, value in _options_in(settings):
            if flag == "--deselect" and nodeid.startswith(value):
                return True
            if flag == "-m" and not _holds(value, lambda word: word in marks):
                return True
            if flag == "-k" and not _holds(value, lambda word: word in marks or word.lower() in nodeid.lower()):
                return True
    return False


def _holds(expression: str, is_met: Callable[[str], bool]) -> bool:
    """pytest's expressions are Python's, once each word has its value."""
    in_python = _WORD.sub(lambda word: word[0] if word[0] in _OPERATORS else str(is_met(word[0])), expression)
    try:
        return _value_of(ast.parse(in_python.strip() or "True", mode="eval").body)
    except SyntaxError:
        return True


def _value_of(node: ast.expr) -> bool:
    match node:
        case ast.BoolOp(operator, values):
            combined = all if isinstance(operator, ast.And) else any
            return combined(map(_value_of, values))
        case ast.UnaryOp(ast.Not(), operand):
            return not _value_of(operand)
    return not isinstance(node, ast.Constant) or bool(node.value)


def _options_in(settings: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each word of `addopts`, with the one after it."""
    words = [part for word in _words(settings.get("addopts")) for part in word.split("=", 1)]
    return pairwise(words)


def _ignored_by(folder: Path) -> Iterator[str]:
    """Patterns, for paths from the folder."""
    for settings in _settings_in(folder):
        yield from (Path(path).as_posix() for flag, path in _options_in(settings) if flag in _IGNORING_FLAGS)
        for name in _words(settings.get("norecursedirs")):
            yield from (name, f"*/{name}")
    with suppress(OSError, SyntaxError, ValueError):
        for statement in ast.walk(ast.parse((folder / "conftest.py").read_bytes())):
            if isinstance(statement, ast.stmt) and ast.unparse(statement).startswith(_IGNORING_LISTS):
                texts = [node.value for node in ast.walk(statement) if isinstance(node, ast.Constant)]
                yield from (Path(text).as_posix() for text in texts if isinstance(text, str))


def _settings_in(folder: Path) -> Iterator[Mapping[str, Any]]:
    for name, section in _SECTIONS.items():
        with suppress(configparser.Error, KeyError, ValueError):
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            parser.read(folder / name, encoding="utf-8")
            yield parser[section]
    for name, keys in _TABLES.items():
        with suppress(OSError, KeyError, ValueError):
            table = tomllib.loads((folder / name).read_text(encoding="utf-8"))
            for key in keys:
                table = table[key]
            yield table.get("ini_options", table)


def _words(value: str | list[str] | None) -> list[str]:
    if not isinstance(value, str):
        return value or []
    try:
        return shlex.split(value)
    except ValueError:  # pytest refuses it too
        return []
