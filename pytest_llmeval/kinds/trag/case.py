"""A TRAG case, and the constraints that an answer can be held to without a model."""

import re
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, field_validator, model_validator

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.text import digest, fold, words_only
from pytest_llmeval.core.words import is_mostly_thai, prose_letters
from pytest_llmeval.files.cells import unpacked
from pytest_llmeval.files.fields import Flag, History, Passages, Text
from pytest_llmeval.files.table import Table, quoted
from pytest_llmeval.kinds.case import CONTEXT_NAMES, REFERENCE_NAMES, Case, normalized
from pytest_llmeval.model.notice import Notice, warning
from pytest_llmeval.model.strict import Strict

_LANGUAGES = {"th": "Thai", "thai": "Thai", "ไทย": "Thai", "ภาษาไทย": "Thai", "en": "English", "english": "English"}
_BOOKKEEPING = re.compile(
    r"(.*[ _.])?(id|no|notes?|comments?|remarks?|source|author|owner|date|title|url|category|topic|type|lang(uage)?"
    r"|difficulty|split|status|priority|version|metadata|หมายเหตุ|ลำดับ|หมวด)",
    re.IGNORECASE,
)


class Constraints(Strict):
    particle: str | None = None
    self_name: str | None = None
    language: str | None = None

    @field_validator("language")
    @classmethod
    def _is_checkable(cls, language: str | None) -> str | None:
        if language is not None and fold(language) not in _LANGUAGES:
            raise ValueError("only Thai (th) and English (en) can be checked")
        return language and _LANGUAGES[fold(language)]

    def overridden_by(self, other: "Constraints | None") -> "Constraints":
        return self.model_copy(update=other.model_dump(exclude_unset=True)) if other else self

    def instructions(self) -> str:
        rules = (
            self.language and f"Answer in {self.language}.",
            self.self_name and f'Refer to yourself as "{self.self_name}", at least once.',
            self.particle and f'End your reply with "{self.particle}".',
        )
        return " ".join(filter(None, rules))

    def violations(self, answer: str) -> list[str]:
        broken = []
        if self.particle and not words_only(answer).endswith(words_only(self.particle)):
            broken.append(f"it does not end in {self.particle}")
        if self.self_name and fold(self.self_name) not in fold(answer):
            broken.append(f"it does not call itself {self.self_name}")
        if self.language and self._language_of(answer) != self.language:
            broken.append(f"it is not in {self.language}")
        return broken

    def _language_of(self, answer: str) -> str | None:
        prose = fold(answer)
        for required in filter(None, (self.self_name, self.particle)):
            prose = prose.replace(fold(required), "")
        letters = prose_letters(prose)
        if not letters:  # a bare number is in no language, and so in no wrong one
            return self.language if answer else None
        if is_mostly_thai(letters):
            return "Thai"
        return "English" if sum(each.isascii() for each in letters) > len(letters) / 2 else None


def _constraints_cell(value: Any) -> Any:
    """A mapping, JSON, or `particle=ค่ะ; language=th`."""
    value = unpacked(value)
    if isinstance(value, str):
        pairs = [re.split("[=:]", part, maxsplit=1) for part in re.split("[;,\n]", value.strip("{} ")) if part.strip()]
        if any(len(pair) != 2 for pair in pairs):
            raise ValueError("write them as `particle=ค่ะ; language=th`")
        value = {key.strip(): text.strip() for key, text in pairs}
    for key in value.keys() - Constraints.model_fields.keys() if isinstance(value, dict) else ():
        raise ValueError(f"unknown constraint '{key}'. {nearest(key, Constraints.model_fields).rstrip('.')}")
    return value


class TragCase(Case):
    synonyms: ClassVar[dict[str, tuple[str, ...]]] = {
        **Case.synonyms,
        "context": CONTEXT_NAMES,
        "reference": REFERENCE_NAMES,
        "answerable": ("is_answerable", "has_answer", "ตอบได้"),
        "history": ("chat_history", "conversation"),
    }
    extra_columns: ClassVar[dict[str, tuple[str, ...]]] = {
        "relevant_ids": ("reference_context_ids", "relevant_docs", "relevant_doc_ids", "gold_ids")
    }
    group_fields = ("domain", "scenario")

    context: Passages = []
    reference: Text = ""
    answerable: Flag | None = None
    history: History = []
    domain: Text = ""
    scenario: Text = ""
    constraints: Annotated[Constraints | None, BeforeValidator(_constraints_cell)] = None

    @model_validator(mode="after")
    def _settle_answerable(self) -> Self:
        if self.answerable is None:
            self.answerable = bool(self.reference)
        return self

    @classmethod
    def review_columns(cls, table: Table, config: Any, name: str, is_inline: bool) -> Notice | None:
        if table.has("reference") or table.has("answerable") or getattr(config, "answerable", False) is not None:
            return None
        remedy = "Name their column with `columns: {reference: COLUMN}`, or add `answerable: false` to the suite."
        if (suspects := [each for each in table.unused if not _BOOKKEEPING.fullmatch(each)]) and not is_inline:
            raise ConfigError(
                f"{name} has no references, so every case would be unanswerable, yet it has "
                f"{quoted(suspects)}. {remedy}"
            )
        unused = f" ({quoted(table.unused)} not used)" * bool(table.unused)
        return warning(
            "no-references", f"{name} has no references{unused}, so every case in it is unanswerable. {remedy}"
        )

    def identity(self) -> list[str]:
        return [self.question, *(turn["content"] for turn in self.history)]

    def tie_break(self) -> list[str]:
        return self.context

    def cluster_key(self) -> str:
        return digest(normalized(self.context), length=10) if self.context else ""
