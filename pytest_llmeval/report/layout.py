"""Figures and tables as plain text."""

import textwrap
from collections.abc import Sequence

from pytest_llmeval.core.text import number, printable
from pytest_llmeval.model.calls import total_cost
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.usage import Usage

WIDTH = 100
_GAP = 2
_KEYS_WIDTH = 64
_CELL_WIDTH = 34
Rows = Sequence[Sequence[str]]


def figure(estimate: Estimate | None, sign: str = "", n: bool = True) -> str:
    """A value with its 95% interval and its n."""
    if estimate is None or estimate.value is None:
        return "-"
    text = number(estimate.value, sign)
    if estimate.low is not None:
        high = "∞" if estimate.high is None else number(estimate.high, sign)
        text += f" [{number(estimate.low, sign)}, {high}]"
    return f"{text} n={estimate.n:,}" if n else text


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    if amount == 0:
        return "$0"
    if amount < 1e-4:
        return "<$0.0001"
    return f"${amount:.4f}" if amount < 1 else f"${amount:,.2f}"


def spending(usage: Sequence[Usage]) -> str:
    known = total_cost(row.spent for row in usage)
    unpriced = dict.fromkeys(row.model for row in usage if row.spent is None or row.unpriced)
    if known and unpriced:
        return f"{dollars(known)}, and an unknown amount on {', '.join(unpriced)}"
    return dollars(known)


def first_few(names: Sequence[str], most: int) -> str:
    shown = ", ".join(names[:most])
    return f"{shown}, …" if len(names) > most else shown


def columns_of(text: str) -> int:
    """Thai vowels and tone marks take no column of their own."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(wcswidth(text), 0)


def clip(text: str, width: int) -> str:
    """One harmless line that fits."""
    # It is cut roughly first, so that a very long text costs no more than a short one.
    line = printable(" ".join(text[: width * 20].split()))[: width * 4]
    if columns_of(line) <= width:
        return line
    while columns_of(line) >= width:
        excess = columns_of(line) - width
        line = line[: -max(excess // 2, 1)]
    return line + "…"


def wrapped(text: str, first: str = "", rest: str = "  ") -> list[str]:
    return textwrap.wrap(printable(text), WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)


def table(header: Sequence[str], rows: Rows) -> list[str]:
    """Columns that do not fit go into further tables, each of which repeats the first."""
    from tabulate import tabulate

    cells = [_clipped(row) for row in (header, *rows)]
    drawn = []
    for columns in _columns_that_fit(cells):
        part = [_picked(row, columns) for row in cells]
        drawn.append(tabulate(part, "firstrow", disable_numparse=True))
    return "\n\n".join(drawn).split("\n")


def _clipped(row: Sequence[str]) -> list[str]:
    key, *others = row
    return [clip(key, _KEYS_WIDTH), *(clip(cell, _CELL_WIDTH) for cell in others)]


def _picked(row: list[str], columns: list[int]) -> list[str]:
    return [row[column] for column in columns]


def _columns_that_fit(cells: list[list[str]]) -> list[list[int]]:
    """The columns of each table."""
    widths = []
    for heading, *below in zip(*cells, strict=True):
        # tabulate pads a heading by a gap more than a cell.
        widths.append(max([columns_of(heading) + _GAP, *map(columns_of, below)]) + _GAP)
    tables = [[0]]
    for column in range(1, len(widths)):
        is_full = sum(widths[taken] for taken in tables[-1]) + widths[column] > WIDTH + _GAP
        if is_full and len(tables[-1]) > 1:
            tables.append([0])
        tables[-1].append(column)
    return tables
