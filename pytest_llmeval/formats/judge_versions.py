"""Keeps the judge's version that release 0.1.0 wrote into baselines and audits, for as long as it is the same judge.

That release hashed only a judgement's own words. Now the whole rendered request is hashed, with its reader's number.
While those are what was released, the judgement goes into the version as it did then, and nothing is judged again.
"""

from collections.abc import Sequence
from dataclasses import dataclass

# These record what was released, so none is ever added or changed.
_NO_PROMPT = "9365115912962845"
_FRAME = "961d576e45ed7c8d"
_NOTES = ("f48dffc3f4a214e9",)
_PROMPTS = {
    "abstention": "8c4efac2fb3b37ab",
    "answerable": "c56a64704398dfd2",
    "battle": "8b3a350b07b64cac",
    "check_unanswerable": "c22abb7366c22ebf",
    "draft_answerable": "9e7aab5e36eb84ed",
    "draft_concept": "a29fd1c242dc666a",
    "draft_object": "b18baadd75a608f6",
    "draft_reference": "787ed1ff3948ed4d",
    "draft_unanswerable": "41c6742afea4ba92",
    "extract": "c49de2980fe36ed7",
    "faithful": "32e7fededd953dc5",
    "query": "04fc129353f37a03",
    "rating": "87205c8b9b587e48",
    "relevance": "f187f6025fd868b6",
    "revise": "c0d6d053c5ae497b",
    "rubric": "5930f2cfdbec06c9",
    "snapshot": "a22b4f03387e8ea9",
    "split": "d11b79ccdfc7b99b",
    "support": "32e7fededd953dc5",
    "unanswerable": "71e1e3a2d69d8b11",
    "user": "5c175d24abc19cf7",
}
_RELEASED = frozenset({_NO_PROMPT, *_PROMPTS.values()})


@dataclass(frozen=True)
class Asking:
    """How one judge is asked for one judgement."""

    rendered: str
    """The hash of a rendered request and its reader's number."""
    instructions: str
    frame: str | None = None
    """For instructions that a user wrote, which no table can hold: the same hash, of all that is put around them."""


def part_of_version(panel: Sequence[Asking], own_prompt: str | None) -> object:
    """What the asking of one judgement adds to the version. `own_prompt` is from `judge_prompts`."""
    if not all(_is_as_released(asking) for asking in panel):
        return [asking.rendered for asking in panel]
    if own_prompt:
        return own_prompt
    return [asking.instructions for asking in panel]


def reworded_notes(hashes: Sequence[str]) -> list[str]:
    """That release left notes out of the version, so one is in it only once its words have changed."""
    return [each for each in hashes if each not in _NOTES]


def _is_as_released(asking: Asking) -> bool:
    return asking.rendered in _RELEASED or asking.frame == _FRAME
