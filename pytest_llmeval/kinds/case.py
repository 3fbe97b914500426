"""The fields that every case has."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict

from pytest_llmeval.core.text import digest, fold, normalize
from pytest_llmeval.files.cells import ABSENT, Joined, Unquoted, Untyped, as_text, is_blank, unpacked
from pytest_llmeval.files.columns import CASE_NAMES
from pytest_llmeval.files.fields import Flag, Tags, Text, Verbatim, to_tags
from pytest_llmeval.files.table import Table
from pytest_llmeval.files.template import value_named
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.notice import Notice

_BOOKKEEPING = {"id", "tags", "critical", "metadata"}


class Known(NamedTuple):
    """What a case is known by."""

    title: str
    identity: list[str]
    version: str


class CaseAlias(NamedTuple):
    id: str
    title: str
    version: str


class LoadedRow(NamedTuple):
    """Where a case came from, and what else its row held. None of this is a field of the case."""

    where: str = ""
    extras: Mapping[str, Any] = {}
    """Its `checks`, and its values in the case type's `extra_columns`."""
    aliases: Mapping[str, str] = {}
    """The field that each of the file's columns became."""
    main_column: str = ""
    """What stands for the question, in a file that has none."""
    selectors: Mapping[str, list[str]] = {}
    """Its values in the columns that rules select by."""
    cells: Mapping[str, Any] = {}
    """Of the columns that became fields, what the file has."""
    absent: Collection[str] = ()
    """The columns that only other cases have."""
    column_in_0_1: str = ""
    """The one that release 0.1.0 took in its place."""
    alias: CaseAlias | None = None
    """What stored runs, labels and replies may know it as, where `column_in_0_1` gives another id or version."""


class OwnChecks(NamedTuple):
    """The checks that a case adds to its suite's, as the user wrote them."""

    whole: Any = None
    turns: Sequence[Any] = ()


class Case(BaseModel):
    """Subclass this to give a kind's cases more fields.

    Users name those fields, so the other members have names that a column is unlikely to have.
    """

    model_config = ConfigDict(defer_build=True)

    synonyms: ClassVar[dict[str, tuple[str, ...]]] = {**CASE_NAMES, "tags": ("tag", "แท็ก")}
    """Other column names for each field, best first."""
    group_fields: ClassVar[tuple[str, ...]] = ()
    """Fields that reports break scores down by. A gate rule can select by those that `Rule` has a key for."""
    balanced_by: ClassVar[str | None] = None
    """A field whose values `sample` draws from evenly."""
    needs_question: ClassVar[bool] = True
    needs_checks: ClassVar[bool] = False
    """Whether a case with no check is a mistake."""
    kept_when_empty: ClassVar[tuple[str, ...]] = ()
    """Fields for which an empty list is a value, and not a blank."""
    extra_columns: ClassVar[dict[str, tuple[str, ...]]] = {}
    """Like fields, but they stay in `metadata`. A new field would change the keys of applications' stored replies."""

    id: Text = ""
    question: Verbatim
    tags: Tags = []
    critical: Flag = False
    metadata: dict[str, Any] = {}

    _loaded_row: LoadedRow | None = None

    @property
    def loaded_row(self) -> LoadedRow:
        # pydantic's own way to a private attribute is ten times as slow, and this is read for every item.
        private = self.__pydantic_private__ or {}
        return private.get("_loaded_row") or LoadedRow()

    @loaded_row.setter
    def loaded_row(self, row: LoadedRow) -> None:
        self._loaded_row = row

    def display_title(self) -> str:
        """What stands for it in ids and reports."""
        return self.question

    def template_values(self) -> Json:
        """What templates and a user's checks can read: our fields, and every column under its own name."""
        fields = {name: value for name, value in vars(self).items() if not isinstance(value, BaseModel)}
        del fields["metadata"]
        row = self.loaded_row
        values = {name: value for name, value in fields.items() if value or name == "tags" or _is_zero(name, value)}
        if fields.get("context"):
            values["context"] = _joined(fields["context"], fields["context"])
        for column, cell in row.cells.items():
            name = row.aliases.get(column, column)
            if name not in fields:
                continue
            values[column] = _as_column(cell, name, fields[name], is_named_so=column == name)
            values.setdefault(name, cell)
        return values | self.metadata

    def columns_for_templates(self) -> Json:
        """A user's code gets tags as a list and a flag as a bool. A template gets them as they were typed."""
        row = self.loaded_row
        columns = dict.fromkeys(row.absent, ABSENT) | self.template_values()
        for column, cell in row.cells.items():
            name = fold(column)
            if name == "tags" and isinstance(cell, str):
                columns[column] = columns[name] = Joined.of(cell, to_tags(cell))
            elif name in ("tags", "id") or (name == "history" and isinstance(cell, str)):
                columns[column] = columns[name] = cell
            elif isinstance(cell, str) and isinstance(columns.get(column), bool):
                columns[column] = cell
        return columns

    def own_checks(self, shared: Sequence[Any], place: Place) -> OwnChecks:
        """`shared` is the suite's `checks` as written, and `place` is that key's."""
        return OwnChecks(self.loaded_row.extras.get("checks"))

    def from_file(self, path: Path) -> Self:
        """A chance to fill in fields from the file's name."""
        return self

    @classmethod
    def review_columns(cls, table: Table, config: Any, name: str, is_inline: bool) -> Notice | None:
        """Raises, or returns a warning, if the columns leave the meaning of these cases in doubt."""
        return None

    def identity(self) -> list[str]:
        """What the default id is made from."""
        return [self.question]

    def tie_break(self) -> list[str]:
        """What tells cases with one identity apart."""
        return []

    def known_by(self, column: str) -> Known:
        """Were it this column that stood for a missing question."""
        return Known(self.display_title(), self.identity(), self.version())

    def hashes_of(self, columns: Iterable[str]) -> dict[str, str]:
        values = self.template_values()
        return {name: digest(as_text(value_named(name, values)), length=6) for name in columns}

    def cluster_key(self) -> str:
        """Cases that give the same text here count as one in tests and intervals. Empty for a case by itself."""
        return ""

    def version(self) -> str:
        """Changes when an edit makes earlier results incomparable."""
        left_out = _BOOKKEEPING.union(self.group_fields)
        fields = {}
        for name, value in vars(self).items():
            if value and name not in left_out:
                fields[name] = normalized(value)
        return digest(fields, length=10)

    def groups(self) -> dict[str, list[str]]:
        """The values by which reports break scores down, and rules select."""
        groups = {}
        for name in self.group_fields:
            value = getattr(self, name)
            if value:
                groups[name] = [value]
        if self.tags:
            groups["tag"] = self.tags
        groups.update(self.loaded_row.selectors)
        return groups

    def as_dict(self) -> dict[str, Any]:
        """Our fields, and its other columns. Stored replies are keyed by this, and a user's code gets it `typed`."""
        untyped: Json = {"metadata": self.metadata}
        if "reference" in type(self).model_fields:
            untyped["reference"] = getattr(self, "reference", None)
        return {**self.metadata, **self.model_dump(mode="json"), **untyped}


