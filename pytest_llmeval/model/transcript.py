"""What an agent did, from the shape of any usual framework to that of chat completions. None of them is imported."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from pytest_llmeval.core.text import encodable
from pytest_llmeval.model.calls import Json, Message

_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent", "aimessagechunk"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "tool-call", "builtin-tool-call")
_RESULTS = ("tool-return", "builtin-tool-return", "retry-prompt", "tool_call_response")
_PROMPTS = {"user-prompt": "user", "system-prompt": "system"}


def field_of(item: Any, *names: str) -> Any:
    """The first of these that it has, as a key or as an attribute."""
    for name in names if not isinstance(item, str) else ():
        with suppress(Exception):  # a property may raise
            value = item.get(name) if isinstance(item, Mapping) else getattr(item, name, None)
            if value is not None and not callable(value):
                return value
    return None


def as_json(value: Any) -> str:
    def plain(each: Any) -> Any:
        return each.model_dump(mode="json") if hasattr(each, "model_dump") else str(each)

    return encodable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=plain))


def _text(content: Any) -> str:
    if isinstance(content, list | tuple):
        said = (each for each in content if field_of(each, "type") in (None, "text", "output_text", "input_text"))
        return "".join(each if isinstance(each, str) else _text(field_of(each, "text")) for each in said)
    return "" if content is None else as_json(content)


def calling(calls: Sequence[Any], text: str = "") -> Message:
    made = []
    for call in calls:
        function = field_of(call, "function") or call
        if not (name := call if isinstance(call, str) else field_of(function, "name", "tool_name", "toolName", "tool")):
            raise ValueError("a tool call has no name")
        arguments = field_of(function, "args", "arguments", "input", "kwargs", "parameters", "tool_input")
        own = {"name": str(name), "arguments": as_json({} if arguments is None else arguments)}
        made.append(
            {"id": str(field_of(call, "call_id", "tool_call_id", "id") or ""), "type": "function", "function": own}
        )
    return {"role": "assistant", "content": text, "tool_calls": made}


def returning(call_id: Any, result: Any) -> Message:
    text = _text(result) if isinstance(result, list) and all(field_of(each, "text") for each in result) else ""
    return {
        "role": "tool",
        "tool_call_id": str(call_id or ""),
        "content": text or as_json("" if result is None else result),
    }


def steps_of_calls(calls: Any) -> list[Message]:
    """From `tool_calls`, each with its `name`, `args` and `result`."""
    steps = []
    for call in calls if isinstance(calls, list | tuple) else [calls]:
        steps.append(calling([call]))
        if (result := field_of(call, "result", "output")) is not None:
            steps.append(returning(steps[-1]["tool_calls"][0]["id"], result))
    return steps


def steps_of_messages(messages: Any) -> list[Message]:
    """Raises ValueError for what it cannot read, since a call that went unseen would pass every check."""
    if not isinstance(messages, list | tuple):
        raise ValueError("`messages` should be a list")
    steps = [step for message in messages for step in _steps(message)]
    if sum(step["role"] == "tool" for step in steps) and not any("tool_calls" in step for step in steps):
        raise ValueError("`messages` has a tool's result, and no call that can be read. Return `tool_calls` instead")
    return steps


def _steps(message: Any) -> Iterator[Message]:
    if isinstance(message, tuple | list) and len(message) == 2:
        message = {"role": message[0], "content": message[1]}
    kind = str(field_of(message, "type") or "")
    if isinstance(message, Mapping) and not message.get("role"):  # as LangChain saves one
        message = message.get("data") or message.get("kwargs") or message
        kind = str(field_of(message, "type") or kind)
    role = _ROLES.get(str(field_of(message, "role", "speaker") or kind).lower())
    if field_of(message, "kind") in ("request", "response"):  # pydantic-ai
        yield from _of_parts("assistant", field_of(message, "parts"))
    elif kind.endswith("_call_output"):
        yield returning(field_of(message, "call_id"), field_of(message, "output"))
    elif kind.endswith("_call"):
        yield calling([message if field_of(message, "name") else {"name": kind.removesuffix("_call")}])
    elif role == "tool":
        yield returning(field_of(message, "tool_call_id"), field_of(message, "content"))
    elif role:
        calls = field_of(message, "tool_calls", "toolCalls", "toolInvocations")
        calls = calls or field_of(field_of(message, "additional_kwargs"), "tool_calls") or ()
        calls = [*calls, *(field_of(message, "invalid_tool_calls") or ())]
        calls += filter(None, [field_of(message, "function_call")])
        content = field_of(message, "content", "parts", "text")
        if calls or not isinstance(content, list):  # LangChain repeats its calls among the content
            yield calling(calls, _text(content)) if calls else {"role": role, "content": _text(content)}
        else:
            yield from _of_parts(role, content)
    elif kind != "reasoning":
        raise ValueError(f"a message has no role that is known: {as_json(message)[:80]}")


def _of_parts(role: str, parts: Sequence[Any]) -> Iterator[Message]:
    texts, calls = [], []
    for part in parts:
        kind = str(field_of(part, "part_kind", "type") or "text")
        if call := field_of(part, "toolUse", "functionCall", "function_call"):
            calls.append(call)
        elif kind in _CALLS:
            calls.append(part)
        elif kind in _RESULTS or kind.endswith("tool_result"):
            yield returning(field_of(part, "tool_use_id", "tool_call_id", "id"), field_of(part, "content", "response"))
        elif kind in _PROMPTS:
            yield {"role": _PROMPTS[kind], "content": _text(field_of(part, "content"))}
        elif kind.endswith("text") and not field_of(part, "thought"):
            texts.append(part if isinstance(part, str) else _text(field_of(part, "text", "content")))
    if calls or any(texts):
        yield calling(calls, "".join(texts)) if calls else {"role": role, "content": "".join(texts)}


def calls_in(steps: Sequence[Message]) -> list[Json]:
    """Each with its `name`, `args` and `result`. Where there are no ids, results go by order."""
    calls: list[Json] = []
    waiting: list[tuple[str, Json]] = []
    for step in steps:
        for call in step.get("tool_calls", ()):
            arguments = call["function"]["arguments"]
            with suppress(ValueError, RecursionError):
                arguments = json.loads(arguments or "{}")
            calls.append({"name": call["function"]["name"], "args": arguments, "result": None})
            waiting.append((call["id"], calls[-1]))
        if step["role"] == "tool" and waiting:
            at = next((at for at, (own, _) in enumerate(waiting) if own == step["tool_call_id"]), 0)
            waiting.pop(at)[1]["result"] = step["content"]
    return calls


def after_question(steps: list[Message], question: str, given: Sequence[Message]) -> list[Message]:
    """Frameworks return the messages that they were given, too. A retry that asks again is its own doing."""

    def places(messages: Sequence[Message]) -> list[int]:
        return [
            at for at, each in enumerate(messages) if each["role"] == "user" and question.strip() in each["content"]
        ]

    asked = places(steps)[: max(len(places(given)), 1)]
    return [step for step in steps[asked[-1] + 1 if asked else 0 :] if step["role"] != "system"]


def last_words(steps: Sequence[Message]) -> str:
    said = [step for step in steps if step["role"] == "assistant"]
    return str(said[-1]["content"]) if said else ""


def in_words(steps: Sequence[Message]) -> str:
    """For a judge or a reader. A line that does not start at the margin goes on, so no text can pose as a turn."""
    lines = []
    for step in steps:
        lines += [f"{'tool result' if step['role'] == 'tool' else step['role']}: {step['content']}"] * bool(
            step["content"]
        )
        lines += ["tool call: {name}({arguments})".format(**call["function"]) for call in step.get("tool_calls", ())]
    return "\n".join(line.replace("\n", "\n  ") for line in lines)
