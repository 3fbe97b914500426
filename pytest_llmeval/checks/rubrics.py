"""The check `rubric`: one text that an answer meets or not, weighted criteria, or a question with a scale."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pytest_llmeval.checks import values
from pytest_llmeval.checks.base import CaseFields, Grading, Score, check, invalid, quote
from pytest_llmeval.checks.judged import by_value, inputs_for
from pytest_llmeval.core.errors import nearest
from pytest_llmeval.files.cells import as_text, unpacked
from pytest_llmeval.judge.judge import settle_all
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts.rubrics import GRADED_RUBRIC, RUBRIC
from pytest_llmeval.model.metric import ROUNDING, Scale
from pytest_llmeval.model.sample import Sample

_KEYS = ("text", "weight", "name")
_MOST_STEPS = 11
_OPPOSITE = "The answer fails to meet this rubric: {}"


class Criterion(NamedTuple):
    text: str
    weight: float


def _read_rubric(given: Any, folder: Path) -> str | list[Criterion]:
    listed = unpacked(given)
    if not isinstance(listed, list):
        return values.text(given, folder)
    if not listed:
        raise values.NoMembers(values.EMPTY)
    criteria = [_read_criterion(entry, folder) for entry in listed]
    if len({criterion.text for criterion in criteria}) < len(criteria):
        raise ValueError("a criterion is listed twice. Keep one")
    return criteria


def _read_criterion(entry: Any, folder: Path) -> Criterion:
    if not isinstance(entry, dict):
        return Criterion(values.text(entry, folder), 1.0)
    for key in entry:
        if key not in _KEYS:
            raise ValueError(f"a criterion has no key '{key}'. {nearest(str(key), _KEYS)}")
    weight = float(values.number(entry.get("weight", 1), folder))
    if not weight or "text" not in entry:
        raise ValueError("a criterion needs a `text`, and a `weight` other than 0")
    return Criterion(values.text(entry["text"], folder), weight)


def _read_scale(given: Any, folder: Path) -> dict[int, str]:
    if not isinstance(given, dict) or len(given) < 2:
        raise ValueError("it says what at least its two ends mean, as in {1: cold, 5: warm}")
    meanings = {values.count(step, folder): values.text(meaning, folder) for step, meaning in given.items()}
    if not 0 < max(meanings) - min(meanings) < _MOST_STEPS:
        raise ValueError(f"it has from 2 to {_MOST_STEPS} steps")
    return dict(sorted(meanings.items()))


def _grading(settings: Mapping[str, Any]) -> Grading | None:
    """Also tells what cannot go together."""
    has_criteria = isinstance(settings["value"], list)
    if not (has_criteria or "scale" in settings):
        if "threshold" in settings:
            raise ValueError("`threshold` goes with a list of criteria, or with a `scale`")
        return None
    if settings["negated"] or (has_criteria and "scale" in settings):
        raise ValueError("it takes criteria or a `scale`, and neither with `not_`. A fault has a negative `weight`")
    scale = Scale(0, 1) if has_criteria else Scale(min(settings["scale"]), max(settings["scale"]))
    if not scale.worst < threshold_of(settings) <= scale.best:
        raise ValueError(f"`threshold` lies above {scale.worst:g}, and up to {scale.best:g}")
    parts = [Scale(0, 1) if each.weight > 0 else Scale(1, 0) for each in settings["value"]] if has_criteria else []
    return Grading(scale, parts)


def threshold_of(settings: Mapping[str, Any]) -> float:
    """Unless it is set: all the points, or the first step in the upper half."""
    steps = settings.get("scale")
    usual = (min(steps) + max(steps)) // 2 + 1 if steps else 1
    return float(settings.get("threshold", usual))


def names_of_criteria(written: Any) -> list[str]:
    """As the suite's file has them, before any case has filled them in."""
    if not isinstance(written, list):
        return []
    names = [as_text(each.get("name") or each.get("text") if isinstance(each, dict) else each) for each in written]
    if len({*names, "passed"}) <= len(names):
        raise ValueError("a criterion is listed twice, or named `passed`. Give each a name of its own")
    return names


