"""What an agent did, as a list of steps in the shape of chat completions."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

from pytest_llmeval.model.calls import Json, Message
from pytest_llmeval.model.objects import as_json, field_of, text_of

UNREAD = "unread"
"""The role of a step that stands for what could not be read, and so may hide a call."""
_RARER_ARGUMENT_KEYS = ("kwargs", "parameters", "tool_input", "tool_kwargs", "input_parameters", "inputParameters")


class ToolCall(TypedDict):
    """A call that an agent made. Users' own checks get it as a dict."""

    name: str
    args: Any
    """As parsed from JSON, or the text itself if it is none."""
    result: str | None


def calling(calls: Sequence[Any], text: str = "") -> Message:
    """The step that makes these calls, which may be in the shape of any usual framework."""
    return {"role": "assistant", "content": text, "tool_calls": [_in_chat_shape(call) for call in calls]}


def _in_chat_shape(call: Any) -> Json:
    function = field_of(call, "function") or call
    name = call if isinstance(call, str) else field_of(function, "name", "tool_name", "toolName", "tool")
    if not name:
        raise ValueError("a tool call has no name")
    arguments = field_of(function, "args", "arguments", "input", *_RARER_ARGUMENT_KEYS)
    if arguments is None:
        arguments = {}
    return {
        "id": str(field_of(call, "call_id", "tool_call_id", "toolCallId", "toolUseId", "id") or ""),
        "type": "function",
        "function": {"name": str(name), "arguments": as_json(arguments)},
    }


def returning(call_id: Any, result: Any) -> Message:
    """The step that gives a call its result."""
    content = ""
    if isinstance(result, list) and all(field_of(part, "text") for part in result):
        content = text_of(result)
    if not content and result is not None:
        content = as_json(result)
    return {"role": "tool", "tool_call_id": str(call_id or ""), "content": content}


def unread(what: str) -> Message:
    return {"role": UNREAD, "content": what}


def steps_of_calls(calls: Any) -> list[Message]:
    """From `tool_calls`, each with its `name`, `args` and `result`."""
    if not isinstance(calls, list | tuple):
        calls = [calls]
    steps = []
    for call in calls:
        step = calling([call])
        steps.append(step)
        result = field_of(call, "result", "output")
        if result is not None:
            steps.append(returning(step["tool_calls"][0]["id"], result))
    return steps


class _Unanswered(NamedTuple):
    id: str
    call: ToolCall


def calls_in(steps: Sequence[Message]) -> list[ToolCall]:
    """Where there are no ids, results go by order."""
    calls: list[ToolCall] = []
    unanswered: list[_Unanswered] = []
    for step in steps:
        for made in step.get("tool_calls", ()):
            function = made["function"]
            call = ToolCall(name=function["name"], args=_parsed(function["arguments"]), result=None)
            calls.append(call)
            unanswered.append(_Unanswered(made["id"], call))
        if step["role"] == "tool" and unanswered:
            answered = unanswered.pop(_position_of(step["tool_call_id"], unanswered))
            answered.call["result"] = step["content"]
    return calls


def _parsed(arguments: str) -> Any:
    try:
        return json.loads(arguments or "{}")
    except (ValueError, RecursionError):
        return arguments


def _position_of(call_id: str, unanswered: list[_Unanswered]) -> int:
    """The first, if none has this id."""
    for position, waiting in enumerate(unanswered):
        if waiting.id == call_id:
            return position
    return 0


def after_question(steps: list[Message], question: str, given: Sequence[Message]) -> list[Message]:
    """Frameworks return the messages that they were given, too. A retry that asks again is its own doing."""
    times_given = max(len(_where_asked(question, given)), 1)
    echoes = _where_asked(question, steps)[:times_given]
    start = echoes[-1] + 1 if echoes else _after_a_reworded_question(steps, given)
    return [step for step in steps[start:] if step["role"] != "system"]


def _after_a_reworded_question(steps: Sequence[Message], given: Sequence[Message]) -> int:
    """If the steps begin with the user's words, and have as many turns as were given, the turns can be counted."""
    roles = [step["role"] for step in steps if step["role"] != "system"]
    asked = _where_asked("", steps)
    turns = len(_where_asked("", given))
    return asked[turns - 1] + 1 if roles[:1] == ["user"] and 0 < turns <= len(asked) else 0


def _where_asked(question: str, messages: Sequence[Message]) -> list[int]:
    positions = []
    for position, message in enumerate(messages):
        if message["role"] == "user" and question.strip() in message["content"]:
            positions.append(position)
    return positions


def last_words(steps: Sequence[Message]) -> str:
    for step in reversed(steps):
        if step["role"] == "assistant":
            return str(step["content"])
    return ""


def in_words(steps: Sequence[Message]) -> str:
    """For a judge or a reader. A line that does not start at the margin goes on, so no text can pose as a turn."""
    lines = []
    for step in steps:
        if step["content"]:
            speaker = "tool result" if step["role"] == "tool" else step["role"]
            lines.append(f"{speaker}: {step['content']}")
        for call in step.get("tool_calls", ()):
            function = call["function"]
            lines.append(f"tool call: {function['name']}({function['arguments']})")
    return "\n".join(line.replace("\n", "\n  ") for line in lines)
