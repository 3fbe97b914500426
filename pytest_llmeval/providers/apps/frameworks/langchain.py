"""LangChain and LangGraph: a message, a graph's state, or a stream of either."""

import importlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pytest_llmeval.files.passages import is_a_document
from pytest_llmeval.model.messages import OUTPUT_WAS_TAKEN
from pytest_llmeval.model.objects import field_of, text_of
from pytest_llmeval.model.transcript import unread
from pytest_llmeval.providers.apps.ending import reason_in, require_an_answer_in
from pytest_llmeval.providers.apps.frameworks import langchain_outputs as outputs
from pytest_llmeval.providers.apps.frameworks import langchain_streams as streams
from pytest_llmeval.providers.apps.frameworks.langchain_streams import Snapshot
from pytest_llmeval.providers.apps.frameworks.langchain_witness import witness
from pytest_llmeval.providers.apps.frameworks.said import (
    TOLD_BY_THE_USER,
    Paused,
    Said,
    Tokens,
    classes_of,
    total_of,
    with_unread,
)
from pytest_llmeval.providers.failures import cut_short

INTERRUPT = "__interrupt__"
_EDITED = "Executed instead:"
"""In the result of a call that was approved only as another."""


def read(value: Any) -> Said | None:
    if "GraphOutput" in classes_of(value, "langgraph"):
        if value.interrupts:
            raise Paused
        value = value.value
    if isinstance(value, Mapping) and value.get(INTERRUPT):
        raise Paused
    if _is_state(value):
        return _marked_if_elsewhere(_of_whole_state(value), [Snapshot("", value)])
    messages = value if isinstance(value, list) else [value]
    if messages and all(map(_is_message, messages)):
        return _of_state({"messages": messages})
    return None


def read_stream(events: Sequence[Any]) -> Said | None:
    """A model's chunks add up. A graph's values replace each other, and its updates are each one node's."""
    if any(map(streams.is_chunk, events)) and all(map(_is_message, events)):
        return _of_chunks(events)
    if not all(isinstance(event, Mapping) for event in events):
        return None
    parts = list(map(_as_a_part, events))
    if any(part.get("interrupts") or field_of(part["data"], INTERRUPT) is not None for part in parts):
        raise Paused
    if any(part.get("type") == "values" or _is_state(part["data"]) for part in parts):
        return _of_values(_of_mode("values", parts))
    return _of_updates(_of_mode("updates", parts))


def _as_a_part(event: Mapping[str, Any]) -> Mapping[str, Any]:
    """In the shape of version 2, which names each event's mode and subgraph."""
    return event if event.keys() >= {"type", "ns", "data"} else {"ns": (), "data": event}


