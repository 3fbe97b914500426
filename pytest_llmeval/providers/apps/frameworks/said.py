"""What a framework's result tells, before its messages and passages are read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pytest_llmeval.model.objects import field_of, finite_number
from pytest_llmeval.model.transcript import unread

TOLD_BY_THE_USER = ("tool_calls", "usage", "cost", "finish_reason")
_OF_A_CACHE = ("cache_read_input_tokens", "cache_creation_input_tokens")


class Tokens(NamedTuple):
    input: int | None = None
    output: int | None = None


@dataclass
class Said:
    answer: Any = None
    """Text, or a value that is the answer as JSON. None if the last of `messages` is."""
    messages: Sequence[Any] | None = None
    tool_calls: Sequence[Any] | None = None
    context: Any = None
    """Each of these three is None if the result does not tell."""
    tokens: Tokens = field(default_factory=Tokens)
    finish_reason: str | None = None
    """Where no message has it."""


class Paused(ValueError):
    def __init__(self) -> None:
        super().__init__(
            "it paused for an approval, and has no answer yet. Resume it, or return an `answer` of your own"
        )


def classes_of(value: object, package: str) -> set[str]:
    """The names of those of its classes that are the package's."""
    return {cls.__name__ for cls in type(value).__mro__ if cls.__module__.partition(".")[0] == package}


def with_unread(messages: Sequence[Any], what: str) -> list[Any]:
    """The mark stands after the question, since all before that is left out, and before the answer."""
    return [*messages[:-1], unread(what), *messages[-1:]]


def tokens_in(usage: Any) -> Tokens:
    read = finite_number(field_of(usage, "input_tokens", "prompt_tokens"))
    if read is not None and field_of(usage, "input_tokens") is not None:  # Anthropic counts its cache apart
        read += sum(finite_number(field_of(usage, name)) or 0 for name in _OF_A_CACHE)
    written = finite_number(field_of(usage, "output_tokens", "completion_tokens"))
    return Tokens(None if read is None else int(read), None if written is None else int(written))


def total_of(usages: Iterable[Any]) -> Tokens:
    """Unknown unless each call was counted. A framework gives 0 for one that was not."""
    counted = [tokens_in(usage) for usage in usages]
    if not counted or not all(tokens.input for tokens in counted):
        return Tokens()
    return Tokens(sum(tokens.input or 0 for tokens in counted), sum(tokens.output or 0 for tokens in counted))
