"""Fits text of any length to a model that reads a paragraph at a time. Every sentence is a candidate."""

import re
import textwrap
from collections.abc import Callable, Sequence
from functools import lru_cache

from pytest_llmeval.core.sentences import split_sentences
from pytest_llmeval.core.text import trigrams, words_only

LONGEST_STATEMENT = 400
# Some models are sent a whole page as one line, on which the sentence splitter takes minutes.
_LONG_LINE = re.compile(r"([^\n]{2000}[^\n]*?[.!?]) ")


@lru_cache(maxsize=256)
def statements(text: str) -> tuple[str, ...]:
    """Its sentences, with a longer one than the model can take in several parts."""
    lines = _LONG_LINE.sub("\\1\n", text)
    sentences = [sentence.text for sentence in split_sentences(lines)] or [text.strip()]
    parts = []
    for sentence in sentences:
        parts += textwrap.wrap(sentence, LONGEST_STATEMENT, break_on_hyphens=False)
    return tuple(parts)


def chunks(parts: Sequence[str], characters: int) -> list[str]:
    """All the parts, in order. Neighbouring chunks share one, so that none loses the sentence before it."""
    finished = []
    chunk: list[str] = []
    for part in parts:
        if chunk and _length(chunk) + len(part) > characters:
            finished.append(" ".join(chunk))
            chunk = [chunk[-1]] if len(chunk) > 1 else []
        chunk.append(part)
    finished.append(" ".join(chunk))
    return finished


def most_worth(parts: Sequence[str], worth: Callable[[str], float], characters: int) -> str:
    """The parts that are worth most and fit together, in their own order."""
    distinct = list(dict.fromkeys(parts))
    kept: set[str] = set()
    size = 0
    for part in sorted(distinct, key=worth, reverse=True):
        if not kept or size + len(part) <= characters:
            kept.add(part)
            size += len(part)
    return " ".join(part for part in distinct if part in kept)


def covering(parts: Sequence[str], claim: str, most: int, characters: int) -> str:
    """A few parts that between them hold most of the claim's wording, in their own order."""
    wanted = trigrams(words_only(claim))
    held = {part: wanted & trigrams(words_only(part)) for part in parts}
    missing = set(wanted)

    def worth(part: str) -> float:
        """Mostly by what it would add."""
        return len(held[part] & missing) + len(held[part]) / 4

    candidates = list(held)
    kept: list[str] = []
    while candidates and len(kept) < most:
        best = max(candidates, key=worth)
        fits = _length(kept) + len(best) <= characters
        if kept and not (held[best] and fits):
            break
        candidates.remove(best)
        kept.append(best)
        missing.difference_update(held[best])
    return " ".join(part for part in held if part in kept)


def _length(parts: Sequence[str]) -> int:
    return sum(map(len, parts))
