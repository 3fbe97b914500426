"""The types of a case's fields, each accepting the spellings found in real files."""

import json
import re
from typing import Annotated, Any

from pydantic import BeforeValidator

from pytest_llmeval.core.text import encodable, keyword, shorten
from pytest_llmeval.files.cells import Broken, unpacked
from pytest_llmeval.files.tables import MAX_CELL_CHARACTERS
from pytest_llmeval.model.calls import Message

_YES = frozenset("true t yes y 1 1.0 x ✓ ✔ on answerable ใช่ จริง ได้ มี ตอบได้ wahr ja oui vrai sí si verdadero".split())
_NO = frozenset(
    "false f no n 0 0.0 ✗ ✘ off unanswerable ไม่ ไม่ใช่ เท็จ ไม่ได้ ไม่มี ตอบไม่ได้ falsch nein non faux falso".split()
)
_TEXT_KEYS = ("text", "content", "page_content", "answer", "passage")
_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", "agent", "gpt"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
}
_SPEAKER = re.compile(r"^(user|human|assistant|ai|bot)\s*:", re.IGNORECASE | re.MULTILINE)


def to_text(value: Any) -> str:
    if isinstance(value, Broken):
        raise ValueError(value)
    if isinstance(value, dict):
        for key in (*_TEXT_KEYS, "aliases", "value", "completion", "data"):
            if key in value:
                return to_text(value[key])
        raise ValueError("it should be text, or a record with a `text` field")
    if isinstance(value, list):
        return " / ".join(dict.fromkeys(filter(None, map(to_text, value))))
    text = "" if value is None else json.dumps(value) if isinstance(value, bool) else str(value)
    if len(text) > MAX_CELL_CHARACTERS:
        raise ValueError(f"it is over the limit of {MAX_CELL_CHARACTERS:,} characters")
    return encodable(text.strip().strip("\ufeff\u200b").strip())


def to_flag(value: Any) -> bool:
    word = keyword(to_text(value))
    if word not in _YES and word not in _NO:
        raise ValueError(f"'{shorten(word, 40)}' is neither yes nor no. Write true or false")
    return word in _YES


def to_alternatives(value: Any) -> str:
    """As `to_text`, and a list in a cell is read as one. Any other JSON is itself the text."""
    listed = unpacked(value)
    is_listing = all(map(_is_passage, listed)) if isinstance(listed, list) else False
    is_squad = isinstance(listed, dict) and isinstance(listed.get("text"), list)
    return to_text(listed if is_listing or is_squad else value)


def to_passages(value: Any) -> list[str]:
    listed = unpacked(value)
    if isinstance(value, str) and not (isinstance(listed, list) and all(map(_is_passage, listed))):
        listed = value  # a context may itself be a JSON document
    return [text for each in (listed if isinstance(listed, list) else [listed]) if (text := _passage(each))]


def _is_passage(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, dict) and any(key in value for key in _TEXT_KEYS))


def _passage(value: Any) -> str:
    if not isinstance(value, dict):
        return to_text(value)
    if not _is_passage(value):
        return encodable(json.dumps(value, ensure_ascii=False))
    return "\n".join(filter(None, (to_text(value.get("title")), to_text(value))))


def to_tags(value: Any) -> list[str]:
    listed = unpacked(value)
    parts = listed if isinstance(listed, list) else re.split("[,;|\n]", to_text(listed))
    return list(dict.fromkeys(filter(None, map(to_text, parts))))


def to_history(value: Any) -> list[Message]:
    turns = unpacked(to_text(value) if isinstance(value, str) else value)
    if isinstance(turns, str):
        first, *spoken = _SPEAKER.split(turns)
        labelled = [{"role": role, "content": text} for role, text in zip(spoken[::2], spoken[1::2], strict=True)]
        turns = [first, *labelled] if first.strip() else labelled
    history: list[Message] = []
    for turn in turns if isinstance(turns, list) else [turns]:
        if isinstance(turn, dict):
            spoken_by = [(turn["role"], turn.get("content"))] if "role" in turn else list(turn.items())
        else:
            next_roles = ("assistant", "user") if history and history[-1]["role"] == "user" else ("user", "assistant")
            spoken_by = list(zip(next_roles, turn if isinstance(turn, list) else [turn], strict=False))
        for role, content in spoken_by:
            if str(role).lower() not in _ROLES:
                raise ValueError(f"a turn's role should be user, assistant or system, not '{role}'")
            history.append({"role": _ROLES[str(role).lower()], "content": to_text(content)})
    return history


Verbatim = Annotated[str, BeforeValidator(to_text)]
Text = Annotated[str, BeforeValidator(to_alternatives)]
Flag = Annotated[bool, BeforeValidator(to_flag)]
Passages = Annotated[list[str], BeforeValidator(to_passages)]
Tags = Annotated[list[str], BeforeValidator(to_tags)]
History = Annotated[list[Message], BeforeValidator(to_history)]
