"""Fills `{{name}}` in a template. That takes one pass, so braces within a value stay text.

`fill` is for values that we name, as in a judge's prompt or a request's body. It knows only identifiers, leaves
whatever else is in braces as it is, and never runs Jinja. `render` is for a case's columns, which the user names.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from types import ModuleType
from typing import Any

from pytest_llmeval.core.errors import nearest
from pytest_llmeval.core.paths import follow, split_head
from pytest_llmeval.core.text import encodable, fold
from pytest_llmeval.files.cells import ABSENT, NULL, SHEET_ERROR, Joined, Unquoted, Untyped, as_text, typed, unpacked

# A column's name may be Thai, or hold spaces. Quotes and colons mark an example of JSON.
_PLACEHOLDER = re.compile(r"""\{\{\s*([^\s{}"':|][^{}"':|\n]*?)\s*\}\}""")
_BRACES = re.compile(r"\{\{.{1,500}?\}\}")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*(\..*)?")
_JINJA_SYNTAX = re.compile(r"\{%-?\s*(if|for|set|raw)\b|\{\{[^{}]*\|[^{}]*\}\}")


def placeholders_in(template: str) -> list[str]:
    """The names that `fill` can replace, in order, with any repeats."""
    return [name for name in _PLACEHOLDER.findall(template) if _IDENTIFIER.fullmatch(name)]


def fill(template: str, values: Mapping[str, str]) -> str:
    """A placeholder that has no value stays as it is."""

    def replace(placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        if name in values and _IDENTIFIER.fullmatch(name):
            return values[name]
        return placeholder[0]

    return _PLACEHOLDER.sub(replace, template)


def fill_json(template: Any, values: Mapping[str, Any]) -> Any:
    """Fills each text within parsed JSON, so that no value can change its structure.

    A placeholder that stands alone gives the value itself, which may be a list.
    """

    def fill_one(text: str) -> Any:
        alone = _PLACEHOLDER.fullmatch(text)
        if alone and _IDENTIFIER.fullmatch(alone[1]):
            return typed(values[alone[1]])
        return fill(text, {name: json_as_text(value) for name, value in values.items()})

    return _map_texts(template, fill_one)


def json_as_text(value: Any) -> str:
    """A value as it stands within a request's text."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    return json.dumps(typed(value), ensure_ascii=False)


def names_in(template: Any) -> Iterator[str]:
    """The columns that `render` would use, at any depth."""
    if isinstance(template, dict):
        for value in template.values():
            yield from names_in(value)
    elif isinstance(template, list):
        for member in template:
            yield from names_in(member)
    elif isinstance(template, str) and _has_logic(template):
        yield from _jinja().compiled(template).names
    elif isinstance(template, str):
        yield from _PLACEHOLDER.findall(template)


def is_one_placeholder(template: Any) -> bool:
    return isinstance(template, str) and bool(_PLACEHOLDER.fullmatch(template.strip()))


def render_text(template: str, values: Mapping[str, Any]) -> str:
    """Raises ValueError for a column that is not there."""
    if not _has_logic(template):
        return _PLACEHOLDER.sub(lambda placeholder: as_text(_column(placeholder[1], values)), template)
    rendered: str = _jinja().render(template, values)
    return encodable(rendered)


def render(template: Any, values: Mapping[str, Any]) -> Any:
    """Renders each text at any depth. A placeholder that stands alone gives the value itself, which may be a list."""

    def render_one(text: str) -> Any:
        alone = _PLACEHOLDER.fullmatch(text)
        if not alone:
            return render_text(text, values)
        value = _column(alone[1], values)
        return _standing_alone(value)

    return _map_texts(template, render_one)


@lru_cache(maxsize=1024)
def _has_logic(template: str) -> bool:
    """Double braces may also hold an example of JSON, which is no expression, or names nothing."""
    if _JINJA_SYNTAX.search(template):
        return True
    for braces in _BRACES.findall(template):
        with suppress(ValueError):
            if not _PLACEHOLDER.fullmatch(braces) and _jinja().compiled(braces).names:
                return True
    return False


def _standing_alone(value: Any) -> Any:
    """A space at one end of a cell is a slip, and one at both ends is meant."""
    if value is None:
        return NULL
    if not isinstance(value, str) or isinstance(value, Unquoted):
        return value
    text = as_text(value)
    if SHEET_ERROR.fullmatch(text):
        raise ValueError(f"its cell holds the formula error {text}. Fix or clear it")
    if not (text.startswith(" ") and text.endswith(" ") and text.strip()):
        text = text.strip()
    return type(value)(text) if isinstance(value, Untyped) else text


def _map_texts(template: Any, replace: Callable[[str], Any]) -> Any:
    """A copy in which each text that may hold a placeholder is replaced."""
    if isinstance(template, dict):
        return {key: _map_texts(value, replace) for key, value in template.items()}
    if isinstance(template, list):
        return [_map_texts(member, replace) for member in template]
    if isinstance(template, str) and "{" in template:
        return replace(template)
    return template


def _column(name: str, values: Mapping[str, Any]) -> Any:
    value = _look_up(name, values)
    if value is ABSENT:
        raise ValueError(f"this case has no '{name}'. Give it one, or put that part under `{{% if {name} %}}`")
    return value


def value_named(name: str, values: Mapping[str, Any]) -> Any:
    """What a placeholder of this name would be filled with, or None."""
    try:
        value = _look_up(name, values)
    except ValueError:
        return None
    return None if value is ABSENT else value


def _look_up(name: str, values: Mapping[str, Any]) -> Any:
    """By its exact name, by its name in another case, or by a path into it."""
    if values.get(name, ABSENT) is not ABSENT:
        return values[name]
    alike = [value for column, value in values.items() if fold(column) == fold(name)]
    if alike:
        return next((value for value in alike if value is not ABSENT), ABSENT)
    head, path = split_head(name)
    if head in values:
        root = values[head]
        return follow(root.members if isinstance(root, Joined) else unpacked(root), path, missing=ABSENT)
    raise ValueError(f"there is no column '{name}'. {nearest(name, values).rstrip('.')}")


def _jinja() -> ModuleType:
    """Few templates need it, and it is slow to import."""
    return import_module("pytest_llmeval.files.jinja")
