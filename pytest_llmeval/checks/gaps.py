"""What a reply does not show. A check that would pass for want of anything to see earns nothing there."""

from collections.abc import Sequence
from typing import NamedTuple

from pytest_llmeval.core.reasoning import Reasoning
from pytest_llmeval.core.text import normalize
from pytest_llmeval.model.sample import Sample

_REASONING = Reasoning()
_ENDED_EARLY = {
    "length": "The reply was cut off, so the rest of it could not be checked. Raise `max_tokens`.",
    "steps": "The reply was never finished.",
}


class Allowed(NamedTuple):
    """What a case's checks, taken together, accept in place of words."""

    silence: bool
    tool_calls: bool


class Gaps(NamedTuple):
    missing_words: str | None = None
    """Why a reply is not all there, if one is not."""
    has_untold_calls: bool = False
    """A reply does not say which tools it called."""


def gaps_in(replies: Sequence[Sample], allowed: Allowed) -> Gaps:
    has_untold_calls = any(reply.steps is None for reply in replies)
    for reply in replies:
        if missing := _missing_words(reply, allowed):
            return Gaps(missing, has_untold_calls)
    return Gaps(None, has_untold_calls)


def _missing_words(reply: Sample, allowed: Allowed) -> str | None:
    if reply.finish in _ENDED_EARLY:
        return _ENDED_EARLY[reply.finish]
    if allowed.silence or normalize(_REASONING.removed_from(reply.text)):
        return None
    if not reply.tool_calls:
        return 'The reply says nothing. Where that is right, expect it with `equals: ""`.'
    if allowed.tool_calls:
        return None
    return "The reply only calls tools. Where that is right, add a check on them, such as `tools`."
