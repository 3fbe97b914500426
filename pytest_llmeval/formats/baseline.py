"""NAME.baseline.json: a suite's answers and verdicts, sorted and one to a line, so that its diff reads well."""

import json
import re
from pathlib import Path

from pydantic import BaseModel, ValidationError

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.disk import shown, to_json, write_text
from pytest_llmeval.files.text import read_text
from pytest_llmeval.formats.results import result_as_json, result_from_json
from pytest_llmeval.formats.setup import recorded_as_json, recorded_from_json
from pytest_llmeval.formats.versions import check_format
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.result import Outcome, Result
from pytest_llmeval.model.sample import Sample

FORMAT = 2
_TIMES = ("seconds", "first_token", "own_delay")
# A union merge may drop or double the commas that stand between the lines.
_BETWEEN_LINES = re.compile(r"(?<=\})\n(?:,\n)*(?=\{)")
_REMEDY = "Restore it from version control, or delete it and record it again with --llmeval-update-baseline."


def read_baseline(path: Path) -> Baseline:
    text = read_text(path, "--llmeval-baseline")
    try:
        stored = json.loads(_BETWEEN_LINES.sub("\n,\n", text))
        check_format(stored.get("format"), FORMAT, path, "baseline")
        # A merge of two updates leaves both their records. Format 1 has none.
        recorded: Json = max(stored.get("recorded", ()), key=lambda record: str(record["date"]), default={})
        return Baseline(stored["suite"], _read_results(stored, path), recorded_from_json(recorded))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        line = f":{error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise ConfigError(f"{shown(path)}{line}: this baseline is damaged, perhaps by a merge. {_REMEDY}") from None


def _read_results(stored: Json, path: Path) -> dict[str, Result]:
    results: dict[str, Result] = {}
    for number, record in enumerate(stored["cases"], 1):
        try:
            result = _checked({**record, "suite": stored["suite"]})
        except _Damaged as key:
            where = f"{shown(path)}, case {number} ({record.get('id')})"
            raise ConfigError(f"{where}: `{key}` is damaged. {_REMEDY}") from None
        if stored["format"] == 1:
            result.has_unknown_groups = True
        # Two branches may have recorded one case. The better result is the harder to pass against.
        if result.id not in results or result.outcome == "good":
            results[result.id] = result
    return results


class _Damaged(Exception):
    """Its text is the key that is."""


class _Data(BaseModel, extra="allow", allow_inf_nan=False, defer_build=True):
    """Those of a line's `data` that pairing and updates read."""

    inputs: dict[str, str] | None = None
    judges: dict[str, str] | None = None
    served: dict[str, str] | None = None
    best: dict[str, float] | None = None


class _Line(BaseModel, allow_inf_nan=False, defer_build=True):
    """People edit and merge this file, so the type of every value is checked."""

    id: str
    outcome: Outcome = "unscored"
    scores: dict[str, float | None] = {}
    case: str
    model: str
    opponent: str | None = None
    prompt: str | None = None
    repeat: int = 0
    groups: dict[str, list[str]] = {}
    data: _Data | None = None
    case_version: str = ""
    judge_version: str = ""
    blame: str | None = None
    answers: list[Sample] = []


_KEPT = [name for name in _Line.model_fields if name != "answers"]


def _checked(record: Json) -> Result:
    try:
        line = _Line.model_validate(record)
        result = result_from_json({**record, "scores": line.scores, "repeat": line.repeat, "answers": ()})
    except ValidationError as error:
        raise _Damaged(error.errors()[0]["loc"][0]) from None
    except (TypeError, KeyError):  # its battles
        raise _Damaged("data") from None
    result.answers = line.answers
    return result


def write_baseline(path: Path, baseline: Baseline) -> None:
    """Commas have lines of their own, so that a case's line changes only with it, and no two cases touch."""
    lines = "\n,\n".join(to_json(_as_json(baseline.results[name])) for name in sorted(baseline.results))
    recorded = to_json(recorded_as_json(baseline.recorded))
    head = f'"format": {FORMAT}, "suite": {to_json(baseline.suite)}, "recorded": [\n{recorded}\n]'
    write_text(path, f'{{{head}, "cases": [\n{lines}\n]}}\n')


def is_stored_alike(before: Result, now: Result, with_times: bool, with_cost: bool) -> bool:
    """Whether the two have the same line, leaving aside times and costs unless they are asked for."""
    return to_json(_as_json(before, with_times, with_cost)) == to_json(_as_json(now, with_times, with_cost))


def _as_json(result: Result, with_times: bool = True, with_cost: bool = True) -> Json:
    whole = result_as_json(result)
    record = {name: whole[name] for name in _KEPT if whole[name] or name == "model"}
    for name in record.keys() & {"scores", "data"}:
        record[name] = dict(sorted(record[name].items()))
    record["answers"] = [_answer_as_json(answer, with_times, with_cost) for answer in result.answers]
    return record


def _answer_as_json(answer: Sample, with_times: bool, with_cost: bool) -> Json:
    record: Json = {"text": answer.text, "name": answer.name, "model": answer.model, "case": answer.case}
    if answer.finish != "stop":
        record["finish"] = answer.finish
    for name in ("context", "context_ids", "asked", "steps"):
        if getattr(answer, name) is not None:
            record[name] = getattr(answer, name)
    for name in _TIMES:
        if with_times and getattr(answer, name) is not None:
            record[name] = float(f"{getattr(answer, name):.4g}")
    if with_cost and answer.cost is not None:
        record["cost"] = float(f"{answer.cost:.12g}")
    return record
