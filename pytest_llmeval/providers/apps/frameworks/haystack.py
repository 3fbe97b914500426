"""Haystack: a generated answer, a chat message, or the outputs of an agent or a pipeline."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pytest_llmeval.providers.apps.frameworks.said import Said, classes_of, total_of


def read(value: Any) -> Said | None:
    if hasattr(value, "data") and hasattr(value, "documents"):  # its protocol for an answer
        return Said(value.data, context=value.documents)
    if is_message(value):
        return _of_messages([value])
    if not isinstance(value, Mapping) or "answer" in value:
        return None
    for key in ("answers", "messages", "replies"):  # the first is made from the others
        outputs = list(_outputs_named(key, value))
        if len(outputs) > 1 or (outputs and key != "messages" and len(outputs[0]) > 1):
            raise TypeError(f"it returned several `{key}`. Return the one that a user gets")
        if outputs:
            return read(outputs[0][0]) if key == "answers" else _of_messages(outputs[0])
    return None


def _outputs_named(key: str, outputs: Mapping[str, Any]) -> Iterator[Sequence[Any]]:
    """A component's own, or those of each of a pipeline's."""
    for of_component in (outputs, *outputs.values()):
        listed = of_component.get(key) if isinstance(of_component, Mapping) else None
        if isinstance(listed, list) and listed and classes_of(listed[0], "haystack"):
            yield listed


def _of_messages(messages: Sequence[Any]) -> Said:
    usages = []
    for message in reversed(messages):
        if message.role.value == "user":
            break
        if message.role.value == "assistant":
            usages.append(message.meta.get("usage"))
    results = messages[-1].tool_call_results  # an agent may exit on a tool
    return Said(results[-1].result if results else None, messages, tokens=total_of(usages))


def is_message(value: object) -> bool:
    return "ChatMessage" in classes_of(value, "haystack")


def as_plain(message: Any) -> dict[str, Any]:
    """In the shape that `steps_of_messages` reads."""
    parts: list[dict[str, Any]] = [{"type": "text", "text": text} for text in message.texts]
    for call in message.tool_calls:
        parts.append({"type": "tool_call", "id": call.id, "name": call.tool_name, "args": call.arguments})
    for result in message.tool_call_results:
        parts.append({"type": "tool_result", "id": result.origin.id, "content": result.result})
    return {"role": message.role.value, "content": parts}
