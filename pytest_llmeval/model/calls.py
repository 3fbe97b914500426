"""What goes out to a model, an application or a search engine, and what comes back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Json = dict[str, Any]
Message = Json
"""In the shape of chat completions, always with text as its `content`."""
Finish = Literal["stop", "length", "refusal", "steps"]
Reuse = Literal["any", "only", "none"]
Source = Literal["fresh", "stored", "replayed"]


@dataclass(slots=True)
class Request:
    messages: list[Message]
    inputs: dict[str, Any] = field(default_factory=dict)
    """What the messages were made from, for services that take fields rather than a prompt."""
    schema: dict[str, Any] | None = None
    """The JSON Schema that the reply should follow."""
    choices: tuple[str, ...] = ()
    """Never sent. It is a part of the key of the verdicts that formats/whole_verdicts.py reads."""
    repeat: int = 0
    judging: bool = False
    stand_in: str | None = None
    """The reply that a dry run assumes."""
    tools: list[Json] = field(default_factory=list)
    """What the model may call, each with `name`, `description` and `parameters`."""
    conversation: str = ""
    """The same for each turn of one conversation, and in every run."""
    turn: int = 0
    session: str = ""
    """New each time that a conversation is held, and so no part of the key."""
    reuse: Reuse = "any"
    """Whether only a stored reply will do, or none."""
    edition: int | None = None
    """Of the judge prompts that it was made from. A recording names it, and it is no part of the key."""
    case_alias: str = ""
    """Another id of its case, under which a reply may be stored."""

    def estimated_tokens(self) -> int:
        return sum(estimate_tokens(message["content"]) + 4 for message in self.messages)


class ModelInput(NamedTuple):
    """The part of a request that reaches a model."""

    messages: list[Message]
    schema: Json | None
    choices: tuple[str, ...]
    tools: list[Json]


class FunctionInput(NamedTuple):
    """The part of a request that reaches a Python application."""

    arguments: Json


class Makeup(NamedTuple):
    """What tells a Python application from others of its name, wherever it lies."""

    arguments: list[str]
    files: dict[str, str | None]
    """The hash of each file that it imports or reads."""


@dataclass(slots=True)
class Reply:
    text: str
    finish: Finish = "stop"
    context: list[str] | None = None
    """The passages that an application retrieved."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    model_version: str | None = None
    seconds: float | None = None
    """Left as None, the engine times the call."""
    first_token: float | None = None
    own_delay: float | None = None
    """How much of those times may be our own, if this process was busy."""
    batch: int | None = None
    """The size of the batch that `seconds` was measured in."""
    list_price: float | None = None
    """US dollars, by the public price list on the day of the call."""
    cache_tokens: dict[str, int] | None = None
    """The part of `input_tokens` that was read from the service's own cache, or written to it."""
    service_tier: str | None = None
    tool_calls: list[Json] | None = None
    """Each with `id`, `name` and `args`."""
    served_calls: list[Json] | None = None
    """Those that the service has run by itself, each with its `result` too."""
    native: list[Json] | None = None
    """What the service wants back, untouched, with the results of those calls. Only its dialect reads it."""
    steps: list[Message] | None = None
    """What an application says that it did."""
    context_ids: list[str | None] | None = None
    context_scores: list[float | None] | None = None
    context_aliases: list[list[str]] | None = None
    """Each passage's other ids."""
    notes: list[str] | None = None
    """What every run that uses this reply must say of the service, such as a parameter that it refused."""
    file_uses: list[Any] | None = None
    """Only on its way from the process that called a Python application: the fields of each new FileUse."""


def estimate_tokens(text: str) -> int:
    """Four bytes a token holds roughly for English and, at three bytes a letter, for Thai."""
    return len(text.encode(errors="replace")) // 4


Inputs = Mapping[str, str]
"""The texts that a judge is given, by name."""


def total_cost(amounts: Iterable[float | None]) -> float | None:
    """Of what is known, or None if all that was spent is unknown."""
    listed = list(amounts)
    known = sum((amount for amount in listed if amount is not None), 0.0)
    if not known and None in listed:
        return None
    return known
