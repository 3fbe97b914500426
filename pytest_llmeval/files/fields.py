"""The types of a case's fields, each accepting the spellings found in real files."""

import re
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BeforeValidator

from pytest_llmeval.core.text import keyword, shorten
from pytest_llmeval.files.cells import as_text, distinct_texts, has_text, is_textual, to_text, unpacked
from pytest_llmeval.files.meaning import YES_OR_NO
from pytest_llmeval.files.passages import passages_in_cell
from pytest_llmeval.model.calls import Message

_FLAGS = {
    **YES_OR_NO,
    **dict.fromkeys("1 1.0 x answerable ตอบได้".split(), True),
    **dict.fromkeys("0 0.0 unanswerable ตอบไม่ได้".split(), False),
}
_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", "agent", "gpt"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
}
_SPEAKER = re.compile(r"^(user|human|assistant|ai|bot)\s*:", re.IGNORECASE | re.MULTILINE)


def to_flag(value: Any) -> bool:
    word = keyword(to_text(value))
    if word not in _FLAGS:
        raise ValueError(f"'{shorten(word, 40)}' is neither yes nor no. Write true or false")
    return _FLAGS[word]


def to_alternatives(value: Any) -> str:
    """As `to_text`, and a list in a cell is read as one. Any other JSON is itself the text."""
    if not has_text(value):
        return as_text(value)
    listed = unpacked(value)
    is_list_of_texts = isinstance(listed, list) and all(map(is_textual, listed))
    is_squad = isinstance(listed, dict) and isinstance(listed.get("text"), list)
    return to_text(listed if is_list_of_texts or is_squad else value)


def to_passages(value: Any) -> list[str]:
    return [passage.text for passage in passages_in_cell(value)]


def to_tags(value: Any) -> list[str]:
    tags = unpacked(value)
    if not isinstance(tags, list):
        tags = re.split("[,;|\n]", to_text(tags))
    return distinct_texts(tags)


def to_history(value: Any) -> list[Message]:
    history: list[Message] = []
    for turn in _turns_in(value):
        for speaker, content in _said_in(turn, history):
            role = _ROLES.get(str(speaker).lower())
            if role is None:
                raise ValueError(f"a turn's role should be user, assistant or system, not '{speaker}'")
            history.append({"role": role, "content": to_text(content)})
    return history


def _turns_in(value: Any) -> list[Any]:
    if isinstance(value, str):
        value = unpacked(to_text(value))
    if isinstance(value, str):
        return _split_dialogue(value)
    return value if isinstance(value, list) else [value]


def _split_dialogue(text: str) -> list[Any]:
    """Lines such as `User: hello`."""
    opening, *parts = _SPEAKER.split(text)
    turns: list[Any] = [opening] if opening.strip() else []
    for role, content in zip(parts[::2], parts[1::2], strict=True):
        turns.append({"role": role, "content": content})
    return turns


def _said_in(turn: Any, history: list[Message]) -> Iterable[tuple[Any, Any]]:
    """Who said what. Where nobody is named, the user and the assistant take turns."""
    if isinstance(turn, dict) and "role" in turn:
        return [(turn["role"], turn.get("content"))]
    if isinstance(turn, dict):
        return turn.items()
    user_spoke_last = bool(history) and history[-1]["role"] == "user"
    speakers = ("assistant", "user") if user_spoke_last else ("user", "assistant")
    texts = turn if isinstance(turn, list) else [turn]
    return zip(speakers, texts, strict=False)


Verbatim = Annotated[str, BeforeValidator(to_text)]
Text = Annotated[str, BeforeValidator(to_alternatives)]
Flag = Annotated[bool, BeforeValidator(to_flag)]
Passages = Annotated[list[str], BeforeValidator(to_passages)]
Tags = Annotated[list[str], BeforeValidator(to_tags)]
History = Annotated[list[Message], BeforeValidator(to_history)]
