"""An arena's keys and its case."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.fields import Text
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.judge.prompts.battles import DEFAULT_CRITERIA
from pytest_llmeval.kinds.case import REFERENCE_NAMES, Case, OwnChecks
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.model.elo import Scale
from pytest_llmeval.model.strict import OneOrMore, Strict

DEFAULT_BATTLES_PER_PAIR = 20


class EloSettings(Strict):
    start: float = 1000
    k: float = Field(4, gt=0)
    scale: float = Field(400, gt=0)


class ArenaConfig(SuiteConfig):
    battles_per_pair: int | None = Field(None, ge=1, description="The target of decisive battles; 20 unless set.")
    matchmaking: Literal["round_robin", "all_questions", "baseline", "random", "adaptive"] = "round_robin"
    baseline: str | None = Field(None, description="The model that everyone meets; the first unless set.")
    budget: int | None = Field(None, ge=1, description="Battles in all, for `random` and `adaptive`.")
    max_rematches: int = Field(4, ge=0, description="How often a tie is followed by another battle.")
    seats: Literal["both", "one"] = Field("both", description="Judge both seat orders, or one at random.")
    criteria: OneOrMore[str] = [DEFAULT_CRITERIA]
    challenger: str | None = Field(None, description="The model whose losses are bad.")
    log: str | None = Field(None, description="A .jsonl or .csv file in which battles persist.")
    elo: EloSettings = EloSettings()
    rounds: int = Field(1000, ge=10, le=100_000, description="Resamples behind the intervals.")

    @property
    def scale(self) -> Scale:
        return Scale(**self.elo.model_dump())

    @property
    def can_be_sharded(self) -> bool:
        return not self.log

    @property
    def replays_ties(self) -> bool:
        """Its target counts only decisive battles."""
        return self.matchmaking in ("round_robin", "baseline")

    @model_validator(mode="after")
    def _keys_fit_matchmaking(self) -> Self:
        if self.budget is not None and self.matchmaking not in ("random", "adaptive"):
            raise ValueError("`budget` goes with `matchmaking: random` or `adaptive`. Use `battles_per_pair` here")
        if self.baseline is not None and self.matchmaking != "baseline":
            raise ValueError("`baseline` goes with `matchmaking: baseline`. Add that, or remove it")
        if self.repeats > 1:
            raise ValueError("a pair meets once on a question, so `repeats` does not apply. Raise `battles_per_pair`")
        return self


class ArenaCase(Case):
    extra_columns: ClassVar[dict[str, tuple[str, ...]]] = {"later_turns": ()}
    synonyms: ClassVar[dict[str, tuple[str, ...]]] = {**Case.synonyms, "reference": REFERENCE_NAMES}
    group_fields = ("category",)

    category: Text = ""
    reference: Text = ""

    def own_checks(self, shared: Sequence[Any], place: Place) -> OwnChecks:
        if shared or self.loaded_row.extras.get("checks"):
            raise ConfigError(f"{place}: a battle has two answers, so an arena takes no `checks`. Remove them.")
        return OwnChecks()
