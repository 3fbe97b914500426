"""Makes a case of each row that a suite's `cases` names, and gives an account of the columns."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from statistics import median_low
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import ValidationError

from pytest_llmeval.checks.listing import listed_names
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import plural
from pytest_llmeval.files.cells import as_text, has_text, unpacked
from pytest_llmeval.files.columns import Columns
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.records import Reading, find_files, placed_rows, read_records
from pytest_llmeval.files.table import MatchedRow, Table
from pytest_llmeval.files.tables import Row, refuse_a_total
from pytest_llmeval.files.template import names_in
from pytest_llmeval.files.whole_columns import read_by_column
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.formats.case_names import former_main_column
from pytest_llmeval.kinds.case import Case, LoadedRow
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.model.notice import Notify, note, warning
from pytest_llmeval.suite.conversation import take_question

C = TypeVar("C", bound=Case)
_COMMON_WORDS = {"language", "number", "correct", "python"}
"""Names of checks that any table may use for a column."""
_ANNOTATION = re.compile(
    r"(?<![a-z])(label|note|comment|remark|expected|gold|truth|target|answer|reason|rationale|explanation)s?(?![a-z])"
    "|หมายเหตุ",
    re.IGNORECASE,
)
"""In the name of a column that people correct."""


class Found(NamedTuple, Generic[C]):
    where: str
    case: C


class _Source(NamedTuple):
    """One file, or all the cases that the suite holds itself."""

    name: str
    table: Table
    path: Path | None
    is_inline: bool
    """Typed into a suite file, where an unknown key is a mistake and no mere extra column."""


class CaseReader(Generic[C]):
    def __init__(
        self, case_type: type[C], config: SuiteConfig, place: Place, notify: Notify, used: Collection[str]
    ) -> None:
        """`used` are the columns that the suite reads, besides the fields of its cases."""
        self._case_type = case_type
        self._config = config
        self._place = place
        self._notify = notify
        self._used = set(used)

        fields = {name: case_type.synonyms.get(name, ()) for name in case_type.model_fields if name != "metadata"}
        self._extras = dict(case_type.extra_columns)
        if "checks" not in fields:
            self._extras["checks"] = ()
        self._fields = fields | self._extras
        self._columns = Columns(self._fields, config.columns, str(place / "columns"), used)
        self.reference_columns: dict[Path, str] = {}
        """For each file that was read, the column that its references came from."""

    def read(self) -> list[Found[C]]:
        found = []
        columns: set[str] = set()
        files_by_account: dict[str, list[str]] = defaultdict(list)
        for source in self._sources():
            table = source.table
            self._columns.require(["question"] if self._case_type.needs_question else [], table.names, source.name)
            self._look_for_mistyped_columns(source)

            self._used.update(_columns_in_checks(table))
            unused = set(table.unused) - self._used
            if unused or not source.is_inline:
                files_by_account[table.account(self._used)].append(source.name)
            if unused and not self._case_type.needs_question:
                self._look_for_stray_checks(source, unused)

            found += self._cases(source)
            columns.update(table.names, table.taken)
            self._review_columns(source)
            if source.path and table.has("reference"):
                self.reference_columns[source.path.resolve()] = table.taken["reference"]

        for account, files in files_by_account.items():
            subject = files[0] if len(files) == 1 else plural(len(files), "file")
            self._notify(note("columns", f"{subject}: {account}."))
        for _, case in found:
            row = case.loaded_row
            fields = map(row.aliases.get, row.cells)
            if absent := columns.difference(case.metadata, row.cells, fields):
                case.loaded_row = row._replace(absent=absent)
        return found

    def _sources(self) -> Iterator[_Source]:
        config = self._config
        place = self._place / "cases"
        if not config.cases:
            raise ConfigError(f"{place}: the suite has no cases. Give `cases` a path, a glob or a list of cases.")
        entries = config.cases if isinstance(config.cases, list) else [config.cases]
        own_rows: list[Row] = []
        for position, entry in enumerate(entries):
            if isinstance(entry, str):
                for path in find_files(entry, place / position):
                    yield self._file(path, place / position)
            else:
                own_rows += placed_rows(entry, place / position)
        if own_rows:
            yield _Source(str(place), Table(own_rows, self._columns), None, is_inline=not self._place.in_python)

    def _file(self, path: Path, place: Place) -> _Source:
        reading = Reading(self._columns.recognise, self._config.sheet, self._config.encoding, self._notify, str(place))
        rows = list(read_records(path, reading))
        refuse_a_total(rows)
        read_by_column([row for _, row in rows])
        if not rows:
            raise ConfigError(f"{shown(path)} holds no cases. Add a row under the header, or remove it from `cases`.")
        return _Source(shown(path), Table(rows, self._columns), path, is_inline=False)

    def _look_for_mistyped_columns(self, source: _Source) -> None:
        for layout, where in source.table.layouts.items():
            for column, field in self._columns.mistyped(layout, source.table.matched(layout)).items():
                if column in self._used:
                    continue
                if source.is_inline:
                    raise ConfigError(f"{where}: unknown key '{column}'. Did you mean '{field}'?")
                if field not in self._extras:
                    text = f"{where}: '{column}' is not used. If it is the {field}, rename it, or use `columns`."
                    self._notify(warning("column-unused", text))

    def _look_for_stray_checks(self, source: _Source, unused: Collection[str]) -> None:
        check_names = {*listed_names(), "assert", "check"} - _COMMON_WORDS
        for key in sorted(unused):
            if key.removeprefix("not_") in check_names:
                text = f"{source.name}: '{key}' would not be checked. Put it under `checks`, or rename it."
                if source.path is None:
                    raise ConfigError(text)
                self._notify(warning("check-unused", text))

    def _review_columns(self, source: _Source) -> None:
        if self._case_type.needs_question:
            for doubt in source.table.doubts():
                self._notify(warning("column-doubtful", f"in {source.name}, {doubt}."))
        if notice := self._case_type.review_columns(source.table, self._config, source.name, source.is_inline):
            self._notify(notice)

    def _cases(self, source: _Source) -> list[Found[C]]:
        table = source.table
        aliases = table.fields_by_column
        main_column = _main_column(table)
        column_in_0_1 = former_main_column(table, self._used)
        places_by_loss: dict[str, list[str]] = defaultdict(list)
        found = []
        for row, (_, cells) in zip(table, table.rows, strict=True):
            try:
                loss = take_question(row.fields, table.taken.get("question", ""), self._fields)
            except ValueError as error:
                raise ConfigError(f"{row.where}: {error}.") from None
            if loss:
                places_by_loss[loss].append(row.where)
            self._restore_cells(row, cells, table)
            case = self._case(row)
            taken = {column: cells[column] for column in table.matched(cells).values()}
            case.loaded_row = LoadedRow(
                row.where, self._extras_of(row), aliases, main_column, cells=taken, column_in_0_1=column_in_0_1
            )
            found.append(Found(row.where, case.from_file(source.path) if source.path else case))

        for loss, places in places_by_loss.items():
            text = f"in {plural(len(places), 'case')}, the first at {places[0]}, {loss}."
            self._notify(warning("turns-left-out", text))
        return found

    def _restore_cells(self, row: MatchedRow, cells: dict[str, Any], table: Table) -> None:
        """Matching takes the extra columns out of the metadata, and drops an empty list as a blank."""
        matched = table.matched(cells)
        for name in self._extras:
            if name in matched:
                row.others[table.taken[name]] = cells[matched[name]]
        for name in self._case_type.kept_when_empty:
            if name in matched and cells[matched[name]] in ([], "[]"):
                row.fields[name] = []

    def _case(self, row: MatchedRow) -> C:
        values = {"question": "", **row.fields, "metadata": row.others}
        if not (self._case_type.needs_question or has_text(values["question"])):
            values["question"] = as_text(values["question"])
        answerable = getattr(self._config, "answerable", None)  # only some kinds have this key
        if answerable is not None and "reference" not in values:
            values.setdefault("answerable", answerable)
        try:
            case = self._case_type.model_validate(values)
        except ValidationError as error:
            raise ConfigError(f"{row.where}: {_first_problem(error)}.") from None
        if not case.question and self._case_type.needs_question:
            raise ConfigError(f"{row.where}: the question is empty. Fill it in, or delete the row.")
        return case

    def _extras_of(self, row: MatchedRow) -> dict[str, Any]:
        extras = {name: row.fields[name] for name in self._extras if name in row.fields}
        may_be_notes = "checks" in extras and self._case_type.needs_question
        if may_be_notes and not isinstance(unpacked(extras["checks"]), list | dict):
            del extras["checks"]  # a column of notes that happens to have this name
        return extras


def _columns_in_checks(table: Table) -> Iterator[str]:
    """Those that the cases' own checks are filled in from."""
    column = table.taken.get("checks", "")
    return names_in([cells.get(column) for _, cells in table.rows])


def _main_column(table: Table) -> str:
    """What stands for the question, where there is none. No prompt or check has a say, nor has any single row."""
    if "question" in table.taken:
        return ""
    return max(table.unused, key=lambda column: _fitness(table, column), default="")


def _fitness(table: Table, column: str) -> tuple[bool, bool, float]:
    """Best is one that tells most cases apart, is not named like a label or a note, and has the most to say."""
    texts = {str(cells.get(column, "")) for _, cells in table.rows}
    tells_apart = len(texts) > len(table.rows) / 2
    return tells_apart, not _ANNOTATION.search(column), len(texts) * median_low(map(len, texts))


def _first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    field = ".".join(map(str, problem["loc"]))
    message = problem["msg"].removeprefix("Value error, ")
    return f"{field}: {message}" if field else message
