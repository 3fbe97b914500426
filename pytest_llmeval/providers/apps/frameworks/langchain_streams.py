"""What the events of a LangChain or LangGraph stream add up to. A message that a graph drops was said all the same."""

from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pytest_llmeval.model.objects import field_of
from pytest_llmeval.model.strict import as_list
from pytest_llmeval.providers.apps.ending import reason_in
from pytest_llmeval.providers.apps.frameworks.said import classes_of

_REMOVE_ALL = "__remove_all__"
_USE_VALUES = 'Use `stream_mode="values"`'
_REWRITTEN = f"its graph rewrote its messages, so the updates do not show the answer. {_USE_VALUES}"


class Snapshot(NamedTuple):
    subgraph: str
    """Empty for the graph itself."""
    state: Any
    """All of it, or what one node has changed."""

    @property
    def messages(self) -> Sequence[Any]:
        messages: Sequence[Any] = as_list(field_of(self.state, "messages") or [])
        return messages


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
    is_of_another_run = all(str(each.id).startswith("lc_run") for each in (so_far, chunk)) and so_far.id != chunk.id
    return bool((has_ended or is_of_another_run) and (chunk.content or field_of(chunk, "tool_call_chunks")))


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
    for snapshot in snapshots:
        its_own = given.setdefault(snapshot.subgraph, set(map(_id_of, snapshot.messages)))
        yield from (message for message in snapshot.messages if _id_of(message) not in its_own)


def _is_of_a_call(message: Any) -> bool:
    return bool(field_of(message, "tool_calls") and field_of(message, "id"))


def _speaker(message: Any) -> Any:
    return field_of(message, "type", "role")


def _id_of(message: Any) -> object:
    return field_of(message, "id") or id(message)


def has_calls_elsewhere(snapshots: Sequence[Snapshot]) -> bool:
    """A graph may keep a second history, under another key than `messages`."""
    listed = {_id_of(message) for snapshot in snapshots for message in snapshot.messages}
    for snapshot in snapshots:
        for value in snapshot.state.values():
            if any(_is_of_a_call(member) and _id_of(member) not in listed for member in as_list(value)):
                return True
    return False


def updates_in(subgraph: str, event: Mapping[str, Any]) -> list[Snapshot]:
    """An event has each node's update, or several."""
    return [Snapshot(subgraph, update or {}) for of_node in event.values() for update in as_list(of_node)]


def state_after(updates: Sequence[Snapshot]) -> dict[str, Any]:
    """A subgraph adds its messages, and keeps the rest of its state to itself."""
    own = [update.state for update in updates if not update.subgraph]
    if sum(bool(state.get("context")) for state in own) > 1:
        raise TypeError(f"the updates do not show whether each `context` adds to the last. {_USE_VALUES}")
    said: dict[object, Any] = {}
    standing: dict[object, None] = {}
    """The ids of those that the graph still has, in order."""
    for update in updates:
        _take_in(update.messages, said, standing)
    if said and list(standing)[-1:] != list(said)[-1:]:
        raise TypeError(_REWRITTEN)
    return dict(ChainMap({"messages": list(said.values())}, *reversed(own)))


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
