"""What can be asked of a judge, and what it rules."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pytest_llmeval.judge import editions
from pytest_llmeval.judge.editions import Edition
from pytest_llmeval.model.calls import Json

Field = Literal["verdict", "rating", "facts", "fact", "query", "message", "wording"]


@dataclass(frozen=True)
class Ruling:
    value: Any
    """The label, the rating or the text that was asked for."""
    reason: str = ""
    details: dict[str, float | bool] = field(default_factory=dict)
    """Sub-ratings and flags, where the judge gave them."""
    votes: tuple[str | float | None, ...] = ()
    """Each panel member's value, or None for one that failed. Empty for a single judge."""
    was_stored_whole: bool = False
    """A local judge's verdict that was found in the cache as it stands, and not worked out by today's method."""
    served: dict[str, str] = field(default_factory=dict)
    """The version that each judge said it was."""
    is_sure: bool = True
    """A cascade hands on what its cheap judge is not sure of."""
    was_handed_on: bool | None = None
    """None outside a cascade."""

    def evidence(self, judgement: "Judgement") -> Json:
        evidence = {"judgement": judgement.name, judgement.field: self.value, "reason": self.reason, **self.details}
        if self.votes:
            evidence["votes"] = list(self.votes)
        if self.was_handed_on is not None:
            evidence["handed_on"] = self.was_handed_on
        return evidence


@dataclass(frozen=True)
class BuiltIn:
    """Stands for the text of instructions/NAME.txt, in whichever edition the judge is seated with."""

    name: str

    def __str__(self) -> str:
        return editions.load(editions.FIRST).instructions(self.name)


@dataclass(frozen=True)
class Judgement:
    name: str
    """The key under which `judge_prompts` replaces the instructions."""
    instructions: str | BuiltIn
    inputs: tuple[str, ...]
    labels: tuple[str, ...] = ()
    field: Field = "verdict"
    role: str = ""
    """The key under which `judge` names a model for it. The name, unless set."""
    sub_ratings: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    """Booleans that qualify the verdict."""
    undecided: str | None = None
    """The label of a panel in which all voted and no majority formed."""
    nli_inputs: tuple[str, ...] = ()
    """Parts of its inputs that an NLI judge needs by themselves. No other judge is given them."""
    notes: tuple[str, ...] = ()
    """The edition's instructions that may be sent among its inputs, for the judge's version."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "role", self.role or self.name)

    @property
    def is_grade(self) -> bool:
        """Whether it asks for a label or a rating, which can be voted on. The others ask for text."""
        return self.field in ("verdict", "rating")

    def instructions_in(self, edition: Edition) -> str:
        if isinstance(self.instructions, BuiltIn):
            return edition.instructions(self.instructions.name)
        return self.instructions
