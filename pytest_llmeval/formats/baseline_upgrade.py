"""Formats 1 and 2 of a baseline, which had a line for each try, with its answers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel

from pytest_llmeval.core.privacy import masked_json
from pytest_llmeval.formats.baseline_cases import Compared, case_lines
from pytest_llmeval.formats.baseline_text import take_apart
from pytest_llmeval.formats.results import result_from_json
from pytest_llmeval.model.battle import Battle
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.contract import Measure
from pytest_llmeval.model.names import DEFAULT_ID, public_case
from pytest_llmeval.model.result import Outcome, Result
from pytest_llmeval.model.sample import Sample

OLD_ATTRIBUTE = b"*.baseline.json merge=union"
"""The line of .gitattributes that went with them. It joined two results for one case, with no conflict."""
_OLDER_FORMAT = re.compile(rb'"format": [12],')


class _Bout(BaseModel, defer_build=True):
    case: str
    question: str
    seats: list[str]


class _Data(BaseModel, extra="allow", allow_inf_nan=False, defer_build=True):
    """Those of a line's `data` that pairing and updates read."""

    inputs: dict[str, str] | None = None
    judges: dict[str, str] | None = None
    served: dict[str, str] | None = None
    best: dict[str, float] | None = None
    battles: list[Battle] = []
    bouts: list[_Bout] = []


class _Line(BaseModel, allow_inf_nan=False, defer_build=True):
    id: str
    outcome: Outcome = "unscored"
    scores: dict[str, float | None] = {}
    case: str
    model: str
    opponent: str | None = None
    prompt: str | None = None
    repeat: int = 0
    groups: dict[str, list[str]] = {}
    data: _Data = _Data.model_construct()
    case_version: str = ""
    judge_version: str = ""
    blame: str | None = None
    answers: list[Sample] = []


def older_result(record: Json, head: Json) -> Result:
    """Raises ValidationError."""
    line = _Line.model_validate(record)
    checked = {"suite": head["suite"], "scores": line.scores, "repeat": line.repeat, "answers": ()}
    result = result_from_json(record | checked)
    result.answers = line.answers
    result.has_unknown_groups = result.has_unknown_groups or head["format"] == 1
    return result


def holds_its_answers(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return bool(_OLDER_FORMAT.search(file.read(100)))
    except OSError:
        return False


def holds_private_data(path: Path) -> bool:
    try:
        texts = map(_texts_in, take_apart(path.read_text(encoding="utf-8-sig")).records)
        return any(masked_json(text) != text for text in texts)
    except (ValueError, TypeError, AttributeError):  # reading it as a baseline says what is damaged
        return False


def _texts_in(record: Json) -> list[object]:
    """All but its hashes, of which one in a thousand looks like a phone number."""
    texts = [record.get("groups")]
    texts += [value for value in record.get("setup", {}).values() if not value.startswith("hash:")]
    if not DEFAULT_ID.fullmatch(record.get("case", "")):
        texts.append(record.get("id"))
    texts += [bout.get("question") for bout in record.get("data", {}).get("bouts", ())]
    for answer in record.get("answers", ()):
        texts += [answer.get(part) for part in ("text", "context", "asked", "steps")]
    return texts


def doubled_cases(results: Iterable[Result]) -> set[str]:
    """Those with a try that a merge has left twice, and not alike."""
    first_of: dict[str, Result] = {}
    doubled = set()
    for result in results:
        first = first_of.setdefault(result.id, result)
        if first is not result and _as_line(first) != _as_line(result):
            doubled.add(public_case(result.case))
    return doubled


def _as_line(result: Result) -> Json:
    return case_lines([result], Compared())[0].record


def share_best_scores(results: Sequence[Result]) -> dict[Measure, float]:
    """Each try had best scores of its own. They become its case's, and their sum over the cases is the drift."""
    if not any(result.best_scores for result in results):
        return {}
    by_case = defaultdict(list)
    for result in results:
        by_case[result.model, result.prompt or "", result.case].append(result)

    falls = defaultdict(list)
    for (model, prompt, _), tries in by_case.items():
        for metric, fall in _share_among(tries).items():
            falls[Measure(model, prompt, metric)].append(fall)
    # They were kept only while a metric stood worse than its best, whichever way that is.
    return {measure: abs(fmean(sizes)) for measure, sizes in falls.items() if any(sizes)}


def _share_among(tries: list[Result]) -> dict[str, float]:
    """Gives how far each of the case's means is from its best."""
    now = _means(result.scores for result in tries)
    then = _means(result.scores | (result.best_scores or {}) for result in tries)
    best = {metric: then[metric] for metric in now if then[metric] != now[metric]}
    for result in tries:
        result.best_scores = best or None
    return {metric: then[metric] - mean for metric, mean in now.items()}


def _means(tries: Iterable[dict[str, float | None]]) -> dict[str, float]:
    by_metric = defaultdict(list)
    for scores in tries:
        for metric, score in scores.items():
            if score is not None:
                by_metric[metric].append(score)
    return {metric: fmean(scores) for metric, scores in by_metric.items()}
