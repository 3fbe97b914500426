"""Keeps private text out of a recorded reply.

What the replay will have anyway, in the request or the checks, becomes a pointer, and comes back exactly. The rest
becomes a stand-in of the same shape.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any

from pytest_llmeval.core.privacy import masked, masked_json
from pytest_llmeval.core.text import digest

_MASKS = re.compile(r"\[(?:redacted|email|phone|card|national id)\]")
_POINTER = re.compile(r"\[\[quoted ([0-9a-f]{12}) (\d+):(\d+)\]\]")
_LETTER_OR_ESCAPE = re.compile(r"\\u[0-9a-fA-F]{4}|\\.|[^\W\d_]|[^\x00-\x7f]")
_SHORTEST_WORD = 6
_SHORTEST_CODE = 3
LOST = "[masked]"
"""For a pointer whose text is gone."""


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from texts_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for member in value:
            yield from texts_in(member)


def private_in(value: Any) -> set[str]:
    """Each secret and personal datum, also as JSON spells it. A short word would be replaced in ordinary text too."""
    found = set()
    for text in _differences(value, masked_json(value)):
        is_code = len(text) >= _SHORTEST_CODE and any(map(str.isdigit, text))
        if is_code or len(text) >= _SHORTEST_WORD:
            found |= {text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]}
        if text.startswith("Bearer "):
            found.add(text.removeprefix("Bearer "))
    return found


def _differences(real: Any, hidden: Any) -> Iterator[str]:
    if real == hidden:
        return
    if isinstance(real, dict) and isinstance(hidden, dict):
        for key, inner in real.items():
            hidden_key = masked(key) if isinstance(key, str) else key
            yield from _differences(key, hidden_key)
            yield from _differences(inner, hidden[key] if key in hidden else masked_json(inner))
    elif isinstance(real, list | tuple) and isinstance(hidden, list):
        for member, hidden_member in zip(real, hidden, strict=True):
            yield from _differences(member, hidden_member)
    else:
        yield from _differences_in_text(str(real), str(hidden))


def _differences_in_text(real: str, hidden: str) -> list[str]:
    if real.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return list(_differences(json.loads(real), json.loads(hidden)))
    first, *kept = _MASKS.split(hidden)
    differences = []
    position = len(first)
    for number, piece in enumerate(kept, 1):
        end = len(real) - len(piece) if number == len(kept) else real.find(piece, position + 1)
        differences.append(real[position:end])
        position = end + len(piece)
    return differences


def stand_in(text: str) -> str:
    """Of the same shape, so that a number stays one, and what is cut to a length is cut at the same place."""

    def replacement(found: re.Match[str]) -> str:
        is_short_escape = len(found[0]) == 2
        return found[0] if is_short_escape else "x"

    return re.sub(r"\d", "9", _LETTER_OR_ESCAPE.sub(replacement, text))


def replaced(value: Any, texts: Collection[str], replacement: Callable[[str], str]) -> Any:
    """A copy, with each of the texts replaced wherever it stands."""
    if not texts:
        return value
    pattern = re.compile("|".join(map(_as_pattern, sorted(texts, key=len, reverse=True))))

    def replace(leaf: str | int) -> str | int:
        if isinstance(leaf, str):
            return pattern.sub(lambda found: replacement(found[0]), leaf)
        return int(stand_in(str(leaf))) if str(leaf) in texts else leaf

    return _mapped(value, replace)


def _as_pattern(text: str) -> str:
    return re.escape(text) if len(text) >= _SHORTEST_WORD else rf"(?<!\w){re.escape(text)}(?!\w)"


def _mapped(value: Any, change: Callable[[str | int], str | int]) -> Any:
    if isinstance(value, dict):
        return {_mapped(key, change): _mapped(inner, change) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_mapped(member, change) for member in value]
    return change(value) if isinstance(value, str | int) else value


class Quotable:
    """The texts that a replay will have too. A pointer's hash is salted, so that it confirms no guess."""

    def __init__(self, texts: Iterable[str], salt: str) -> None:
        self._texts = list(texts)
        self._salt = salt
        self._by_name: dict[str, str] = {}

    def _name_of(self, text: str) -> str:
        name = digest(self._salt, text, length=12)
        self._by_name[name] = text
        return name

    def _named(self, name: str) -> str | None:
        """A long conversation has many texts, so they are hashed only as far as need be."""
        if name in self._by_name:
            return self._by_name[name]
        return next((text for text in self._texts if self._name_of(text) == name), None)

    def pointer_to(self, quoted: str) -> str | None:
        for text in self._texts:
            start = text.find(quoted)
            if start >= 0:
                return f"[[quoted {self._name_of(text)} {start}:{start + len(quoted)}]]"
        return None

    def restored(self, value: Any) -> Any:
        def quotation(pointer: re.Match[str]) -> str:
            name, start, end = pointer.groups()
            text = self._named(name)
            return LOST if text is None else text[int(start) : int(end)]

        return _mapped(value, lambda leaf: _POINTER.sub(quotation, leaf) if isinstance(leaf, str) else leaf)
