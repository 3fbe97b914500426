"""What an edition's YAML files hold. Their keys are these fields."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_llmeval.model.calls import Inputs


@dataclass(frozen=True)
class ReplyFormat:
    """reply_format.yaml: the reply's schema in words."""

    line: str
    choice: str
    scale: str
    other: str


@dataclass(frozen=True)
class Probe:
    """probes/NAME.yaml: a two-way question for a small local model.

    Such a model leans to one side by an amount that swings with the wording, so the lean is measured on examples of
    each side, and taken off. With `like: OTHER`, the file takes the keys that it lacks from that probe's.
    """

    template: str
    yes_examples: Sequence[Inputs]
    no_examples: Sequence[Inputs]
    choices: Sequence[str] = ("Yes", "No")
    begun: str = ""
    """The start of the reply, which the choice continues."""
    bar: float = 0.5
    """Where the threshold lies, from the no examples (0) to the yes examples (1). Real wrong answers are nearer misses
    than the examples are, so it is tuned on people's labels."""
    given: Inputs = field(default_factory=dict)
    """Values for the placeholders that the judgement has none for."""


class Example(NamedTuple):
    given: Inputs
    written: str


@dataclass(frozen=True)
class Draft:
    """drafts/NAME.yaml: a request to a small local model for plain text, taught by examples."""

    instructions: str
    template: str
    examples: Sequence[Example]
    max_tokens: int
    stop: str | None = None