def _is_zero(name: str, value: Any) -> bool:
    return name == "reference" and isinstance(value, int | float | dict)


def _as_column(cell: Any, field: str, value: Any, is_named_so: bool) -> Any:
    """A column reads as the file has it, whatever field it feeds. Only what a prompt needs in words is in words."""
    if is_blank(cell):
        if field == "context":
            return _joined([], [])
        return value if is_named_so and field == "tags" else cell
    if field == "context":
        members = unpacked(cell)
        return _joined(value, members if isinstance(members, list) else value)
    is_scalar = isinstance(cell, Unquoted | Untyped) and cell == value
    if field == "question" and not (is_scalar or isinstance(cell, dict)):
        return value
    return value if is_named_so and field not in ("id", "question") else cell


def _joined(passages: list[str], members: list[Any]) -> Joined:
    return Joined.of("\n\n".join(passages), members)


CONTEXT_NAMES = (
    *("contexts", "retrieved_contexts", "retrieval_context", "reference_contexts", "passages"),
    *("passage", "documents", "document", "บริบท", "เอกสาร"),
)
REFERENCE_NAMES = (
    *("ground_truth", "ground_truths", "reference_answer", "expected_answer", "expected_output", "expected"),
    *("golden_answer", "gold_answer", "correct_answer", "best_answer", "ideal", "เฉลย", "คำตอบที่ถูกต้อง"),
    *("expected_response", "reference_output", "reference_response", "references", "คำตอบที่คาดหวัง", "คำตอบอ้างอิง"),
    *("gold", "golden", "gold_answers", "golden_answers", "target", "targets", "ideal_answer", "ideal_response"),
    *("answer", "answers", "คำตอบ", "output"),
)


_normalize = lru_cache(maxsize=32)(normalize)
"""A context is wanted for the version and then for the cluster, and again by the next case that shares it."""


def normalized(value: Any) -> Any:
    if isinstance(value, list):
        return [normalized(member) for member in value]
    return _normalize(value) if isinstance(value, str) else value
