"""How the model behind an application ended, where the application passes that on."""

import re
from typing import Any

from pytest_llmeval.core.errors import CallError
from pytest_llmeval.model.calls import Finish
from pytest_llmeval.model.objects import field_of

_KEYS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
_CUT_OFF = re.compile("length|max_(?:output_)?tokens|context_window")
_FAILED = re.compile("error|filter|safety|recitation|prohibited|refusal|pause_turn|guardrail|malformed")
"""Both are looked for within a reason, since LangChain joins one that two chunks give."""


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
    if _FAILED.search(reason or ""):
        raise CallError(f"its model gave up partway ({reason})")
    return "length" if _CUT_OFF.search(reason or "") else "stop"
