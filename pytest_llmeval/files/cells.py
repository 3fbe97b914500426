"""What one cell can hold besides plain text."""

import ast
import json
import math
import re
import warnings
from contextlib import suppress
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import encodable, shorten

MAX_CELL_CHARACTERS = 5_000_000
_TEXT_KEYS = ("text", "content", "page_content", "answer", "passage")
_OTHER_TEXT_KEYS = ("aliases", "value", "completion", "data")
SHEET_ERROR = re.compile(r"#[¡¿]?[A-ZÀ-ÞА-Я]{2,}(?:/0)?[!?]|#(?:N/[ADB]|NV|Н/Д|GETTING_DATA)")
"""What a spreadsheet shows for a formula that failed, in its user's language."""
ZERO_PADDED = re.compile(r"0\d")
_LIST_OF_NUMBERS = re.compile(r"\[[-\d.\s,]+\]")

_OPENS_A_LIST_OR_RECORD = re.compile(r"""\s*(array\()?(\[\s*(["'{\[\]]|np\.str_\()|\{\s*["'])""")
_TOKEN = re.compile(
    r"""(?P<text>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")|(?P<wrapper>array\(|np\.\w+\(|,\s*dtype=[^)]*\)|\))"""
    r"|(?P<word>[-\w.+]+)|\S",
    re.DOTALL,
)
_UNQUOTED_LIST = re.compile(r"\[[^\[\],]*,[^\[\]]*\]")
_QUOTED = r"""(?:'[^']*'|"[^"]*")"""
_TUPLE_OR_SET = re.compile(rf"\({_QUOTED},(?: {_QUOTED},?)*\)|\{{{_QUOTED}(?:, {_QUOTED})*\}}")
_PARSING_ERRORS = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


class Broken(str):
    """Why a cell has no value. That is an error only if the cell is used."""


class NoValue(ConfigError, ValueError):
    """A broken cell is used. Whoever knows its row catches this as a ValueError, and adds that."""


class Unnamed(str):
    """Stands for a column without a name, which no field or template can use."""


class Unquoted(str):
    """A number or a truth value that is kept as text, so that `0812` and `1.10` keep their spelling."""


class Formatted(Unquoted):
    """A workbook's number as the sheet shows it, such as `$1,200.00`."""

    number: float


class Untyped(str):
    """A text cell of a table that could be more than text. It takes a type only where one is needed."""


class Undecided(Untyped):
    """The same, in a file where a comma may mark decimals."""


class Verb(Untyped):
    """In a column of one Thai verb and its negation. That is how Thai says yes and no."""


class Joined(str):
    """Passages or the like, which read as one text, and which a template can still go through one by one."""

    members: list[Any]

    @classmethod
    def of(cls, text: str, members: list[Any]) -> "Joined":
        joined = cls(text)
        joined.members = members
        return joined


NULL = Unquoted("")
"""A null, where it fills a placeholder that stands alone."""
ABSENT = object()
"""To a template, a column that only other cases have."""


def is_blank(value: Any) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


def is_textual(value: Any) -> bool:
    """Text, or a record that is plainly about one text."""
    if isinstance(value, dict):
        return any(key in value for key in _TEXT_KEYS)
    return isinstance(value, str)


def has_text(value: Any) -> bool:
    """Whether `to_text` can read it. Any other record is data."""
    if isinstance(value, dict):
        keys = [key for key in (*_TEXT_KEYS, *_OTHER_TEXT_KEYS) if key in value]
        return bool(keys) and has_text(value[keys[0]])
    return not isinstance(value, list) or all(map(has_text, value))


def to_text(value: Any) -> str:
    """A record gives its text, and a list gives its distinct texts, with slashes between them."""
    if isinstance(value, Broken):
        raise NoValue(value)
    if isinstance(value, dict):
        for key in (*_TEXT_KEYS, *_OTHER_TEXT_KEYS):
            if key in value:
                return to_text(value[key])
        raise ValueError("it should be text, or a record with a `text` field")
    if isinstance(value, list):
        return " / ".join(distinct_texts(value))
    if value is None:
        return ""
    text = json.dumps(value) if isinstance(value, bool) else str(value)
    if len(text) > MAX_CELL_CHARACTERS:
        raise ValueError(f"it is over the limit of {MAX_CELL_CHARACTERS:,} characters")
    return encodable(text.strip().strip("\ufeff\u200b").strip())


def distinct_texts(values: list[Any]) -> list[str]:
    """In order, without the empty ones."""
    texts = dict.fromkeys(map(to_text, values))
    texts.pop("", None)
    return list(texts)


