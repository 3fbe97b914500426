"""A line of results.jsonl: a Pair. A baseline's lines hold their results in the same way."""

import json
import sys
from collections.abc import Sequence
from typing import Any

from pytest_llmeval.core.secrets import redact
from pytest_llmeval.core.text import encodable
from pytest_llmeval.files.disk import to_compact_json
from pytest_llmeval.formats.records import without_nulls
from pytest_llmeval.model.battle import Battle, Bout
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.pair import Edit, FormerDrop, Match, Pair
from pytest_llmeval.model.provenance import Provenance
from pytest_llmeval.model.result import Alias, Result
from pytest_llmeval.model.sample import Sample

# Those that are stored as they are, under their own names.
_PLAIN_FIELDS = (
    *("suite", "id", "case", "model", "opponent", "prompt", "repeat", "question", "outcome", "reason", "critical"),
    *("scores", "groups", "evidence", "label", "position", "cluster", "blame"),
)


def write_line(pair: Pair) -> str:
    """Raises ValueError for a score that JSON cannot hold."""
    record = result_as_json(pair.now)
    record["baseline"] = result_as_json(pair.before) if pair.before else None
    if pair.later_tries:
        record["later_baselines"] = [result_as_json(result) for result in pair.later_tries]
    if pair.match is not Match.NEW:
        record["match"] = pair.match
    if pair.uneven:
        record["uneven"] = pair.uneven
    if pair.edit:
        record["edit"] = pair.edit
    if pair.fails_only_new_checks:
        record["fails_only_new_checks"] = True
    if pair.passes_decoys is not None:
        record["passes_decoys"] = pair.passes_decoys
    if pair.former_drop:
        record["former_drop"] = pair.former_drop._asdict()
    return encodable(redact(to_compact_json(record)))


def with_follow_ups(line: str, follow_ups: Sequence[Result]) -> str:
    record = json.loads(line)
    record["follow_ups"] = [result_as_json(result) for result in follow_ups]
    return encodable(to_compact_json(record))


def read_line(line: str) -> Pair:
    """Without the evidence, of which a large run has too much to hold."""
    record = json.loads(line)
    now = result_from_json(record)
    now.drop_evidence()
    _share_words(now)
    before = result_from_json(record["baseline"]) if record.get("baseline") else None
    later_tries = tuple(map(result_from_json, record.get("later_baselines", ())))
    if "match" in record:
        return Pair(
            now,
            before,
            later_tries,
            Match(record["match"]),
            uneven=tuple(record.get("uneven", ())),
            edit=Edit(record["edit"]) if "edit" in record else None,
            fails_only_new_checks=record.get("fails_only_new_checks", False),
            passes_decoys=record.get("passes_decoys"),
            former_drop=FormerDrop(**record["former_drop"]) if "former_drop" in record else None,
            follow_ups=tuple(map(result_from_json, record.get("follow_ups", ()))),
        )
    if not before and not later_tries:
        return Pair(now)
    # Formats 1 and 2 gave the baseline another `case_version` wherever the two sides differed.
    is_same = (before or later_tries[0]).provenance.case == now.provenance.case
    return Pair(now, before, later_tries, Match.SAME if is_same else Match.EDITED)


def result_as_json(result: Result) -> Json:
    record = {name: getattr(result, name) for name in _PLAIN_FIELDS}
    record["answer"] = result.answer
    record["answers"] = [answer_as_json(answer) for answer in result.answers]
    record["case_version"] = result.provenance.case
    record["judge_version"] = result.provenance.judge
    record["data"] = _data_of(result)
    return record


def answer_as_json(answer: Sample) -> Json:
    record = without_nulls(answer)
    for name in ("transcript", "context_aliases", "sent_steps"):
        record.pop(name, None)
    return record


