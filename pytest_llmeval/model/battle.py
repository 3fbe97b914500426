"""A battle between two models' answers, and the tournament that rates them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_llmeval.core.text import digest, normalize
from pytest_llmeval.model.elo import Scale

SCORES = {"model_a": 1.0, "model_b": 0.0, "tie": 0.5, "both_bad": 0.5}
"""What each outcome earns the first model."""


class Battle(NamedTuple):
    model_a: str
    model_b: str
    winner: str
    """A key of SCORES, or "invalid"."""
    question: str | None = None
    """A hash of its text."""
    category: str = ""
    length_a: int | None = None
    length_b: int | None = None
    system_a: str = ""
    system_b: str = ""
    """A hash of what each label stood for. Only a log has these, and not an imported one."""

    @property
    def is_valid(self) -> bool:
        return self.winner in SCORES

    @property
    def is_decisive(self) -> bool:
        return self.winner in ("model_a", "model_b")

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.model_a, self.model_b))

    @property
    def systems(self) -> dict[str, str]:
        return {self.model_a: self.system_a, self.model_b: self.system_b}

    @property
    def meeting(self) -> tuple[frozenset[tuple[str, str]], str | None]:
        return frozenset(self.systems.items()), self.question

    def score_of(self, model: str) -> float:
        return SCORES[self.winner] if model == self.model_a else 1 - SCORES[self.winner]


def question_key(text: str) -> str:
    return digest(normalize(text), length=12)


@dataclass(frozen=True, slots=True)
class Bout:
    """A battle as one item played it. An item plays again after a tie, and stops at an invalid one."""

    battle: Battle
    case: str = ""
    question: str = ""
    seats: tuple[str, ...] = ()
    """What the judge picked, such as "A" or "tie", in each seat order that it was shown."""
    is_unseated: bool = False
    """The judge scored each answer alone, so it had no seat to favour."""


@dataclass(frozen=True)
class Tournament:
    """What it takes to rate a suite's battles, besides its results."""

    logged: Sequence[Battle] = ()
    """Those of earlier runs."""
    scale: Scale = field(default_factory=Scale)
    rounds: int = 1000
    challenger: str | None = None
