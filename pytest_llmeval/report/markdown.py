"""The report for a pull request."""

import html
import re
from collections.abc import Iterator

from pytest_llmeval.model.report import Miss, Report, SuiteReport
from pytest_llmeval.report import changes, tables, verdict
from pytest_llmeval.report.layout import clip
from pytest_llmeval.report.tables import Table
from pytest_llmeval.report.verdict import SuiteDecision

MOST_BYTES = 60_000  # GitHub takes 65,536 characters in a comment
_MARKS = {"passed": "✅", "failed": "❌", "inconclusive": "❔"}
_CUT = "\n_The rest is in report.html._\n"
_ON_SCREEN = 4
_SUITES_ON_SCREEN = 2
_MOST_MISSES = 10
_MOST_CLAUSES = 10
_MOST_REASONS = 30
# Letters, digits, and the punctuation of our own sentences, where it can start no markup, link or mention.
_HARMLESS = re.compile(
    r"(?:[^\W_]|[ ,;%'()+=/?-]|\[[-+\d., ∞]+\](?![(\[:])|[.:](?![\w/])|(?<=\d)\.(?=\d)|(?<=[^\W_])_(?=[^\W_]))*"
)
_STARTS_A_LIST = re.compile(r"[-+=]|\d+[.)]")


def render_markdown(report: Report) -> str:
    kept: list[str] = []
    size = len(_CUT)
    for block in _blocks(report):
        size += len(block.encode(errors="replace")) + 1
        if size > MOST_BYTES:
            return "\n".join([*kept, _CUT])
        kept.append(block)
    return "\n".join(kept)


def _blocks(report: Report) -> Iterator[str]:
    """What fits on one screen, and then the rest folded, the most important first, since the end may be cut off."""
    yield f"## {_MARKS[report.status]} llmeval {report.status}\n\n{_text(verdict.lead(report))}\n"
    yield from _obstacles(report)
    yield from _what_changed(report)
    yield from _limits(report)
    for suite in verdict.worst_first(report.suites):
        yield from _folded(f"{_MARKS[suite.status]} {_in_html(suite.name)}: {suite.status}", list(_suite(suite)))
    if report.usage:
        yield from _folded("Calls and cost", [_table(tables.usage_table(report))])


def _obstacles(report: Report) -> Iterator[str]:
    reasons = [_decision(obstacle) for obstacle in verdict.obstacles(report)]
    reasons += [f"- {_text(reason)}\n" for reason in verdict.other_obstacles(report)]
    yield "".join(reasons[:_ON_SCREEN])
    yield from _folded(f"{len(reasons) - _ON_SCREEN:,} more", reasons[_ON_SCREEN:_MOST_REASONS])


def _what_changed(report: Report) -> Iterator[str]:
    for suite in verdict.worst_first(report.suites)[:_SUITES_ON_SCREEN]:
        if suite.since_baseline and (suite.status != "passed" or report.status == "passed"):
            # Clause by clause, so that one odd name does not turn the whole into code.
            sentence = "; ".join(map(_text, changes.clauses(suite)[:_MOST_CLAUSES]))
            yield f"**{_text(suite.name)}.** {sentence}\n"
    misses = verdict.first_misses(report, _MOST_MISSES)
    yield from _folded("Broken", [_miss(suite, miss) for suite, miss in misses if miss.broken])
    yield from _folded("Got worse", [_miss(suite, miss) for suite, miss in misses if miss.worse and not miss.broken])
    yield from _folded("Other misses", [_miss(suite, miss) for suite, miss in misses if not miss.worse])


def _limits(report: Report) -> Iterator[str]:
    limits = [f"- {_text(line)}\n" for line in (tables.sources(report), *tables.reach(report))]
    notices = [f"- {_text(str(notice), 600)}\n" for notice in report.notices]
    yield f"**How far this reaches**\n\n{''.join(limits[:_ON_SCREEN])}"
    yield from _folded("Further limits", limits[_ON_SCREEN:] + notices)


def _suite(suite: SuiteReport) -> Iterator[str]:
    yield f"{tables.outcomes(suite)}\n\n"
    if board := tables.leaderboard(suite):
        yield _table(board)
        if tables.has_several_prompts(suite):
            yield f"\n\\{tables.OFFICIAL}\n"
        yield "\n"
    for gate in suite.gates[:_MOST_REASONS]:
        if gate.status == "passed":
            yield _decision(SuiteDecision(suite, gate))
    for cause, count in suite.causes.items():
        yield f"- {count:,} unscored: {_text(cause)}\n"
    for note in suite.notes:
        yield f"- {_text(note, 600)}\n"


def _decision(decided: SuiteDecision) -> str:
    suite, decision = decided
    name = f"{_text(decision.id)}: " if decided.is_rule else ""
    return f"- {_MARKS[decision.status]} **{decision.status}** in {_text(suite.name)}: {name}{_text(decision.reason)}\n"


def _miss(suite: SuiteReport, miss: Miss) -> str:
    texts = {
        "id": miss.id,
        "before": miss.before,
        "answer": miss.answer,
        "reference": miss.reference,
        "reason": miss.reason,
        "context": miss.context,
    }
    lines = [f"  - {name}: {_text(text)}\n" for name, text in texts.items() if text]
    link = verdict.address(case=verdict.key_of(suite.name, miss.id))
    return f"- {_text(miss.question or miss.id)}\n{''.join(lines)}  - open: `report.html{link}`\n"


def _folded(title: str, parts: list[str]) -> Iterator[str]:
    if parts:
        yield f"<details><summary>{title}</summary>\n\n{''.join(parts)}\n</details>\n"


def _table(table: Table) -> str:
    """Only the header and the first column hold the user's text."""
    rows = [[_cell(name, 300) for name in table.header], ["---"] * len(table.header)]
    rows += [[_cell(title, 80), *figures] for title, *figures in table.rows]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _cell(text: str, width: int) -> str:
    return _text(text, width).replace("|", "\\|")


def _text(text: str, width: int = 300) -> str:
    """Anything that could be markup, a link or a mention goes into a code span, where it is none of those."""
    line = clip(text, width)
    if _HARMLESS.fullmatch(line) and not _STARTS_A_LIST.match(line):
        return line
    if "`" not in line:
        return f"`{line}`"
    fence = "`" * (max(map(len, re.findall("`+", line))) + 1)
    return f"{fence} {line} {fence}"


def _in_html(name: str) -> str:
    """A summary takes no Markdown, but a mention would still work outside code."""
    line = clip(name, 80)
    return line if _HARMLESS.fullmatch(line) else f"<code>{html.escape(line)}</code>"
