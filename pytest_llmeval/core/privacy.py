"""Masks secrets and personal data in what is to be committed. Masking twice changes nothing more.

Each pattern is bounded, or starts only where its run of characters does, so the time is linear in the text.
"""

import json
import re
from functools import lru_cache
from typing import Any

from pytest_llmeval.core.secrets import redact, redact_error

_SECRET = "[redacted]"

# Narrower than the name of a secret header: in an answer, `key`, `code` and `tokens` are ordinary fields.
_SECRET_NAME = (
    r"token|secret|passw(?:or)?d|passphrase|passcode|authorization|credentials?|cookies?|jwt|session[_-]?id"
    r"|(?:api|access|secret|private|auth|subscription|license|signing|encryption)[_ -]?key"
    r"|(?<![a-z])(?:auth|pwd|pin|otp|cvv|cvc)"
)
_SECRET_KEY = re.compile(rf"(?:{_SECRET_NAME})$", re.IGNORECASE)
_PERSONAL_KEY = re.compile(
    r"(?:phone|mobile|(?<![a-z])tel|(?:national|citizen|thai)[_ -]?id|card[_ -]?(?:number|no))(?:[_ -]?number)?$",
    re.IGNORECASE,
)
# These name ordinary things too, so the value has to look made by a machine.
_SESSION_KEY = re.compile(r"(?:session|sid|key|signature|nonce)$", re.IGNORECASE)
_OPAQUE = re.compile(r"(?=\D*\d)(?=[^A-Za-z]*[A-Za-z])[\w+/=.-]{16,}", re.ASCII)
_LONG_NUMBER = re.compile(r"[+(]?\d[\d ().-]{6,}")
_SECRETS_BY_PLACE = (
    # JSON and Python, also with escaped quotes
    re.compile(rf"""((?:{_SECRET_NAME})\\*["']?\s?[:=]\s?\\*")(?:[^"\\\n]|\\[^"\\\n])+""", re.IGNORECASE),
    re.compile(rf"""((?:{_SECRET_NAME})["']?\s?[:=]\s?')[^'\n]+""", re.IGNORECASE),
    re.compile(r"(\bBearer )[\w.~+/=-]{16,}", re.IGNORECASE | re.ASCII),
    # Without quotes it may be prose, so the value must have a digit.
    re.compile(
        rf"""((?:{_SECRET_NAME})(?: ?[:=] ?| is ))(?=[!-~]{{0,40}}\d)[\w!#$%*+./=@^~-]{{5,}}\w""", re.IGNORECASE
    ),
)
"""In each, the first group is what marks the value after it as a secret."""
_TOKEN = re.compile(
    r"(?<![\w-])(?:"
    r"(?:[spr]k|gh[pousr]|github_pat|glpat|xox[a-z]|hf|gsk|xai|pplx|tvly|whsec|npm|tok)[_-](?=[\w-]{0,60}[\dA-Z])[\w-]{12,}"
    r"|(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|eyJ[\w-]{5,}\.[\w-]{2,}\.[\w-]*"
    r")|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s\\+/=]*(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?",
    re.ASCII,
)
_WEBHOOK = re.compile(r"(?i)(https?://[\w./:-]{0,100}hook[\w.-]{0,40}/)(?=[\w/@-]{0,200}\d)[\w/@-]{16,}")
"""Whoever has such an address can post to it."""
_EMAIL = re.compile(r"(?<![\w.%+-])[\w.%+-]+(?:@|%40)(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}", re.IGNORECASE | re.ASCII)

# Thai puts no space before a number, so only Latin letters and digits can make it a part of something else.
_START = r"(?<![A-Za-z\d])(?<!\d\.)"
_END = r"(?![A-Za-z\d]|\.\d)"
_THAI_ID = re.compile(rf"{_START}\d([ -]?)\d{{4}}\1\d{{5}}\1\d\d\1\d{_END}")
_NAMES_AN_ID = re.compile(r"\bid\b|_id|บัตร|ประชาชน|ประจำตัว", re.IGNORECASE | re.ASCII)
_CARD = re.compile(rf"{_START}[2-6]\d{{3}}([ -]?)(?:\d{{4}}\1\d{{4}}\1\d{{4}}(?:\d{{3}})?|\d{{6}}\1\d{{4,5}}){_END}")
_PHONE = re.compile(
    rf"{_START}(?:"
    r"\+\d(?:[ -]?\(?\d\)?){8,14}"
    r"|(?:1[ -])?(?:\(\d{3}\) ?\d{3}[ .-]|\d{3}-\d{3}-|\d{3}\.\d{3}\.)\d{4}|[2-9]\d\d \d{3} \d{4}"
    r"|(?<!\d[,-])\(?[0๐][1-9๑-๙](?:\d{0,3}\)?[ -]?\d{3,4}[ -]?\d{4}|\d{3} \d{3} ?\d{3}|(?:[ .]\d\d){4})"
    r"|[0๐] \d{4} \d{4}"
    rf"){_END}"
)

