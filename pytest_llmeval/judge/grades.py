"""A label or a rating, in the spellings that judges give them."""

import re
from collections.abc import Sequence

from pytest_llmeval.core.errors import Unreadable
from pytest_llmeval.core.text import fold, shorten

_THAI_LABELS = {"ถูกต้อง": "correct", "ไม่ถูกต้อง": "incorrect", "ผ่าน": "pass", "ไม่ผ่าน": "fail", "เสมอ": "tie"}
_DECORATION = " \t\"'`*[]()."
_OUT_OF_TEN = re.compile(r"(\d+(?:\.\d+)?)(?: ?/ ?10)?")


def read_label(value: object, labels: Sequence[str]) -> str | None:
    if type(value) in (int, float):  # a step of a scale
        value = f"{value:g}"
    if not isinstance(value, str):
        return None
    word = fold(value).strip(_DECORATION).replace(" ", "_").replace("-", "_")
    word = _THAI_LABELS.get(word, word)
    for label in labels:
        if label.lower() == word:
            return label
    return None


def read_rating(value: object) -> float:
    if isinstance(value, str):
        written = _OUT_OF_TEN.fullmatch(value.lstrip(' "*[').rstrip(_DECORATION))
        if written:
            value = float(written[1])
    if isinstance(value, bool) or not isinstance(value, int | float) or not 1 <= value <= 10:
        raise Unreadable(f"{shorten(repr(value), 40)} is not a rating from 1 to 10")
    return float(value)
