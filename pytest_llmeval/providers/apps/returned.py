"""Reads what an application returned. This also runs in xdist workers, so it gives plain data."""

import math
import numbers
from collections.abc import Iterable, Mapping
from typing import Any

from pytest_llmeval.core.text import encodable
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.transcript import as_json, field_of, last_words, steps_of_calls, steps_of_messages

_TEXTS = ("page_content", "text", "content")
_IDS = ("id", "node_id", "id_", "_id", "doc_id", "document_id", "passage_id", "chunk_id")


def read_returned(value: Any, is_agent: bool) -> Json:
    """As the fields of a Reply. A transcript that cannot be read is an error only where it is to be checked."""
    record = _as_record(value)
    fields = read_passages(record["context"]) if record.get("context") is not None else {}
    try:
        fields |= read_doings(record)
    except ValueError:
        if is_agent or not isinstance(record.get("answer"), str):
            raise
    answer = record.get("answer")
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
    if (sources := field_of(value, "source_nodes", "documents")) is not None:  # LlamaIndex's, and Haystack's
        return {"answer": field_of(value, "response", "data"), "context": sources}
    messages = value if isinstance(value, list) else [value]
    return {"messages": messages} if messages and field_of(messages[0], "role", "type", "kind") else {"answer": value}


def read_doings(record: Mapping[str, Any]) -> Json:
    """Its `messages` or `tool_calls`, and its `usage` and `cost`."""
    usage = record.get("usage")
    counts = {
        "input_tokens": field_of(usage, "input_tokens", "prompt_tokens"),
        "output_tokens": field_of(usage, "output_tokens", "completion_tokens"),
    }
    fields: Json = {name: int(value) for name, value in counts.items() if _number(value) is not None}
    if (cost := _number(record.get("cost"))) is not None and cost >= 0:
        fields["list_price"] = cost
    if record.get("messages") is not None:
        fields["steps"] = steps_of_messages(record["messages"])
    if "tool_calls" in record and not any("tool_calls" in step for step in fields.get("steps", ())):
        fields["steps"] = steps_of_calls(record["tool_calls"] or [])
    return fields


def _number(value: Any) -> float | None:
    return float(value) if isinstance(value, numbers.Real) and math.isfinite(value) else None


def read_passages(context: Any) -> Json:
    """What an application retrieved: text, documents, pairs of a document and its score, or a list of those."""
    context = field_of(context, "source_nodes", "documents") or context
    is_one = isinstance(context, str | Mapping) or not isinstance(context, Iterable) or hasattr(context, "model_dump")
    passages = [_passage(each) for each in ([context] if is_one or _is_scored(context) else context)]
    texts, ids, scores = ([each[at] for each in passages] for at in range(3))
    given = {"context_ids": ids, "context_scores": scores}
    return {"context": texts} | {name: own for name, own in given.items() if any(each is not None for each in own)}


def _is_scored(item: Any) -> bool:
    return (
        isinstance(item, tuple | list) and len(item) == 2 and _number(item[1]) is not None and _number(item[0]) is None
    )


def _passage(item: Any) -> tuple[str, str | None, float | None]:
    document, score = item if _is_scored(item) else (item, field_of(item, "score", "_score", "relevance_score"))
    document = field_of(document, "node", "document") or document
    text = document.get_content() if hasattr(document, "get_content") else field_of(document, *_TEXTS)
    text = field_of(field_of(document, "text_resource", "kwargs"), *_TEXTS) if text is None else text
    details = field_of(document, "metadata", "meta")
    name = next(
        (each for each in (field_of(document, *_IDS), field_of(details, *_IDS, "source")) if each is not None), None
    )
    if not isinstance(text, str):
        text = _without_vectors(document) if name is None or isinstance(document, Mapping) else ""
    return encodable(str(text)), None if name is None else str(name), _number(score)


def _without_vectors(document: Any) -> str:
    if not isinstance(document, Mapping):
        return str(document)
    return str({key: value for key, value in document.items() if "embedding" not in str(key) and key != "vector"})
