"""What a check may be given. Each reader takes what was written and its folder, and raises ValueError."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pytest_llmeval.core.numerals import whole_number
from pytest_llmeval.core.text import shorten
from pytest_llmeval.files.cells import NULL, Formatted, Unquoted, Untyped, as_text, members_of
from pytest_llmeval.files.fields import to_flag
from pytest_llmeval.files.meaning import number_in
from pytest_llmeval.files.whole_columns import with_codes_as_text

Reader = Callable[[Any, Path], Any]
_BETWEEN_MEMBERS = re.compile(r"[;|\n、]|(?<!\d)[,，/]|[,，/](?!\d)|(?<=[ก-๎]) (?=[ก-๎])")
_WHOLE_AS_A_FLOAT = re.compile(r"(\d{3,})\.0")
_AROUND_A_MEMBER = " \"'“”-•*"
_WORDS_IN_A_MEMBER = 5
"""With more between its commas, a text is a sentence."""
EMPTY = "its value is empty, so it would check nothing. Fill it in, or put this check on the cases that it is for"


class Expected(float):
    stored: float
    """What a workbook holds, before it is rounded to be shown."""


_Kind = TypeVar("_Kind", bound=Expected)


class Percentage(Expected):
    """The number before the sign."""

    def __repr__(self) -> str:
        return f"{float(self)}%"


class Money(Expected):
    currency: str


class NoMembers(ValueError):
    """It was given an empty list."""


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
    listed = members_of(given)
    if not isinstance(listed, list):
        return [text(given, folder)]
    phrases = []
    for member in listed:  # a column of lists may stand among other phrases
        inner = members_of(member) if isinstance(member, Untyped | list) else member
        phrases += inner if isinstance(inner, list) else [member]
    if not phrases:
        raise NoMembers(EMPTY)
    return [text(phrase, folder) for phrase in phrases]


def choices(given: Any, folder: Path) -> list[str | None]:
    listed = members_of(given)
    if listed == []:
        raise NoMembers(EMPTY)
    return [_choice(each, folder) for each in (with_codes_as_text(listed) if isinstance(listed, list) else [given])]


def _choice(given: Any, folder: Path) -> str | None:
    """As text, which still knows whether it was written as a number."""
    if given is None or given is NULL:
        return None
    written = text(given, folder)
    if isinstance(given, Unquoted | Untyped):
        return given
    return written if isinstance(given, str) else Unquoted(written)


def other_reading(cell: Any) -> list[str]:
    """People type a list as `Acme, Globex`, and pandas saves the id 12345 as `12345.0` where its column has a gap."""
    if not isinstance(members_of(cell), str) or "://" in cell:
        return []
    if whole := _WHOLE_AS_A_FLOAT.fullmatch(cell):
        return [whole[1]]
    members = [member for part in _BETWEEN_MEMBERS.split(cell) if (member := part.strip(_AROUND_A_MEMBER))]
    are_short = all(len(member.split()) <= _WORDS_IN_A_MEMBER for member in members)
    return members if len(members) > 1 and are_short else []


def number(given: Any, folder: Path) -> float:
    written = given if isinstance(given, str) else as_text(given)
    value = number_in(written)
    if value is None:
        raise ValueError(f"'{shorten(as_text(given), 40)}' is not a number")
    read = whole_number(written)
    if read is None:
        return value
    if read.is_percentage:
        return _as_shown(Percentage, read.value, stored=value * 100)
    shown = (read.scaled or read.value) if isinstance(written, Formatted) else value
    if read.currency:
        money = _as_shown(Money, shown, stored=value)
        money.currency = read.currency
        return money
    return _as_shown(Expected, shown, stored=value) if isinstance(written, Formatted) else value


def _as_shown(kind: type[_Kind], shown: float, stored: float) -> _Kind:
    """A sheet's rounding is what its author saw, so that will do too. Brackets for a sign will not."""
    expected = kind(shown if abs(shown - stored) <= max(0.5, abs(stored) / 2) else stored)
    expected.stored = round(stored, 12)
    return expected


def share(given: Any, folder: Path) -> float:
    value = number(given, folder)
    return value / 100 if isinstance(value, Percentage) else value


def count(given: Any, folder: Path) -> int:
    value = number(given, folder)
    if value < 0 or value != int(value):
        raise ValueError(f"{value:g} is not a whole number from 0 up")
    return int(value)
