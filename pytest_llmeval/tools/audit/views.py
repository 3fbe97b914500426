"""An audit's findings as words for the terminal, as a page, and as JSON."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from pydantic import TypeAdapter

from pytest_llmeval.core.secrets import redact
from pytest_llmeval.core.text import plural
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.report import Report
from pytest_llmeval.report.html import write_page
from pytest_llmeval.report.layout import WIDTH, clip, figure, first_few, spending, table, wrapped
from pytest_llmeval.tools.audit.findings import AuditFindings, ChangeFindings, Flakiness, Sensitivity, SuiteFindings
from pytest_llmeval.tools.audit.noise import ASSUMED_NOISE

_CAVEAT = "Injected damage is easier to spot than real errors, so none of this is agreement with people."
_MOST_CASES_NAMED = 8


def as_lines(audit: AuditFindings) -> Iterator[str]:
    for suite in audit.suites:
        yield from _suite_lines(suite)
        yield ""
    for notice in audit.notices:
        yield from wrapped(str(notice))
    yield from wrapped(_CAVEAT)
    yield f"llmeval audit {audit.status} (--min-caught {audit.min_caught:g}). Spent: {spending(audit.usage)}."


def _suite_lines(suite: SuiteFindings) -> Iterator[str]:
    yield from wrapped(f"{suite.name} {suite.status}. {_headline(suite)}")
    rows = []
    for damage in suite.by_damage:
        rows.append([damage.title, figure(damage.rejected)])
    for change in suite.by_harmless:
        rows.append([f"harmless: {change.title}", figure(change.rejected)])
    if rows:
        yield ""
        yield from table(["change", "share rejected"], rows)
        yield ""
    for hole in suite.holes:
        yield from wrapped(f"Missed: {hole.title}, {1 - hole.share:.0%} of the time. Close it with {hole.remedy}.")
        yield f"  was:    {clip(hole.examples[0].answer, WIDTH - 10)}"
        yield f"  passed: {clip(hole.examples[0].changed, WIDTH - 10)}"
    for statement in _statements(suite):
        yield from wrapped(statement, "- ")


def _headline(suite: SuiteFindings) -> str:
    if suite.caught.value is None:
        return "Nothing could be measured."
    catches = f"It catches {suite.caught.value:.0%} of the damage done to {plural(suite.answers, 'good answer')}"
    if suite.false_alarms.value is None:
        return f"{catches}."
    return f"{catches}, and rejects {suite.false_alarms.value:.0%} of harmless changes."


def _statements(suite: SuiteFindings) -> list[str]:
    return [*_on_flakiness(suite.flakiness), *_on_sensitivity(suite.sensitivity), *map(str, suite.notes)]


def _on_flakiness(flakiness: Flakiness) -> Iterator[str]:
    noise = flakiness.noise
    if noise:
        yield f"Noise: a share of {figure(noise.share)} of cases change outcome between runs, going by {noise.source}."
    else:
        yield f"Noise is unknown, and is taken as {ASSUMED_NOISE:.0%} of cases. Add `repeats`, or pass --earlier RUN."
    if flakiness.always_fail:
        yield _listed("Always fail", flakiness.always_fail)
    if flakiness.flip:
        yield _listed("Pass only sometimes", flakiness.flip)


def _listed(title: str, cases: list[str]) -> str:
    return f"{title} ({len(cases):,}): {first_few(cases, _MOST_CASES_NAMED)}."


def _on_sensitivity(sensitivity: Sensitivity) -> Iterator[str]:
    cases = plural(sensitivity.cases, "case")
    rule = "its regression rule" if sensitivity.has_regression_rule else "a regression rule, which it lacks,"
    drop = sensitivity.detectable_drop
    if drop:
        yield f"With {cases}, {rule} would turn red on a drop of {100 * drop:.0f} points four times in five."
    else:
        yield f"With {cases}, {rule} cannot be relied on to catch a drop of any size."

    needed = sensitivity.needed
    is_enough_already = drop and drop <= needed.drop
    if is_enough_already or not needed.cases:
        return
    takes = f"To catch {100 * needed.drop:g} points takes about {plural(needed.cases, 'case')}"
    if needed.repeats:
        yield f"{takes}, or {plural(needed.repeats, 'repeat')} of these."
    else:
        yield f"{takes}; repeats alone will not do."


def write_audit_page(audit: AuditFindings, report: Report, path: Path) -> None:
    write_page(
        "audit.html",
        path,
        audit=_without_secrets(audit),
        report=replace(report, status=audit.status),
        headline=_headline,
        statements=_statements,
        caveat=_CAVEAT,
    )


def _without_secrets(audit: AuditFindings) -> AuditFindings:
    """By way of JSON, so that no text is missed, however deep it lies."""
    text = redact(json.dumps(asdict(audit)))
    return TypeAdapter(AuditFindings).validate_python(json.loads(text))


def as_json(audit: AuditFindings) -> Json:
    return {
        "status": audit.status,
        "min_caught": audit.min_caught,
        "suites": [_suite_json(suite) for suite in audit.suites],
        "notices": list(map(str, audit.notices)),
        "usage": list(map(asdict, audit.usage)),
    }


def _suite_json(suite: SuiteFindings) -> Json:
    noise = suite.flakiness.noise
    return {
        "name": suite.name,
        "status": suite.status,
        "answers": suite.answers,
        "caught": asdict(suite.caught),
        "false_alarms": asdict(suite.false_alarms),
        "by_damage": _changes_json(suite.by_damage),
        "by_harmless": _changes_json(suite.by_harmless),
        "unscored": suite.unscored,
        "noise": {**asdict(noise.share), "source": noise.source} if noise else None,
        "always_fail": suite.flakiness.always_fail,
        "flip": suite.flakiness.flip,
        **asdict(suite.sensitivity),
        "notes": list(map(str, suite.notes)),
    }


def _changes_json(changes: list[ChangeFindings]) -> Json:
    by_name = {}
    for change in changes:
        examples = [asdict(example) for example in change.examples]
        by_name[change.name] = {**asdict(change.rejected), "examples": examples, "remedy": change.remedy}
    return by_name
