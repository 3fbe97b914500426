"""Checks on an answer's text, which need no judge."""

import re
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
_CASE = {"ignore_case": values.flag}
_WORDS = {**_CASE, "whole_words": values.flag}


def _plain(text: str, case: CaseFields) -> str:
    return (fold(text) if case.get("ignore_case") else normalize(text)).replace("’", "'")


def _unescaped(text: str) -> str:
    """JSON may spell any letter as an escape, so its strings are searched as they read, too."""

    def strings(value: Any) -> list[str]:
        members = [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else ()
        return [value] if isinstance(value, str) else [each for member in members for each in strings(member)]

    with suppress(ValueError):
        return "\0".join(strings(parsed(text))) if "\\" in text else ""
    return ""


def _any_value(given: Any, folder: Path) -> Any:
    if given is None or (isinstance(given, Unquoted) and not given):
        raise ValueError(values.EMPTY)
    return given


def _is(sample: Sample, wanted: Any, case: CaseFields) -> bool:
    if _plain(sample.text, case) == _plain(as_text(wanted), case):
        return True
    with suppress(ValueError):  # JSON may be laid out, and a number written, in many ways
        if isinstance(record := unpacked(wanted), dict | list) or case.get("path"):
            return is_same(record, parsed(sample.text))
    return False


@check(takes=_any_value, of_each=True, **_CASE)
async def equals(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    return expected(case, _is(sample, case["value"], case), f"to be {quote(case['value'])}", quote(sample.text))


@check(takes=values.texts, of_each=True, **_CASE)
async def one_of(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    is_one = any(_is(sample, each, case) for each in case["value"])
    return expected(case, is_one, f"to be one of {quote(*case['value'])}", quote(sample.text))


def _containing(sample: Sample, case: CaseFields, needs_all: bool) -> Score:
    said = _plain(f"{sample.text}\0{_unescaped(sample.text)}", case)

    def has(wanted: str) -> bool:
        if not (plain := _plain(wanted, case)):  # it is a space or a line break
            return wanted in sample.text
        edges = f"(?<!{_IN_A_WORD}){re.escape(plain)}(?!{_IN_A_WORD})"
        return plain in said and not (case.get("whole_words") and not re.search(edges, said))

    found = [each for each in case["value"] if has(each)]
    lacking = [each for each in case["value"] if each not in found]
    holds = not lacking if needs_all else bool(found)
    return expected(
        case,
        holds,
        f"to contain {quote(*found if holds else lacking, last='and' if needs_all else 'or')}",
        quote(sample.text),
    )


@check(takes=values.texts, **_WORDS)
async def contains(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """Its opposite is to contain none of them."""
    return _containing(sample, case, needs_all=not case.get("negated"))


@check(takes=values.texts, **_WORDS)
async def contains_any(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    return _containing(sample, case, needs_all=False)


@check(takes=values.texts, of_each=True, **_CASE)
async def starts_with(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    holds = _plain(sample.text, case).startswith(tuple(_plain(each, case) or each for each in case["value"]))
    return expected(case, holds, f"to start with {quote(*case['value'])}", quote(sample.text))


@check(takes=values.texts, of_each=True, **_CASE)
async def ends_with(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    holds = _plain(sample.text, case).endswith(tuple(_plain(each, case) or each for each in case["value"]))
    return expected(case, holds, f"to end with {quote(*case['value'])}", f"…{quote(sample.text[-150:])}")


@check(takes=lambda given, folder: patterns.compiled(values.text(given, folder)).pattern, **_CASE)
async def regex(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    texts = (sample.text, *filter(None, _unescaped(sample.text).split("\0")))
    found = next(filter(None, (patterns.search(case["value"], t, case.get("ignore_case", False)) for t in texts)), None)
    return expected(case, bool(found), f"to match {quote(case['value'])}", quote(found[0] if found else sample.text))


@check(takes=values.number, within=values.number)
async def number(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """The last one counts, as it does after a line of working."""
    if not (found := _NUMBER.findall(sample.text.replace("−", "-"))):
        return invalid(f"Expected a number, and got {quote(sample.text)}.")
    wanted, within = case["value"], abs(case.get("within", 0))
    is_near = abs(float(found[-1].replace(",", "")) - wanted) <= within + 1e-12 * abs(wanted)
    return expected(case, is_near, f"to be {wanted:.15g}" + f" within {within:g}" * bool(within), found[-1])


@check(takes=values.count, of_each=True)
async def min_words(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    words = count_words(sample.text)
    return expected(case, words >= case["value"], f"to have at least {case['value']} words", str(words))


@check(takes=values.count, of_each=True)
async def max_words(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    words = count_words(sample.text)
    return expected(case, words <= case["value"], f"to have at most {case['value']} words", str(words))


@check(takes=values.count, of_each=True)
async def max_chars(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    size = len(sample.text)
    return expected(case, size <= case["value"], f"to have at most {case['value']} characters", str(size))


@check(takes=lambda given, folder: language_code(values.text(given, folder)), of_each=True)
async def language(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    found = language_of(sample.text, case["value"])
    return expected(case, found == case["value"], f"to be in {case['value']}", f"{found}: {quote(sample.text)}")
