"""The summary at the end of a run, within 100 columns."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pytest_llmeval.core.text import for_log, number, plural
from pytest_llmeval.model.decision import Comparison, Status
from pytest_llmeval.model.notice import Level
from pytest_llmeval.model.report import Miss, Report, SuiteReport
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.usage import Usage
from pytest_llmeval.report import changes, tables, verdict
from pytest_llmeval.report.layout import WIDTH, clip, dollars, spending, table, wrapped
from pytest_llmeval.report.verdict import SuiteDecision

_FEW = 3
"""Misses, and cases that got worse, without -v."""
_VERDICT_ONLY = -2
"""The verbosity of -qq."""
_LONGEST_FIELD = 2000
_FIELD_INDENT = 11


class Line(NamedTuple):
    text: str = ""
    status: Status | None = None
    """Whose colour it takes."""


def lines_of(texts: Iterable[str], status: Status | None = None) -> list[Line]:
    return [Line(text, status) for text in texts]


def summary(report: Report, verbosity: int = 0, figures: bool = True) -> Iterator[Line]:
    """May this merge, what got worse, and how far that can be trusted. The last line repeats the status."""
    yield from lines_of(wrapped(f"{report.status.capitalize()}. {verdict.lead(report)}"), report.status)
    for obstacle in verdict.obstacles(report):
        yield from _decision(obstacle, verbosity, names_suite=len(report.suites) > 1)
    for reason in verdict.other_obstacles(report):
        yield from lines_of(wrapped(reason, "- "))
    yield Line()

    if verbosity > _VERDICT_ONLY:
        for suite in verdict.worst_first(report.suites):
            yield from _suite(suite, verbosity, figures)
            yield Line()
    if report.usage and verbosity >= 0:
        yield from lines_of([*table(*tables.usage_table(report)), ""])
    for notice in report.notices:
        for paragraph in str(notice).strip().split("\n"):
            yield from lines_of(wrapped(paragraph))
        yield Line()

    sources = tables.sources(report) if figures else ""
    yield from lines_of(wrapped(f"llmeval {report.status}. {sources}"), report.status)
    for limit in tables.reach(report):
        yield from lines_of(wrapped(limit, "- "))


def _suite(suite: SuiteReport, verbosity: int, figures: bool) -> Iterator[Line]:
    yield from lines_of(wrapped(f"{suite.name} ({suite.kind}) {suite.status}. {tables.outcomes(suite)}"), suite.status)
    yield from lines_of(wrapped("; ".join(changes.clauses(suite))))
    for cause, count in _causes(suite).items():
        yield from lines_of(wrapped(f"{count:,} unscored: {cause}"), "inconclusive")
    if suite.gated and verbosity >= 0:  # without a gate, pytest has shown each as a failure
        misses = suite.misses if verbosity > 0 else suite.misses[:_FEW]
        for miss in misses:
            yield from _miss(miss)
    if figures:
        yield from _leaderboard(suite)
    for gate in suite.gates:
        if gate.status == "passed" and (verbosity >= 0 or gate.straddles):
            yield from _decision(SuiteDecision(suite, gate), verbosity, names_suite=False)
    for remark in _remarks(suite):
        yield from lines_of(wrapped(remark, "- "))


def _causes(suite: SuiteReport) -> Counter[str]:
    """Why a service was stopped is said once, in the verdict."""
    causes: Counter[str] = Counter()
    for cause, count in suite.causes.items():
        label = suite.stopped_causes.get(cause)
        causes[f"calls to '{label}' were stopped; see above" if label else cause] += count
    return causes


def _miss(miss: Miss) -> Iterator[Line]:
    what = "got worse" if miss.worse else "missed"
    yield Line(clip(f"{'broken' if miss.broken else what} {miss.id}", WIDTH))
    texts = {
        "question": miss.question,
        "before": miss.before,
        "answer": miss.answer,
        "reference": miss.reference,
        "reason": miss.reason,
    }
    for name, text in texts.items():
        if text:
            yield Line(f"  {name + ':':<{_FIELD_INDENT}}{clip(text, WIDTH - _FIELD_INDENT - 2)}")


def _leaderboard(suite: SuiteReport) -> Iterator[Line]:
    board = tables.leaderboard(suite)
    if board is None:
        return
    yield Line()
    yield from lines_of(table(*board))
    if tables.has_several_prompts(suite):
        yield Line(tables.OFFICIAL)
    yield Line()


def _remarks(suite: SuiteReport) -> list[str]:
    """A warning stands beside the verdict instead."""
    judges = [f"Judged by {', '.join(suite.judges)}."] if suite.judges else []
    return [*judges, *suite.notes, *(notice.text for notice in suite.notices if notice.level is Level.NOTE)]


def _decision(decided: SuiteDecision, verbosity: int, names_suite: bool) -> Iterator[Line]:
    suite, decision = decided
    if not decided.is_rule:
        name = suite.name
    elif names_suite:
        name = f"{decision.id} in {suite.name}"
    else:
        name = decision.id
    yield from lines_of(wrapped(f"{decision.status.upper()} {name}: {decision.reason}"), decision.status)
    if decision.comparison and verbosity > _VERDICT_ONLY:
        if verbosity > 0:
            yield from _worse_cases(decision.comparison, most=None)
        elif decision.status != "passed":
            yield from _worse_cases(decision.comparison, most=_FEW)
        yield from lines_of(wrapped(tables.unpaired(decision.comparison), "  "))


def _worse_cases(comparison: Comparison, most: int | None) -> Iterator[Line]:
    for case in comparison.worse[:most]:
        text = f"worse ({number(case.before)} to {number(case.after)}) {case.case}: {case.question}"
        yield Line("  " + clip(text, WIDTH - 2))


def dry_run(usage: Sequence[Usage]) -> Iterator[Line]:
    if usage:
        rows = [[f"{row.role}: {row.model}", f"{row.reused:,}", f"{row.fresh:,}", dollars(row.spent)] for row in usage]
        yield from lines_of([*table(["calls", "cached", "to make", "estimated cost"], rows), ""])
    calls = plural(sum(row.fresh for row in usage), "call")
    yield Line(f"Dry run: no call was made. About {calls} to make; estimated cost {spending(usage)}.", "inconclusive")
    yield Line("Replies are assumed to be of ordinary length. Your own tests are not counted.")


def describe_miss(result: Result) -> str:
    """What a failed item shows. The first line also stands alone, in pytest's short summary."""
    texts = {
        "question": _cut(result.question),
        "answer": _cut(result.answer or ""),
        "reference": _cut(result.reference),
        "reason": result.reason,
    }
    lines = [f"missed: {clip(result.reason, 120)}"]
    for name, text in texts.items():
        if text or name == "answer":  # that the answer is empty is worth seeing
            lines.append(f"{name + ':':<{_FIELD_INDENT}}" + text.replace("\n", "\n" + " " * _FIELD_INDENT))
    return for_log("\n".join(lines))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_FIELD else f"{text[:_LONGEST_FIELD]}…"
