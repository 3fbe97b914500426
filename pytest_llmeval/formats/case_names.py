"""How release 0.1.0 named a case without a question. Stored runs, labels and replies may go by those names."""

from collections.abc import Collection

from pytest_llmeval.core.text import fold
from pytest_llmeval.files.table import Table


def former_main_column(table: Table, used: Collection[str]) -> str:
    """The wordiest of those that the suite's prompts and checks use. It went into the version of a case with an id."""
    if "question" in table.taken:
        return ""
    folded = set(map(fold, used))
    candidates = [name for name in table.unused if fold(name) in folded]
    if not candidates and "id" not in table.taken:
        candidates = table.unused
    return max(candidates, key=lambda column: _distinct_length(table, column), default="")


def _distinct_length(table: Table, column: str) -> int:
    texts = {str(cells.get(column)) for _, cells in table.rows}
    return sum(map(len, texts))