def typed(value: Any) -> Any:
    """With the types that the file gave it, for what is data and not prose."""
    if isinstance(value, dict):
        return {key: typed(member) for key, member in value.items()}
    if isinstance(value, list):
        return [typed(member) for member in value]
    if value is NULL:
        return None
    if isinstance(value, Formatted) and not ZERO_PADDED.match(value):
        return value.number
    if isinstance(value, Unquoted):
        return _number_or_text(value)
    return str(value) if isinstance(value, Untyped | Joined) else value


def as_text(value: Any) -> str:
    """A cell as it stands within a prompt. Raises ValueError for one that is broken."""
    if isinstance(value, Broken):
        raise NoValue(value)
    if isinstance(value, str):
        return encodable(str(value))
    if value is None:
        return ""
    return encodable(_as_json(value))


def _as_json(value: Any) -> str:
    """As `json.dumps` would, but that 19.90 keeps its zero."""
    if isinstance(value, dict):
        members = [f"{_as_json(str(key))}: {_as_json(member)}" for key, member in value.items()]
        return "{" + ", ".join(members) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_as_json, value)) + "]"
    if type(value) is Unquoted and isinstance(typed(value), float):
        return value
    return json.dumps(typed(value), ensure_ascii=False, default=str)


def _number_or_text(value: str) -> int | float | str:
    try:
        parsed = json.loads(value.lower())
    except ValueError:
        return str(value)
    if isinstance(parsed, int):  # true and false among them
        return parsed
    if isinstance(parsed, float) and math.isfinite(parsed):
        return parsed
    return str(value)


def unpacked(value: Any, even_one_number: bool = False) -> Any:
    """A list or record that was saved into one cell, as JSON, or as Python or NumPy prints it."""
    if isinstance(value, Untyped) and _LIST_OF_NUMBERS.fullmatch(value) and ("," in value or even_one_number):
        return _parse(value) or value  # `[1]` may as well be a citation
    if not isinstance(value, str) or not _OPENS_A_LIST_OR_RECORD.match(value) or value.rstrip()[-1] not in "]})":
        return value
    parsed = _parse(value.strip())
    if isinstance(parsed, list) and ... in parsed:
        raise ValueError("NumPy cut this list short with '...' when it was saved. Save it as JSON or Parquet")
    return parsed if isinstance(parsed, list | dict) else value


def members_of(given: Any) -> Any:
    """A list, if it is one or a cell holds one. `[a, b]` may be one, or a text, and raises ValueError."""
    if given == "set()":
        return []
    is_printed_by_python = isinstance(given, str) and _TUPLE_OR_SET.fullmatch(given)
    listed = unpacked(f"[{given[1:-1]}]" if is_printed_by_python else given)
    if isinstance(listed, Untyped) and _UNQUOTED_LIST.fullmatch(listed.strip()):
        raise ValueError(f"""'{shorten(listed, 40)}' may be a list or one phrase. Write it as JSON: ["a", "b"]""")
    return listed


def _parse(text: str) -> Any:
    """None if it is neither JSON nor Python."""
    with suppress(*_PARSING_ERRORS):
        return json.loads(text, parse_float=with_its_spelling)
    with suppress(*_PARSING_ERRORS), warnings.catch_warnings(action="ignore"):  # it warns of an unknown escape
        return ast.literal_eval(_as_python(text))
    return None


def with_its_spelling(written: str) -> float | Unquoted:
    number = float(written)
    return number if repr(number) == written or not math.isfinite(number) else Unquoted(written)


def _as_python(text: str) -> str:
    """NumPy leaves out the commas, and Python would then glue neighbouring strings together."""
    tokens: list[str] = []
    follows_a_value = False
    for match in _TOKEN.finditer(text):
        if match["wrapper"]:
            continue
        token = match[0]
        is_value = bool(match["text"] or match["word"])
        if follows_a_value and (is_value or token in "[{"):
            tokens.append(",")
        tokens.append("None" if token == "nan" else token)
        follows_a_value = is_value or token in "]}"
    return "".join(tokens)


def as_stored(value: Any) -> Any:
    """A typed value as a JSON file's is read: numbers and dates are text, and NaN is an empty cell."""
    if isinstance(value, dict):
        return {str(key): as_stored(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [as_stored(member) for member in value]
    if value is None or value != value:  # only NaN differs from itself
        return None
    if isinstance(value, str | bool):
        return value
    if isinstance(value, int | float):
        return Unquoted(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value)
