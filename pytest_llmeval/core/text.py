"""Comparing, hashing and shortening text, with Thai in mind."""

import hashlib
import json
import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
# Unicode normalisation does not join nikhahit + sara aa, nor move a tone mark typed between them.
_SPLIT_SARA_AM = re.compile("\u0e4d([\u0e48-\u0e4b]?)\u0e32")
_TONE_BEFORE_ITS_VOWEL = re.compile("([\u0e48-\u0e4c])([\u0e31\u0e34-\u0e37\u0e47])")
_TONE_AFTER_SARA_AM = re.compile("(\u0e33)([\u0e48-\u0e4b])")
UNSPACED = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e80-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
"""The letters of scripts that put no space between words, for a character class."""
_TYPOGRAPHY = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛ʼ′‹›＇", "'"),
        **dict.fromkeys("“”„‟″«»＂", '"'),
        **dict.fromkeys("‐‑‒–—―−﹣－", "-"),
        **dict.fromkeys("\u00a0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B))), " "),
        "…": "...",
        "\u00b5": "\u03bc",  # the micro sign, and the Greek letter
    }
)
_SPACED_QUOTATION = re.compile(r"(?<!\w)«\s([^«»]{1,2000})\s»")  # as in French
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{0,2000}\)")
_MARKDOWN = re.compile(
    r"(?P<mask>(?<![*A-Za-z\d.+-])[A-Za-z\d.+-]{1,60}\*{2,}(?=[A-Za-z\d@]))"  # as in 081***5678, which is no emphasis
    r"|\\(?=[$%&#_.!-])"  # an escape
    r"|```\w*|`|\*\*|(?<!\d)\*|\*(?!\d)|~~|(?<![\w\\])_{1,3}|(?<!\\)_{1,3}\b"  # code and emphasis
    r"|^ {0,8}(?:#{1,6}|>|[-+]|\d+\.) +",  # what starts a heading, a quotation or an item
    re.MULTILINE,
)
_FORMULA = re.compile(r"[\t\r]|\s*[-=+@]")
_RUNNER_COMMAND = re.compile(r"((?<!\S):(?=:[\w-]+.*::)|#(?=#(?:vso|teamcity)?\[))")
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def normalize(text: str) -> str:
    """The form in which texts that look the same compare equal. Tone marks are kept."""
    return " ".join((text if text.isascii() else _composed(text)).split())


def _composed(text: str) -> str:
    return _SPLIT_SARA_AM.sub("\\1\u0e33", unicodedata.normalize("NFC", _INVISIBLE.sub("", text)))


def without_typography(text: str) -> str:
    """With the quotes, dashes and spaces of a plain keyboard. Line breaks stay."""
    if text.isascii():
        return text
    plain = _SPACED_QUOTATION.sub(r"«\1»", _composed(text)).translate(_TYPOGRAPHY)
    return _as_thai_is_spelled(plain)


def _as_thai_is_spelled(text: str) -> str:
    """Each of these is typed in two ways, which look the same."""
    for misplaced in (_TONE_BEFORE_ITS_VOWEL, _TONE_AFTER_SARA_AM):
        text = misplaced.sub(r"\2\1", text)
    return text.replace(" ๆ", "ๆ").replace("เเ", "แ")


def without_link_addresses(text: str) -> str:
    return _LINK.sub(r"\1", text)


def without_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\g<mask>", without_link_addresses(text)).strip()


def caseless(text: str) -> str:
    """Unicode folds Turkish İ to an i with a second dot, which nobody types."""
    return text.replace("İ", "i").casefold()


def fold(text: str) -> str:
    return normalize(text).casefold()


@lru_cache(maxsize=1024)
def keyword(text: str) -> str:
    """The form in which `Fees`, `fees.` and their full-width spelling are one tag."""
    return unicodedata.normalize("NFKC", fold(text)).rstrip(".")


def is_letter(character: str) -> bool:
    """Letters, digits and combining marks. The regular expression `\\w` leaves out Thai vowels and tones."""
    return unicodedata.category(character)[0] in "LMN"


def words_only(text: str) -> str:
    """Folded text with each run of punctuation and space reduced to one space."""
    spaced = "".join(character if is_letter(character) else " " for character in fold(text))
    return " ".join(spaced.split())


def trigrams(text: str) -> set[str]:
    """A measure of overlap that needs no word boundaries."""
    folded = fold(text)
    return {folded[start : start + 3] for start in range(len(folded) - 2)}


def is_thai(character: str) -> bool:
    return "\u0e01" <= character <= "\u0e5b"


def encodable(text: str) -> str:
    """Replace lone surrogates, which JSON can carry and UTF-8 cannot."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def printable(text: str) -> str:
    """Spell out control characters, so that text cannot drive a terminal or break XML."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def for_log(text: str) -> str:
    """Also breaks up what a CI runner would obey: `::error::` at the start of a line, and `##[error]` anywhere."""
    return _RUNNER_COMMAND.sub("\\1 ", printable(text))


def as_cell(value: object) -> str:
    """Text for a CSV cell, with an apostrophe before anything that a spreadsheet would run as a formula."""
    if value is None:
        return ""
    if not isinstance(value, str):
        return str(value)
    return f"'{value}" if _FORMULA.match(value) else value


def from_cell(text: str) -> str:
    """Undoes `as_cell`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def shorten(text: str, width: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"


def number(value: float | None, sign: str = "") -> str:
    """As many digits as a figure of its size deserves."""
    if value is None or math.isnan(value):
        return "-"
    if abs(value) <= 1e-12:  # what is left of zero after rounding errors
        value = 0.0
    return f"{value:{sign}.{_decimals_for(abs(value))}f}"


def _decimals_for(size: float) -> int:
    if size >= 100:
        return 0
    if size >= 10:
        return 1
    if size >= 0.1 or size == 0:
        return 2
    if size >= 0.01:
        return 3
    return 5


def plural(count: int, noun: str) -> str:
    ending = "" if count == 1 else "s"
    return f"{count:,} {noun}{ending}"


_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=str).encode


def digest(*parts: object, length: int = 16) -> str:
    """A hash of JSON-like values that is the same in every process."""
    return hashlib.sha256(_canonical(parts).encode()).hexdigest()[:length]


class _Wording(NamedTuple):
    numbers: list[str]
    trigrams: set[str]


@lru_cache(maxsize=10_000)
def _wording(text: str) -> _Wording:
    return _Wording(re.findall(r"\d+", text), trigrams(words_only(text)))


def is_near_duplicate(text: str, others: Iterable[str]) -> bool:
    """Nearly the same wording, with the same numbers."""
    wording = _wording(text)
    for other in map(_wording, others):
        if other.numbers != wording.numbers:
            continue
        if len(wording.trigrams & other.trigrams) >= 0.9 * len(wording.trigrams | other.trigrams):
            return True
    return False
