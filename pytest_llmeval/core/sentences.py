"""Splits prose and Markdown into sentences, each with its place in the text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from pytest_llmeval.core.text import is_letter, is_thai

_MARKER = re.compile(r"\s*(?:>\s*)*(?:#{1,6}\s+|[-*+•]\s+|\d{1,3}[.)]\s+)?")
_TABLE_RULE = re.compile(r"\s*\|?(\s*:?-+:?\s*\|)+\s*(:?-+:?\s*)?")
_EMPHASIS = re.compile(r"\*\*|__|`")
_SHORTEST_THAI_SENTENCE = 300
# A space between Thai words can end a sentence; one after an abbreviation (พ.ศ.) or beside a number does not.
_THAI_BREAK = re.compile(r"(?<=[ก-ฮะ-ๅ็-์]) +(?=[ก-ฮเ-ไ])")
_SLASH = re.compile(r"(?<!\d)/|/(?!\d)")


@dataclass(frozen=True)
class Sentence:
    text: str
    start: int
    end: int


def split_sentences(text: str) -> list[Sentence]:
    """A row of a table is one sentence, which names each cell's column."""
    sentences: list[Sentence] = []
    lines = list(re.finditer(r"[^\n]+", text))
    header: list[str] = []
    for line, following in zip_longest(lines, lines[1:]):
        content = line[0]
        if "|" not in content:
            header = []
        elif following and _TABLE_RULE.fullmatch(following[0]):
            header = _cells(content)
            continue
        if content.lstrip().startswith("```") or not _has_letters(content):
            continue
        if header:
            sentences.append(Sentence(_row_in_words(content, header), line.start(), line.end()))
        else:
            sentences += _sentences_in_line(text, line.start() + _marker_length(content), line.end())
    return sentences


def _has_letters(text: str) -> bool:
    return any(map(is_letter, text))


def _marker_length(line: str) -> int:
    """Of what makes it a quotation, a heading or an item of a list."""
    marker = _MARKER.match(line)
    return marker.end() if marker else 0


def _cells(row: str) -> list[str]:
    return [_EMPHASIS.sub("", cell).strip() for cell in row.strip().strip("|").split("|")]


def _row_in_words(row: str, header: list[str]) -> str:
    parts = []
    for name, cell in zip_longest(header, _cells(row), fillvalue=""):
        if cell:
            parts.append(f"{name}: {cell}".lstrip(": "))
    return "; ".join(parts)


def _sentences_in_line(text: str, start: int, end: int) -> Iterator[Sentence]:
    line = text[start:end]
    breaks = _thai_breaks(line) if any(map(is_thai, line)) else _english_breaks(line)
    for first, last in pairwise([0, *breaks, len(line)]):
        piece = line[first:last]
        if _has_letters(piece):
            piece_start = start + first
            yield Sentence(_EMPHASIS.sub("", piece).strip(), piece_start, piece_start + len(piece.rstrip()))


def _thai_breaks(line: str) -> Iterator[int]:
    last = 0
    for space in _THAI_BREAK.finditer(line):
        if space.end() - last > _SHORTEST_THAI_SENTENCE:
            last = space.end()
            yield last


def _english_breaks(line: str) -> Iterator[int]:
    """Only positions are taken from the splitter, so no text can be lost in it."""
    import pysbd

    position = 0
    for segment in pysbd.Segmenter(language="en", clean=False).segment(line):
        sentence = segment.strip()
        start = line.find(sentence, position)
        if start < 0:
            continue
        if position:
            yield start
        position = start + len(sentence)


def split_alternatives(reference: str) -> list[str]:
    """`JFK/Kennedy/John Kennedy` is three. A lone slash without spaces, or one between digits, is part of the text."""
    alternatives = [part.strip() for part in _SLASH.split(reference) if part.strip()]
    fewest = 2 if " / " in reference else 3
    return alternatives if len(alternatives) >= fewest else [reference]
