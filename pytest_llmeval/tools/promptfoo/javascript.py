"""How JavaScript prints, tests and compares the values that JSON has."""

import json
from typing import Any

from pytest_llmeval.tools.promptfoo.files import NotCarried

SPACES = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))
_LARGEST_EXACT = 2**53
_SMALLEST_PLAIN = 1e-4
"""Below this, Python writes an exponent and JavaScript may not."""


def trimmed(text: str) -> str:
    return text.strip(SPACES)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_truthy(value: Any) -> bool:
    return isinstance(value, list | dict) or bool(value)


def as_json(value: Any) -> Any:
    """JavaScript has one type of number, so 2.0 is 2."""
    if isinstance(value, dict):
        return {key: as_json(member) for key, member in value.items()}
    if isinstance(value, list):
        return [as_json(member) for member in value]
    if value is None or isinstance(value, str | bool):
        return value
    if not is_number(value):
        raise NotCarried(f"promptfoo does not read {value} as text. Put it in quotes")
    if value and not _SMALLEST_PLAIN <= abs(value) <= _LARGEST_EXACT:
        raise NotCarried(f"JavaScript may write the number {value} in another way. Put it in quotes")
    return int(value) if value == int(value) else value


def stringified(value: Any) -> str:
    _require_kept_order(value)
    return json.dumps(as_json(value), ensure_ascii=False, separators=(",", ":"))


def _require_kept_order(value: Any) -> None:
    if isinstance(value, dict):
        if any(key.isdecimal() for key in value):
            raise NotCarried("JavaScript reorders keys that are numbers")
        value = list(value.values())
    if isinstance(value, list):
        for member in value:
            _require_kept_order(member)


def printed(value: Any) -> str:
    """As within a template, where null is nothing."""
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return ",".join(map(printed, value))
    if isinstance(value, dict):
        return "[object Object]"
    return stringified(value)


def parsed_json(text: str) -> Any:
    """Raises ValueError."""
    return json.loads(text, parse_constant=_refuse)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")
