"""What a table's text means, where a number or a truth value is needed."""

import re
from fractions import Fraction
from typing import Any

from pytest_llmeval.core.currencies import CURRENCY
from pytest_llmeval.core.numerals import whole_number
from pytest_llmeval.core.text import keyword
from pytest_llmeval.files.cells import ZERO_PADDED, Formatted, Undecided, Unquoted, Untyped, Verb, typed

YES_OR_NO = {
    **dict.fromkeys("true yes y on ใช่ จริง wahr ja oui vrai sí verdadero".split(), True),
    **dict.fromkeys("t j o si vero waar sim tak มี ได้ はい 是 да".split(), True),
    **dict.fromkeys("sant sand sann prawda tosi pravda igaz doğru истина verdadeiro adevărat αληθές".split(), True),
    **dict.fromkeys("falskt falsk usann fałsz epätosi nepravda hamis yanlış yanliş ложь fals ψευδές".split(), False),
    **dict.fromkeys("✓ ✔ ✔️ ✅ ☑ ☑️".split(), True),
    **dict.fromkeys("✗ ✘ ❌ ☐".split(), False),
    **dict.fromkeys("false no n off ไม่ ไม่ใช่ เท็จ falsch nein non faux falso".split(), False),
    **dict.fromkeys("f nee nej onwaar não nie ไม่มี ไม่ได้ ไม่ใช่ค่ะ ไม่ใช่ครับ いいえ 否 нет".split(), False),
}
NEGATION = re.compile("(?:ยัง)?ไม่(?:ได้(?=.))?")
_IN_ACCOUNTANTS_BRACKETS = re.compile(rf"\s*(?:{CURRENCY})?\s*\([^()\d]{{0,4}}[\d,.]+[^()\d]{{0,4}}\)\s*")
_ACCOUNTANTS_ZERO = re.compile(rf"\s*(?:{CURRENCY}\s*-|-\s*{CURRENCY})\s*")
_AROUND = rf"(?:[-\s%]|{CURRENCY})*"
SHOWS_A_DECIMAL_COMMA = re.compile(
    rf"{_AROUND}(?:[\d. ]{{0,20}}\d,\d\d?|[1-9]\d{{0,2}}(?:\.\d{{3}}){{2}}|(?<=Rp )[\d.]+|\d+\.\d{{3}} ?€){_AROUND}"
)
"""A cell that shows it: by its decimals, by points between its thousands, or by its currency."""
_NOTHING = ("null", "{}")
_NO_VALUE = re.compile(rf"nan|NaN|#?N/A|n/a|{_ACCOUNTANTS_ZERO.pattern}")
_WORDS_OF_VALUES = {*YES_OR_NO, *_NOTHING}
_DIGIT_OR_LIST = re.compile(r"\d|^\[")
_LONGEST_VALUE = 40


def marked(cell: str, mark: type[Untyped] = Untyped) -> str:
    """A table's text, marked if it could be more."""
    if len(cell) > _LONGEST_VALUE and not cell.startswith("["):
        return cell
    could_be_more = not cell.strip() or _DIGIT_OR_LIST.search(cell) or keyword(cell) in _WORDS_OF_VALUES
    return mark(cell) if could_be_more or _NO_VALUE.fullmatch(cell) else cell


def meant(cell: Unquoted | Untyped, as_condition: bool = False) -> Any:
    """Where a type is needed. Only a condition takes a word such as `no` for a truth value. Raises as `number_in`."""
    if isinstance(cell, Unquoted):
        return typed(cell)
    if as_condition and isinstance(cell, Verb):
        return not NEGATION.match(keyword(cell))
    word = keyword(cell)
    if word in YES_OR_NO and (as_condition or word in ("true", "false")):
        return YES_OR_NO[word]
    if as_condition and (word in _NOTHING or _NO_VALUE.fullmatch(cell) or whole_number(cell)):
        number = whole_number(cell)
        return bool(number and number.value)
    value = None if ZERO_PADDED.match(cell) else number_in(cell)
    if value is None:
        return cell.strip()
    return int(value) if word.lstrip("-").isdigit() else value


def may_be_a_truth_value(cell: Unquoted | Untyped) -> bool:
    is_a_digit = isinstance(cell, Untyped) and cell.strip() in ("0", "1", "0.0", "1.0")
    return is_a_digit or isinstance(cell, Verb) or keyword(cell) in YES_OR_NO


def require_a_plain_amount(cell: str) -> None:
    if _IN_ACCOUNTANTS_BRACKETS.fullmatch(cell) or _ACCOUNTANTS_ZERO.fullmatch(cell):
        raise ValueError(f"'{cell}' may be meant as a negative number, or as zero. Write it as a plain one")


def number_in(cell: str) -> float | None:
    """None unless all of it is one number. Raises ValueError if that can be read in two ways."""
    if isinstance(cell, Formatted):
        return float(cell.number)
    number = whole_number(cell)
    if number is None:
        return None
    is_undecided = isinstance(cell, Undecided) or SHOWS_A_DECIMAL_COMMA.fullmatch(cell)
    if is_undecided and whole_number(cell, ",") != number:
        raise ValueError(
            f"'{cell}' is ambiguous, since a comma may mark decimals in this file. "
            "Write it with no mark between thousands, and with other than three decimals"
        )
    if number.is_percentage:
        return float(Fraction(repr(number.value)) / 100)
    return number.value if number.scaled is None else number.scaled
