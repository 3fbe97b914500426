"""Reads one row of a file of saved answers."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from pytest_llmeval.core.text import normalize
from pytest_llmeval.files.cells import SHEET_ERROR, as_text, has_text, is_blank, to_text, typed, unpacked
from pytest_llmeval.files.fields import to_tags
from pytest_llmeval.files.passages import Retrieved, retrieved_in_cells
from pytest_llmeval.model.calls import Message, Reply
from pytest_llmeval.model.transcript import last_words
from pytest_llmeval.providers.apps.returned import read_steps

_OF_A_REPLY = frozenset({"turns", "role", "finish_reason", "additional_kwargs", "completion"})


@dataclass(frozen=True)
class SavedAnswer:
    where: str
    id: str
    question: str
    """Normalised, or empty if the row does not say."""
    repeat: str
    """The name of its try."""
    turns: list[Reply]
    whole: Reply


def read_saved_answer(where: str, fields: dict[str, Any]) -> SavedAnswer | None:
    """An empty answer is an answer, and a bad one. A row with none at all was not generated, and gives None."""
    answer = fields.get("answer")
    steps = _steps(fields)
    has_failed = isinstance(answer, str) and (answer == "NaN" or SHEET_ERROR.fullmatch(answer))
    if has_failed or (answer is None and steps is None):
        return None
    text = last_words(steps or []) if answer is None else _text_of(answer)
    whole = Reply(text, steps=steps, **_retrieved(fields))
    turns = _turns_in_steps(steps or [])
    if not turns:
        turns = [whole, *_later_turns(answer)]
    return SavedAnswer(
        where=where,
        question=_question(fields, steps or []),
        repeat=to_text(fields.get("repeat")),
        id=to_text(fields.get("id")),
        turns=turns,
        whole=whole,
    )


def _text_of(answer: Any) -> str:
    """A list or a record is the answer as JSON, as it is from a function, unless it only wraps one."""
    if isinstance(answer, list | dict) and not _is_a_wrapper(answer):
        return as_text(answer)
    return to_text(_first_turn(answer))


def _is_a_wrapper(value: Any) -> bool:
    """A message, MT-Bench's choices, or a record with `answer` or with nothing but a text."""
    if isinstance(value, list):
        return bool(value) and isinstance(value[0], dict) and not _OF_A_REPLY.isdisjoint(value[0])
    is_one_text = len(value) == 1 and has_text(value)
    return "turns" in value or is_one_text or (has_text(value) and not _OF_A_REPLY.union({"answer"}).isdisjoint(value))


def _steps(fields: dict[str, Any]) -> list[Message] | None:
    """A transcript that cannot be read is an error only where the row has no other answer."""
    record = {}
    try:
        for name in ("messages", "tool_calls"):
            cell = fields.get(name)
            if cell == [] or not is_blank(cell):  # an empty list says that nothing was done
                record[name] = typed(unpacked(cell))
        steps = read_steps(record)
    except ValueError:
        if fields.get("answer") is None:
            raise
        return None
    if steps is None:
        return None
    return [step for step in steps if step["role"] != "system"]


def _retrieved(fields: dict[str, Any]) -> Retrieved:
    context = fields.get("context")
    ids = fields.get("context_ids")
    if context or ids or context == []:  # an empty list says that nothing was found
        return retrieved_in_cells(context, to_tags(ids))
    return {}


def _turns_in_steps(steps: list[Message]) -> list[Reply]:
    """What it did after each thing that the user said."""
    starts = [position for position, step in enumerate(steps) if step["role"] == "user"]
    turns = []
    for start, end in pairwise([*starts, len(steps)]):
        done = steps[start + 1 : end]
        if done:
            turns.append(Reply(last_words(done), steps=done))
    return turns


def _question(fields: dict[str, Any], steps: list[Message]) -> str:
    question = normalize(to_text(_asked(fields.get("question"))))
    if question or fields.get("id") is not None:
        return question
    for step in steps:
        if step["role"] == "user":
            return normalize(step["content"])
    return ""


def _asked(cell: Any) -> Any:
    """Of a list of messages, the user's last."""
    messages = unpacked(cell)
    if not isinstance(messages, list) or not messages or not all(map(_is_message, messages)):
        return _first_turn(cell)
    for message in reversed(messages):
        if message["role"] == "user":
            return message
    return None


def _is_message(value: Any) -> bool:
    return isinstance(value, dict) and "role" in value


def _first_turn(value: Any) -> Any:
    """Of MT-Bench's lists of turns and choices. Anything else passes through."""
    if isinstance(value, list):
        return _first_turn(value[0]) if value else None
    if isinstance(value, dict) and "turns" in value:
        return _first_turn(value["turns"])
    return value


def _later_turns(answer: Any) -> list[Reply]:
    """MT-Bench's answers to the turns after the first."""
    choice = answer[0] if isinstance(answer, list) and answer else answer
    if not isinstance(choice, dict) or "turns" not in choice:
        return []
    return [Reply(to_text(turn)) for turn in choice["turns"][1:]]
