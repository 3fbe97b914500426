"""Turns messages, as services send them and frameworks save them, into steps in the shape of chat completions."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from pytest_llmeval.model.calls import Message
from pytest_llmeval.model.objects import as_json, field_of, text_of
from pytest_llmeval.model.transcript import UNREAD, ToolCall, calling, calls_in, last_words, returning, unread

_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent", "aimessagechunk"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_ROLES_OF_PROMPT_PARTS = {"user-prompt": "user", "system-prompt": "system"}
_CALL_ENDINGS = ("_call", "-call", "tool_use", "approval_request")
_RESULT_ENDINGS = ("_call_output", "tool_result", "tool-result", "tool-return", "tool_call_response", "retry-prompt")
_FOR_THE_APPLICATION = ("function_call", "tool_use", "tool_call", "invalid_tool_call", "custom_tool_call")
_OF_A_CALL = (*_CALL_ENDINGS, *_RESULT_ENDINGS)
_SILENT_PARTS = {
    *("reasoning", "thinking", "redacted_thinking", "reasoning_content", "step-start"),
    *("image", "image_url", "input_image", "audio", "input_audio", "video", "file", "input_file", "document"),
    *("mcp_list_tools", "mcp_approval_response", "tool_search_output", "retry-feedback", "instruction"),
}
"""These are known to hide no call."""
OUTPUT_WAS_TAKEN = ("Final result processed.", "Returning structured response:")
"""What pydantic-ai and LangChain tell a model that has given its answer in the form of a call."""
OUTPUT_WAS_REFUSED = (
    *("Error: Model incorrectly returned multiple structured", "Error: Failed to parse structured"),
    *("Output tool not used - ", "Output tool processed, but", "Output not used as the final result"),
)
_OUTPUT_TOOL_OF_PYDANTIC_AI = re.compile(r"final_result(_\w+)?")


def steps_of_messages(messages: Any) -> list[Message]:
    """Raises ValueError for a message that it cannot read. A part that it does not know becomes an `unread` step."""
    if not isinstance(messages, list | tuple):
        raise ValueError("`messages` should be a list")
    steps: list[Message] = []
    for message in messages:
        steps += _steps_of_message(message)
    steps = _without_approvals_given(steps, messages)
    has_result = any(step["role"] == "tool" for step in steps)
    if has_result and not has_calls(steps):
        raise ValueError("`messages` has a tool's result, and no call that can be read. Return `tool_calls` instead")
    turns: list[list[Message]] = [[]]
    for step in steps:
        if step["role"] == "user":
            turns.append([])
        turns[-1].append(step)
    steps = [step for turn in turns for step in _with_call_as_answer(turn)]
    return _without_calls(steps, _failed_outputs(steps, any(map(_is_of_pydantic_ai, messages))))


def is_a_message(value: Any) -> bool:
    """A record of the user's may have a `role` or a `type` of its own."""
    message, kind = _unwrapped(value)
    if str(field_of(message, "role") or kind).lower() in _ROLES:
        return field_of(message, "content", "tool_calls", "parts") is not None
    is_an_item = kind.endswith(("_call", "_call_output")) or kind == "reasoning"  # of OpenAI's Responses API
    return is_an_item and field_of(message, "id", "call_id", "name", "summary") is not None


def calls_of_the_service(parts: Sequence[Any]) -> list[ToolCall]:
    """Those in a reply that it has run by itself, such as a search or a call to an MCP server."""
    its_own = [part for part in parts if _kind_of(part) not in _FOR_THE_APPLICATION]
    return calls_in(list(_steps_of_parts("assistant", its_own)))


def is_content(value: Any) -> bool:
    """Whether it is a message's content in parts, of which some are words. A record of the user's has other keys."""
    if not isinstance(value, list) or not all(isinstance(part, Mapping) and "type" in part for part in value):
        return False
    kinds = {_kind_of(part) for part in value}
    has_words = any(part["type"] == "text" and isinstance(part.get("text"), str) for part in value)
    return has_words and all(kind in ("text", *_SILENT_PARTS) or kind.endswith(_OF_A_CALL) for kind in kinds)


def words_in(content: Any) -> str:
    return last_words(list(_steps_of_parts("assistant", content)))


