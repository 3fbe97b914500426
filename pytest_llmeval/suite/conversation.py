"""A question that a file holds as a list: of chat messages, or of a user's turns."""

from collections.abc import Collection
from typing import Any

from pytest_llmeval.files.cells import unpacked
from pytest_llmeval.files.fields import to_history
from pytest_llmeval.model.calls import Message


def take_question(values: dict[str, Any], column: str, fields: Collection[str]) -> str | None:
    """Makes it text, and moves the rest to the fields that this kind has. Says what had to be left out."""
    given = values.get("question")
    listed = unpacked(given)
    while isinstance(listed, list) and len(listed) == 1 and isinstance(listed[0], list):
        listed = listed[0]
    if not isinstance(listed, list) or not listed:
        return None
    if all(isinstance(member, dict) and "role" in member for member in listed):
        return _take_messages(values, to_history(listed), fields)
    if isinstance(given, str) and column.casefold() != "turns":
        return None  # the question may itself be a JSON list
    return _take_turns(values, listed, fields)


def _take_turns(values: dict[str, Any], turns: list[Any], fields: Collection[str]) -> str | None:
    first, *later = turns
    values["question"] = first
    if not later:
        return None
    if "later_turns" in fields:
        values["later_turns"] = later
        return None
    references = unpacked(values.get("reference"))
    if isinstance(references, list):  # one for each turn
        values["reference"] = references[:1]
    return "only the first of several turns is asked"


def _take_messages(values: dict[str, Any], messages: list[Message], fields: Collection[str]) -> str | None:
    """The user's last message is the question. What precedes it is the history, and what follows is the reference."""
    by_user = [at for at, message in enumerate(messages) if message["role"] == "user"]
    if not by_user:
        raise ValueError("question: none of its messages is the user's. Add one")
    last = by_user[-1]
    values["question"] = messages[last]["content"]

    later = messages[last + 1 :]
    if later and "reference" in fields:
        values.setdefault("reference", later[-1]["content"])

    earlier = messages[:last]
    if not earlier:
        return None
    if "history" in fields and "history" not in values:
        values["history"] = earlier
        return None
    return "the messages before the user's last are left out"
