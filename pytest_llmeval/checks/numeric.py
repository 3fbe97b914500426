"""The check on the number that an answer gives."""

from fractions import Fraction
from pathlib import Path
from typing import Any

from pytest_llmeval.checks import values
from pytest_llmeval.checks.base import CaseFields, Score, check, expected, invalid, quote
from pytest_llmeval.checks.final_number import final_number
from pytest_llmeval.core import currencies
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.numerals import Number
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.model.sample import Sample

_OTHER_MARK = {".": ",", ",": "."}
_ROUNDING = Fraction(1, 10**15)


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
    reading = final_number(sample.text, mark)
    if not reading.given:
        return invalid(f"Expected a number, and got {quote(sample.text)}.")
    is_near = _are_near(reading.given, case)
    written = ", ".join(got.written for got in reading.given)
    if not (is_near or is_typed or "decimal" in case) and _are_near(
        final_number(sample.text, _OTHER_MARK[mark]).given, case
    ):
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
