"""The summary at the end of a run, within 100 columns."""

from collections import Counter
from collections.abc import Iterable, Iterator

from pytest_llmeval.core.text import for_log, number, plural
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.result import Result
from pytest_llmeval.report import tables, verdict
from pytest_llmeval.report.layout import WIDTH, clip, dollars, spending, table, wrapped

Line = tuple[str, str]
"""Text, and the status whose colour it takes."""
_MISSES, _FLIPS = 3, 3
_LONGEST_FIELD = 2000


def _plain(lines: Iterable[str], status: str = "") -> Iterator[Line]:
    return ((line, status) for line in lines)


def summary(report: Json, verbosity: int = 0, figures: bool = True) -> Iterator[Line]:
    """May this merge, what got worse, and how far that can be trusted. The last line repeats the status."""
    status = report["status"]
    yield from _plain(wrapped(f"{status.capitalize()}. {verdict.lead(report)}"), status)
    for obstacle in verdict.obstacles(report):
        yield from _decision(obstacle.suite, obstacle.decision, verbosity, len(report["suites"]) > 1)
    for reason in verdict.other_reasons(report) if status != "passed" else ():
        yield from _plain(wrapped(reason, "- "))
    yield "", ""
    for suite in verdict.by_status(report["suites"]) if verbosity > -2 else ():
        yield from _suite(suite, report["troubles"], verbosity, figures)
        yield "", ""
    if report["usage"] and verbosity >= 0:
        yield from _plain([*table(*tables.usage_table(report)), ""])
    for notice in report["notices"]:
        yield from _plain(line for part in notice.strip().split("\n") for line in wrapped(part))
        yield "", ""
    yield from _plain(wrapped(f"llmeval {status}. {tables.provenance(report) * figures}"), status)
    for line in tables.reach(report):
        yield from _plain(wrapped(line, "- "))


def _suite(suite: Json, troubles: list[str], verbosity: int, figures: bool) -> Iterator[Line]:
    yield from _plain(
        wrapped(f"{suite['name']} ({suite['kind']}) {suite['status']}. {tables.outcomes(suite)}"), suite["status"]
    )
    yield from _plain(wrapped(verdict.since_baseline(suite)))
    for cause, count in _causes(suite, troubles).items():
        yield from _plain(wrapped(f"{count:,} unscored: {cause}"), "inconclusive")
    if suite["gated"] and verbosity >= 0:  # without a gate, pytest has shown each as a failure
        for miss in suite["misses"][: None if verbosity else _MISSES]:
            yield clip(f"{'got worse' if miss.get('worse') else 'missed'} {miss['id']}", WIDTH), ""
            fields = {name: miss.get(name) for name in ("question", "before", "answer", "reference", "reason")}
            yield from _plain(f"  {name + ':':<11}{clip(text, WIDTH - 13)}" for name, text in fields.items() if text)
    header, rows = tables.leaderboard(suite)
    if rows and figures:
        yield from _plain(["", *table(header, rows), *[tables.OFFICIAL] * tables.has_several_prompts(suite), ""])
    for gate in suite["gates"]:
        if gate["status"] == "passed" and (verbosity >= 0 or gate["straddles"]):
            yield from _decision(suite, gate, verbosity, False)
    judges = [f"Judged by {', '.join(suite['judges'])}."] if suite["judges"] else []
    for note in (*judges, *suite["notes"], *(each for each in suite["notices"] if not each.startswith("Warning"))):
        yield from _plain(wrapped(note, "- "))


def _causes(suite: Json, troubles: list[str]) -> Counter[str]:
    """Why a service was stopped is said once, in the verdict."""
    causes = Counter[str]()
    for cause, count in suite["causes"].items():
        label, _, said = cause.removeprefix("Calls to ").replace(" were stopped:", ":", 1).partition(": ")
        is_told = said and any(f"Calls to {label} were stopped: {said[:40]}" in each for each in troubles)
        causes[f"calls to {label} were stopped; see above" if is_told else cause] += count
    return causes


def _decision(suite: Json, decision: Json, verbosity: int, names_suite: bool) -> Iterator[Line]:
    status, comparison = decision["status"], decision["comparison"]
    name = decision["id"] + f" in {suite['name']}" * names_suite
    name = name if verdict.Obstacle(suite, decision).is_rule else suite["name"]
    yield from _plain(wrapped(f"{status.upper()} {name}: {decision['reason']}"), status)
    if comparison and verbosity > -2:
        for flip in comparison["worse"][: None if verbosity > 0 else _FLIPS * (status != "passed")]:
            moved = f"worse ({number(flip['before'])} to {number(flip['after'])})"
            yield "  " + clip(f"{moved} {flip['case']}: {flip['question']}", WIDTH - 2), ""
        yield from _plain(wrapped(tables.unpaired(comparison), "  "))


def dry_run(usage: list[Json]) -> Iterator[Line]:
    rows = [
        [
            f"{row['role']}: {row['model']}",
            f"{row['stored'] + row['replayed']:,}",
            f"{row['fresh']:,}",
            dollars(row["spent"]),
        ]
        for row in usage
    ]
    yield from _plain([*table(["calls", "cached", "to make", "estimated cost"], rows), ""] if rows else [])
    due = f"{plural(sum(row['fresh'] for row in usage), 'call')} to make"
    yield (
        f"Dry run: no call was made. About {due}; estimated cost {spending(usage)}.",
        "inconclusive",
    )
    yield "Replies are assumed to be of ordinary length. Your own tests are not counted.", ""


def describe_miss(result: Result) -> str:
    """What a failed item shows. The first line also stands alone, in pytest's short summary."""
    lines = [f"missed: {clip(result.reason, 120)}"]
    for name, text in result.texts().items():
        if text or name == "answer":
            cut = text if name == "reason" or len(text) <= _LONGEST_FIELD else f"{text[:_LONGEST_FIELD]}…"
            lines.append(f"{name + ':':<10} " + cut.replace("\n", "\n" + " " * 11))
    return for_log("\n".join(lines))
