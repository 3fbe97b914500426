"""A column's value within Jinja: it acts by its type, and prints as it was written."""

import operator
import re
from typing import Any

from jinja2 import TemplateRuntimeError

from pytest_llmeval.core.currencies import CURRENCY
from pytest_llmeval.files.cells import NULL, ZERO_PADDED, Broken, Joined, Unquoted, Untyped, as_text, unpacked
from pytest_llmeval.files.meaning import meant, number_in, require_a_plain_amount

_ORDERINGS = ("lt", "le", "gt", "ge")
_OF_TWELVE_HOURS = re.compile(r"(?i)\d ?[ap]\.?m\b")
_AS_JSON_SPELLS_IT = re.compile(r"(?i)true|false|-?\d+(?:\.\d+)?(?:e[-+]\d+)?")
_VERSION = re.compile(r"\d+\.\d+")
_YEAR_FIRST = re.compile(r"\A(\d{4})[-./](\d\d?)[-./](\d\d?)(?:[T ]|\Z)")
_YEAR_OR_MORE = re.compile(r"\d{4}(?!\d)")
_DAY_OR_MONTH_FIRST = re.compile(r"\d\d?(?:[./-]\d\d?[./-]\d\d|\.?[ -][^\W\d]\S*[ -]\d\d)|[^\W\d]{3,9}\.? \d\d?, \d{4}")


