"""The check on the number that an answer gives."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Any

from pytest_llmeval.checks import values
from pytest_llmeval.checks.base import CaseFields, Score, check, expected, invalid, quote
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.numerals import Number, numbers_in
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.model.sample import Sample

_OTHER_MARK = {".": ",", ",": "."}
_BARE_LIST = re.compile(r"\[[-+\d.eE,\s]+\]")
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}")
_OF_A_FORMULA = re.compile(r"[^eE{]\+|\d!|\\(?:log|ln|sin|cos|tan)")
_ROUNDING = Fraction(1, 10**15)


def _read_mark(given: Any, folder: Path) -> str:
    mark = values.text(given, folder)
    if mark not in _OTHER_MARK:
        raise ValueError('it takes "." or ","')
    return mark


@check(takes=values.number, of_members=True, within=values.number, decimal=_read_mark)
async def number(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """The last one counts, as it does after a line of working."""
    if isinstance(case.get("found"), dict | list):
        return invalid(f"Expected `{case['path']}` to be a number, and got {quote(sample.text)}.")
    is_typed = isinstance(case.get("found"), int | float)
    mark = "." if is_typed else case.get("decimal", ".")
    numbers = _at_stake(sample.text, mark)
    if not numbers:
        return invalid(f"Expected a number, and got {quote(sample.text)}.")
    is_near = all(_is_near(got, case) for got in numbers)
    written = ", ".join(got.written for got in numbers)
    if not (is_near or is_typed or "decimal" in case):
        otherwise = _at_stake(sample.text, _OTHER_MARK[mark])
        if otherwise and all(_is_near(got, case) for got in otherwise):
            raise Unscored(f'{written} is right only if a comma marks decimals. Give the check `decimal: ","` or "."')
    what = f"to be {_shown(case['value'])}"
    if case.get("within"):
        what += f" within {_shown(case['within'])}"
    return expected(case, is_near, what, written)


def _at_stake(text: str, mark: str) -> list[Number]:
    if _BARE_LIST.fullmatch(text):
        return numbers_in(text[1:-1].replace(",", ";"))
    if boxes := list(_BOXED.finditer(text)):
        return _in_box(boxes[-1], mark)
    return numbers_in(text, mark)[-1:]


def _in_box(box: re.Match[str], mark: str) -> list[Number]:
    """A box marks the whole answer, so one that holds a formula or a pair gives no number."""
    content = box[1].rpartition("=")[2].strip()
    words_after = re.split(r"\d", box.string[box.end() :], maxsplit=1)[0]  # they may give its scale
    numbers = numbers_in(content + words_after, mark)
    return numbers if len(numbers) == 1 and not _OF_A_FORMULA.search(content) else []


def _is_near(got: Number, case: CaseFields) -> bool:
    wanted = case["value"]
    stored = wanted.stored if isinstance(wanted, values.Expected) else wanted
    return any(_is_near_to(_exact(each), got, case) for each in {wanted, stored})


def _is_near_to(wanted: Fraction, got: Number, case: CaseFields) -> bool:
    within = abs(_exact(case.get("within", 0)))
    is_of_a_percentage = isinstance(case["value"], values.Percentage)
    # Between percentages, a margin in percent is of points.
    if isinstance(case.get("within"), values.Percentage) and not is_of_a_percentage:
        within *= abs(wanted) / 100
    readings = [_exact(got.value)]
    if got.scaled is not None:
        readings.append(_exact(got.scaled))
    # A margin as large as what is expected is in points. Among shares, it would let nearly any percentage pass.
    if got.is_percentage and not is_of_a_percentage and 2 * within < abs(wanted):
        readings.append(readings[0] / 100)
    if is_of_a_percentage and not got.is_percentage:
        readings.append(readings[0] * 100)
    if wanted.denominator > 1:  # it may have been worked out in binary
        within += abs(wanted) * _ROUNDING
    return any(abs(reading - wanted) <= within for reading in readings)


def _exact(value: float) -> Fraction:
    """As it was written, so that 1.1 is within 0.1 of 1."""
    return Fraction(value) if isinstance(value, int) or abs(value) >= 2**53 else Fraction(repr(float(value)))


def _shown(value: float) -> str:
    return f"{value:.15g}%" if isinstance(value, values.Percentage) else f"{value:.15g}"
