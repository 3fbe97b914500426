"""The report for a pull request."""

import html
import re
from collections.abc import Iterator

from pytest_llmeval.model.calls import Json
from pytest_llmeval.report import tables, verdict
from pytest_llmeval.report.layout import clip
from pytest_llmeval.report.tables import Table

MOST_BYTES = 60_000  # GitHub takes 65,536 characters in a comment
_MARKS = {"passed": "✅", "failed": "❌", "inconclusive": "❔"}
_CUT = "\n_The rest is in report.html._\n"
_ON_SCREEN, _SUITES_ON_SCREEN = 4, 2
_MOST_MISSES, _MOST_REASONS = 10, 30
_HARMLESS = re.compile(
    r"(?:[^\W_]|[ ,;%'()+=/?-]|\[[-+\d., ∞]+\](?![(\[:])|[.:](?![\w/])|(?<=\d)\.(?=\d)|(?<=[^\W_])_(?=[^\W_]))*"
)


def _text(text: str, width: int = 300) -> str:
    """Anything that could be markup, a link or a mention goes into a code span, where it is none of those."""
    line = clip(text, width)
    if _HARMLESS.fullmatch(line) and not re.match(r"[-+=]|\d+[.)]", line):
        return line
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    pad = " " * ("`" in line)
    return f"{fence}{pad}{line}{pad}{fence}"


def _table(table: Table) -> str:
    """Only the header and the first column hold the user's text."""
    header, rows = table
    cells = [[_text(row[0], 80).replace("|", "\\|"), *row[1:]] for row in rows]
    return (
        "\n".join(
            f"| {' | '.join(row)} |"
            for row in ([_text(name).replace("|", "\\|") for name in header], ["---"] * len(header), *cells)
        )
        + "\n"
    )


def render_markdown(report: Json) -> str:
    kept, size = list[str](), len(_CUT)
    for block in _blocks(report):
        size += len(block.encode(errors="replace")) + 1
        if size > MOST_BYTES:
            return "\n".join([*kept, _CUT])
        kept.append(block)
    return "\n".join(kept)


def _blocks(report: Json) -> Iterator[str]:
    """What fits on one screen, and then the rest folded, the most important first, since the end may be cut off."""
    status, obstacles = report["status"], verdict.obstacles(report)
    yield f"## {_MARKS[status]} llmeval {status}\n\n{_text(verdict.lead(report))}\n"
    reasons = [_decision(*each) for each in obstacles]
    reasons += [f"- {_text(each)}\n" for each in verdict.other_reasons(report) if status != "passed"]
    yield "".join(reasons[:_ON_SCREEN])
    yield from _folded(f"{len(reasons) - _ON_SCREEN:,} more", reasons[_ON_SCREEN:_MOST_REASONS])
    for suite in verdict.by_status(report["suites"])[:_SUITES_ON_SCREEN]:
        if suite.get("since_baseline") and (suite["status"] != "passed" or status == "passed"):
            yield f"**{_text(suite['name'])}.** {_sentences(verdict.since_baseline(suite))}\n"
    misses = verdict.first_misses(report, _MOST_MISSES)
    for title, is_new in (("Got worse", True), ("Other misses", False)):
        yield from _folded(title, [_miss(*each) for each in misses if each[1].get("worse", False) == is_new])
    reach = [f"- {_text(line)}\n" for line in (tables.provenance(report), *tables.reach(report))]
    yield f"**How far this reaches**\n\n{''.join(reach[:_ON_SCREEN])}"
    yield from _folded("Further limits", reach[_ON_SCREEN:] + [f"- {_text(each, 600)}\n" for each in report["notices"]])
    for suite in verdict.by_status(report["suites"]):
        yield from _folded(f"{_MARKS[suite['status']]} {_in_html(suite['name'])}: {suite['status']}", [*_suite(suite)])
    if report["usage"]:
        yield from _folded("Calls and cost", [_table(tables.usage_table(report))])


def _in_html(name: str) -> str:
    """A summary takes no Markdown, but a mention would still work outside code."""
    line = clip(name, 80)
    return line if _HARMLESS.fullmatch(line) else f"<code>{html.escape(line)}</code>"


def _sentences(text: str) -> str:
    """Part by part, so that one odd name does not turn the whole into code."""
    return "; ".join(_text(part) for part in text.split("; ")[:_MOST_MISSES])


def _folded(title: str, parts: list[str]) -> Iterator[str]:
    if parts:
        yield f"<details><summary>{title}</summary>\n\n{''.join(parts)}\n</details>\n"


def _decision(suite: Json, decision: Json) -> str:
    obstacle, status = verdict.Obstacle(suite, decision), decision["status"]
    name = f"{_text(decision['id'])}: " * obstacle.is_rule
    return f"- {_MARKS[status]} **{status}** in {_text(suite['name'])}: {name}{_text(decision['reason'])}\n"


def _miss(suite: Json, miss: Json) -> str:
    fields = {name: miss.get(name) for name in ("id", "before", "answer", "reference", "reason", "context")}
    lines = [f"  - {name}: {_text(text)}\n" for name, text in fields.items() if text]
    link = verdict.address(case=verdict.key_of(suite["name"], miss["id"]))
    return f"- {_text(miss['question'] or miss['id'])}\n{''.join(lines)}  - open: `report.html{link}`\n"


def _suite(suite: Json) -> Iterator[str]:
    yield f"{tables.outcomes(suite)}\n\n"
    if (board := tables.leaderboard(suite))[1]:
        yield _table(board) + f"\n\\{tables.OFFICIAL}\n" * tables.has_several_prompts(suite) + "\n"
    yield from (_decision(suite, gate) for gate in suite["gates"][:_MOST_REASONS] if gate["status"] == "passed")
    yield from (f"- {count:,} unscored: {_text(cause)}\n" for cause, count in suite["causes"].items())
    yield from (f"- {_text(note, 600)}\n" for note in suite["notes"])