def result_from_json(record: Json) -> Result:
    data = dict(record.get("data", {}))
    alias = data.pop("alias", None)
    provenance = Provenance(
        case=record.get("case_version", ""),
        reference=data.pop("expects", None),
        inputs=data.pop("inputs", None),
        judge=record.get("judge_version", ""),
        check_judges=data.pop("judges", None),
        served_judges=data.pop("served", None),
        checks=data.pop("checks", None),
        each_check=data.pop("each_check", None),
        columns=data.pop("columns", None),
        assertions=data.pop("assertions", None),
        relevance=data.pop("relevance", None),
    )
    tells_calls = data.pop("tells_calls", True)
    result = Result(
        **{name: record[name] for name in _PLAIN_FIELDS if name in record},
        answers=[Sample(**answer) for answer in record.get("answers", ())],
        provenance=provenance,
        judge_said=data.pop("judge_said", None),
        skipped_metrics=tuple(data.pop("due", ())),
        timeouts=data.pop("timed_out", None),
        has_raised=data.pop("raised", False),
        left_out=tuple(data.pop("left_out", ())),
        lacks_paths=tuple(data.pop("lacks_paths", ())),
        bouts=_read_bouts(data.pop("battles", []), data.pop("bouts", [])),
        is_scored_again=data.pop("rejudged", False),
        least_scores=data.pop("least", None),
        best_scores=data.pop("best", None),
        has_unknown_groups=data.pop("ungrouped", False),
        alias=Alias(*alias) if alias else None,
    )
    take_remarks(result, data)
    if not tells_calls and result.outcome == "good":  # format 2 scored it as a pass, and left the doubt to the gate
        result.end_as("unscored", "the reply does not say which tools it called")
    return result


def remarks_on(result: Result) -> Json:
    """The kind's own values, and beside them what a baseline keeps only with the answers."""
    remarks = {
        "check_labels": result.check_labels,
        "judge_verdicts": result.overruled_verdicts,
        "unfinished": result.is_unfinished,
    }
    return result.data | {name: value for name, value in remarks.items() if value}


def take_remarks(result: Result, remarks: Json) -> None:
    result.data = dict(remarks)
    result.check_labels = result.data.pop("check_labels", None)
    result.overruled_verdicts = result.data.pop("judge_verdicts", None)
    result.is_unfinished = result.data.pop("unfinished", False)


def _data_of(result: Result) -> Json:
    """Its remarks, and each of the rarer fields that is set."""
    provenance = result.provenance
    rarer = {
        "expects": provenance.reference,
        "inputs": provenance.inputs,
        "judges": provenance.check_judges,
        "served": provenance.served_judges,
        "checks": provenance.checks,
        "each_check": provenance.each_check,
        "columns": provenance.columns,
        "assertions": provenance.assertions,
        "relevance": provenance.relevance,
        "judge_said": result.judge_said,
        "due": result.skipped_metrics or None,
        "timed_out": result.timeouts,
        "raised": result.has_raised or None,
        "left_out": result.left_out or None,
        "lacks_paths": result.lacks_paths or None,
        "rejudged": result.is_scored_again or None,
        "least": result.least_scores,
        "best": result.best_scores or None,
        "ungrouped": result.has_unknown_groups or None,
        "alias": result.alias,
    }
    data = remarks_on(result) | {name: value for name, value in rarer.items() if value is not None}
    if result.bouts:
        data |= _bouts_as_json(result.bouts)
    return data


def _bouts_as_json(bouts: tuple[Bout, ...]) -> Json:
    played: list[Json] = []
    for bout in bouts:
        if bout.battle.is_valid:
            played.append({"case": bout.case, "question": bout.question, "seats": bout.seats})
            if bout.is_unseated:
                played[-1]["unseated"] = True
    battles = [bout.battle for bout in bouts]
    return {"battles": battles, "bouts": played} if played else {"battles": battles}


def _read_bouts(battles: list[Any], played: list[Json]) -> tuple[Bout, ...]:
    """A battle that is invalid was never played to its end, and can only come last."""
    bouts = []
    for battle, bout in zip(battles, played, strict=False):
        seats = tuple(bout["seats"])
        bouts.append(Bout(Battle(*battle), bout["case"], bout["question"], seats, bout.get("unseated", False)))
    for battle in battles[len(played) :]:
        bouts.append(Bout(Battle(*battle)))
    return tuple(bouts)


def _share_words(result: Result) -> None:
    """Read from its line, it has a copy of its own of every word that all results use."""
    for name in ("suite", "case", "model", "outcome"):
        setattr(result, name, sys.intern(getattr(result, name)))
    result.prompt = result.prompt and sys.intern(result.prompt)
    result.provenance.judge = sys.intern(result.provenance.judge)
    result.scores = {sys.intern(name): score for name, score in result.scores.items()}
    for answer in result.answers:
        for name in ("model", "case", "finish", "source"):
            setattr(answer, name, sys.intern(getattr(answer, name)))
