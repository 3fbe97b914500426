"""Reads what an application returned. This also runs in xdist workers, so it imports nothing heavy."""

from collections.abc import Mapping
from typing import Any, TypedDict

from pytest_llmeval.files.passages import Retrieved, as_retrieved, read_passages
from pytest_llmeval.model.calls import Message, Reply
from pytest_llmeval.model.frameworks import has_calls, steps_of_messages
from pytest_llmeval.model.objects import as_json, field_of, finite_number
from pytest_llmeval.model.transcript import last_words, steps_of_calls


class Doings(TypedDict, total=False):
    """What an application says that it did and spent, as the fields of a Reply. What it does not say is left out."""

    input_tokens: int
    output_tokens: int
    list_price: float
    steps: list[Message]


def read_returned(value: Any, is_agent: bool) -> Reply:
    """A transcript that cannot be read is an error only where it is to be checked."""
    record = _as_record(value)
    answer = record.get("answer")
    retrieved = Retrieved()
    if record.get("context") is not None:
        retrieved = as_retrieved(read_passages(record["context"]))
    try:
        doings = doings_in(record)
    except ValueError:
        if is_agent or not isinstance(answer, str):
            raise
        doings = Doings()
    if answer is None and "steps" in doings:
        answer = last_words(doings["steps"])
    if not isinstance(answer, str):
        raise TypeError(f"it returned {type(answer).__name__}; return a string, or a mapping with a string as `answer`")
    return Reply(str(answer), **retrieved, **doings)


def _as_record(value: Any) -> Mapping[str, Any]:
    if isinstance(value, Mapping):
        return value
    if hasattr(value, "new_messages"):  # pydantic-ai's result
        return {"answer": as_json(value.output), "messages": value.new_messages()}
    sources = field_of(value, "source_nodes", "documents")  # LlamaIndex's, and Haystack's
    if sources is not None:
        return {"answer": field_of(value, "response", "data"), "context": sources}
    messages = value if isinstance(value, list) else [value]
    if messages and field_of(messages[0], "role", "type", "kind"):
        return {"messages": messages}
    return {"answer": value}


def doings_in(record: Mapping[str, Any]) -> Doings:
    """From its steps, `usage` and `cost`."""
    doings = Doings()
    usage = record.get("usage")
    input_tokens = field_of(usage, "input_tokens", "prompt_tokens")
    if finite_number(input_tokens) is not None:
        doings["input_tokens"] = int(input_tokens)
    output_tokens = field_of(usage, "output_tokens", "completion_tokens")
    if finite_number(output_tokens) is not None:
        doings["output_tokens"] = int(output_tokens)
    cost = finite_number(record.get("cost"))
    if cost is not None and cost >= 0:
        doings["list_price"] = cost
    steps = read_steps(record)
    if steps is not None:
        doings["steps"] = steps
    return doings


def read_steps(record: Mapping[str, Any]) -> list[Message] | None:
    """From its `messages`, with its `tool_calls` if the messages show no call. None if it has neither."""
    steps = None
    if record.get("messages") is not None:
        steps = steps_of_messages(record["messages"])
    if "tool_calls" in record and not has_calls(steps or []):
        steps = _with_calls(steps or [], steps_of_calls(record["tool_calls"] or []))
    return steps


def _with_calls(said: list[Message], calls: list[Message]) -> list[Message]:
    """The calls led to the last words."""
    if said and said[-1]["role"] == "assistant":
        return [*said[:-1], *calls, said[-1]]
    return [*said, *calls]
