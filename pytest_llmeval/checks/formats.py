"""The values of a JSON Schema's `format` that can be checked."""

import re
from functools import cache, partial
from typing import Any

from pytest_llmeval.core.errors import nearest

_ANY_VALUE = ("float", "double", "password", "binary", "enum")
"""OpenAPI's and Gemini's, which say how a value is stored and ask nothing of it."""
_BITS = {"int32": 32, "int64": 64}
_EMAIL = re.compile(r"""(?:[^\s@<>()\[\],;:".]+(?:\.[^\s@<>()\[\],;:".]+)*|"[^"]+")@(?:[\w-]+(?:\.[\w-]+)*|\[\S+\])""")


def require_known(name: object) -> None:
    known = checker().checkers
    if name not in known:
        raise ValueError(f"the format '{name}' cannot be checked. Use `pattern`. {nearest(str(name), known)}")


@cache
def checker() -> Any:
    """The newest draft's, whichever a schema names: an older one would only know fewer."""
    from jsonschema import Draft202012Validator, FormatChecker

    formats = FormatChecker(())
    formats.checkers = dict(Draft202012Validator.FORMAT_CHECKER.checkers)
    for name in _ANY_VALUE:
        formats.checks(name)(lambda value: True)
    for name, bits in _BITS.items():
        formats.checks(name)(partial(_fits, bits))
    for name in ("email", "idn-email"):  # jsonschema looks only for the @
        formats.checks(name)(_is_email)
    return formats


def _fits(bits: int, value: object) -> bool:
    return not isinstance(value, int | float) or -(2 ** (bits - 1)) <= value < 2 ** (bits - 1)


def _is_email(value: object) -> bool:
    return not isinstance(value, str) or bool(_EMAIL.fullmatch(value))
