"""How the model behind an application ended, where the application passes that on."""

from typing import Any

from pytest_llmeval.core.errors import CallError
from pytest_llmeval.model.calls import Finish
from pytest_llmeval.model.objects import field_of

_KEYS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
_CUT_OFF = ("length", "max_tokens", "max_output_tokens")
_FAILED = ("error", "content_filter", "content-filter", "safety", "recitation", "prohibited_content")


def reason_in(record: Any) -> str | None:
    """Of a framework's message, or of a stream's event."""
    for place in (record, field_of(record, "response_metadata", "response", "meta")):
        if why_incomplete := field_of(field_of(place, "incomplete_details"), "reason"):
            return str(why_incomplete)
    choices = field_of(record, "choices", "candidates")
    first_choice = choices[0] if isinstance(choices, list) and choices else None
    for place in (record, first_choice, field_of(record, "response_metadata", "meta", "delta")):
        if reason := field_of(place, *_KEYS):
            return str(reason).lower()
    return None


def finish_of(reason: str | None) -> Finish:
    if reason in _FAILED:
        raise CallError(f"its model gave up partway ({reason})")
    return "length" if reason in _CUT_OFF else "stop"
