"""What an event of an application's stream means in each protocol, and whether the stream came to its end."""

import json
import re
from dataclasses import dataclass
from typing import Any

from pytest_llmeval.core.errors import CallError
from pytest_llmeval.core.paths import follow
from pytest_llmeval.model.objects import field_of
from pytest_llmeval.providers.apps.frameworks.langchain import INTERRUPT
from pytest_llmeval.providers.apps.frameworks.said import Paused
from pytest_llmeval.providers.failures import cut_short

_ASIDE = re.compile("reason|think|thought|tool|function|_call")
_PROGRESS = re.compile(
    r"(?:\w+[._-])?(?:status|progress|ping|heartbeat|log|debug|sources?|citations?|title|suggestions?)(?:[._-]\w+)?"
    r"|start"  # Flowise gives it the first piece, and then sends that piece again
)
_FAILURE = re.compile("error|failed|abort")
_STOPPED = re.compile(r"(?:(?:run|response|stream)[._-])?(?:cancell?ed|timeout|timed.out)")
"""As all of an event's name, since an agent may well tell of a cancelled order."""
_BAD_ENDS = ("error", "failed", "stopped", "content-filter")
_PAUSES = ("tool-approval-request", "workflow_paused")
_ENDINGS = {
    "start-step": ("finish",),  # the AI SDK
    "text-start": ("finish",),
    "workflow_started": ("workflow_finished", "message_end"),  # Dify
    "run_started": ("run_finished", "run_completed"),  # AG-UI
    "message_start": ("message_stop", "message_end"),  # Anthropic
    "response.created": ("response.completed", "response.incomplete"),  # OpenAI's Responses
}
"""By the type of the event that opens a protocol's stream, those that end it."""
_SUMS_UP = re.compile(r"done|final|finish|complete|\bend\b|_end\b|result")
_NOT_JSON = object()


@dataclass(frozen=True)
class Event:
    text: str
    seconds: float | None
    """When it came, if it is part of a stream."""
    name: str = ""
    data: Any = _NOT_JSON

    @classmethod
    def parsed(cls, text: str, seconds: float | None, name: str = "") -> "Event":
        try:
            return cls(text, seconds, name, json.loads(text))
        except (ValueError, RecursionError):
            return cls(text, seconds, name)

    @property
    def is_json(self) -> bool:
        return self.data is not _NOT_JSON

    @property
    def is_record(self) -> bool:
        """It is JSON with a structure, and so is no piece of plain text."""
        return isinstance(self._first, dict | list) and bool(self._first)

    @property
    def is_aside(self) -> bool:
        """It tells of reasoning or of a tool, which may fail while the answer does not."""
        return bool(_ASIDE.search(self._labels))

    @property
    def is_no_part_of_the_answer(self) -> bool:
        """A word on its progress may stand where the answer's pieces do."""
        return self.is_aside or _PROGRESS.fullmatch(self.type) is not None or _PROGRESS.fullmatch(self.name) is not None

    @property
    def is_failure(self) -> bool:
        if isinstance(self.data, dict) and self.type in ("finish", "workflow_finished"):
            return follow(self.data, "data.status", self.data.get("finishReason")) in _BAD_ENDS
        if _STOPPED.fullmatch(self.type) or _STOPPED.fullmatch(self.name):
            return True
        return bool(_FAILURE.search(self._labels)) and not self.is_aside

    @property
    def is_a_pause(self) -> bool:
        is_interrupted = follow(self.data, INTERRUPT) or follow(self.data, "outcome.type") == "interrupt"
        return bool(is_interrupted) or self.type in _PAUSES

    @property
    def endings(self) -> tuple[str, ...]:
        """The types of event of which one must follow it."""
        is_difys_piece = self.type in ("message", "agent_message") and follow(self.data, "task_id")
        return _ENDINGS.get("workflow_started" if is_difys_piece else self.type, ())

    @property
    def type(self) -> str:
        """As its own record says."""
        record = self._first if isinstance(self._first, dict) else {}
        return str(record.get("type") or record.get("event") or "").lower()

    @property
    def is_a_state(self) -> bool:
        """LangGraph's `values` hold all that there is so far, of the graph or of the subgraph in their name."""
        return self.name.partition("|")[0] == "values"

    @property
    def may_sum_up(self) -> bool:
        """It is marked as the last, and so may have the whole answer once more."""
        return bool(_SUMS_UP.search(self._labels)) or follow(self.data, "done") is True

    @property
    def has_error(self) -> bool:
        result = follow(self.data, "result")  # A2A
        state = follow(field_of(result, "task", "statusUpdate") or result, "status.state")
        is_a_failed_task = str(state).lower().endswith(("failed", "canceled", "rejected"))
        return is_a_failed_task or (bool(field_of(self.data, "error", "error_message")) and not self.is_aside)

    @property
    def tool(self) -> str | None:
        """The one that it tells of."""
        name = field_of(self._first, "name", "toolName", "tool_name", "toolCallName", "tool")
        return name if isinstance(name, str) and re.search("tool|function|_call", self._labels) else None

    @property
    def replaces_earlier_text(self) -> bool:
        return "replace" in self._labels

    @property
    def _first(self) -> Any:
        """Some frameworks wrap each event in a list."""
        if isinstance(self.data, list) and self.data:
            return self.data[0]
        return self.data

    @property
    def _labels(self) -> str:
        """What it says that it is, wherever its framework says that."""
        labels = [self.name]
        record = self._first
        if isinstance(record, dict):
            for key in ("type", "event", "status"):
                if isinstance(record.get(key), str):
                    labels.append(record[key])
        return " ".join(labels).lower()


def require_whole(events: list[Event], has_last_mark: bool) -> None:
    """A connection may close cleanly in the middle of a stream. `has_last_mark` tells of a `[DONE]` or the like."""
    if any(event.is_a_pause for event in events):
        raise CallError(str(Paused()))
    if not events or (len(events) == 1 and events[0].seconds is None):  # it is no stream
        return
    last = events[-1]
    is_torn = not last.is_json and last.text.startswith('{"') and any(event.is_record for event in events)
    promises_more = isinstance(last.data, dict) and last.data.get("done") is False
    if is_torn or promises_more or _ends_on_a_call(events) or (not has_last_mark and _lacks_its_end(events)):
        raise cut_short()


def _ends_on_a_call(events: list[Event]) -> bool:
    """The words with which a graph's model calls a tool are no answer."""
    states = [event.data for event in events if event.name == "values"]
    return bool(states and follow(states[-1], "messages.-1.tool_calls"))


def _lacks_its_end(events: list[Event]) -> bool:
    chunks = [event.data for event in events if follow(event.data, "object") == "chat.completion.chunk"]
    if chunks:
        for chunk in reversed(chunks):  # a round of tool calls has a reason of its own
            if follow(chunk, "choices.0.finish_reason"):
                return False
            if follow(chunk, "choices.0.delta.content"):
                break
        return True
    awaited: tuple[str, ...] = ()
    for event in events:
        if event.type in awaited:
            awaited = ()
        elif not awaited:
            awaited = event.endings
    return bool(awaited)
