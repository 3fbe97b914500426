"""The OpenAI Agents SDK: the result of a `Runner`."""

from typing import Any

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
    return Said(value.final_output, items, tokens=total_of([value.context_wrapper.usage]))
