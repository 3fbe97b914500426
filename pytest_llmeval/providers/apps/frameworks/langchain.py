"""LangChain and LangGraph: a message, a graph's state, or a stream of either."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import add
from typing import Any

from pytest_llmeval.providers.apps.frameworks.said import Paused, Said, Tokens, classes_of, total_of

_INTERRUPT = "__interrupt__"


def read(value: Any) -> Said | None:
    if "GraphOutput" in classes_of(value, "langgraph"):
        if value.interrupts:
            raise Paused
        value = value.value
    if _is_message(value):
        return _of_state({"messages": [value]})
    if _is_state(value):
        return _of_state(value)
    if isinstance(value, list) and value and all(map(_is_message, value)):
        return _of_state({"messages": value})
    return None


def read_stream(events: Sequence[Any]) -> Said | None:
    """A model's chunks add up. A graph's values replace each other, and its updates are each one node's."""
    if all("BaseMessageChunk" in classes_of(event, "langchain_core") for event in events):
        return read(reduce(add, events))
    if not all(isinstance(event, Mapping) for event in events):
        return None
    if any(_INTERRUPT in event for event in events):
        raise Paused
    if _is_state(events[-1]):
        return _of_state(events[-1])
    state: dict[str, Any] = {}
    messages = []
    for event in events:
        for update in filter(_is_state, event.values()):
            state |= update
            messages += update["messages"]
    by_id = {message.id or id(message): message for message in messages if message.type != "remove"}
    return _of_state(state | {"messages": list(by_id.values())}) if messages else None


def _is_message(value: object) -> bool:
    return "BaseMessage" in classes_of(value, "langchain_core")


def _is_state(value: object) -> bool:
    messages = value.get("messages") if isinstance(value, Mapping) and "answer" not in value else None
    return isinstance(messages, list) and bool(messages) and all(map(_is_message, messages))


def _of_state(state: Mapping[str, Any]) -> Said:
    if state.get(_INTERRUPT):
        raise Paused
    messages = state["messages"]
    structured = state.get("structured_response")
    return Said(structured, messages, context=state.get("context"), tokens=_tokens_of_last_turn(messages))


def _tokens_of_last_turn(messages: Sequence[Any]) -> Tokens:
    """A graph with a memory returns the earlier turns too."""
    usages = []
    for message in reversed(messages):
        if message.additional_kwargs.get("lc_source") == "summarization":
            return Tokens()
        if message.type == "human":
            break
        if hasattr(message, "usage_metadata"):
            usages.append(message.usage_metadata)
    return total_of(usages)