def in_words(settings: Mapping[str, Any]) -> str:
    """All that a person needs in order to grade as the judge does."""
    value = settings["value"]
    if isinstance(value, list):
        lines = [f"{criterion.weight:+g}: {criterion.text}" for criterion in value]
        return "\n".join([f"It should earn {threshold_of(settings):.0%} of the points.", *lines])
    if "scale" in settings:
        lines = [f"{step}: {meaning}" for step, meaning in settings["scale"].items()]
        return "\n".join([value, *lines, f"It should get at least {threshold_of(settings):g}."])
    return f"It should not meet this: {value}" if settings["negated"] else str(value)


@check(RUBRIC, takes=_read_rubric, grading=_grading, threshold=values.share, scale=_read_scale)
async def rubric(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    is_graded = "scale" in case or isinstance(case.get("value"), list)
    if not is_graded:
        return await by_value(RUBRIC, sample, case, judge, as_input="rubric", verb="meet")
    if not sample.text.strip() and not sample.tool_calls:
        return invalid("The reply is empty.", "empty")
    return await (_on_a_scale if "scale" in case else _by_criteria)(sample, case, judge)


graded_rubric = replace(rubric, judgements=(GRADED_RUBRIC,), takes=None)
"""What one with a `scale` becomes once it is read, since it asks the judge something else."""


def opposite_of(settings: Mapping[str, Any], criterion: int | None) -> dict[str, Any] | None:
    """The settings of a plain rubric that an answer which does well here cannot pass. A scale has none.

    Of criteria, it is the opposite of that one, or else of the weightiest.
    """
    value = settings["value"]
    if "scale" in settings:
        return None
    if not isinstance(value, list):
        return {**settings, "value": _OPPOSITE.format(value)}
    chosen = max(value, key=lambda each: abs(each.weight)) if criterion is None else value[criterion]
    return {"value": _OPPOSITE.format(chosen.text), "negated": chosen.weight < 0, "path": settings["path"]}


async def _by_criteria(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """Each has a call of its own, so that editing one leaves the others' verdicts as they were."""
    criteria: list[Criterion] = case["value"]
    inputs = inputs_for(RUBRIC, sample, case)
    rulings = await settle_all(judge.ask(RUBRIC, **inputs | {"rubric": each.text}) for each in criteria)
    are_met = [ruling.value == "pass" for ruling in rulings]
    share = share_of_points(criteria, are_met)
    lines = [f"Expected {threshold_of(case):.0%} of the points, and got {share:.0%}."]
    for criterion, is_met, ruling in zip(criteria, are_met, rulings, strict=True):
        lines.append(
            f"{'Met' if is_met else 'Not met'} ({criterion.weight:+g}) {quote(criterion.text)}. {ruling.reason}"
        )
    passed = share >= threshold_of(case) - ROUNDING
    return Score(passed, "pass" if passed else "fail", "\n".join(lines), share, each=tuple(map(float, are_met)))


def share_of_points(criteria: list[Criterion], are_met: list[bool]) -> float:
    """Of those that can be earned. Where all are faults, an answer starts with as many as it could lose."""
    points = sum(criterion.weight for criterion, is_met in zip(criteria, are_met, strict=True) if is_met)
    attainable = sum(criterion.weight for criterion in criteria if criterion.weight > 0)
    if not attainable:
        return 1 - points / sum(criterion.weight for criterion in criteria)
    return max(points / attainable, 0.0)


async def _on_a_scale(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    meanings: dict[int, str] = case["scale"]
    steps = tuple(str(step) for step in range(min(meanings), max(meanings) + 1))
    scale = "\n".join(f"{step}: {meaning}" for step, meaning in meanings.items())
    inputs = inputs_for(GRADED_RUBRIC, sample, {**case, "rubric": case["value"], "scale": scale})
    ruling = await judge.ask(replace(GRADED_RUBRIC, labels=steps), **inputs)
    reason = f"Expected at least {threshold_of(case):g} for {quote(case['value'])}, and got {ruling.value}."
    return Score(
        float(ruling.value) >= threshold_of(case), ruling.value, f"{reason} {ruling.reason}", float(ruling.value)
    )
