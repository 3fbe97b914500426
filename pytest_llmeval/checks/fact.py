"""One statement of a text, and what was found out about it."""

import math
from dataclasses import dataclass, field
from typing import Literal

from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.sentences import Sentence
from pytest_llmeval.core.text import fold, trigrams
from pytest_llmeval.judge.judgement import Ruling
from pytest_llmeval.search.base import Hit

FactVerdict = Literal["supported", "not_supported", "irrelevant", "repeated", "unrated"]


@dataclass
class Fact:
    text: str
    sentence: str = ""
    """The one that states it, which lies from `start` to `end` in the whole text."""
    start: int = 0
    end: int = 0
    verdict: FactVerdict | None = None
    """None while it is still to be checked."""
    basis: Literal["contradicted", "no_evidence"] | None = None
    """Why it is not supported."""
    reason: str = ""
    queries: list[str] = field(default_factory=list)
    sources: list[Hit] = field(default_factory=list)

    @property
    def evidence(self) -> str:
        return "\n\n".join(f"{hit.title}\n{hit.text}".strip() for hit in self.sources)

    def give_up(self, failure: Unscored) -> None:
        self.verdict = "unrated"
        self.basis = None
        self.reason = str(failure)

    def rule(self, ruling: Ruling | Unscored) -> None:
        if isinstance(ruling, Unscored):
            self.give_up(ruling)
            return
        self.verdict = ruling.value
        self.reason = ruling.reason
        if self.verdict == "supported":
            self.basis = None
        elif ruling.details.get("contradicted"):
            self.basis = "contradicted"
        else:
            self.basis = "no_evidence"


def with_verdict(facts: list[Fact], verdict: FactVerdict) -> list[Fact]:
    return [fact for fact in facts if fact.verdict == verdict]


def undecided(facts: list[Fact]) -> list[Fact]:
    return [fact for fact in facts if not fact.verdict]


def locate(text: str, sentences: list[Sentence]) -> Fact:
    """The fact, placed in the sentence that is most like it."""
    of_fact = trigrams(text)

    def likeness(sentence: Sentence) -> float:
        of_sentence = trigrams(sentence.text)
        # A long sentence shares more by chance.
        return len(of_fact & of_sentence) / math.pow(len(of_sentence) + 1, 0.25)

    sentence = max(sentences, key=likeness)
    return Fact(text, sentence.text, sentence.start, sentence.end)


def mark_repeats(facts: list[Fact]) -> None:
    seen = set()
    for fact in facts:
        wording = fold(fact.text).rstrip(".!。 ")
        if wording in seen:
            fact.verdict = "repeated"
            fact.reason = "It repeats an earlier fact, and counts once."
        seen.add(wording)
