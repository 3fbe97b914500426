"""What a reply does not show. A check that would pass for want of anything to see earns nothing there."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pytest_llmeval.core.reasoning import Reasoning
from pytest_llmeval.core.text import normalize
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.transcript import UNREAD

_REASONING = Reasoning()
_UNPARSED_CALL = re.compile(
    r"<\|?(?:tool_calls?|function_calls?|tool_call_start|python_tag)\|?>|<function=|\[TOOL_CALLS\]|<｜tool▁calls?▁begin｜>"
    r'|\A\s*(?:```json\s*)?\[?\s*\{\s*"name"\s*:\s*"[\w.-]+"\s*,\s*"(?:arguments|parameters)"\s*:'
)
"""How models mark a call, before a server makes it one."""
_ENDED_EARLY = {
    "length": "The reply was cut off, so the rest of it could not be checked. Raise `max_tokens`.",
    "steps": "The reply was never finished.",
}


class Allowed(NamedTuple):
    """What a case's checks, taken together, accept in place of words."""

    silence: bool
    tool_calls: bool
    """Those that still wait for their results."""
    finished_calls: bool
    """After these the model could have spoken, so it takes a check that asks for calls, and does not only forbid."""


class Gaps(NamedTuple):
    missing_words: str | None = None
    """Why a reply is not all there, if one is not."""
    has_untold_calls: bool = False
    """A reply does not say which tools it called."""
    hidden_calls: str | None = None
    """What may hold a call that could not be read."""


def gaps_in(replies: Sequence[Sample], allowed: Allowed) -> Gaps:
    has_untold_calls = any(reply.steps is None for reply in replies)
    missing_words = next(filter(None, (_missing_words(reply, allowed) for reply in replies)), None)
    return Gaps(missing_words, has_untold_calls, next(filter(None, map(_hidden_calls, replies)), None))


def _hidden_calls(reply: Sample) -> str | None:
    said = [reply.text]
    for step in reply.steps or ():
        if step["role"] == UNREAD:
            return f"its messages have {step['content']}, which may hide a tool call"
        if step["role"] == "assistant":
            said.append(step["content"])
    if mark := next(filter(None, map(_UNPARSED_CALL.search, said)), None):
        return (
            f"the server left a tool call unparsed in the text ({mark[0]}). "
            "Give it the model's chat template, or turn its parser of tool calls on"
        )
    return None


def _missing_words(reply: Sample, allowed: Allowed) -> str | None:
    if reply.finish in _ENDED_EARLY:
        return _ENDED_EARLY[reply.finish]
    if allowed.silence or normalize(_REASONING.removed_from(reply.text)):
        return None
    if not reply.tool_calls:
        return 'The reply says nothing. Where that is right, expect it with `equals: ""`.'
    has_finished = reply.tool_calls[-1]["result"] is not None
    if allowed.finished_calls if has_finished else allowed.tool_calls:
        return None
    return "The reply only calls tools. Where that is right, add a check on them, such as `tools`."
