"""A file's rows by our field names, with an account of every column."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.paths import follow, split_head
from pytest_llmeval.core.text import fold
from pytest_llmeval.files.cells import Unnamed, is_blank, unpacked
from pytest_llmeval.files.columns import WRAPPERS, Columns
from pytest_llmeval.files.tables import Row

_MOST_NAMED = 12


class MatchedRow(NamedTuple):
    where: str
    fields: dict[str, Any]
    """Those that are filled, by our names."""
    others: dict[str, Any]
    """Its other columns."""


class Table:
    def __init__(self, rows: Iterable[Row], columns: Columns) -> None:
        self._columns = columns
        self.rows = [(where, _with_nested_columns(where, row, columns)) for where, row in rows]
        self.layouts = {tuple(row): where for where, row in reversed(self.rows)}
        """Each list of columns that some row has, and the first place where it stands."""
        names: dict[str, None] = {}
        self._filled: set[str] = set()
        for _, row in self.rows:
            if row.keys() <= self._filled:  # as most rows are, so this saves much time
                continue
            for name, value in row.items():
                names[name] = None
                if not is_blank(value):
                    self._filled.add(name)
        self.names = list(names)

        self._matches = {layout: self._match(layout, where) for layout, where in self.layouts.items()}
        self.taken: dict[str, str] = {}
        """Our field to their column."""
        self.fields_by_column: dict[str, str] = {}
        self._used: set[str] = set()
        for matched in self._matches.values():
            self.taken |= matched
            self.fields_by_column |= {column: field for field, column in matched.items()}
            self._used.update(matched.values())
        opened = {name.partition(".")[0] for name in self.names if "." in name}
        unused = self._filled - self._used - opened
        self.unused = [name for name in self.names if name in unused]

    def _match(self, layout: Sequence[str], where: str) -> dict[str, str]:
        """An empty column never hides a filled one."""
        filled = [name for name in layout if name in self._filled]
        return self._columns.match(layout, where) | self._columns.match(filled, where)

    def has(self, field: str) -> bool:
        return any(matched.get(field) in self._filled for matched in self._matches.values())

    def matched(self, layout: Iterable[str]) -> dict[str, str]:
        return self._matches[tuple(layout)]

    def __iter__(self) -> Iterator[MatchedRow]:
        for where, row in self.rows:
            matched = self.matched(row)
            fields = {field: row[column] for field, column in matched.items() if not is_blank(row[column])}
            used = matched.values()
            others = {}
            for column, value in row.items():
                if column not in used and not isinstance(column, Unnamed):
                    others[column] = value
            yield MatchedRow(where, fields, others)

    def doubts(self) -> Iterator[str]:
        """Where another column than the one taken might have been meant."""
        left_over = [name for name in self.names if name not in self.taken.values()]
        runners_up = {"question": "choices"} | self._columns.match(left_over, "")
        if "question" not in self.taken:
            return
        for field in ("question", "reference"):
            other = runners_up.get(field, "")
            if self._may_have_meant(field, other):
                taken = self.taken[field]
                yield f"the {field} was taken from '{taken}', and '{other}' is not used. If need be, set `columns`"

    def _may_have_meant(self, field: str, other: str) -> bool:
        taken = self.taken.get(field)
        if not taken or self._columns.is_named(field) or other not in self.names or other in self._used:
            return False
        are_both_filled = any(not is_blank(row.get(taken)) and not is_blank(row.get(other)) for _, row in self.rows)
        if field == "question":
            return are_both_filled
        return not are_both_filled  # a model's answer often stands beside the reference, but then both are filled

    def account(self, also_used: Iterable[str] = ()) -> str:
        """Which columns were taken, and which were not."""
        taken = []
        for field, column in self.taken.items():
            taken.append(field if field == column.casefold() else f"{field} from '{column}'")
        account = f"took {', '.join(taken) or 'its columns'}"
        used = set()
        for name in also_used:
            used.add(fold(name))
            used.add(fold(name.partition(".")[0]))
        unused = [name for name in self.unused if fold(name) not in used]
        if unused:
            account += f"; not used: {quoted(unused)}"
        return account


def quoted(names: Sequence[str]) -> str:
    listed = ", ".join(f"'{name}'" for name in names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        listed += f" and {len(names) - _MOST_NAMED} more"
    return listed


def _with_nested_columns(where: str, row: dict[str, Any], columns: Columns) -> dict[str, Any]:
    try:
        nested = _nested_columns(row, columns.paths)
    except ValueError as error:
        raise ConfigError(f"{where}: {error}.") from None
    return row | nested if nested else row


def _nested_columns(row: dict[str, Any], paths: list[str]) -> dict[str, Any]:
    """A column for each field of a record such as `inputs`, and for each dotted path that the user named."""
    nested = {}
    for wrapper in WRAPPERS:
        if wrapper not in row:
            continue
        record = unpacked(row[wrapper])
        if isinstance(record, dict):
            for key, value in record.items():
                nested[f"{wrapper}.{key}"] = value
    for path in paths:
        head, rest = split_head(path)
        if path not in row and head in row:
            value = follow(unpacked(row[head]), rest)
            if value is not None:
                nested[path] = value
    return nested
