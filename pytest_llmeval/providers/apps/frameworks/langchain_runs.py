"""The tools that LangChain runs during a call. Its result lacks those of inner agents, and any that a graph drops."""

import importlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any

from pytest_llmeval.model.calls import Message
from pytest_llmeval.model.objects import field_of
from pytest_llmeval.model.transcript import steps_of_calls

_LISTENER: ContextVar[Any] = ContextVar("llmeval_tool_runs", default=None)


@dataclass
class ToolRun:
    id: str
    name: str
    args: Any
    result: Any = None


@contextmanager
def tool_runs() -> Iterator[Mapping[object, ToolRun]]:
    """In the order in which they began. Only those that a model asked for, and not the code's own uses of a tool."""
    if "langchain_core" not in sys.modules:
        yield {}
        return
    listener = _listener_class()()
    token = _LISTENER.set(listener)
    try:
        yield listener.runs
    finally:
        _LISTENER.reset(token)


class _Listening:
    run_inline = True

    def __init__(self) -> None:
        self.runs: dict[object, ToolRun] = {}

    def on_tool_start(self, tool: Mapping[str, Any], text: str, *, run_id: object, **told: Any) -> None:
        if call_id := told.get("tool_call_id"):
            self.runs[run_id] = ToolRun(call_id, tool["name"], told.get("inputs"))

    def on_tool_end(self, output: Any, *, run_id: object, **told: Any) -> None:
        if run_id in self.runs:
            self.runs[run_id].result = field_of(output, "content")


@cache
def _listener_class() -> type[_Listening]:
    importlib.import_module("langchain_core.tracers.context").register_configure_hook(_LISTENER, inheritable=True)
    return type("Listener", (_Listening, importlib.import_module("langchain_core.callbacks").BaseCallbackHandler), {})


def with_all_runs(steps: Sequence[Message], runs: Sequence[ToolRun]) -> list[Message]:
    """One that the steps lack goes before the next that they have, or else before the answer."""
    completed = list(steps)
    position = max(len(completed) - 1, 0)
    for run in reversed(runs):
        shown = [at for at, step in enumerate(completed) if _makes(step, run)]
        if shown:
            position = shown[-1]
        else:
            completed[position:position] = steps_of_calls([run])
    return completed


def _makes(step: Message, run: ToolRun) -> bool:
    return any((call["id"], call["function"]["name"]) == (run.id, run.name) for call in step.get("tool_calls", ()))
