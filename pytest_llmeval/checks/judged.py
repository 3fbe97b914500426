"""Checks that put one question to the judge."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pytest_llmeval.checks import values
from pytest_llmeval.checks.base import CaseFields, Score, check, invalid, quote
from pytest_llmeval.files.cells import typed
from pytest_llmeval.files.fields import to_alternatives
from pytest_llmeval.judge.judgement import Judgement, Ruling
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts.answers import ANSWERABLE, RATING, UNANSWERABLE
from pytest_llmeval.judge.prompts.facts import SUPPORT
from pytest_llmeval.judge.prompts.rubrics import RUBRIC, SNAPSHOT
from pytest_llmeval.model.sample import Sample

_ASKED = {"reference": "agree with", "rubric": "meet", "earlier": "mean"}


async def _ask(judgement: Judgement, sample: Sample, case: CaseFields, judge: Judging) -> Ruling:
    texts = {
        **case,
        "history": "\n".join(f"{turn['role']}: {turn['content']}" for turn in case.get("history", ())),
        "context": "\n\n".join(case.get("context", ()) if sample.context is None else sample.context),
        "answer": sample.text,
    }
    if transcript := case.get("transcript"):
        texts["history"] = transcript
        if "history" not in judgement.inputs:
            texts["context"] = f"{texts['context']}\n\nThe whole conversation:\n{transcript}".strip()
    return await judge.grade(judgement, **{name: texts.get(name, "") for name in judgement.inputs})


async def _labelled(judgement: Judgement, sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """It passes on the judgement's first label."""
    if not (sample.text.strip() or sample.tool_calls):
        return invalid("The reply is empty.", "empty")
    ruling = await _ask(judgement, sample, case, judge)
    if ruling.value == "abstained" and sample.finish == "length":
        return invalid("The reply was truncated by `max_tokens`, which is not an abstention.", "truncated")
    return Score(ruling.value == judgement.labels[0], ruling.value, ruling.reason)


async def _with_value(judgement: Judgement, name: str, sample: Sample, case: CaseFields, judge: Judging) -> Score:
    score = await _labelled(judgement, sample, {**case, name: case["value"]} if case.get("value") else case, judge)
    wanted = f"Expected it {'not ' * bool(case.get('negated'))}to {_ASKED[name]} {quote(case.get('value'))}. "
    return replace(score, reason=wanted + score.reason) if case.get("value") else score


def _reference(given: Any, folder: Path) -> str | None:
    """`true` stands for the case's own."""
    return None if given is None or typed(given) is True else to_alternatives(given) or values.text("", folder)


correct = check(ANSWERABLE, takes=_reference, needs=("reference", "context"))(
    partial(_with_value, ANSWERABLE, "reference")
)
abstains = check(UNANSWERABLE, takes=values.true)(partial(_labelled, UNANSWERABLE))
rubric = check(RUBRIC, takes=values.text)(partial(_with_value, RUBRIC, "rubric"))
same_meaning = check(SNAPSHOT, takes=values.text)(partial(_with_value, SNAPSHOT, "earlier"))
snapshot = check(SNAPSHOT)(partial(_labelled, SNAPSHOT))
supported = check(SUPPORT)(partial(_labelled, SUPPORT))


@check(RATING)
async def rating(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """From 1 to 10. It passes in the upper half."""
    named = RATING.sub_ratings[: 3 if case.get("constraints") else 2]
    if not sample.text.strip():
        return Score(False, "1", "The reply is empty.", 1.0, dict.fromkeys(named, 1.0))
    ruling = await _ask(RATING, sample, case, judge)
    parts = {name: value for name, value in ruling.details.items() if name in named}
    return Score(ruling.value > 5, str(round(ruling.value)), ruling.reason, ruling.value, parts)
