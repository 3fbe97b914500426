"""The OpenAI Agents SDK: the result of a `Runner`."""

from collections.abc import Sequence
from typing import Any

from pytest_llmeval.model.objects import field_of
from pytest_llmeval.model.transcript import unread
from pytest_llmeval.providers.apps.frameworks.said import Paused, Said, classes_of, total_of


def read(value: Any) -> Said | None:
    if "RunResultBase" not in classes_of(value, "agents"):
        return None
    if getattr(value, "interruptions", None):
        raise Paused
    if value.final_output is None and hasattr(value, "stream_events"):
        raise TypeError("it returned a stream that has not ended. Read its `stream_events()` first")
    # A request for approval stands beside the call that it is about, and cannot be made a message.
    items = [item.to_input_item() for item in value.new_items if item.type != "tool_approval_item"]
    usage = value.context_wrapper.usage
    items = _with_all_calls(value.raw_responses, items)
    hidden = []
    if usage.requests > len(value.raw_responses):
        hidden.append(unread("the run of an agent that was used as a tool"))
    return Said(value.final_output, [*hidden, *items], tokens=total_of([usage]))


def _with_all_calls(responses: Sequence[Any], items: list[Any]) -> list[Any]:
    """A handoff's filter takes calls out of the history, though they were made. The responses have them in order."""
    calls = [item for response in responses for item in response.output if field_of(item, "call_id")]
    made = {field_of(call, "call_id") for call in calls}
    if made <= {field_of(item, "call_id") for item in items}:
        return items
    return [*calls, *(item for item in items if field_of(item, "call_id") not in made or _is_a_result(item))]


def _is_a_result(item: Any) -> bool:
    return str(field_of(item, "type")).endswith("_output")
