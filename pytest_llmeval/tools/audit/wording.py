"""An audit in plain words, for the terminal and for its page."""

from collections.abc import Iterator

from pytest_llmeval.core.text import plural
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.usage import Usage
from pytest_llmeval.report.layout import WIDTH, clip, figure, spending, table, wrapped
from pytest_llmeval.tools.audit.steadiness import ASSUMED_NOISE

CAVEAT = "Injected damage is easier to spot than real errors, so none of this is agreement with people."
_A_HOLE, _MOST_NAMED = 0.9, 8


def _figure(found: Json) -> str:
    return figure(Estimate(found["value"], found["low"], found["high"], found["n"]))


def headline(suite: Json) -> str:
    if suite["caught"]["value"] is None:
        return "Nothing could be measured."
    alarms = suite["false_alarms"]
    said = f"It catches {suite['caught']['value']:.0%} of the damage done to {plural(suite['answers'], 'good answer')}"
    return said + (f", and rejects {alarms['value']:.0%} of harmless changes." if alarms["n"] else ".")


def holes(suite: Json) -> list[tuple[str, Json]]:
    """The widest first."""
    found = [(name.replace("_", " "), each) for name, each in suite["by_damage"].items() if each["value"] < _A_HOLE]
    return sorted(found, key=lambda hole: hole[1]["value"])


def statements(suite: Json) -> Iterator[str]:
    noise, needed, drop = suite["noise"], suite["needed"], suite["detectable_drop"]
    if noise:
        yield f"Noise: a share of {_figure(noise)} of cases change outcome between runs, going by {noise['source']}."
    else:
        yield f"Noise is unknown, and is taken as {ASSUMED_NOISE:.0%} of cases. Add `repeats`, or pass --earlier RUN."
    for key, what in (("always_fail", "Always fail"), ("flip", "Pass only sometimes")):
        if cases := suite[key]:
            yield f"{what} ({len(cases):,}): {', '.join(cases[:_MOST_NAMED])}{', …' * (len(cases) > _MOST_NAMED)}."
    rule = "its regression rule" if suite["has_regression_rule"] else "a regression rule, which it lacks,"
    caught = (
        f"would turn red on a drop of {100 * drop:.0f} points four times in five"
        if drop
        else "cannot be relied on to catch a drop of any size"
    )
    yield f"With {plural(suite['cases'], 'case')}, {rule} {caught}."
    if needed["cases"] and not (drop and drop <= needed["drop"]):
        repeats = (
            f", or {plural(needed['repeats'], 'repeat')} of these"
            if needed["repeats"]
            else "; repeats alone will not do"
        )
        yield f"To catch {100 * needed['drop']:g} points takes about {plural(needed['cases'], 'case')}{repeats}."
    yield from suite["notes"]


def audit_lines(audit: Json) -> Iterator[str]:
    for suite in audit["suites"]:
        yield from wrapped(f"{suite['name']} {suite['status']}. {headline(suite)}")
        rows = [[name.replace("_", " "), _figure(each)] for name, each in suite["by_damage"].items()]
        rows += [[f"harmless: {name}", _figure(each)] for name, each in suite["by_harmless"].items()]
        yield from ("", *table(["change", "share rejected"], rows), "") if rows else ()
        for name, hole in holes(suite):
            yield from wrapped(f"Missed: {name}, {1 - hole['value']:.0%} of the time. Close it with {hole['remedy']}.")
            for label, key in (("was", "answer"), ("passed", "changed")):
                yield f"  {label + ':':<8}{clip(hole['examples'][0][key], WIDTH - 10)}"
        yield from (line for each in statements(suite) for line in wrapped(each, "- "))
        yield ""
    for notice in (*audit["notices"], CAVEAT):
        yield from wrapped(notice)
    spent = spending([Usage(**row) for row in audit["usage"]])
    yield f"llmeval audit {audit['status']} (--min-caught {audit['min_caught']:g}). Spent: {spent}."
