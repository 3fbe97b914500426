"""Haystack: a generated answer, a chat message, or the outputs of an agent or a pipeline."""

from collections.abc import Mapping, Sequence
from typing import Any

from pytest_llmeval.model.objects import field_of
from pytest_llmeval.providers.apps.ending import reason_in
from pytest_llmeval.providers.apps.frameworks.said import Said, classes_of, total_of, with_unread


def read(value: Any) -> Said | None:
    if hasattr(value, "data") and hasattr(value, "documents"):  # its protocol for an answer
        return Said(value.data, context=_given_to_the_model(value.documents), finish_reason=reason_in(value))
    if is_message(value):
        return _of_messages([value])
    return _of_outputs(value) if isinstance(value, Mapping) and "answer" not in value else None


def _given_to_the_model(documents: Sequence[Any]) -> Sequence[Any] | None:
    """An answer may keep only those that it cites."""
    are_all_cited = all(field_of(field_of(document, "meta"), "referenced") for document in documents)
    return None if documents and are_all_cited else documents


def _of_outputs(value: Mapping[str, Any]) -> Said | None:
    exit_reasons = _outputs_named("exit_reason", value)
    if "max_agent_steps" in exit_reasons:
        raise ValueError("its agent ran out of steps before it answered. Raise `max_agent_steps`")
    if "token_budget_exceeded" in exit_reasons:
        raise ValueError("its agent ran out of tokens before it answered. Raise its budget")
    answers = _lists_named("answers", value)  # these are made from the others
    replies = _lists_named("replies", value)
    transcripts = _lists_named("messages", value)
    candidates = answers or [*transcripts, *replies]
    if len(candidates) > 1 or any(len(listed) > 1 for listed in answers or replies):
        raise TypeError("it returned several answers. Return the one that a user gets as `answer`, with its `messages`")
    if not candidates:
        _refuse_plain_replies(value)
        return None
    if answers:
        said = read(answers[0][0])
    else:
        calls_made = sum(sum(counts.values()) for counts in _outputs_named("tool_call_counts", value) if counts)
        said = _of_messages(candidates[0], exit_reasons, calls_made)
        if "token_usage" in value:  # an agent's own count
            said.tokens = total_of([value["token_usage"]])
    documents = _lists_named("documents", value)
    if said and "context" in value:  # the user has added it
        said.context = value["context"]
    elif said and not said.context and len(documents) == 1:
        said.context = documents[0]
    return said


def _refuse_plain_replies(outputs: Mapping[str, Any]) -> None:
    """A text generator's, which would be scored as a record of the user's."""
    if _outputs_named("replies", outputs) and _outputs_named("meta", outputs):
        raise TypeError("it returned a generator's `replies` and `meta`. Return the first of those as `answer`")


def _lists_named(key: str, outputs: Mapping[str, Any]) -> list[Sequence[Any]]:
    found = _outputs_named(key, outputs)
    return [listed for listed in found if isinstance(listed, list) and listed and classes_of(listed[0], "haystack")]


def _outputs_named(key: str, outputs: Mapping[str, Any]) -> list[Any]:
    """A component's own, or those of each of a pipeline's."""
    return [each[key] for each in (outputs, *outputs.values()) if isinstance(each, Mapping) and key in each]


def _of_messages(messages: Sequence[Any], exit_reasons: Sequence[str] = (), calls_made: int = 0) -> Said:
    start = max((position for position, message in enumerate(messages) if message.role.value == "user"), default=0)
    turn = messages[start:]
    results = [result for message in turn for result in message.tool_call_results]
    answer = _result_of_exit_tool(results, exit_reasons) if messages[-1].tool_call_results else None
    if calls_made > sum(len(message.tool_call_results) for message in messages):
        return Said(answer, with_unread(messages, "a history that was compacted"))
    if any(field_of(tool, "type") != "function" for tool in messages[-1].meta.get("tools") or ()):
        return Said(answer, with_unread(messages, "the use of a tool that the service runs by itself"))
    usages = [message.meta.get("usage") for message in turn if message.role.value == "assistant"]
    return Said(answer, messages, tokens=total_of(usages))


def _result_of_exit_tool(results: Sequence[Any], exit_reasons: Sequence[str]) -> Any:
    """An agent that exits on a tool gives its name as the reason. Any other result was meant for the model."""
    for result in reversed(results):
        if not exit_reasons or result.origin.tool_name in exit_reasons:
            return result.result
    raise ValueError(f"its agent was stopped before it answered ({exit_reasons[0]}). Return an `answer` of your own")


def is_message(value: object) -> bool:
    return "ChatMessage" in classes_of(value, "haystack")


def as_plain(message: Any) -> dict[str, Any]:
    """In the shape that `steps_of_messages` reads."""
    parts: list[dict[str, Any]] = [{"type": "text", "text": text} for text in message.texts]
    for call in message.tool_calls:
        parts.append({"type": "tool_call", "id": call.id, "name": call.tool_name, "args": call.arguments})
    for result in message.tool_call_results:
        parts.append({"type": "tool_result", "id": result.origin.id, "content": result.result})
    return {"role": message.role.value, "content": parts}