# Most text has nothing to mask, which these tell at a fraction of the cost.
_SIGNS_OF_A_SECRET = ("=", "://", "%3d", "bearer ", "basic ")
_SIGNS_OF_A_TOKEN = ("_", "-", "AKIA", "ASIA", "AIza", "ya29.", "eyJ")
_BEFORE_A_VALUE = re.compile(r"[:=]| is ")
_MANY_DIGITS = re.compile(r"\d(?:[ ().-]{0,2}\d){8}")


def masked(text: str) -> str:
    """Text that is JSON stays JSON."""
    if text.startswith(("{", "[")):
        try:
            value = json.loads(text)
            hidden = masked_json(value)
        except (ValueError, RecursionError):
            return _masked_prose(text)
        if hidden != value:
            return json.dumps(hidden, ensure_ascii=False)
        return text
    return _masked_prose(text)


def masked_json(value: Any) -> Any:
    """A copy of the same shape, in which a number that is private has become text."""
    return _masked_value(value, is_secret=False)


def _masked_value(value: Any, is_secret: bool) -> Any:
    if isinstance(value, dict):
        return {_masked_key(key): _masked_field(str(key), inner, is_secret) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_masked_value(inner, is_secret) for inner in value]
    if isinstance(value, bool) or not isinstance(value, str | int) or value == "":
        return value
    if is_secret:
        return _SECRET
    hidden = masked(str(value))
    return value if hidden == str(value) else hidden


def _masked_key(key: object) -> object:
    return _masked_prose(key) if isinstance(key, str) else key


def _masked_field(key: str, value: Any, is_secret: bool) -> Any:
    hidden = _masked_value(value, is_secret or bool(_SECRET_KEY.search(key)))
    if isinstance(hidden, str) and _SESSION_KEY.search(key) and _OPAQUE.fullmatch(hidden):
        return _SECRET
    if isinstance(hidden, str | int) and _PERSONAL_KEY.search(key) and _LONG_NUMBER.fullmatch(str(hidden)):
        return _SECRET
    return hidden


def _masked_prose(text: str) -> str:
    return _masked_by_patterns(redact(text))


@lru_cache(maxsize=4096)  # passages, prompts and the keys of JSON come again and again
def _masked_by_patterns(text: str) -> str:
    lower = text.lower()
    if any(sign in lower for sign in _SIGNS_OF_A_SECRET):
        text = redact_error(text)
    if any(sign in text for sign in _SIGNS_OF_A_TOKEN):
        text = _TOKEN.sub(_SECRET, text)
    if "hook" in lower:
        text = _WEBHOOK.sub(rf"\1{_SECRET}", text)
    if "@" in text or "%40" in text:
        text = _EMAIL.sub("[email]", text)
    if "bearer " in lower or _names_a_secret(lower):
        for pattern in _SECRETS_BY_PLACE:
            text = pattern.sub(rf"\1{_SECRET}", text)
    if _MANY_DIGITS.search(text):
        text = _CARD.sub(_masked_card, text)
        text = _THAI_ID.sub(_masked_thai_id, text)
        text = _PHONE.sub("[phone]", text)
    return text


def _names_a_secret(lower: str) -> bool:
    for found in _BEFORE_A_VALUE.finditer(lower):
        name = lower[max(found.start() - 40, 0) : found.start()].rstrip("\\\"' \t\n")
        if _SECRET_KEY.search(name[-20:]):
            return True
    return False


def _digits_of(found: re.Match[str]) -> list[int]:
    return [int(character) for character in found[0] if character.isdigit()]


def _masked_card(found: re.Match[str]) -> str:
    """Luhn's check digit tells it from other long numbers."""
    total = 0
    for place, digit in enumerate(reversed(_digits_of(found))):
        total += sum(divmod(digit * 2, 10)) if place % 2 else digit
    return "[card]" if total % 10 == 0 else found[0]


def _masked_thai_id(found: re.Match[str]) -> str:
    """Its grouping, its check digit or the words before it tell it from other numbers of 13 digits."""
    *digits, check = _digits_of(found)
    total = sum(digit * (13 - place) for place, digit in enumerate(digits))
    is_named = _NAMES_AN_ID.search(found.string, max(found.start() - 30, 0), found.start())
    if found[1] or (11 - total % 11) % 10 == check or is_named:
        return "[national id]"
    return found[0]
