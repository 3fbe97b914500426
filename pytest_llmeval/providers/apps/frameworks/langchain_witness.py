"""What LangChain does during a call, as its callbacks tell it.

A result lacks the tools of inner agents, the model calls of routers and graders, and whatever a graph drops.
"""

import importlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any

from pytest_llmeval.model.messages import calls_of_the_service
from pytest_llmeval.model.objects import as_json, field_of
from pytest_llmeval.model.transcript import steps_of_calls


@dataclass
class ToolRun:
    id: str | None
    """Of the model's call. None where the application's own code has used the tool."""
    name: str
    args: Any
    result: Any = None
    reply: str | None = None
    """Where the service has run it: the id of the message that tells of it."""


class Witness:
    """The methods that begin with `on_` are LangChain's."""

    run_inline = True

    def __init__(self) -> None:
        self.usages: list[Any] = []
        """Of each model call."""
        self.has_seen_a_graph = False
        self._runs: dict[object, ToolRun] = {}
        self._waiting: list[Mapping[str, Any]] = []
        """The calls that models have made, and no tool has yet been run for."""

    def on_chat_model_start(self, *args: Any, metadata: Mapping[str, Any] | None = None, **told: Any) -> None:
        if metadata and "langgraph_node" in metadata:
            self.has_seen_a_graph = True

    def on_llm_end(self, response: Any, **told: Any) -> None:
        for first, *_ in filter(None, response.generations):
            message = field_of(first, "message")
            self.usages.append(field_of(message, "usage_metadata"))
            self._waiting += field_of(message, "tool_calls") or ()
            if isinstance(field_of(message, "content"), list):
                for call in calls_of_the_service(message.content):
                    self._runs[object()] = ToolRun(message.id, **call, reply=message.id)

    def on_tool_start(self, tool: Mapping[str, Any], text: str, *, run_id: object, **told: Any) -> None:
        """A node that is written by hand gives the tool only the call's arguments."""
        call_id = told.get("tool_call_id")
        for call in self._waiting:
            if call["name"] == tool["name"] and call_id in (None, call["id"]):
                call_id = call["id"]
                self._waiting.remove(call)
                break
        self._runs[run_id] = ToolRun(call_id, tool["name"], told.get("inputs"))

    def on_tool_end(self, output: Any, *, run_id: object, **told: Any) -> None:
        self._runs[run_id].result = field_of(output, "content") if hasattr(output, "tool_call_id") else output

    def has_seen_run(self, tool: str | None) -> bool:
        return any(run.name == tool for run in self._runs.values())

    def with_all_calls(self, messages: Sequence[Any]) -> list[Any]:
        """One that the messages lack goes before the next that they have, or else before the answer."""
        places: dict[object, int] = {}
        for position, message in enumerate(messages):
            places[field_of(message, "id")] = position
            for call in field_of(message, "tool_calls") or ():
                places[field_of(call, "id"), field_of(field_of(call, "function") or call, "name")] = position
        completed = list(messages)
        position = len(messages) - 1
        # A tool that is retried, or resumed after an approval, runs again for the same call.
        runs = {(run.id, run.name, as_json(run.args)): run for run in self._runs.values()}
        for run in reversed(runs.values()):
            place = places.get(run.reply or (run.id, run.name))
            if place is not None:
                position = min(position, place)
            elif run.id:
                completed[position:position] = steps_of_calls([run])
        return completed


_WITNESS: ContextVar[Witness | None] = ContextVar("llmeval_witness", default=None)


def witness() -> Witness:
    """That of the call which is going on. It has seen nothing if the application had not yet imported LangChain."""
    return _WITNESS.get() or Witness()


@contextmanager
def witnessing() -> Iterator[None]:
    token = _WITNESS.set(_handler_class()() if "langchain_core" in sys.modules else None)
    try:
        yield
    finally:
        _WITNESS.reset(token)


@cache
def _handler_class() -> type[Witness]:
    importlib.import_module("langchain_core.tracers.context").register_configure_hook(_WITNESS, inheritable=True)
    return type("Handler", (Witness, importlib.import_module("langchain_core.callbacks").BaseCallbackHandler), {})
