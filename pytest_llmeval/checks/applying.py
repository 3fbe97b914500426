"""What every listed check can do: read each reply of a conversation, follow a `path`, be negated, and mind gaps."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from pytest_llmeval.checks.base import CaseFields, Check, Score, invalid, quote
from pytest_llmeval.checks.gaps import Gaps
from pytest_llmeval.checks.structured import parsed
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.paths import follow
from pytest_llmeval.core.text import without_markdown
from pytest_llmeval.files.cells import ABSENT, as_text, typed, with_its_spelling
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.model.sample import Sample

_UNTOLD_CALLS = (
    "the reply does not say which tools it called. Have it return `tool_calls`, even if empty, or `messages`"
)


async def apply_check(check: Check, sample: Sample, case: CaseFields, judge: Judging, gaps: Gaps) -> Score:
    """`case` holds the check's settings too. Where several texts are held to it, the first that fails is the score."""
    for reply in _replies(check, sample, case):
        score = await _score_reply(check, reply, case, judge)
        if score.passed:
            continue
        if check.reads_tools and gaps.hidden_calls and not await _passes_on_silence(check, case, judge):
            raise Unscored(gaps.hidden_calls)  # the call that it wants may be just that one
        return score
    has_unseen_calls = check.reads_tools and (gaps.has_untold_calls or gaps.hidden_calls)
    if not (gaps.missing_words or has_unseen_calls) or not await _passes_by_a_lack(check, case, judge):
        return score
    if gaps.missing_words:
        return invalid(gaps.missing_words, "incomplete")
    raise Unscored(gaps.hidden_calls or _UNTOLD_CALLS)


async def _passes_by_a_lack(check: Check, case: CaseFields, judge: Judging) -> bool:
    """Whether it forbids something, which may be in just the part that is missing. Silence passes such a check."""
    if check.judgements and not check.is_scored:  # no judge is paid to read silence
        return bool(case["negated"])
    return bool(case.get("only")) or await _passes_on_silence(check, case, judge)


async def _passes_on_silence(check: Check, case: CaseFields, judge: Judging) -> bool:
    try:
        score = await _score_reply(check, Sample("", steps=[]), case, judge)
    except Unscored:
        return False
    return score.passed


async def _score_reply(check: Check, reply: Sample, case: CaseFields, judge: Judging) -> Score:
    if case["path"]:
        return await _score_at_path(check, reply, case, judge)
    return await _score(check, reply, case, judge)


def _replies(check: Check, sample: Sample, case: CaseFields) -> list[Sample]:
    """Each of these has to pass."""
    texts: list[str] = []
    if check.of_each or case["path"]:
        texts = case.get("replies") or []
    if sample.steps and _forbids_text(check, case):
        # What must not be said must not be said between tool calls either.
        texts = list(texts or [sample.text])
        for step in sample.steps:
            if step["role"] == "assistant" and step["content"]:
                texts.append(step["content"])
    if not texts:
        return [sample]
    return [replace(sample, text=text) for text in texts]


def _forbids_text(check: Check, case: CaseFields) -> bool:
    if check.judgements or check.reads_tools or check.is_scored:
        return False
    return case["negated"] and not case["path"]


async def _score_at_path(check: Check, sample: Sample, case: CaseFields, judge: Judging) -> Score:
    path = case["path"]
    try:
        found = follow(parsed(sample.text, read_float=with_its_spelling), path, missing=ABSENT)
    except ValueError:
        return invalid(f"Expected JSON with `{path}`, and got {quote(sample.text)}.{_if_printed_by_python(sample)}")
    if found is ABSENT:
        return replace(invalid(f"Expected `{path}` in {quote(sample.text)}."), lacks_path=True)
    for member in _members(check, found, case["value"]):
        if member is None and not (check.reads_null or check.reads_json):
            return invalid(f"Expected `{path}` to have a value, and got null.")
        text = "null" if member is None else as_text(member)
        score = await _score(check, replace(sample, text=text), {**case, "found": typed(member)}, judge)
        if not score.passed:
            break
    return score


def _if_printed_by_python(sample: Sample) -> str:
    return (
        " Python prints a record so, as `to_csv` does; JSON has double quotes." if sample.text.startswith("{'") else ""
    )


def _members(check: Check, found: Any, wanted: Any) -> list[Any]:
    """A list is checked member by member, unless the check is about the list itself."""
    if not isinstance(found, list) or not found:
        return [found]
    if check.of_members:
        return found
    if not check.of_each or check.reads_json or _expects_a_list(check, wanted):
        return [found]
    return found


def _expects_a_list(check: Check, wanted: Any) -> bool:
    if isinstance(wanted, list) and not check.takes_one_value:
        return any(_is_a_list(alternative) for alternative in wanted)
    return _is_a_list(wanted)


def _is_a_list(value: Any) -> bool:
    if isinstance(value, str):
        return value.startswith("[")
    return isinstance(value, list)


async def _score(check: Check, sample: Sample, case: CaseFields, judge: Judging) -> Score:
    score = await check(sample, case, judge)
    if not score.passed and "ignore_case" in check.options:
        if not case["negated"]:
            return replace(score, reason=score.reason + await _near_miss(check, sample, case, judge))
        if not case.get("verbatim") and (unmarked := without_markdown(sample.text)) != sample.text:
            score = await check(replace(sample, text=unmarked), case, judge)  # it is said, though in bold
    if not case["negated"] or not score.is_valid or score.is_left_out:
        return score
    opposite_value = None if score.value is None else 1 - score.value
    return replace(score, passed=not score.passed, value=opposite_value)


async def _near_miss(check: Check, sample: Sample, case: CaseFields, judge: Judging) -> str:
    """Says so where a text check misses by form alone."""
    unmarked = replace(sample, text=without_markdown(sample.text))
    in_any_case = {**case, "ignore_case": True}
    for said, reply, settings in (
        (" Only the Markdown differs.", unmarked, case),
        (" Only the case differs, which `ignore_case: true` allows.", sample, in_any_case),
        (" Only the Markdown and the case differ.", unmarked, in_any_case),
    ):
        with suppress(Unscored):
            if (await check(reply, settings, judge)).passed:
                return said
    return ""
