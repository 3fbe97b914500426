"""What a check may be given. Each reader takes what was written and its folder, and raises ValueError."""

import math
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_llmeval.core.text import shorten
from pytest_llmeval.files.cells import unpacked
from pytest_llmeval.files.fields import to_flag
from pytest_llmeval.files.template import as_text

Reader = Callable[[Any, Path], Any]
EMPTY = "its value is empty, so it would check nothing. Fill it in, or put this check on the cases that it is for"


def flag(given: Any, folder: Path) -> bool:
    return to_flag(given)


def true(given: Any, folder: Path) -> None:
    if given is not None and not to_flag(given):
        raise ValueError("it takes `true`. For the opposite, put `not_` before its name")


def text(given: Any, folder: Path) -> str:
    if isinstance(given, list | dict):
        raise ValueError("it takes one text")
    written = as_text(given)
    if not written:
        raise ValueError(EMPTY)
    return written


def texts(given: Any, folder: Path) -> list[str]:
    listed = unpacked(given)
    if not isinstance(listed, list):
        return [text(given, folder)]
    if not listed:
        raise ValueError(EMPTY)
    return [text(member, folder) for member in listed]


def number(given: Any, folder: Path) -> float:
    with suppress(ValueError):
        value = float(text(given, folder).replace(",", ""))
        if math.isfinite(value):
            return value
    raise ValueError(f"'{shorten(as_text(given), 40)}' is not a number")


def count(given: Any, folder: Path) -> int:
    value = number(given, folder)
    if value < 0 or not value.is_integer():
        raise ValueError(f"{value:g} is not a whole number from 0 up")
    return int(value)
