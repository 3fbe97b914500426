"""Checks on an answer's text, which need no judge."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_llmeval.checks import patterns, values
from pytest_llmeval.checks.base import CaseFields, Score, check, expected, invalid, quote
from pytest_llmeval.checks.structured import is_same, parsed
from pytest_llmeval.core.text import UNSPACED, fold, normalize
from pytest_llmeval.core.words import count_words, language_code, language_of
from pytest_llmeval.files.cells import Unquoted, unpacked
from pytest_llmeval.files.template import as_text
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.model.sample import Sample

_NUMBER = re.compile(r"(?:(?<![\w)])-)?(?:\d+(?:,\d{3}(?!\d))*(?:\.\d+)?|(?<!\w)\.\d+)(?:[eE][-+]?\d+\b)?")
_IN_A_WORD = rf"[^\W{UNSPACED}]"


def _plain(text: str, case: CaseFields) -> str:
    """Without the differences that the check ignores."""
    plain = fold(text) if case.get("ignore_case") else normalize(text)
    return plain.replace("’", "'")


def _unescaped(text: str) -> str:
    """JSON may spell any letter as an escape, so its strings are searched as they read, too. NULs keep them apart."""
    if "\\" not in text:
        return ""
    try:
        return "\0".join(_strings_in(parsed(text)))
    except ValueError:
        return ""


def _strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from value.keys()
        yield from _strings_in(list(value.values()))
    elif isinstance(value, list):
        for member in value:
            yield from _strings_in(member)


def _read_any_value(given: Any, folder: Path) -> Any:
    is_empty_cell = isinstance(given, Unquoted) and not given
    if given is None or is_empty_cell:
        raise ValueError(values.EMPTY)
    return given


def _is_equal(sample: Sample, wanted: Any, case: CaseFields) -> bool:
    if _plain(sample.text, case) == _plain(as_text(wanted), case):
        return True
    with suppress(ValueError):  # JSON may be laid out, and a number written, in many ways
        record = unpacked(wanted)
        if isinstance(record, dict | list) or case.get("path"):
            return is_same(record, parsed(sample.text))
    return False


@check(takes=_read_any_value, takes_one_value=True, of_each=True, silent_values=("",), ignore_case=values.flag)
async def equals(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    holds = _is_equal(sample, case["value"], case)
    return expected(case, holds, f"to be {quote(case['value'])}", quote(sample.text))


@check(takes=values.texts, of_each=True, ignore_case=values.flag)
async def one_of(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    holds = any(_is_equal(sample, choice, case) for choice in case["value"])
    return expected(case, holds, f"to be one of {quote(*case['value'])}", quote(sample.text))


def _has_phrase(answer: str, plain_answer: str, phrase: str, case: CaseFields) -> bool:
    plain = _plain(phrase, case)
    if not plain:  # it is a space or a line break
        return phrase in answer
    if plain not in plain_answer:
        return False
    if not case.get("whole_words"):
        return True
    return bool(re.search(f"(?<!{_IN_A_WORD}){re.escape(plain)}(?!{_IN_A_WORD})", plain_answer))


def _containing(sample: Sample, case: CaseFields, needs_all: bool) -> Score:
    plain_answer = _plain(f"{sample.text}\0{_unescaped(sample.text)}", case)
    found = []
    lacking = []
    for phrase in case["value"]:
        if _has_phrase(sample.text, plain_answer, phrase, case):
            found.append(phrase)
        else:
            lacking.append(phrase)
    holds = not lacking if needs_all else bool(found)
    shown = found if holds else lacking
    phrases = quote(*shown, last="and" if needs_all else "or")
    return expected(case, holds, f"to contain {phrases}", quote(sample.text))


@check(takes=values.texts, ignore_case=values.flag, whole_words=values.flag)
async def contains(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """Its opposite is to contain none of them."""
    return _containing(sample, case, needs_all=not case.get("negated"))


@check(takes=values.texts, ignore_case=values.flag, whole_words=values.flag)
async def contains_any(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    return _containing(sample, case, needs_all=False)


def _affixes(case: CaseFields) -> tuple[str, ...]:
    """One that is only space stays as written, since every text starts and ends with an empty one."""
    return tuple(_plain(affix, case) or affix for affix in case["value"])


@check(takes=values.texts, of_each=True, ignore_case=values.flag)
async def starts_with(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    holds = _plain(sample.text, case).startswith(_affixes(case))
    return expected(case, holds, f"to start with {quote(*case['value'])}", quote(sample.text))


@check(takes=values.texts, of_each=True, ignore_case=values.flag)
async def ends_with(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    holds = _plain(sample.text, case).endswith(_affixes(case))
    return expected(case, holds, f"to end with {quote(*case['value'])}", f"…{quote(sample.text[-150:])}")


def _read_pattern(given: Any, folder: Path) -> str:
    pattern = values.text(given, folder)
    patterns.compiled(pattern)  # raises if it is not one
    return pattern


@check(takes=_read_pattern, silent_values=("^$", r"^\s*$"), ignore_case=values.flag)
async def regex(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    pattern = case["value"]
    wanted = f"to match {quote(pattern)}"
    strings = [string for string in _unescaped(sample.text).split("\0") if string]
    for text in (sample.text, *strings):
        if match := patterns.search(pattern, text, case.get("ignore_case", False)):
            return expected(case, True, wanted, quote(match[0]))
    return expected(case, False, wanted, quote(sample.text))


@check(takes=values.number, within=values.number)
async def number(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """The last one counts, as it does after a line of working."""
    numbers = _NUMBER.findall(sample.text.replace("−", "-"))
    if not numbers:
        return invalid(f"Expected a number, and got {quote(sample.text)}.")
    got = numbers[-1]
    wanted = case["value"]
    within = abs(case.get("within", 0))
    rounding_error = 1e-12 * abs(wanted)
    is_near = abs(float(got.replace(",", "")) - wanted) <= within + rounding_error
    what = f"to be {wanted:.15g}"
    if within:
        what += f" within {within:g}"
    return expected(case, is_near, what, got)


@check(takes=values.count, of_each=True)
async def min_words(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    words = count_words(sample.text)
    return expected(case, words >= case["value"], f"to have at least {case['value']} words", str(words))


@check(takes=values.count, of_each=True, silent_values=(0,))
async def max_words(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    words = count_words(sample.text)
    return expected(case, words <= case["value"], f"to have at most {case['value']} words", str(words))


@check(takes=values.count, of_each=True, silent_values=(0,))
async def max_chars(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    size = len(sample.text)
    return expected(case, size <= case["value"], f"to have at most {case['value']} characters", str(size))


def _read_language(given: Any, folder: Path) -> str:
    return language_code(values.text(given, folder))


@check(takes=_read_language, of_each=True)
async def language(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    found = language_of(sample.text, case["value"])
    return expected(case, found == case["value"], f"to be in {case['value']}", f"{found}: {quote(sample.text)}")
