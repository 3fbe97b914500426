"""Reads what an application returned. This also runs in xdist workers, so it imports nothing heavy."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, is_dataclass
from datetime import date, time
from decimal import Decimal
from enum import Enum
from typing import Any, TypedDict
from uuid import UUID

from pytest_llmeval.core.errors import CallError
from pytest_llmeval.core.text import shorten
from pytest_llmeval.files.passages import Retrieved, as_retrieved, read_passages
from pytest_llmeval.model.calls import Message, Reply
from pytest_llmeval.model.messages import is_a_message, is_content, steps_of_messages, words_in
from pytest_llmeval.model.objects import field_of, finite_number
from pytest_llmeval.model.strict import as_list
from pytest_llmeval.model.transcript import calls_in, last_words, steps_of_calls
from pytest_llmeval.providers.apps.ending import finish_of, reason_in
from pytest_llmeval.providers.apps.frameworks import haystack, langchain, llama_index, openai_agents, pydantic_ai
from pytest_llmeval.providers.apps.frameworks.said import TOLD_BY_THE_USER, Said, tokens_in
from pytest_llmeval.providers.apps.pieces import Piece, joined

_FRAMEWORKS = (langchain, pydantic_ai, openai_agents, llama_index, haystack)
_LIBRARIES = ("langchain", "langgraph", "pydantic_ai", "agents.", "llama_index", "haystack", "openai.", "anthropic.")
"""An object of these that no reader knows is a result of some other kind, and not a record of the user's."""
_OUR_KEYS = ("answer", "context", "messages", "tool_calls")
_OF_A_CHAIN = (("input", "output"), ("query", "result"))
_WHAT_TO_RETURN = "return a string, a mapping with `answer`, or a record that is the answer as JSON"


class Doings(TypedDict, total=False):
    """What an application says that it did and spent, as the fields of a Reply. What it does not say is left out."""

    input_tokens: int
    output_tokens: int
    list_price: float
    steps: list[Message]


class Streamed(list[Any]):
    """All that a generator gave."""


def read_returned(value: Any, is_agent: bool) -> Reply:
    """A transcript that cannot be read is an error only where it is to be checked."""
    record = _as_record(value)
    answer = record.get("answer")
    if is_content(answer):
        answer = words_in(answer)
    retrieved = Retrieved()
    if record.get("context") is not None:
        retrieved = as_retrieved(read_passages(record["context"]))
    try:
        doings = doings_in(record)
    except ValueError:
        if is_agent or answer is None:
            raise
        doings = Doings()
    if answer is None and "steps" in doings:
        answer = last_words(doings["steps"])
    reason = record.get("finish_reason")
    if doings.get("steps") and record.get("messages") and answer == last_words(doings["steps"]):
        reason = reason_in(record["messages"][-1]) or reason
    return Reply(_as_text(answer), finish_of(reason), **retrieved, **doings)


def _as_record(value: Any) -> Mapping[str, Any]:
    """Under our own keys."""
    if isinstance(value, str):
        return {"answer": value}
    if isinstance(value, Mapping) and "answer" in value:
        _require_no_error(value)
    if said := _said_in(value):
        return _record_of(said, value)
    if isinstance(value, Mapping) and any(key in value for key in _OUR_KEYS):
        _require_no_error(value)
        return value
    messages = value if isinstance(value, list) else [value]
    if messages and all(map(_is_a_message, messages)):
        return {"messages": messages}
    if isinstance(value, Mapping):
        _require_an_answer(value)
    return {"answer": value}


def _require_no_error(record: Mapping[Any, Any]) -> None:
    if record.get("error"):  # what stands beside it is an apology, or a part of an answer
        raise CallError(f"it returned an error beside its answer: {shorten(str(record['error']), 200)}")


def _record_of(said: Said, value: Any) -> dict[str, Any]:
    record = {"answer": said.answer, "messages": said.messages, "context": said.context}
    record["finish_reason"] = said.finish_reason
    record["usage"] = {"input_tokens": said.tokens.input, "output_tokens": said.tokens.output}
    if said.tool_calls is not None:
        record["tool_calls"] = said.tool_calls
    if isinstance(value, Mapping):  # a graph's state, to which the user may have added
        record |= {key: value[key] for key in TOLD_BY_THE_USER if key in value}
    return record


