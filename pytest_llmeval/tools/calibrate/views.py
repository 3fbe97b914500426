"""A calibration as lines for the terminal, and as JSON."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from pytest_llmeval.core.text import plural
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.report.layout import WIDTH, clip, dollars, figure, table, wrapped
from pytest_llmeval.tools.calibrate.records import Calibration, Judged, MeasuredJudge, Rewording

_FIGURES = (
    "agreement",
    "balanced_accuracy",
    "kappa",
    "lead_over_rule",
    "correlation",
    "mean_error",
    "length_bias",
    "seat_bias",
)
_SIGNED = ("lead_over_rule", "length_bias")
_LONGEST_PLACE = 60
_INDENT = "    "


def as_json(calibration: Calibration) -> Json:
    rewording = calibration.rewording
    improved = {"improve": asdict(rewording) | {"kept": rewording.wins}} if rewording else {}
    return improved | {
        "judgement": calibration.judgement,
        "examples": calibration.examples,
        "rule": asdict(calibration.rule),
        "judges": {label: _judge_as_json(judge) for label, judge in calibration.judges.items()},
    }


def _judge_as_json(judge: MeasuredJudge) -> Json:
    measures = judge.measures
    figures = {name: asdict(estimate) for name, estimate in measures.figures().items()}
    return {
        **figures,
        "unreadable": measures.unreadable,
        "unscored": measures.unscored,
        "failures": measures.failures,
        "confusion": measures.confusion,
        "disagreements": [_disagreement_as_json(judged) for judged in measures.disagreements],
        "calls": judge.calls,
        "cost": judge.cost,
    }


def _disagreement_as_json(judged: Judged) -> Json:
    example = judged.example
    labels = {"people": example.label, "judge": judged.label}
    return {"where": example.where, **labels, "reason": judged.reason, **example.inputs}


def as_lines(calibration: Calibration, most_disagreements: int) -> Iterator[str]:
    rule = calibration.rule
    yield f"Judgement '{calibration.judgement}' on {plural(calibration.examples, 'example')}, with 95% intervals"
    yield ""
    yield from _side_by_side(list(calibration.judges.values()))
    yield ""
    yield from wrapped(
        f"The strongest trivial rule is {rule.name}: balanced accuracy {written(rule.balanced_accuracy)}."
    )
    yield "No bias is 0 for length_bias, and 0.50 for seat_bias."
    for judge in calibration.judges.values():
        yield ""
        yield from _confusion(judge)
        for failure in judge.measures.failures:
            yield from wrapped(f"Unscored: {failure}")
        yield from _disagreements(judge.measures.disagreements, most_disagreements)
    if calibration.rewording:
        yield ""
        yield from _rewording(calibration.rewording)


def _rewording(rewording: Rewording) -> Iterator[str]:
    tuning = plural(rewording.tuned_on, "tuning example")
    if rewording.failure:
        yield from wrapped(f"Keep the rubric. The judge gave no wording to try: {rewording.failure}")
    elif rewording.lead is None:
        yield f"Keep the rubric. The judge agrees with all {tuning}."
    else:
        lead = f"On the labels that it had not seen, its lead in balanced accuracy is {written(rewording.lead, True)}"
        yield from wrapped(f"The judge reworded the rubric from {tuning}. {lead}.")
        if rewording.wins:
            yield "Put this in the suite:"
            yield f"{_INDENT}rubric: {json.dumps(rewording.wording, ensure_ascii=False)}"
        else:
            yield "Keep the rubric, since that is not shown to be better."


def written(estimate: Estimate, signed: bool = False) -> str:
    return figure(estimate, "+" if signed else "")


def _side_by_side(judges: list[MeasuredJudge]) -> Iterator[str]:
    """A column for each judge, and a row for whatever all of them have."""
    header = [""]
    columns = []
    for judge in judges:
        header.append(judge.label.rpartition("/")[2])
        columns.append(_cells(judge))
    rows = []
    for name in columns[0]:
        cells = [column[name] for column in columns if name in column]
        if len(cells) == len(columns):
            rows.append([name, *cells])
    yield from table(header, rows)


def _cells(judge: MeasuredJudge) -> dict[str, str]:
    figures = judge.measures.figures()
    cells = {}
    for name in _FIGURES:
        if name in figures:
            cells[name] = written(figures[name], signed=name in _SIGNED)
    cells["unreadable"] = f"{judge.measures.unreadable:,}"
    cells["unscored"] = f"{judge.measures.unscored:,}"
    cells["calls"] = f"{judge.calls:,}"
    cells["cost"] = dollars(judge.cost)
    return cells


def _confusion(judge: MeasuredJudge) -> Iterator[str]:
    confusion = judge.measures.confusion
    rows = []
    for label, counts in confusion.items():
        rows.append([label, *map(str, counts.values())])
    yield f"{judge.label}: people by row, judge by column"
    yield from table(["", *confusion], rows)


def _disagreements(disagreements: list[Judged], most: int) -> Iterator[str]:
    listed = disagreements[:most]
    if not listed:
        return
    yield ""
    yield f"{len(listed)} of {plural(len(disagreements), 'disagreement')}:"
    for judged in listed:
        example = judged.example
        end_of_place = clip(example.where[-_LONGEST_PLACE:], _LONGEST_PLACE)
        yield f"- people: {example.label}, judge: {judged.label} ({end_of_place})"
        texts = {"reason": judged.reason, **example.inputs}
        for name, text in texts.items():
            if text:
                yield _INDENT + clip(f"{name}: {text}", WIDTH - len(_INDENT))
