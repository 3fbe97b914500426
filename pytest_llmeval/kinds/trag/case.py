"""A TRAG case, and the constraints that an answer can be held to without a model."""

import re
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, field_validator, model_validator

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.text import digest, fold, normalize, words_only
from pytest_llmeval.core.words import language_code, language_of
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
        if language is None:
            return None
        if fold(language) not in _LANGUAGES:
            raise ValueError("only Thai (th) and English (en) can be checked")
        return _LANGUAGES[fold(language)]

    def overridden_by(self, other: "Constraints | None") -> "Constraints":
        return self.model_copy(update=other.model_dump(exclude_unset=True)) if other else self

    def instructions(self) -> str:
        rules = []
        if self.language:
            rules.append(f"Answer in {self.language}.")
        if self.self_name:
            rules.append(f'Refer to yourself as "{self.self_name}", at least once.')
        if self.particle:
            rules.append(f'End your reply with "{self.particle}".')
        return " ".join(rules)

    def violations(self, answer: str) -> list[str]:
        broken = []
        if self.particle and not words_only(answer).endswith(words_only(self.particle)):
            broken.append(f"it does not end in {self.particle}")
        if self.self_name and fold(self.self_name) not in fold(answer):
            broken.append(f"it does not call itself {self.self_name}")
        if self.language and not self._is_in(self.language, answer):
            broken.append(f"it is not in {self.language}")
        return broken

    def _is_in(self, language: str, answer: str) -> bool:
        """The words that it has to say tell nothing."""
        prose = answer
        for required in (self.self_name, self.particle):
            if required:
                prose = re.sub(re.escape(normalize(required)), "", normalize(prose), flags=re.IGNORECASE)
        code = language_code(language)
        return language_of(prose, code) == code if prose.strip() else bool(answer)


def _constraints_cell(value: Any) -> Any:
    """A mapping, JSON, or `particle=ค่ะ; language=th`."""
    value = unpacked(value)
    if isinstance(value, str):
        value = _read_pairs(value)
    if isinstance(value, dict):
        known = Constraints.model_fields
        for key in value:
            if key not in known:
                raise ValueError(f"unknown constraint '{key}'. {nearest(key, known).rstrip('.')}")
    return value


def _read_pairs(text: str) -> dict[str, str]:
    pairs = {}
    for part in re.split("[;,\n]", text.strip("{} ")):
        if not part.strip():
            continue
        pair = re.split("[=:]", part, maxsplit=1)
        if len(pair) != 2:
            raise ValueError("write them as `particle=ค่ะ; language=th`")
        pairs[pair[0].strip()] = pair[1].strip()
    return pairs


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
        if table.has("reference") or table.has("answerable"):
            return None
        # Own tests load these cases too. They have no such key, and say for themselves what they expect.
        suite_leaves_it_open = hasattr(config, "answerable") and config.answerable is None
        if not suite_leaves_it_open:
            return None
        remedy = "Name their column with `columns: {reference: COLUMN}`, or add `answerable: false` to the suite."
        suspects = [column for column in table.unused if not _BOOKKEEPING.fullmatch(column)]
        if suspects and not is_inline:
            raise ConfigError(
                f"{name} has no references, so every case would be unanswerable, yet it has "
                f"{quoted(suspects)}. {remedy}"
            )
        unused = f" ({quoted(table.unused)} not used)" if table.unused else ""
        return warning(
            "no-references", f"{name} has no references{unused}, so every case in it is unanswerable. {remedy}"
        )

    def identity(self) -> list[str]:
        return [self.question, *(turn["content"] for turn in self.history)]

    def tie_break(self) -> list[str]:
        return self.context

    def cluster_key(self) -> str:
        return digest(normalized(self.context), length=10) if self.context else ""
