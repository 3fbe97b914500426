"""What the events of a LangChain or LangGraph stream add up to. A message that a graph drops was said all the same."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pytest_llmeval.model.objects import field_of
from pytest_llmeval.model.strict import as_list
from pytest_llmeval.providers.apps.ending import reason_in
from pytest_llmeval.providers.apps.frameworks.said import classes_of

_REMOVE_ALL = "__remove_all__"
_REWRITTEN = 'its graph rewrote its messages, so the updates do not show the answer. Use `stream_mode="values"`'


class Snapshot(NamedTuple):
    subgraph: str
    """Empty for the graph itself."""
    messages: Sequence[Any]


def is_chunk(event: object) -> bool:
    return "BaseMessageChunk" in classes_of(event, "langchain_core")


def messages_of_chunks(events: Sequence[Any]) -> list[Any]:
    """An agent streams several replies in a row. What follows the end of one may still be its count of tokens."""
    messages: list[Any] = []
    for event in events:
        if messages and is_chunk(messages[-1]) and is_chunk(event) and not _begins_another(messages[-1], event):
            messages[-1] += event
        else:
            messages.append(event)
    return messages


def _begins_another(so_far: Any, chunk: Any) -> bool:
    has_ended = field_of(so_far, "chunk_position") == "last" or reason_in(so_far)
    return bool(has_ended and (chunk.content or field_of(chunk, "tool_call_chunks")))


def messages_of_snapshots(snapshots: Sequence[Snapshot]) -> list[Any]:
    """Those of the last, which is the graph's own, with the calls and results that only earlier ones show."""
    last = snapshots[-1].messages
    kept = {_id_of(message) for message in last}
    said = {_id_of(message): message for message in _added_in(snapshots)}
    if not any(_is_of_a_call(message) for key, message in said.items() if key not in kept):
        return list(last)
    given = next(snapshot.messages for snapshot in snapshots if not snapshot.subgraph)
    steps = [message for key, message in said.items() if key != _id_of(last[-1]) and _speaker(message) != "human"]
    return [*given, *steps, last[-1]]


def _added_in(snapshots: Sequence[Snapshot]) -> Iterator[Any]:
    """A graph's first snapshot is what it was given."""
    given: dict[str, set[object]] = {}
    for subgraph, messages in snapshots:
        its_own = given.setdefault(subgraph, set(map(_id_of, messages)))
        yield from (message for message in messages if _id_of(message) not in its_own)


def _is_of_a_call(message: Any) -> bool:
    return bool(field_of(message, "tool_calls") and field_of(message, "id"))


def _speaker(message: Any) -> Any:
    return field_of(message, "type", "role")


def _id_of(message: Any) -> object:
    return field_of(message, "id") or id(message)


def state_after_updates(events: Sequence[Mapping[str, Any]]) -> dict[str, Any] | None:
    """None if they are no updates."""
    updates = [update or {} for event in events for of_node in event.values() for update in as_list(of_node)]
    if not all(isinstance(update, Mapping) for update in updates):
        return None
    state: dict[str, Any] = {}
    said: dict[object, Any] = {}
    standing: dict[object, None] = {}
    """The ids of those that the graph still has, in order."""
    for update in updates:
        state |= update
        _take_in(as_list(update.get("messages", [])), said, standing)
    if said and list(standing)[-1:] != list(said)[-1:]:
        raise TypeError(_REWRITTEN)
    return state | {"messages": list(said.values())}


def _take_in(messages: Sequence[Any], said: dict[object, Any], standing: dict[object, None]) -> None:
    """What is put back after all were removed is old, even where the stream has not shown it."""
    is_put_back = False
    for message in messages:
        key = _id_of(message)
        if "Overwrite" in classes_of(message, "langgraph"):
            raise TypeError(_REWRITTEN)
        if key == _REMOVE_ALL:
            is_put_back = True
            standing.clear()
        elif _speaker(message) == "remove":
            standing.pop(key, None)
        else:
            standing[key] = None
            if key in said or not is_put_back:
                said[key] = message
