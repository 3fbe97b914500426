"""Checks that put one question to the judge."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_llmeval.checks import values
from pytest_llmeval.checks.base import CaseFields, Score, check, invalid, quote
from pytest_llmeval.files.cells import Unquoted, Untyped, as_text
from pytest_llmeval.files.fields import to_alternatives
from pytest_llmeval.judge.judgement import Judgement, Ruling
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts.answers import ANSWERABLE, RATING, UNANSWERABLE
from pytest_llmeval.judge.prompts.facts import SUPPORT
from pytest_llmeval.judge.prompts.rubrics import SNAPSHOT
from pytest_llmeval.model.sample import Sample


def _read_reference(given: Any, folder: Path) -> str | None:
    """None stands for the case's own, which `true` asks for."""
    if given is None or (isinstance(given, Unquoted | Untyped | bool) and as_text(given).lower() == "true"):
        return None
    reference = to_alternatives(given)
    if not reference:
        raise ValueError(values.EMPTY)
    return reference


@check(ANSWERABLE, takes=_read_reference, is_given_the_answer=True, needs=("reference", "context"))
async def correct(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    return await by_value(ANSWERABLE, sample, case, judge, as_input="reference", verb="agree with")


@check(UNANSWERABLE, takes=values.true)
async def abstains(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    return await _by_label(UNANSWERABLE, sample, case, judge)


@check(SNAPSHOT, takes=values.text, is_given_the_answer=True)
async def same_meaning(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    return await by_value(SNAPSHOT, sample, case, judge, as_input="earlier", verb="mean")


@check(SNAPSHOT)
async def snapshot(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    return await _by_label(SNAPSHOT, sample, case, judge)


@check(SUPPORT)
async def supported(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    return await _by_label(SUPPORT, sample, case, judge)


@check(RATING)
async def rating(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """From 1 to 10. It passes in the upper half."""
    # The third is for keeping to constraints, which not every case sets.
    sub_ratings = RATING.sub_ratings[:3] if case.get("constraints") else RATING.sub_ratings[:2]
    if not sample.text.strip():
        return Score(False, "1", "The reply is empty.", 1.0, dict.fromkeys(sub_ratings, 1.0))
    ruling = await _ask(RATING, sample, case, judge)
    parts = {name: value for name, value in ruling.details.items() if name in sub_ratings}
    return Score(ruling.value > 5, str(round(ruling.value)), ruling.reason, ruling.value, parts)


async def by_value(
    judgement: Judgement, sample: Sample, case: CaseFields, judge: Judging, *, as_input: str, verb: str
) -> Score:
    """The check's value, if it has one, takes the place of the case's own field."""
    value = case.get("value")
    if not value:
        return await _by_label(judgement, sample, case, judge)
    score = await _by_label(judgement, sample, {**case, as_input: value}, judge)
    to = "not to" if case.get("negated") else "to"
    return replace(score, reason=f"Expected it {to} {verb} {quote(value)}. {score.reason}")


async def _by_label(judgement: Judgement, sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """It passes on the judgement's first label."""
    if not sample.text.strip() and not sample.tool_calls:
        return invalid("The reply is empty.", "empty")
    ruling = await _ask(judgement, sample, case, judge)
    if ruling.value == "abstained" and sample.finish == "length":
        return invalid("The reply was truncated by `max_tokens`, which is not an abstention.", "truncated")
    return Score(ruling.value == judgement.labels[0], ruling.value, ruling.reason)


async def _ask(judgement: Judgement, sample: Sample, case: CaseFields, judge: Judging) -> Ruling:
    return await judge.grade(judgement, **inputs_for(judgement, sample, case))


def inputs_for(judgement: Judgement, sample: Sample, case: CaseFields) -> dict[str, str]:
    passages = case.get("context", ()) if sample.context is None else sample.context
    context = "\n\n".join(passages)
    history = "\n".join(f"{turn['role']}: {turn['content']}" for turn in case.get("history", ()))
    if transcript := case.get("transcript"):
        history = transcript
        if "history" not in judgement.inputs:
            context = f"{context}\n\nThe whole conversation:\n{transcript}".strip()
    known = {**case, "history": history, "context": context, "answer": sample.text}
    return {name: known.get(name, "") for name in judgement.inputs}
