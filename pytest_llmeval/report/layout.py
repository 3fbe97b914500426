"""Figures and tables as plain text."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from pytest_llmeval.core.text import printable
from pytest_llmeval.model.calls import total_cost

WIDTH = 100
_GAP = 2
Rows = Sequence[Sequence[str]]


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return (
        "$0" if not amount else f"${amount:,.2f}" if amount >= 1 else f"${amount:.4f}" if amount >= 1e-4 else "<$0.0001"
    )


def spending(usage: Sequence[Mapping[str, Any]]) -> str:
    known = total_cost(row["spent"] for row in usage)
    unpriced = dict.fromkeys(row["model"] for row in usage if row["spent"] is None or row.get("unpriced"))
    return dollars(known) + (f", and an unknown amount on {', '.join(unpriced)}" if known and unpriced else "")


def columns_of(text: str) -> int:
    """Thai vowels and tone marks take no column of their own."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(wcswidth(text), 0)


def clip(text: str, width: int) -> str:
    """One harmless line that fits."""
    line = printable(" ".join(text[: width * 20].split()))[: width * 4]
    if columns_of(line) <= width:
        return line
    while columns_of(line) >= width:
        line = line[: -max((columns_of(line) - width) // 2, 1)]
    return line + "…"


def wrapped(text: str, first: str = "", rest: str = "  ") -> list[str]:
    return textwrap.wrap(printable(text), WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)


def table(header: Sequence[str], rows: Rows, keys: int = 1) -> list[str]:
    """Columns that do not fit go into further tables, each of which repeats the first `keys` columns."""
    from tabulate import tabulate

    cells = [
        [clip(cell, 64 // max(keys, 1) if at < keys else 34) for at, cell in enumerate(row)] for row in (header, *rows)
    ]
    widths = [max(map(columns_of, column)) + _GAP for column in zip(*cells, strict=True)]
    widths = [max(width, columns_of(name) + 2 * _GAP) for width, name in zip(widths, cells[0], strict=True)]
    parts: list[list[int]] = [list(range(keys))]
    for at in range(keys, len(header)):
        if len(parts[-1]) > keys and sum(widths[each] for each in (*parts[-1], at)) > WIDTH + _GAP:
            parts.append(list(range(keys)))
        parts[-1].append(at)
    drawn = [tabulate([[row[at] for at in part] for row in cells], "firstrow", disable_numparse=True) for part in parts]
    return "\n\n".join(drawn).split("\n")
