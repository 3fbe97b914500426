"""Which of the numbers in a reply is its answer, and what leaves that in doubt."""

import re
from itertools import accumulate
from typing import NamedTuple

from pytest_llmeval.core import formulas
from pytest_llmeval.core.numerals import Number, numbers_in

_BARE_LIST = re.compile(r"\[[-+\d.eE,\s]+\]")
_QUALIFIES = re.compile(
    r"(?i)[^.!?\n]{0,20}(?:±|\+/-|\b(?:out of|(?:up|down) from|not|instead of|rather than|nicht|statt)"
    r"|ไม่ใช่|แทนที่จะเป็น)\s*"
    r"| ?(?:von|sur|จาก) ?"
)
"""Before a margin, the whole of which the answer is a part, or what the answer is not."""
_MAY_QUALIFY = re.compile(
    r"(?i)[^.!?\n]{0,15}\b(?:for|after|in|at|over|incl\w*|inkl|für|nach|to|by)\.? |.{0,12}(?:สำหรับ|รวม).{0,9}"
)
"""As in "$36 for 3 items", but also in "3 items for $36"."""
_PER = re.compile(r" ?[^\s\d]{1,12} ?(?:/|per|pro|ต่อ) ?")
_UNITS_OF_RATES = (1, 100, 1000, 100_000, 1_000_000)
_OFFERS_ANOTHER = re.compile(r"(?i)\s*(?:[^\s.]+ )?(?:to|or|bis|oder|à|ou|ถึง|หรือ|[~〜至到或])\s*(?:[a-z]\S{0,2} ?= ?)?")
_DENIES = re.compile(
    r"""(?ix)
    (?: \bnot | n['’]t | \bnicht | ไม่ใช่ | ± | ≠ | !=
      | (?<![\w</])[a-z]\ ?(?:[<>]=?|[≤≥])   # x > 4, and no HTML tag
      | \b(?:ln|log|sin|cos|tan)\ ?\(?
      | \A[xyz](?:\^\d|[²³])?\ [-+]           # the 5 of 2x - 5
    )\s*\Z
    """
)
_LARGER_UNIT = r"(?:h|hrs?|hours?|min|minutes?|days?|weeks?|years?|lbs?|pounds?|ft|feet|ชั่วโมง|นาที|วัน|ปี)"
_JOINS_TWO = re.compile(rf" ?(?:[-+×÷x]|\*\*|in|ใน) ?|:| : | | ?{_LARGER_UNIT},? ?(?:and )?")
"""All that stands between two parts of one expression, such as a ratio, or hours and minutes."""
_BOLD_AMOUNT = re.compile(r"\*\*([^\w\s*]{0,3}\d[^*\n]{0,24})\*\*")
_DELIMITERS = re.compile(r"\$|\\[()\[\]]")
_BETWEEN = re.compile(r"(?i)\b(?:between|zwischen|entre)\s*\Z")


class Reading(NamedTuple):
    given: list[Number]
    """Each has to be right. Only a bare list has several."""
    other_end: Number | None = None
    """Of a range or a choice, such as "3 to 5". It keeps a right number from passing."""
    aside: Number | None = None
    """In brackets after it, or in bold or just before it. It keeps a wrong number from missing."""
    is_denied: bool = False
    """As after "not" or "x >", or at the end of "1 in 6"."""


def final_number(text: str, mark: str) -> Reading:
    if _BARE_LIST.fullmatch(text):
        return Reading(numbers_in(text[1:-1].replace(",", ";")))
    if boxes := list(formulas.BOXED.finditer(text)):
        is_a_choice = len(boxes) > 1 and _offers_another(text[boxes[-2].end() : boxes[-1].start()])
        others = _in_formula(boxes[-2], mark) if is_a_choice else []
        return Reading(_in_formula(boxes[-1], mark), other_end=next(iter(others), None))
    text = formulas.without_dollars(text)
    last = _closing_formula(text)
    if last and not _in_formula(last, mark):
        return Reading([])
    reading = _last_of(numbers_in(text, mark))
    in_bold = [number for span in _BOLD_AMOUNT.findall(text) for number in numbers_in(span, mark)]
    return reading._replace(aside=reading.aside or next(reversed(in_bold), None))


def _closing_formula(text: str) -> re.Match[str] | None:
    """The one that has the text's last digit, unless it only works out in brackets what came before."""
    for formula in formulas.FORMULA.finditer(text):
        is_last = re.search(r"\d", formula[0]) and not re.search(r"\d", text[formula.end() :])
        if is_last and _brackets_opened(text[: formula.start()]) <= 0:
            return formula
    return None


def _offers_another(between: str) -> bool:
    return bool(_OFFERS_ANOTHER.fullmatch(_DELIMITERS.sub("", between)))


def _last_of(numbers: list[Number]) -> Reading:
    """Those that only qualify the number before them are passed over."""
    aside = None
    depths = list(accumulate(_brackets_opened(number.lead) for number in numbers))
    outermost = min(depths, default=0)
    last = len(numbers) - 1
    while last > 0:
        if depths[last] > outermost:
            aside = aside or numbers[last]
        elif not _only_qualifies(numbers[last]):
            break
        last -= 1
    if last > 0 and _MAY_QUALIFY.fullmatch(numbers[last].lead):
        aside = aside or numbers[last - 1]
    is_one_of_two = last > 0 and _are_alternatives(numbers[last - 1], numbers[last])
    is_of_a_pair = last > 0 and depths[last] > 0 and numbers[last].lead == ", "
    is_a_part = is_of_a_pair or (last > 0 and _JOINS_TWO.fullmatch(numbers[last].lead) and not is_one_of_two)
    is_denied = bool(
        numbers and (is_a_part or numbers[last].may_be_a_factor or _DENIES.search(numbers[last].lead[-20:]))
    )
    return Reading(numbers[last : last + 1], numbers[last - 1] if is_one_of_two else None, aside, is_denied)


def _only_qualifies(number: Number) -> bool:
    is_of_a_rate = number.value in _UNITS_OF_RATES and _PER.fullmatch(number.lead)
    return bool(is_of_a_rate or _QUALIFIES.fullmatch(number.lead))


def _brackets_opened(text: str) -> int:
    return sum(map(text.count, "([")) - sum(map(text.count, ")]"))


def _are_alternatives(first: Number, second: Number) -> bool:
    is_between = _BETWEEN.search(first.lead[-20:]) and len(second.lead.split()) <= 2
    is_a_range = second.lead == " - " and first.value < second.value
    return bool(is_between or is_a_range or _OFFERS_ANOTHER.fullmatch(second.lead))


def _in_formula(formula: re.Match[str], mark: str) -> list[Number]:
    """It marks the whole answer, so one that comes to an expression or a pair gives no number."""
    result = formulas.result_of(formulas.content_of(formula))
    words_after = re.split(r"\d", formula.string[formula.end() :], maxsplit=1)[0]  # they may give its scale
    numbers = numbers_in(result + words_after.lstrip("$"), mark) if result else []
    return numbers if len(numbers) == 1 else []
