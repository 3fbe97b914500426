"""Currencies as they are written beside a number, and whether two ways to write one can mean the same."""

import re

_CODES = "USD|EUR|GBP|THB|JPY|CNY|RMB|INR|CHF|AUD|CAD|SGD|HKD|KRW|BRL|SEK|NOK|DKK|PLN|Rs|Rp|RM|kr|zł"
CURRENCY = rf"(?:[A-Z]{{0,2}}\$|[¢£¤¥฿₠-₿]|(?:{_CODES})\.?|บาท|円|元|원)"
_IN_ENGLISH = "dollars?|euros?|baht|yen|yuan|rupees?|pounds?|pesos?|ringgit|rupiah|francs?"
_IN_THAI = "ดอลลาร์|ยูโร|ปอนด์|เยน|หยวน|รูปี|วอน"
AFTER_A_NUMBER = re.compile(rf" ?({CURRENCY}|(?i:{_IN_ENGLISH})|{_IN_THAI})(?![A-Za-z\d])")
_WRITTEN_AS = {
    "USD": "$ us$ dollar ดอลลาร์",
    "AUD": "$ a$ au$ dollar ดอลลาร์",
    "CAD": "$ c$ ca$ dollar ดอลลาร์",
    "SGD": "$ s$ sg$ dollar ดอลลาร์",
    "HKD": "$ hk$ dollar ดอลลาร์",
    "BRL": "r$",
    "EUR": "€ euro ยูโร",
    "GBP": "£ pound ปอนด์",
    "THB": "฿ บาท baht",
    "JPY": "¥ 円 yen เยน",
    "CNY": "¥ 元 rmb yuan หยวน",
    "INR": "₹ rs rupee รูปี",
    "KRW": "₩ 원 วอน",
    "CHF": "franc",
    "MYR": "rm ringgit",
    "IDR": "rp rupiah",
    "PHP": "₱ peso",
    "VND": "₫",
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
