"""Whether a checkout's own settings tell pytest to pass a file over. They are read, and none of its code is run."""

import ast
import configparser
import shlex
import tomllib
from collections.abc import Iterator, Mapping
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


def _ignored_by(folder: Path) -> Iterator[str]:
    """Patterns, for paths from the folder."""
    for settings in _settings_in(folder):
        words = [part for word in _words(settings.get("addopts")) for part in word.split("=", 1)]
        yield from (Path(path).as_posix() for flag, path in pairwise(words) if flag in _IGNORING_FLAGS)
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
