"""Reads what an application returned. This also runs in xdist workers, so it gives plain data."""

from collections.abc import Mapping
from typing import Any

from pytest_llmeval.files.passages import as_retrieved, read_passages
from pytest_llmeval.model.calls import Json, Message
from pytest_llmeval.model.frameworks import has_calls, steps_of_messages
from pytest_llmeval.model.objects import as_json, field_of, finite_number
from pytest_llmeval.model.transcript import last_words, steps_of_calls


def read_returned(value: Any, is_agent: bool) -> Json:
    """As the fields of a Reply. A transcript that cannot be read is an error only where it is to be checked."""
    record = _as_record(value)
    answer = record.get("answer")
    fields: Json = {}
    if record.get("context") is not None:
        fields.update(as_retrieved(read_passages(record["context"])))
    try:
        fields.update(read_doings(record))
    except ValueError:
        if is_agent or not isinstance(answer, str):
            raise
    if answer is None and "steps" in fields:
        answer = last_words(fields["steps"])
    if not isinstance(answer, str):
        raise TypeError(f"it returned {type(answer).__name__}; return a string, or a mapping with a string as `answer`")
    return {"text": str(answer), **fields}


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


def read_doings(record: Mapping[str, Any]) -> Json:
    """Its steps, `usage` and `cost`, as the fields of a Reply. What it does not say is left out."""
    fields: Json = {}
    usage = record.get("usage")
    input_tokens = field_of(usage, "input_tokens", "prompt_tokens")
    if finite_number(input_tokens) is not None:
        fields["input_tokens"] = int(input_tokens)
    output_tokens = field_of(usage, "output_tokens", "completion_tokens")
    if finite_number(output_tokens) is not None:
        fields["output_tokens"] = int(output_tokens)
    cost = finite_number(record.get("cost"))
    if cost is not None and cost >= 0:
        fields["list_price"] = cost
    steps = read_steps(record)
    if steps is not None:
        fields["steps"] = steps
    return fields


def read_steps(record: Mapping[str, Any]) -> list[Message] | None:
    """From its `messages`, or from its `tool_calls` if the messages show no call. None if it has neither."""
    steps = None
    if record.get("messages") is not None:
        steps = steps_of_messages(record["messages"])
    if "tool_calls" in record and not has_calls(steps or []):
        steps = steps_of_calls(record["tool_calls"] or [])
    return steps
