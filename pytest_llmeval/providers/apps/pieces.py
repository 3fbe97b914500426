"""Joins the pieces of a streamed answer."""

from itertools import pairwise
from typing import Literal, NamedTuple

from pytest_llmeval.core.errors import CallError

_LONGEST_COINCIDENCE = 12


class Piece(NamedTuple):
    """A part of the answer's text."""

    text: str
    seconds: float | None
    may_sum_up: bool = False


def joined(pieces: list[Piece], mode: Literal["add", "replace"] | None, remedy: str) -> str:
    """Pieces add up, unless the settings say that each replaces the last, or the stream's last event sums them up."""
    said = [piece for piece in pieces if piece.text not in ("", "[DONE]")]
    texts = [piece.text for piece in said]
    if mode == "add" or len(texts) < 2:
        return "".join(texts)
    repeats_the_rest = texts[-1] == "".join(texts[:-1])
    if mode == "replace" or (repeats_the_rest and said[-1].may_sum_up):
        return texts[-1]
    is_growing = all(later.startswith(earlier) for earlier, later in pairwise(texts)) and len(set(texts)) > 1
    is_no_coincidence = len(texts[-1]) > _LONGEST_COINCIDENCE or len(texts[-1].split()) > 1
    if (is_growing or repeats_the_rest) and is_no_coincidence:
        raise CallError(
            f"the stream's last piece repeats what came before, and no event says whether it replaces that. {remedy}"
        )
    return "".join(texts)