def plain_value(value: Any) -> Any:
    """A table's text has a type only if JSON spells it that way. `12/26` and `+66812345678` are no numbers."""
    if isinstance(value, dict):
        return {key: plain_value(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [plain_value(member) for member in value]
    if not isinstance(value, Scalar):
        return value
    is_text = isinstance(value.cell, Untyped) and not _AS_JSON_SPELLS_IT.fullmatch(value.strip())
    return str(value) if is_text else meant(value.cell)


def of_column(value: Any) -> Any:
    """A list or a record that was saved into a cell can be looked into."""
    if isinstance(value, Broken):
        raise ValueError(value)
    content = value.members if isinstance(value, Joined) else unpacked(value)
    if isinstance(content, Untyped) and content.startswith("["):
        content = unpacked(content, even_one_number=True)
    if not isinstance(content, list | dict):
        return _acting_by_type(value)
    kind = WrittenList if isinstance(content, list) else WrittenRecord
    return kind(_acting_by_type(content), as_text(value))


def as_cell(value: Any) -> Any:
    """Where only a number, a date or a time makes sense, any file's text is read as a table's is."""
    return _acting_by_type(Untyped(value)) if type(value) is str else value


def _acting_by_type(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _acting_by_type(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_acting_by_type(member) for member in value]
    if value is None or isinstance(value, bool):  # a filter would spell these as Python does
        value = NULL if value is None else Unquoted(as_text(value))
    if isinstance(value, Unquoted | Untyped):
        scalar = Scalar(value)
        scalar.cell = value
        return scalar
    return value


class _Written:
    """Prints as the file spelled it."""

    def __init__(self, content: Any, written: str) -> None:
        super().__init__(content)  # type: ignore[call-arg]
        self._written = written

    def __str__(self) -> str:
        return self._written


class WrittenList(_Written, list[Any]):
    """It equals its own text too, since a list of one may have been written as that member."""

    def __eq__(self, other: object) -> bool:
        return str(self) == other if isinstance(other, str) else super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class WrittenRecord(_Written, dict[str, Any]):
    pass


class Lookup(dict[Any, Any]):
    """A mapping that a template writes out. A cell finds the key that it equals, be that text or a number."""

    def _key_for(self, wanted: Any) -> Any:
        if not isinstance(wanted, Scalar):
            return wanted
        return next((key for key in self if wanted == key), wanted)

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(self._key_for(key))

    def __contains__(self, key: Any) -> bool:
        return super().__contains__(self._key_for(key))

    def get(self, key: Any, default: Any = None) -> Any:
        return super().get(self._key_for(key), default)


class Scalar(str):
    """Text beside other text, and a number or a truth value beside one of those."""

    cell: Unquoted | Untyped

    def __bool__(self) -> bool:
        return bool(meant(self.cell, as_condition=True))

    def lower(self) -> str:
        """Jinja orders texts by this, and a number has to stay one."""
        return self if number_in(self.cell) is not None else super().lower()

    def __format__(self, layout: str) -> str:
        is_of_a_number = layout.endswith((*"defg%,", "_"))
        return format(self.as_number() if is_of_a_number else str(self), layout)

    def __index__(self) -> int:
        return operator.index(self.as_number())  # type: ignore[arg-type]

    def __float__(self) -> float:
        return float(self.as_number())

    def __round__(self, digits: int | None = None) -> float:
        return round(self.as_number(), digits)

    def __abs__(self) -> float:
        return abs(self.as_number())

    def __neg__(self) -> float:
        return -self.as_number()

    def as_number(self) -> float:
        try:
            if isinstance(truth := meant(self.cell), bool):
                return int(truth)
            value = number_in(self.cell)
        except ValueError as doubt:  # which the filters `int` and `float` would turn into 0
            raise TemplateRuntimeError(str(doubt)) from None
        if value is None:
            raise ValueError(f"'{self}' is not a number")
        return int(value) if value == int(value) else value

    def beside(self, other: Any) -> Any:
        if self.cell is NULL or other is None:
            return meant(self.cell)
        if isinstance(other, str) and other.lower() == str(self) and isinstance(meant(self.cell), bool):
            return other  # a workbook shows these in capitals
        if isinstance(plain_value(other), bool):
            return meant(self.cell, as_condition=True)
        is_number = isinstance(other, int | float) or (isinstance(other, Scalar) and number_in(other.cell) is not None)
        return self.as_number() if is_number and number_in(self.cell) is not None else str(self)

    __hash__ = str.__hash__


def _are_equal_only_as_text(first: Scalar, second: Scalar) -> bool:
    """Two of a table's cells may be amounts, or codes, or versions."""
    cells = (first.cell, second.cell)
    if not all(isinstance(cell, Untyped) for cell in cells):
        return False
    if str(first) == str(second) or any(map(ZERO_PADDED.match, cells)):
        return True
    if len({currency[0] for cell in cells if (currency := re.search(CURRENCY, cell))}) > 1:
        return True
    if all(map(_VERSION.fullmatch, cells)) and float(first) == float(second):
        raise ValueError(f"{first} and {second} are equal as numbers, and not as text. Add `| float` or `| string`")
    return False


def _in_order(first: str, second: str) -> tuple[str, str]:
    """With their numbers padded, so that 9:30 comes before 17:00, and a date's marks made alike."""
    for text, other in ((first, second), (second, first)):
        require_a_plain_amount(text)
        is_no_date = _YEAR_FIRST.match(other) and text.strip() and not _YEAR_OR_MORE.match(text)
        if is_no_date or _DAY_OR_MONTH_FIRST.match(text) or _OF_TWELVE_HOURS.search(text):
            raise ValueError(f"'{text}' cannot be put in order. Write dates and times as in 2026-01-31 17:00")
    return _padded(first), _padded(second)


def _padded(text: str) -> str:
    dated = _YEAR_FIRST.sub(r"\1-\2-\3 ", text).rstrip()
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), dated)


def _give_operator(name: str, is_reflected: bool = False) -> None:
    apply = getattr(operator, name)

    def method(self: Scalar, other: Any) -> Any:
        if is_reflected and name == "mod" and isinstance(other, str):
            return NotImplemented  # it fills in a format, as in '%.2f' % price
        if name in ("eq", "ne") and isinstance(other, Scalar) and _are_equal_only_as_text(self, other):
            return apply(str(self), str(other))
        ours = self.beside(other)
        theirs = other.beside(self) if isinstance(other, Scalar) else other
        if name == "mul" and isinstance(ours, str) and isinstance(theirs, int):
            raise ValueError(f"'{self}' is not a number")
        if name in _ORDERINGS and isinstance(ours, str) and isinstance(theirs, str):
            return apply(*_in_order(ours, theirs))
        return apply(theirs, ours) if is_reflected else apply(ours, theirs)

    setattr(Scalar, f"__r{name}__" if is_reflected else f"__{name}__", method)


for _name in ("eq", "ne", *_ORDERINGS):
    _give_operator(_name)


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow"):
    _give_operator(_name)
    _give_operator(_name, is_reflected=True)