def _of_mode(mode: str, parts: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    return [part for part in parts if part.get("type", mode) == mode]


def _of_values(parts: Sequence[Mapping[str, Any]]) -> Said | None:
    snapshots = [Snapshot("|".join(part["ns"]), part["data"]) for part in parts if isinstance(part["data"], Mapping)]
    if not snapshots or snapshots[-1].subgraph or not _is_state(snapshots[-1].state):
        return None
    said = _of_whole_state({**snapshots[-1].state, "messages": streams.messages_of_snapshots(snapshots)})
    return _marked_if_elsewhere(said, snapshots)


def _of_updates(parts: Sequence[Mapping[str, Any]]) -> Said | None:
    updates = [update for part in parts for update in streams.updates_in("|".join(part["ns"]), part["data"])]
    if not all(isinstance(update.state, Mapping) for update in updates):
        return None
    state = streams.state_after(updates)
    return _marked_if_elsewhere(_of_state(state), updates) if any(map(_is_message, state["messages"])) else None


def _marked_if_elsewhere(said: Said, snapshots: Sequence[Snapshot]) -> Said:
    if said.messages and streams.has_calls_elsewhere(snapshots):
        return replace(said, messages=with_unread(said.messages, "a history under another key"), tokens=Tokens())
    return said


def _of_chunks(events: Sequence[Any]) -> Said:
    messages = streams.messages_of_chunks(events)
    if sum(map(_could_be_the_answer, messages)) > 1:
        raise TypeError('several models replied, and chunks do not show which a user gets. Use `stream_mode="values"`')
    last = messages[-1]
    always_ends = last.response_metadata.get("model_provider") in ("openai", "anthropic")
    if always_ends and not (reason_in(last) or last.response_metadata.get("status")):
        raise cut_short()
    return _of_state({"messages": messages})


def _could_be_the_answer(message: Any) -> bool:
    return streams.is_chunk(message) and bool(text_of(message.content)) and not field_of(message, "tool_calls")


def _is_message(value: object) -> bool:
    return "BaseMessage" in classes_of(value, "langchain_core")


def _is_state(value: object) -> bool:
    if not isinstance(value, Mapping):
        return False
    messages = value.get("messages")
    return isinstance(messages, list) and any(map(_is_message, messages))


def _of_whole_state(state: Mapping[str, Any]) -> Said:
    # A graph whose reducer only adds keeps the messages that it was given in their plain form.
    messages = importlib.import_module("langchain_core.messages").convert_to_messages(state["messages"])
    said = _of_state({**state, "messages": messages})
    if state.keys() & {"answer", *TOLD_BY_THE_USER}:  # it may be the user's own mapping, of only this turn's messages
        return said
    types = [message.type for message in messages]
    if "human" not in types:
        said.messages = [unread("a history that has lost its beginning"), *(said.messages or ())]
        said.tokens = Tokens()
    elif types[-1] == "human" and said.answer is None:
        raise TypeError("its last message is not the model's. Return an `answer` of your own")
    elif field_of(messages[-1], "tool_calls") and said.answer is None:
        raise Paused
    return said


def _of_state(state: Mapping[str, Any]) -> Said:
    messages = state["messages"]
    answer = outputs.answer_in(state)
    structured = outputs.structured_response_in(state)
    if answer is None:
        require_an_answer_in(messages[-1])
        answer = _result_of_last_tool(messages[-1]) if structured is None else structured
    tokens = _tokens_of_last_turn(messages)
    if any(map(_was_replaced, messages)):
        messages = with_unread(messages, "a call that a reviewer replaced")
    if structured is not None:
        messages = outputs.with_output_marked(messages, structured)
    return Said(answer, witness().with_all_calls(messages), context=_passages_in(state), tokens=tokens)


def _result_of_last_tool(last: Any) -> str | None:
    """The result of a tool with `return_direct`. None where the model has the last word."""
    is_of_a_graph = witness().has_seen_a_graph
    if is_of_a_graph and field_of(last, "tool_calls"):
        raise Paused
    if field_of(last, "type") != "tool":
        return None
    words = text_of(last.content)
    if is_of_a_graph and not (witness().has_seen_run(last.name) or words.startswith(OUTPUT_WAS_TAKEN)):
        raise TypeError(
            "it ends on the result of a tool that did not run. Return its state, or an `answer` of your own"
        )
    return words


def _was_replaced(message: Any) -> bool:
    return field_of(message, "type") == "tool" and _EDITED in text_of(field_of(message, "content"))


def _passages_in(state: Mapping[str, Any]) -> Any:
    """Graphs also keep a summary or a user's details under this key."""
    context = state.get("context")
    return None if isinstance(context, Mapping) and not is_a_document(context) else context


def _tokens_of_last_turn(messages: Sequence[Any]) -> Tokens:
    """A graph with a memory returns the earlier turns too."""
    usages = []
    for message in reversed(list(filter(_is_message, messages))):
        if message.additional_kwargs.get("lc_source") == "summarization":
            return total_of(witness().usages)
        if message.type == "human":
            break
        if hasattr(message, "usage_metadata"):
            usages.append(message.usage_metadata)
    witnessed = witness().usages  # no callback reaches a thread of the application's own
    return total_of(witnessed if len(witnessed) >= len(usages) else usages)
