"""The check on the number that an answer gives."""

import re
from fractions import Fraction
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from pytest_llmeval.checks import values
from pytest_llmeval.checks.base import CaseFields, Score, check, expected, invalid, quote
from pytest_llmeval.core import currencies, formulas
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.numerals import Number, numbers_in
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.model.sample import Sample

_OTHER_MARK = {".": ",", ",": "."}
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
_ROUNDING = Fraction(1, 10**15)


class _Reading(NamedTuple):
    given: list[Number]
    """Each has to be right. Only a bare list has several."""
    other_end: Number | None = None
    """Of a range or a choice, such as "3 to 5". It keeps a right number from passing."""
    aside: Number | None = None
    """In brackets after it, or in bold or just before it. It keeps a wrong number from missing."""
    is_denied: bool = False
    """As after "not" or "x >", or at the end of "1 in 6"."""


def _read_mark(given: Any, folder: Path) -> str:
    mark = values.text(given, folder)
    if mark not in _OTHER_MARK:
        raise ValueError('it takes "." or ","')
    return mark


@check(takes=values.number, is_given_the_answer=True, of_members=True, within=values.number, decimal=_read_mark)
async def number(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """The last one counts, as it does after a line of working."""
    if isinstance(case.get("found"), dict | list):
        return invalid(f"Expected `{case['path']}` to be a number, and got {quote(sample.text)}.")
    is_typed = isinstance(case.get("found"), int | float)
    mark = "." if is_typed else case.get("decimal", ".")
    reading = _read(sample.text, mark)
    if not reading.given:
        return invalid(f"Expected a number, and got {quote(sample.text)}.")
    is_near = _are_near(reading.given, case)
    written = ", ".join(got.written for got in reading.given)
    if not (is_near or is_typed or "decimal" in case) and _are_near(_read(sample.text, _OTHER_MARK[mark]).given, case):
        raise Unscored(f'{written} is right only if a comma marks decimals. Give the check `decimal: ","` or "."')
    if is_near and reading.is_denied:
        raise Unscored(
            f"the answer has {written}, and not as its result. Ask for one number, in \\boxed{{}} or at a `path`"
        )
    for got in reading.given:
        if got.has_doubtful_sign and (is_near or _is_near(got._replace(value=-got.value), case)):
            raise Unscored(f"{got.written} may be positive or negative. Ask for a plain number, at a `path`")
        if got.rating is not None and not is_near and _is_near(got._replace(value=got.rating), case):
            raise Unscored(f"{got.written} may be a fraction or a rating. Ask for a plain number, at a `path`")
    rival = reading.other_end if is_near else reading.aside
    if rival and _is_near(rival, case) != is_near:
        raise Unscored(
            f"the answer may be {written} or {rival.written}. Ask for one number, in \\boxed{{}} or at a `path`"
        )
    what = f"to be {_shown(case['value'])}"
    if isinstance(case["value"], values.Money):
        what += f" ({case['value'].currency})"
        written = ", ".join(f"{got.written} ({got.currency})" if got.currency else got.written for got in reading.given)
    if case.get("within"):
        what += f" within {_shown(case['within'])}"
    return expected(case, is_near, what, written)


def _read(text: str, mark: str) -> _Reading:
    if _BARE_LIST.fullmatch(text):
        return _Reading(numbers_in(text[1:-1].replace(",", ";")))
    if boxes := list(formulas.BOXED.finditer(text)):
        is_a_choice = len(boxes) > 1 and _offers_another(text[boxes[-2].end() : boxes[-1].start()])
        others = _in_formula(boxes[-2], mark) if is_a_choice else []
        return _Reading(_in_formula(boxes[-1], mark), other_end=next(iter(others), None))
    text = formulas.without_dollars(text)
    last = _closing_formula(text)
    if last and not _in_formula(last, mark):
        return _Reading([])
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


def _last_of(numbers: list[Number]) -> _Reading:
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
    return _Reading(numbers[last : last + 1], numbers[last - 1] if is_one_of_two else None, aside, is_denied)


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


def _are_near(numbers: list[Number], case: CaseFields) -> bool:
    return bool(numbers) and all(_is_near(got, case) for got in numbers)


def _is_near(got: Number, case: CaseFields) -> bool:
    wanted = case["value"]
    stored = wanted.stored if isinstance(wanted, values.Expected) else wanted
    return any(_is_near_to(_exact(each), got, case) for each in {wanted, stored})


def _is_near_to(wanted: Fraction, got: Number, case: CaseFields) -> bool:
    within = abs(_exact(case.get("within", 0)))
    is_of_a_percentage = isinstance(case["value"], values.Percentage)
    if _is_of_another_unit(got, case["value"]):
        return False
    # Between percentages, a margin in percent is of points.
    if isinstance(case.get("within"), values.Percentage) and not is_of_a_percentage:
        within *= abs(wanted) / 100
    readings = [_exact(got.value)]
    if got.is_in_cents:
        in_whole_units = [readings[0] / 100]
        readings = in_whole_units if isinstance(case["value"], values.Money) else readings + in_whole_units
    if got.is_in_basis_points:
        readings = [readings[0] / 100] if is_of_a_percentage else [*readings, readings[0] / 10_000]
    if got.scaled is not None:
        readings.append(_exact(got.scaled))
    # A margin as large as what is expected is in points. Among shares, it would let nearly any percentage pass.
    if got.is_percentage and not is_of_a_percentage and 2 * within < abs(wanted):
        readings.append(readings[0] / 100)
    if is_of_a_percentage and not (got.is_percentage or got.is_in_basis_points):
        readings.append(readings[0] * 100)
    if wanted.denominator > 1:  # it may have been worked out in binary
        within += abs(wanted) * _ROUNDING
    return any(abs(reading - wanted) <= within for reading in readings)


def _is_of_another_unit(got: Number, wanted: float) -> bool:
    if isinstance(wanted, values.Money):
        return got.is_percentage or currencies.are_different(got.currency, wanted.currency)
    return isinstance(wanted, values.Percentage) and bool(got.currency)


def _exact(value: float) -> Fraction:
    """As it was written, so that 1.1 is within 0.1 of 1."""
    return Fraction(value) if isinstance(value, int) or abs(value) >= 2**53 else Fraction(repr(float(value)))


def _shown(value: float) -> str:
    return f"{value:.15g}%" if isinstance(value, values.Percentage) else f"{value:.15g}"
