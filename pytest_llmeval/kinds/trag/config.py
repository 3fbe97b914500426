"""A TRAG suite's keys."""

import re
from typing import Any

from pydantic import Field, PositiveInt

from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.kinds.trag.case import Constraints
from pytest_llmeval.kinds.trag.prompts import OWN_FIELDS, OwnPrompt, read_prompts
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.strict import OneOrMore

_AT_CUTOFF = re.compile(r"(?:recall|precision|ndcg)_at_([1-9]\d*)")


class TragConfig(SuiteConfig):
    prompts: OneOrMore[str | OwnPrompt] | None = Field(None, description="`strict`, `helpful`, or your own.")
    rating: bool = Field(True, description="Also ask the judge for a rating from 1 to 10.")
    constraints: Constraints = Constraints()
    answerable: bool | None = Field(None, description="For cases that have no reference, and do not say.")
    measure: OneOrMore[str] = Field([], description="Metrics that cost judge calls, and that no rule names.")
    k: OneOrMore[PositiveInt] = Field([5], min_length=1, description="The cutoffs of the retrieval metrics.")
    qrels: OneOrMore[str] = Field([], description="TREC or BEIR files that give the cases' relevant ids.")
    min_grade: float = Field(1, gt=0, description="The grade from which a passage is relevant.")

    @property
    def asked_for(self) -> set[str]:
        """The metrics that `measure` or a rule names."""
        return {*self.measure, *(self.gate or ())}

    @property
    def cutoffs(self) -> list[int]:
        """Those of `k`, and those in the names of the metrics that are asked for."""
        cutoffs = set(self.k)
        for name in self.asked_for:
            if named := _AT_CUTOFF.fullmatch(name):
                cutoffs.add(int(named[1]))
        return sorted(cutoffs)

    def prompts_in_full(self, place: Place) -> list[Json]:
        return [prompt.as_written() for prompt in read_prompts(self.prompts or (), place)]

    def columns_in_prompts(self, place: Place) -> set[str]:
        columns: set[str] = set()
        for prompt in read_prompts(self.prompts or (), place):
            columns.update(prompt.columns - OWN_FIELDS)
        return columns

    def renamed_prompts(self) -> dict[str, str]:
        renamed = {}
        for entry in self.prompts or ():
            if isinstance(entry, OwnPrompt) and entry.was:
                renamed[entry.was] = entry.name
        return renamed

    def optional_judging(self) -> dict[str, Any]:
        is_wanted = "rating" in self.model_fields_set or any("rating" in metric for metric in self.gate or ())
        return {} if is_wanted else {"rating": False}
