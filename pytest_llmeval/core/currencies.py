"""Currencies as they are written beside a number, and whether two ways to write one can mean the same."""

import re

_CODES = "USD|EUR|GBP|THB|JPY|CNY|RMB|INR|CHF|AUD|CAD|SGD|HKD|KRW|BRL|SEK|NOK|DKK|PLN|Rs|Rp|RM|kr|zł"
CURRENCY = rf"(?:[A-Z]{{0,2}}\$|[¢£¤¥฿₠-₿]|(?:{_CODES})\.?|บาท|円|元|원)"
AFTER_A_NUMBER = re.compile(rf" ?({CURRENCY}|(?i:dollars?|euros?|baht|yen|yuan|rupees?))(?![A-Za-z\d])")
_WRITTEN_AS = {
    "USD": "$ us$ dollar",
    "AUD": "$ a$ au$ dollar",
    "CAD": "$ c$ ca$ dollar",
    "SGD": "$ s$ sg$ dollar",
    "HKD": "$ hk$ dollar",
    "BRL": "r$",
    "EUR": "€ euro",
    "GBP": "£",
    "THB": "฿ บาท baht",
    "JPY": "¥ 円 yen",
    "CNY": "¥ 元 rmb yuan",
    "INR": "₹ rs rupee",
    "KRW": "₩ 원",
    "CHF": "",
    "PLN": "zł",
    **dict.fromkeys(("SEK", "NOK", "DKK"), "kr"),
}


def are_different(first: str, second: str) -> bool:
    """False where either is absent or unknown."""
    ours, theirs = _codes_of(first), _codes_of(second)
    return bool(ours and theirs and ours.isdisjoint(theirs))


def _codes_of(written: str) -> set[str]:
    word = written.lower().rstrip(".")
    forms = {word, word.removesuffix("s")}
    return {code for code, others in _WRITTEN_AS.items() if forms & {code.lower(), *others.split()}}
