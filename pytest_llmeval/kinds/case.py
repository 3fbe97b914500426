"""The fields that every case has."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict

from pytest_llmeval.core.text import digest, normalize
from pytest_llmeval.files.columns import CASE_NAMES
from pytest_llmeval.files.fields import Flag, Tags, Text, Verbatim
from pytest_llmeval.files.table import Table
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.notice import Notice

_BOOKKEEPING = {"id", "tags", "critical", "metadata"}


class Case(BaseModel):
    """Subclass this to give a kind's cases more fields."""

    model_config = ConfigDict(defer_build=True)

    synonyms: ClassVar[dict[str, tuple[str, ...]]] = {**CASE_NAMES, "tags": ("tag", "แท็ก")}
    """Other column names for each field, best first."""
    group_fields: ClassVar[tuple[str, ...]] = ()
    """Fields that reports break scores down by. A gate rule can select by those that `Rule` has a key for."""
    balanced_by: ClassVar[str | None] = None
    """A field whose values `sample` draws from evenly."""
    _needs_question: ClassVar[bool] = True
    _means_something_empty: ClassVar[tuple[str, ...]] = ()
    _extra_columns: ClassVar[dict[str, tuple[str, ...]]] = {}
    """Like fields, but they stay in `metadata`. A new field would change the keys of applications' stored replies."""

    id: Text = ""
    question: Verbatim
    tags: Tags = []
    critical: Flag = False
    metadata: dict[str, Any] = {}

    _where: str = ""
    _extras: Json = {}
    _aliases: Mapping[str, str] = {}
    """The field that each of the file's columns became."""
    _selectors: dict[str, list[str]] = {}
    """Its values in the columns that rules select by."""
    _main_column: str = ""

    @property
    def _title(self) -> str:
        return self.question

    def _columns(self) -> Json:
        """What templates and a user's checks can read: our fields, and every column under its own name."""
        fields = {name: value for name, value in self if name != "metadata" and not isinstance(value, BaseModel)}
        fields |= {"context": "\n\n".join(fields["context"])} if "context" in fields else {}
        named = {column: fields[name] for column, name in self._aliases.items() if name in fields}
        return {**{name: value for name, value in fields.items() if value or name == "tags"}, **named, **self.metadata}

    def from_file(self, path: Path) -> Self:
        """A chance to fill in fields from the file's name."""
        return self

    @classmethod
    def _review(cls, table: Table, config: Any, name: str, is_inline: bool) -> Notice | None:
        """Raises, or returns a warning, if the columns leave the meaning of these cases in doubt."""
        return None

    def identity(self) -> list[str]:
        """What the default id is made from."""
        return [self.question]

    def tie_break(self) -> list[str]:
        """What tells cases with one identity apart."""
        return []

    def _cluster(self) -> str:
        """Cases that give the same text here count as one in tests and intervals. Empty for a case by itself."""
        return ""

    def version(self) -> str:
        """Changes when an edit makes earlier results incomparable."""
        left_out = _BOOKKEEPING.union(self.group_fields)
        return digest({name: normalized(value) for name, value in self if value and name not in left_out}, length=10)

    def groups(self) -> dict[str, list[str]]:
        groups = {name: [value] for name in self.group_fields if (value := getattr(self, name))}
        return groups | ({"tag": self.tags} if self.tags else {}) | self._selectors

    def as_dict(self) -> dict[str, Any]:
        """The case as a user's own code receives it: our fields, and their other columns."""
        return {**self.metadata, **self.model_dump(mode="json")}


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
        return [normalized(each) for each in value]
    return _normalize(value) if isinstance(value, str) else value
