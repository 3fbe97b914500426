"""Turns the messages of any usual agent framework into steps in the shape of chat completions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pytest_llmeval.model.calls import Message
from pytest_llmeval.model.objects import as_json, field_of, text_of
from pytest_llmeval.model.transcript import calling, returning

_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent", "aimessagechunk"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_CALL_PARTS = ("tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "tool-call", "builtin-tool-call")
_RESULT_PARTS = ("tool-return", "builtin-tool-return", "retry-prompt", "tool_call_response")
_ROLES_OF_PROMPT_PARTS = {"user-prompt": "user", "system-prompt": "system"}


def steps_of_messages(messages: Any) -> list[Message]:
    """Raises ValueError for what it cannot read, since a call that went unseen would pass every check."""
    if not isinstance(messages, list | tuple):
        raise ValueError("`messages` should be a list")
    steps: list[Message] = []
    for message in messages:
        steps += _steps_of_message(message)
    has_result = any(step["role"] == "tool" for step in steps)
    if has_result and not has_calls(steps):
        raise ValueError("`messages` has a tool's result, and no call that can be read. Return `tool_calls` instead")
    return steps


def has_calls(steps: Sequence[Message]) -> bool:
    return any("tool_calls" in step for step in steps)


def _unwrapped(message: Any) -> tuple[Any, str]:
    """The message itself, and its type."""
    if isinstance(message, tuple | list) and len(message) == 2:
        message = {"role": message[0], "content": message[1]}
    kind = str(field_of(message, "type") or "")
    if isinstance(message, Mapping) and not message.get("role"):  # as LangChain saves one
        message = message.get("data") or message.get("kwargs") or message
        kind = str(field_of(message, "type") or kind)
    return message, kind


def _steps_of_message(message: Any) -> Iterator[Message]:
    message, kind = _unwrapped(message)
    speaker = field_of(message, "role", "speaker") or kind
    role = _ROLES.get(str(speaker).lower())

    if field_of(message, "kind") in ("request", "response"):  # pydantic-ai
        yield from _steps_of_parts("assistant", field_of(message, "parts"))
    elif kind.endswith("_call_output"):  # this and the next two are items of OpenAI's Responses API
        yield returning(field_of(message, "call_id"), field_of(message, "output"))
    elif kind.endswith("_call") and field_of(message, "name"):
        yield calling([message])
    elif kind.endswith("_call"):
        yield calling([{"name": kind.removesuffix("_call")}])
    elif role == "tool":
        yield returning(field_of(message, "tool_call_id"), field_of(message, "content"))
    elif role:
        yield from _steps_of_turn(role, message)
    elif kind != "reasoning":
        raise ValueError(f"a message has no role that is known: {as_json(message)[:80]}")


def _steps_of_turn(role: str, message: Any) -> Iterator[Message]:
    calls = _calls_beside_content(message)
    content = field_of(message, "content", "parts", "text")
    if calls:  # LangChain repeats them among the content, so only its text is taken
        yield calling(calls, text_of(content))
    elif isinstance(content, list):
        yield from _steps_of_parts(role, content)
    else:
        yield {"role": role, "content": text_of(content)}


def _calls_beside_content(message: Any) -> list[Any]:
    listed = field_of(message, "tool_calls", "toolCalls", "toolInvocations")
    if not listed:
        listed = field_of(field_of(message, "additional_kwargs"), "tool_calls")
    calls = list(listed or ())
    calls += field_of(message, "invalid_tool_calls") or ()
    if function_call := field_of(message, "function_call"):
        calls.append(function_call)
    return calls


def _steps_of_parts(role: str, parts: Sequence[Any]) -> Iterator[Message]:
    """Each result and prompt is a step of its own. The texts and calls make one step, after those."""
    text = ""
    calls = []
    for part in parts:
        kind = str(field_of(part, "part_kind", "type") or "text")
        if isinstance(part, str):
            text += part
        elif call := field_of(part, "toolUse", "functionCall", "function_call"):
            calls.append(call)
        elif kind in _CALL_PARTS:
            calls.append(part)
        elif kind in _RESULT_PARTS or kind.endswith("tool_result"):
            yield returning(field_of(part, "tool_use_id", "tool_call_id", "id"), field_of(part, "content", "response"))
        elif kind in _ROLES_OF_PROMPT_PARTS:
            yield {"role": _ROLES_OF_PROMPT_PARTS[kind], "content": text_of(field_of(part, "content"))}
        elif kind.endswith("text") and not field_of(part, "thought"):
            text += text_of(field_of(part, "text", "content"))
    if calls:
        yield calling(calls, text)
    elif text:
        yield {"role": role, "content": text}
