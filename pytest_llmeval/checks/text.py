"""Checks on an answer's text, which need no judge."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pytest_llmeval.checks import patterns, values
from pytest_llmeval.checks.base import CaseFields, Score, check, expected, quote
from pytest_llmeval.checks.structured import as_compared, is_a_truth_value, is_same, parsed
from pytest_llmeval.core.text import caseless, is_letter, normalize, without_typography
from pytest_llmeval.core.words import count_words, has_whole_words, language_code, language_of
from pytest_llmeval.files.cells import NULL, Formatted, Undecided, Unquoted, Untyped, as_text, unpacked
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.model.sample import Sample

_OPTIONS = {"ignore_case": values.flag, "verbatim": values.flag}
_PLAINER_IN_A_PATTERN = re.compile(
    r"(?<!\\.)(?<=\w)[ʼ‐‑\u00a0\u202f](?=\w)|(?<=\d)–(?=\d)|[’„“”«](?=\w)|(?<!\\.)(?<=\w)[“”»]|[\u0e01-\u0e5b]+"
)
"""Signs that stand by a literal letter are a part of its wording. Any other is what the pattern is about."""
_END_OF_A_BLOCK = re.compile(r"(?<=[^\s\\])\n\Z")
"""The line break that YAML leaves after `|` or `>`."""
_JSON_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"?')
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")
_LITERAL_SPACE = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|((?<=[^ |(]) (?=[^ *+?{]))")
_BY_A_THAI_NUMBER = re.compile(r"(?<=[ก-๎]) ?(?=\d)|(?<=\d) ?(?=[ก-๎])")
"""Thai is typed with and without a space there."""
_EXCLUDES = re.compile(r"\[\^|\(\?<?!")
_AS_AN_EMOJI = "\ufe0f"
_NAMES_ASCII = re.compile(r"(?i)-(?:~|\\(?:x|u00)7[ef])|:ascii:|\\p\{ascii\}")


@dataclass(frozen=True)
class _Wording:
    """The form in which an answer is held to one phrase."""

    ignores_case: bool
    is_verbatim: bool
    keeps_typography: bool
    keeps_lines: bool
    has_a_thai_number: bool

    @classmethod
    def of(cls, phrase: str, case: CaseFields) -> "_Wording":
        """One that is only punctuation, such as a dash, is about just that character.

        One that starts with a line break is about the start of a line.
        """
        is_about_a_sign = not phrase.isascii() and not any(map(is_letter, phrase))
        return cls(
            ignores_case=bool(case.get("ignore_case")),
            is_verbatim=bool(case.get("verbatim")),
            keeps_typography=is_about_a_sign,
            keeps_lines=phrase.startswith("\n"),
            has_a_thai_number=not phrase.isascii() and bool(_BY_A_THAI_NUMBER.search(normalize(phrase))),
        )

    def __call__(self, text: str) -> str:
        if self.is_verbatim:
            return text.lower() if self.ignores_case else text
        text = text.replace(_AS_AN_EMOJI, "")
        plain = normalize if self.keeps_typography else as_compared
        text = "\n".join(map(plain, text.strip().splitlines())) if self.keeps_lines else plain(text)
        if self.has_a_thai_number:
            text = _BY_A_THAI_NUMBER.sub("", text)
        return caseless(text) if self.ignores_case else text

    def of_phrase(self, phrase: str) -> str:
        """A space that was typed at either end counts."""
        plain = self(phrase)
        if self.is_verbatim or not plain:
            return plain
        before = "\n" if self.keeps_lines else " " * phrase.startswith(" ")
        return before + plain + " " * phrase.endswith(" ")


def _unescaped(text: str) -> str:
    """JSON may spell any letter as an escape, so its strings are searched as they read, too. NULs keep them apart."""
    return _JSON_STRING.sub(_as_it_reads, text) if "\\" in text else ""


def _as_it_reads(string: re.Match[str]) -> str:
    with suppress(ValueError):
        return f"\0{json.loads(string[0])}\0"
    return string[0]


def _read_any_value(given: Any, folder: Path) -> Any:
    if isinstance(given, Untyped) and not given:  # a CSV file cannot tell an empty text from a cell that was forgotten
        raise ValueError(values.EMPTY)
    return None if given is NULL else given


def _is_equal(sample: Sample, wanted: Any, case: CaseFields) -> bool:
    if wanted is None:
        return case["found"] is None if "found" in case else sample.text == "null"
    wording = _Wording.of(as_text(wanted), case)
    if case.get("found", "") is None:  # a CSV file has only the word for it
        return isinstance(wanted, Untyped) and wanted.lower() == "null"
    if is_a_truth_value(wanted) and isinstance(case.get("found"), str):
        return False
    is_in_doubt = isinstance(wanted, Undecided) and isinstance(case.get("found"), int | float)
    if wording(sample.text) == wording(as_text(wanted)) and not is_in_doubt:
        return True
    with suppress(ValueError):  # JSON may be laid out, and a number written, in many ways
        record = unpacked(wanted)
        if isinstance(record, dict | list):
            return is_same(record, parsed(sample.text), wording)
        if isinstance(wanted, Formatted) and _PLAIN_NUMBER.fullmatch(sample.text):
            return float(sample.text) == wanted.number or is_same(record, parsed(sample.text), wording)
        if "found" in case:
            return is_same(record, case["found"], wording)
        if isinstance(wanted, Unquoted | int | float) and _PLAIN_NUMBER.fullmatch(sample.text.strip()):
            return is_same(wanted, parsed(sample.text), wording) and not wording.is_verbatim
        if sample.text in ("true", "false") and isinstance(wanted, Unquoted | Untyped):
            return wanted.lower() == sample.text  # a spreadsheet saves these in capitals
    return False


@check(
    takes=_read_any_value,
    is_given_the_answer=True,
    takes_one_value=True,
    of_each=True,
    reads_null=True,
    silent_values=("",),
    **_OPTIONS,
)
async def equals(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    holds = _is_equal(sample, case["value"], case)
    wanted = "null" if case["value"] is None else quote(case["value"])
    return expected(case, holds, f"to be {wanted}", quote(sample.text))


@check(takes=values.choices, of_each=True, reads_null=True, **_OPTIONS)
async def one_of(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    holds = any(_is_equal(sample, choice, case) for choice in case["value"])
    return expected(case, holds, f"to be one of {quote(*case['value'])}", quote(sample.text))


def _has_phrase(answer: str, plain_answer: Callable[[_Wording], str], phrase: str, case: CaseFields) -> bool:
    wording = _Wording.of(phrase, case)
    plain = wording.of_phrase(phrase)
    if not plain:  # it is a space or a line break
        return phrase in answer
    if plain not in plain_answer(wording):
        return False
    if not case.get("whole_words"):
        return True
    return has_whole_words(plain_answer(wording), plain.strip())


def _containing(sample: Sample, case: CaseFields, needs_all: bool) -> Score:
    searched = sample.text if case.get("verbatim") else f"{sample.text}\0{_unescaped(sample.text)}"
    plain_answer = cache(lambda wording: wording(searched))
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


@check(takes=values.texts, is_given_the_answer=True, whole_words=values.flag, **_OPTIONS)
async def contains(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """Its opposite is to contain none of them."""
    return _containing(sample, case, needs_all=not case.get("negated"))


@check(takes=values.texts, is_given_the_answer=True, whole_words=values.flag, **_OPTIONS)
async def contains_any(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    return _containing(sample, case, needs_all=False)


def _has_affix(sample: Sample, case: CaseFields, has: Callable[[str, str], bool], trim: Callable[[str], str]) -> bool:
    """One that is only space stays as written, since every text starts and ends with an empty one."""
    for affix in case["value"]:
        plain = affix if case.get("verbatim") else trim(affix)  # an answer has no space at its own ends
        wording = _Wording.of(plain, case)
        if has(wording(sample.text), wording.of_phrase(plain) or affix):
            return True
    return False


@check(takes=values.texts, is_given_the_answer=True, of_each=True, **_OPTIONS)
async def starts_with(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    holds = _has_affix(sample, case, str.startswith, str.lstrip)
    return expected(case, holds, f"to start with {quote(*case['value'])}", quote(sample.text))


@check(takes=values.texts, is_given_the_answer=True, of_each=True, **_OPTIONS)
async def ends_with(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    holds = _has_affix(sample, case, str.endswith, str.rstrip)
    return expected(case, holds, f"to end with {quote(*case['value'])}", f"…{quote(sample.text[-150:])}")


def _read_pattern(given: Any, folder: Path) -> str:
    pattern = values.text(given, folder)
    if "\b" in pattern:
        raise ValueError("it holds a backspace, which is what YAML makes of \\b in double quotes. Use single ones")
    patterns.compiled(pattern)  # raises if it is not one
    return pattern


@check(takes=_read_pattern, of_members=True, silent_values=("^$", r"^\s*$"), **_OPTIONS)
async def regex(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    wanted = f"to match {quote(case['value'])}"
    for pattern, text in _searches(case["value"], sample.text, case):
        if match := patterns.search(pattern, text, case.get("ignore_case", False)):
            return expected(case, True, wanted, quote(match[0]))
    return expected(case, False, wanted, quote(sample.text))


def _searches(pattern: str, answer: str, case: CaseFields) -> list[tuple[str, str]]:
    """As written, and in plain typography. A pattern that names a dash, a quote or all of ASCII means just that."""
    if not case.get("verbatim"):
        pattern = _END_OF_A_BLOCK.sub("", pattern)
    if case.get("verbatim") or _NAMES_ASCII.search(pattern):
        return [(pattern, answer)]
    plain_pattern = _PLAINER_IN_A_PATTERN.sub(lambda sign: without_typography(sign[0]), pattern)
    if "(?x" not in pattern:  # within it, one space stands for any gap, a line break too
        plain_pattern = _LITERAL_SPACE.sub(lambda part: r"\s+" if part[1] else part[0], plain_pattern)
    excludes = _EXCLUDES.search(pattern)  # then one of the two forms would always get by
    names_a_sign = without_typography(plain_pattern) != plain_pattern or "\\u20" in pattern
    searches: dict[tuple[str, str], None] = {}
    for text in (answer, _unescaped(answer).replace("\0", '"') or answer):
        if names_a_sign or not excludes:
            searches[pattern, text] = None
        if not (names_a_sign and excludes):
            searches[plain_pattern, without_typography(text).replace("\r\n", "\n")] = None
    return list(searches)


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
    found = language_of(_unescaped(sample.text).replace("\0", " ") or sample.text, case["value"])
    return expected(case, found == case["value"], f"to be in {case['value']}", f"{found}: {quote(sample.text)}")
