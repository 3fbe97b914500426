"""Reads the records and objects of libraries that are never imported here."""

import json
import math
import numbers
from collections.abc import Mapping
from typing import Any

from pytest_llmeval.core.text import encodable

_TEXT_PARTS = (None, "text", "output_text", "input_text")


def field_of(item: Any, *names: str) -> Any:
    """The first of these that it has, as a key or as an attribute."""
    if item is None or isinstance(item, str):
        return None
    for name in names:
        try:
            value = item.get(name) if isinstance(item, Mapping) else getattr(item, name, None)
        except Exception:  # a property may raise
            continue
        if value is not None and not callable(value):
            return value
    return None


def finite_number(value: Any) -> float | None:
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return float(value)
    return None


def as_json(value: Any) -> str:
    """Text stays as it is."""
    if isinstance(value, str):
        return encodable(value)
    return encodable(json.dumps(value, ensure_ascii=False, default=_as_plain_data))


def _as_plain_data(value: Any) -> Any:
    return value.model_dump(mode="json") if hasattr(value, "model_dump") else str(value)


def text_of(content: Any) -> str:
    """The words of a message's content, which may be a list of parts."""
    if content is None:
        return ""
    if not isinstance(content, list | tuple):
        return as_json(content)
    texts = []
    for part in content:
        if isinstance(part, str):
            texts.append(part)
        elif field_of(part, "type") in _TEXT_PARTS:
            texts.append(text_of(field_of(part, "text")))
    return "".join(texts)