def has_calls(steps: Sequence[Message]) -> bool:
    return any("tool_calls" in step for step in steps)


def _without_approvals_given(steps: list[Message], messages: Sequence[Any]) -> list[Message]:
    """An MCP call that needed an approval is told twice: as the request for that, and as the call."""
    approved = {field_of(message, "approval_request_id") for message in messages if field_of(message, "name")}
    return [step for step in steps if not any(call["id"] in approved for call in step.get("tool_calls", ()))]


def _with_call_as_answer(turn: list[Message]) -> list[Message]:
    """A framework may offer a tool by which the model answers. Its calls are none, and the one taken is the answer."""
    functions = {call["id"]: call["function"] for step in turn for call in step.get("tool_calls", ())}
    for step in turn:
        is_taken = step["role"] == "tool" and step["content"].startswith(OUTPUT_WAS_TAKEN)
        if is_taken and (answering := functions.get(step["tool_call_id"])):
            steps = _without_calls(turn, {answering["name"]})
            if turn[-1]["role"] == "assistant" and turn[-1]["content"]:  # it was an inner agent's
                return steps
            return [*steps, {"role": "assistant", "content": answering["arguments"]}]
    return turn


def _failed_outputs(steps: list[Message], is_of_pydantic_ai: bool) -> set[str]:
    """The names of the other such tools, by which the model has only tried to answer."""
    names = set()
    for call in calls_in(steps):
        is_named_so = is_of_pydantic_ai and _OUTPUT_TOOL_OF_PYDANTIC_AI.fullmatch(call["name"])
        if is_named_so or (call["result"] or "").startswith(OUTPUT_WAS_REFUSED):
            names.add(call["name"])
    return names


def _is_of_pydantic_ai(message: Any) -> bool:
    return field_of(message, "kind") in ("request", "response")


def _without_calls(steps: list[Message], names: Collection[str]) -> list[Message]:
    ids = set()
    kept = []
    for step in steps:
        calls = step.get("tool_calls", ())
        ids |= {call["id"] for call in calls if call["function"]["name"] in names}
        if not calls:
            if step.get("tool_call_id") not in ids:
                kept.append(step)
        elif others := [call for call in calls if call["function"]["name"] not in names]:
            kept.append(step | {"tool_calls": others})
    return kept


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
    extras = field_of(message, "additional_kwargs")  # LangChain's

    if speaker == UNREAD:
        yield message
    elif field_of(extras, "lc_source") == "summarization":
        yield unread("a summary in place of earlier messages")
    elif _is_of_pydantic_ai(message):
        steps = list(_steps_of_parts("assistant", field_of(message, "parts")))
        yield from steps or ([_silence()] if field_of(message, "kind") == "response" else [])
    elif role == "tool" and not _has_results_as_parts(message):
        yield returning(field_of(message, "tool_call_id"), field_of(message, "content"))
    elif role:
        yield from _steps_of_parts(role, field_of(extras, "tool_outputs") or ())
        content = field_of(message, "content", "parts", "text")
        content = content or field_of(message, "refusal") or field_of(extras, "refusal")
        yield from _steps_of_turn(role, content, _calls_beside_content(message))
    elif kind and not field_of(message, "role"):  # an item of OpenAI's Responses API
        yield from _steps_of_parts("assistant", [message])
    else:
        raise ValueError(f"a message has no role that is known: {as_json(message)[:80]}")


def _has_results_as_parts(message: Any) -> bool:
    content = field_of(message, "content")
    is_of_parts = isinstance(content, list) and not field_of(message, "tool_call_id")
    return is_of_parts and any(_kind_of(part).endswith(_RESULT_ENDINGS) for part in content)


def _steps_of_turn(role: str, content: Any, calls: list[Any]) -> Iterator[Message]:
    if isinstance(content, list):
        yield from list(_steps_of_parts(role, content, calls)) or ([_silence()] if role == "assistant" else [])
    elif calls:
        yield calling(calls, text_of(content))
    else:
        yield {"role": role, "content": text_of(content)}


def _silence() -> Message:
    """A reply of nothing, or of reasoning alone, is a reply. Left out, an earlier one would be taken for it."""
    return {"role": "assistant", "content": ""}


