"""Trivial rules, which label an example with no model. A judge is worth its cost only if it beats them."""

from collections.abc import Callable
from typing import NamedTuple

from pytest_llmeval.core.text import trigrams, words_only
from pytest_llmeval.model.calls import Inputs

_LONGEST_SPACED_WORD = 15
"""Text with more characters than this for each space is taken for a script that has none, such as Thai."""


class TrivialRule(NamedTuple):
    name: str
    label: Callable[[Inputs], str]


def _longer_answer(inputs: Inputs) -> str:
    return "A" if len(inputs["answer_a"]) >= len(inputs["answer_b"]) else "B"


def _string_match(inputs: Inputs) -> str:
    answer = words_only(inputs["answer"])
    for alternative in inputs.get("reference", "").split("/"):
        words = words_only(alternative)
        if words and words in answer:
            return "correct"
    return "incorrect"


LONGER_ANSWER = TrivialRule("the longer answer", _longer_answer)
STRING_MATCH = TrivialRule("string match", _string_match)


def always(label: str) -> TrivialRule:
    return TrivialRule(f"always {label}", lambda inputs: label)


def claim_overlap(share: float) -> TrivialRule:
    def label(inputs: Inputs) -> str:
        return "supported" if _overlaps(inputs["claim"], inputs["evidence"], share) else "not_supported"

    return TrivialRule(f"word overlap of {share:.0%}", label)


def answer_overlap(share: float) -> TrivialRule:
    def label(inputs: Inputs) -> str:
        return "faithful" if _overlaps(inputs["answer"], inputs["context"], share) else "hallucinated"

    return TrivialRule(f"word overlap of {share:.0%}", label)


def _overlaps(claim: str, evidence: str, share: float) -> bool:
    """Whether the evidence has this share of the claim's wording."""
    has_spaces = claim.count(" ") * _LONGEST_SPACED_WORD > len(claim)
    pieces = _words if has_spaces else trigrams
    claimed = pieces(claim)
    return len(claimed & pieces(evidence)) >= share * len(claimed)


def _words(text: str) -> set[str]:
    return set(words_only(text).split())
