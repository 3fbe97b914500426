"""How the model behind an application ended, where the application passes that on."""

import re
from typing import Any

from pytest_llmeval.core.errors import CallError
from pytest_llmeval.core.text import shorten
from pytest_llmeval.model.calls import Finish
from pytest_llmeval.model.objects import field_of, text_of
from pytest_llmeval.providers.stops import stop_of

_KEYS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
_GAVE_UP = re.compile(
    r"Model call failed after |Model call limits exceeded|Sorry, need more steps to process this request"
    r"|(?:Tool|'\S+' tool) call limit reached: "
)
"""A LangChain agent that has run out of retries or steps says this in the model's name."""


def reason_in(record: Any) -> str | None:
    """Of a framework's message, or of a stream's event."""
    for place in (record, field_of(record, "response_metadata", "response", "meta")):
        if why_incomplete := field_of(field_of(place, "incomplete_details"), "reason"):
            return str(why_incomplete) if stop_of(why_incomplete) != "stop" else f"aborted: {why_incomplete}"
    if field_of(record, "kind") == "response" and field_of(record, "state") not in (None, "complete"):  # pydantic-ai
        return f"aborted: {field_of(record, 'state')}"
    choices = field_of(record, "choices", "candidates")
    first_choice = choices[0] if isinstance(choices, list) and choices else None
    for place in (record, first_choice, field_of(record, "response_metadata", "meta", "delta")):
        if reason := field_of(place, *_KEYS):
            return str(reason).lower()
    return None


def finish_of(reason: str | None) -> Finish:
    stop = stop_of(reason)
    if stop in ("filtered", "aborted"):
        raise CallError(f"its model gave up partway ({reason})")
    return "length" if stop == "length" else "stop"


def require_an_answer_in(last_message: Any) -> None:
    """A graph may end on a notice of its own failure, or on that of a tool whose result is to be the answer."""
    words = text_of(field_of(last_message, "content"))
    has_given_up = _GAVE_UP.match(words) and not field_of(last_message, "response_metadata")
    has_failed = field_of(last_message, "type") == "tool" and field_of(last_message, "status") == "error"
    if has_given_up or has_failed:
        raise CallError(shorten(words, 200))