def _said_in(value: Any) -> Said | None:
    if isinstance(value, Streamed):
        return _said_in_stream(value)
    for framework in _FRAMEWORKS:
        said: Said | None = framework.read(value)
        if said:
            return said
    return None


def _said_in_stream(events: Streamed) -> Said:
    if all(isinstance(event, str) for event in events):
        return Said(
            joined([Piece(event, None) for event in events], None, "Yield only what is new, or return the text")
        )
    said = langchain.read_stream(events)
    if said is None:
        raise TypeError(f"it yields {type(events[-1]).__name__}; yield pieces of text, or return the whole answer")
    return said


def _is_a_message(value: Any) -> bool:
    if type(value).__module__.startswith(_LIBRARIES):
        return bool(field_of(value, "role", "type", "kind"))
    return is_a_message(value)


def _require_an_answer(record: Mapping[Any, Any]) -> None:
    """Scored as JSON, these would pass every check that forbids something, or one for a word of the question."""
    if [key for key, value in record.items() if value] == ["error"]:
        raise ValueError(f"it returned only an error: {record['error']}. If that is the answer, put it under `answer`")
    for asked, said in _OF_A_CHAIN:
        if asked in record and said in record:
            raise TypeError(f"it returned its `{asked}` beside its `{said}`. Return what a user gets, under `answer`")


def _as_text(answer: Any) -> str:
    if isinstance(answer, Enum):
        answer = answer.value
    if isinstance(answer, str):
        return str(answer)
    if answer is None:
        raise TypeError(f"it returned NoneType for an answer; {_WHAT_TO_RETURN}")
    return json.dumps(answer, ensure_ascii=False, default=_as_plain_data)


def _as_plain_data(value: Any) -> Any:
    if not type(value).__module__.startswith(_LIBRARIES):
        if hasattr(value, "model_dump"):
            return value.model_dump(mode="json")
        if is_dataclass(value) and not isinstance(value, type):
            return asdict(value)
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, Enum):
            return value.value
        if isinstance(value, date | time):
            return value.isoformat()
        if isinstance(value, Decimal | UUID):
            return str(value)
        if type(value).__module__ == "numpy":
            return value.tolist()
    raise TypeError(f"it returned {type(value).__name__}; {_WHAT_TO_RETURN}")


def doings_in(record: Mapping[str, Any]) -> Doings:
    """From its steps, `usage` and `cost`."""
    doings = Doings()
    tokens = tokens_in(record.get("usage"))
    if tokens.input is not None:
        doings["input_tokens"] = tokens.input
    if tokens.output is not None:
        doings["output_tokens"] = tokens.output
    cost = finite_number(record.get("cost"))
    if cost is not None and cost >= 0:
        doings["list_price"] = cost
    steps = read_steps(record)
    if steps is not None:
        doings["steps"] = steps
    return doings


def read_steps(record: Mapping[str, Any]) -> list[Message] | None:
    """From its `messages`, with those of its `tool_calls` that the messages do not show. None if it has neither."""
    steps = None
    if record.get("messages") is not None:
        steps = steps_of_messages(_in_plain_shapes(record["messages"]))
    if "tool_calls" in record:
        steps = _with_calls(steps or [], _not_among(steps or [], as_list(record["tool_calls"] or [])))
    return steps


def _not_among(steps: list[Message], calls: Sequence[Any]) -> list[Message]:
    shown = Counter(call["name"] for call in calls_in(steps))
    lacking = []
    for call in calls:
        its_steps = steps_of_calls([call])
        name = calls_in(its_steps)[0]["name"]
        shown[name] -= 1
        if shown[name] < 0:
            lacking += its_steps
    return lacking


def _in_plain_shapes(messages: Any) -> Any:
    if not isinstance(messages, list | tuple):
        return messages
    return [haystack.as_plain(message) if haystack.is_message(message) else message for message in messages]


def _with_calls(said: list[Message], calls: list[Message]) -> list[Message]:
    """The calls led to the last words."""
    if said and said[-1]["role"] == "assistant":
        return [*said[:-1], *calls, said[-1]]
    return [*said, *calls]
