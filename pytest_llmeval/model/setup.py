"""What a suite was run with, so that a report can say what has changed since its baseline."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple


class Aspect(Enum):
    PROMPT = auto()
    MODEL = auto()
    SYSTEM_PROMPT = auto()
    VERSION = auto()
    FILES = auto()
    SETTINGS = auto()
    JUDGE = auto()
    JUDGING = auto()

    @property
    def is_prompt(self) -> bool:
        return self in (Aspect.PROMPT, Aspect.SYSTEM_PROMPT)

    @property
    def is_hashed(self) -> bool:
        """It can only be told to have changed. Settings are kept this way, since they may hold addresses."""
        return self in (Aspect.FILES, Aspect.SETTINGS, Aspect.JUDGING)


class Part(NamedTuple):
    aspect: Aspect
    name: str = ""
    """Of the prompt or the model."""


Setup = dict[Part, str]


@dataclass(frozen=True)
class Recorded:
    """When a baseline was made, and with what."""

    date: str | None = None
    commit: str | None = None
    setup: Setup = field(default_factory=dict)
    edition: int | None = None
    """Of the judge prompts. None means the first."""


def changed_parts(before: Setup, now: Setup) -> list[Part]:
    """Of those that both have. Another judge is always another way of judging, which is not worth saying twice."""
    changed = [part for part in now if part in before and before[part] != now[part]]
    if Part(Aspect.JUDGE) in changed:
        return [part for part in changed if part.aspect is not Aspect.JUDGING]
    return changed
