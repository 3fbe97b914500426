"""Checks on an answer that is JSON."""

import json
import re
from collections.abc import Callable
from typing import Any

from pytest_llmeval.checks import schema, values
from pytest_llmeval.checks.base import CaseFields, Score, check, expected, invalid, quote
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.numerals import whole_number
from pytest_llmeval.core.text import normalize, without_typography
from pytest_llmeval.files.cells import NULL, Formatted, Unquoted, Untyped, unpacked
from pytest_llmeval.files.meaning import may_be_a_truth_value, meant, require_a_plain_amount
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.model.sample import Sample

_CODE_FENCE = re.compile(r"```(?i:json)?(.*)```", re.DOTALL)


def parsed(text: str, strict: bool = False, read_float: Callable[[str], Any] = float) -> Any:
    """Raises ValueError. Unless `strict`, a code fence may stand around the whole."""
    if not strict:
        fenced = _CODE_FENCE.fullmatch(text.strip())
        if fenced:
            text = fenced[1]
    try:
        return json.loads(text, parse_float=read_float, parse_constant=_refuse_constant)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _refuse_constant(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def as_compared(text: str) -> str:
    return normalize(without_typography(text))


def is_same(wanted: Any, got: Any, plain: Callable[[str], str] = as_compared) -> bool:
    """As JSON values. What was written without quotes may be meant as text or as a number."""
    if wanted is NULL:
        return got is None
    if isinstance(wanted, dict):
        if not isinstance(got, dict) or wanted.keys() != got.keys():
            return False
        return all(is_same(wanted[key], got[key], plain) for key in got)
    if isinstance(wanted, list):
        if not isinstance(got, list) or len(wanted) != len(got):
            return False
        return all(is_same(ours, theirs, plain) for ours, theirs in zip(wanted, got, strict=True))
    if isinstance(wanted, str) and isinstance(got, str):
        return plain(wanted) == plain(got) and not is_a_truth_value(wanted)
    if isinstance(wanted, str) and not isinstance(record := unpacked(wanted, even_one_number=True), str):
        return is_same(record, got, plain)
    if isinstance(wanted, Formatted) and _is_as_shown(got, wanted):
        return True
    if isinstance(wanted, Unquoted | Untyped):
        wanted = _as_meant_beside(got, wanted)
    # To Python, true equals 1.
    return bool(wanted == got) and isinstance(wanted, bool) == isinstance(got, bool)


def _is_as_shown(got: Any, cell: Formatted) -> bool:
    """A sheet's rounding is what its author saw."""
    shown = whole_number(cell)
    return shown is not None and not shown.is_percentage and got == shown.value and not isinstance(got, bool)


def is_a_truth_value(wanted: Any) -> bool:
    """Unlike a number, which may be a code, it is not met by a JSON text: to a program, "false" is true."""
    return isinstance(wanted, bool) or (isinstance(wanted, Unquoted) and wanted.lower() in ("true", "false"))


def _as_meant_beside(got: Any, cell: Unquoted | Untyped) -> Any:
    try:
        if isinstance(got, int | float):
            require_a_plain_amount(cell)
        return meant(cell, as_condition=isinstance(got, bool) and may_be_a_truth_value(cell))
    except ValueError as doubt:
        raise Unscored(str(doubt)) from None


@check(takes=values.true, of_each=True, reads_json=True, strict=values.flag)
async def is_json(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    try:
        parsed(sample.text, case.get("strict", False))
    except ValueError as error:
        return expected(case, False, "to be JSON", f"{quote(sample.text)} ({error})")
    return expected(case, True, "to be JSON", quote(sample.text))


@check(takes=schema.read, of_each=True, reads_json=True, strict=values.flag)
async def json_schema(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    try:
        answer = case["found"] if "found" in case else parsed(sample.text, case.get("strict", False))
    except ValueError as error:
        return invalid(f"Expected JSON, and got {quote(sample.text)} ({error}).")
    if fault := schema.find_fault(case["value"], answer):
        return expected(case, False, "to fit the schema", f"this at {fault.path}: {fault.message}")
    return expected(case, True, "to fit the schema", quote(sample.text))
