"""Splits text into words and numbers, with each number in one spelling: `twenty-five`, `25th` and `25.0` are `25`."""

import re
import unicodedata
from decimal import Decimal

from pytest_llmeval.core.text import UNSPACED, fold

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
# These also spell other things ("second", สามารถ), so they can vouch for a number, and never state one.
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_THAI_UNITS = "หนึ่ง สอง สาม สี่ ห้า หก เจ็ด แปด เก้า สิบ".split()
_SCALES = {
    "hundred": 100,
    "thousand": 1000,
    "million": 10**6,
    "billion": 10**9,
    "หมื่น": 10**4,
    "แสน": 10**5,
    "ล้าน": 10**6,
}
_BUDDHIST_ERA = 543


def _number_words() -> dict[str, int]:
    values = {word: value for value, word in enumerate(_UNITS)}
    for tens, tens_word in enumerate(_TENS, 2):
        values[tens_word] = 10 * tens
        for units in range(1, 10):
            values[f"{tens_word}-{_UNITS[units]}"] = 10 * tens + units
            values[f"{tens_word} {_UNITS[units]}"] = 10 * tens + units
    return values


_NUMBER_WORDS = _number_words()
_NUMBER_WORD = re.compile(rf"\b({'|'.join(sorted(_NUMBER_WORDS, key=len, reverse=True))})\b")
_NUMBER = r"(?:(?<![^\s(])-)?\d+(?:,\d{3}(?!\d))*(?:\.\d+)?"
_TIME = re.compile(r"(?<![\d.:])(\d\d?)(?=:\d\d\b|(?:\.\d\d)? ?[ap]\.?m\b)(?:[:.](\d\d))?(?: ?([ap])\.?m\b)?")
_TOKEN = re.compile(rf"({_NUMBER})(?:(?:st|nd|rd|th)\b| ?({'|'.join(_SCALES)}))?|([{UNSPACED}]+|[^\W\d_{UNSPACED}]+)")
_YEAR = re.compile(r"[12]\d{3}")
_ACCENTS = re.compile("[\u0300-\u036f]")


def tokens(text: str) -> list[str]:
    plain = _ACCENTS.sub("", unicodedata.normalize("NFD", fold(text))).replace("−", "-")
    plain = _NUMBER_WORD.sub(lambda word: str(_NUMBER_WORDS[word[0]]), plain)
    plain = _TIME.sub(_on_the_clock, plain)
    return [word or _number(digits, scale) for digits, scale, word in _TOKEN.findall(plain)]


def vouched_for(text: str) -> set[str]:
    """Every number that it can be taken to give. A year is given in both the common and the Buddhist era."""
    found = set(tokens(text))
    years = [int(token) for token in found if _YEAR.fullmatch(token)]
    for year in years:
        found.add(str(year + _BUDDHIST_ERA))
        found.add(str(year - _BUDDHIST_ERA))
    folded = fold(text)
    for value, (ordinal, thai) in enumerate(zip(_ORDINALS, _THAI_UNITS, strict=True), 1):
        if ordinal in folded or thai in folded:
            found.add(str(value))
    return found


def opens_with_number_word(text: str) -> bool:
    return bool(_NUMBER_WORD.match(fold(text)))


def _number(digits: str, scale: str) -> str:
    value = Decimal(digits.replace(",", "")) * _SCALES.get(scale, 1)
    return f"{value.normalize():f}"


def _on_the_clock(time: re.Match[str]) -> str:
    """`5 pm` and `17:00` are both `17 oclock`."""
    hour = int(time[1])
    minutes = time[2] or "00"
    if time[3] == "a":
        hour = hour % 12
    elif time[3] == "p":
        hour = hour % 12 + 12
    if minutes == "00":
        return f"{hour} oclock"
    return f"{hour}:{minutes} oclock"