def _calls_beside_content(message: Any) -> list[Any]:
    extras = field_of(message, "additional_kwargs")
    listed = field_of(message, "tool_calls", "toolCalls", "toolInvocations") or field_of(extras, "tool_calls")
    calls = list(listed or ())
    calls += field_of(message, "invalid_tool_calls") or ()
    function_call = field_of(message, "function_call") or field_of(extras, "function_call")
    if function_call and not calls:  # Gemini's adapter gives one call in both forms
        calls.append(function_call)
    return calls


def _kind_of(part: Any) -> str:
    """Gemini's and Bedrock's parts have no type, and go by their keys."""
    if isinstance(part, str):
        return "text"
    is_commentary = "commentary" in (field_of(part, "phase"), field_of(field_of(part, "extras"), "phase"))
    if is_commentary or field_of(part, "thought") or field_of(part, "reasoningContent"):
        return "thinking"
    if kind := field_of(part, "part_kind", "type"):
        return str(kind)
    if field_of(part, "toolUse", "functionCall", "function_call"):
        return "tool_call"
    if field_of(part, "toolResult", "functionResponse", "function_response"):
        return "tool_result"
    return "text" if field_of(part, "text") is not None else as_json(part)[:40]


def _steps_of_parts(role: str, parts: Sequence[Any], calls_beside: Sequence[Any] = ()) -> Iterator[Message]:
    """Prompts and earlier calls' results come first. The texts and calls make one step, and their results follow."""
    text = ""
    calls = []
    later: list[Message] = []
    for part in parts:
        kind = _kind_of(part)
        if kind.endswith(_CALL_ENDINGS):
            calls.append(_call_in(part, kind))
            if (output := field_of(part, "output", "outputs", "results")) is not None:  # the service has run it
                later.append(returning(_id_of(part), output))
        elif kind.endswith(_RESULT_ENDINGS) and calls:
            later.append(_result_in(part))
        elif kind.endswith(_RESULT_ENDINGS):
            yield from _unless_a_reminder(part, kind)
        elif kind in _ROLES_OF_PROMPT_PARTS:
            yield {"role": _ROLES_OF_PROMPT_PARTS[kind], "content": text_of(field_of(part, "content"))}
        elif kind.endswith(("text", "refusal")):
            text += part if isinstance(part, str) else text_of(field_of(part, "text", "content", "refusal"))
        elif kind not in _SILENT_PARTS and role != "user":
            later.append(unread(f"a part of the type {kind}"))

    # LangChain repeats among the content the calls that the application is to make.
    known = {_id_of(call) for call in calls_beside}
    calls = [*(call for call in calls if _id_of(call) not in known), *calls_beside]
    if calls:
        yield calling(calls, text)
    elif text:
        yield {"role": role, "content": text}
    yield from later


def _id_of(call: Any) -> Any:
    return field_of(call, "call_id", "tool_call_id", "toolCallId", "toolUseId", "tool_use_id", "id")


def _call_in(part: Any, kind: str) -> Any:
    call = field_of(part, "toolUse", "functionCall", "function_call") or part
    if streamed := field_of(call, "partial_json"):  # Anthropic's, whose `input` then stays empty
        return {"name": field_of(call, "name"), "id": _id_of(call), "args": streamed}
    if field_of(call, "name", "tool_name", "toolName", "function"):
        return call
    # A service's own tool, such as its search, is named by the part's type.
    inputs = {key: field_of(part, key) for key in ("queries", "code", "actions") if field_of(part, key)}
    arguments = inputs or field_of(part, "action", "operation", "arguments")
    return {"name": kind.removesuffix("_call"), "id": _id_of(part), "args": arguments}


def _result_in(part: Any) -> Message:
    result = field_of(part, "toolResult", "functionResponse", "function_response") or part
    return returning(_id_of(result), field_of(result, "content", "output", "response", "result"))


def _unless_a_reminder(part: Any, kind: str) -> Iterator[Message]:
    """pydantic-ai also asks for a retry where no tool was called."""
    if kind != "retry-prompt" or field_of(part, "tool_name"):
        yield _result_in(part)
