"""The layout of a baseline's file: a record to a line. Its keys tell what it is, wherever a merge has put it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pytest_llmeval.files.disk import to_json
from pytest_llmeval.model.calls import Json

_NEXT_SECTION = re.compile(r'\], "\w+": \[')
_END = "]}"


class Contents(NamedTuple):
    heads: list[Json]
    """The format and the suite. A merge may have left more than one."""
    records: list[Json]


def lay_out(head: Json, sections: Mapping[str, Sequence[Json]]) -> str:
    """Commas have lines of their own: git merges two changes only if a line stands between them."""
    text = to_json(head).removesuffix("}")
    for name, records in sections.items():
        lines = "\n,\n".join(map(to_json, records))
        text += f', "{name}": [\n{lines}\n]'
    return text + "}\n"


def take_apart(text: str) -> Contents:
    """It keeps both sides of a merge. Raises ValueError if the text is cut short, or is damaged in another way."""
    try:
        return _line_by_line(text)
    except ValueError:  # a formatter may have laid it out anew
        whole = json.loads(text)
    records = []
    for section in whole.values():
        if isinstance(section, list):
            records += section
    return Contents([whole], records)


def _line_by_line(text: str) -> Contents:
    contents = Contents([], [])
    line = ""
    for line in _both_sides(text):
        if line.startswith('{"format"'):
            contents.heads.append(json.loads(line + _END))
        elif line != _END and not _NEXT_SECTION.fullmatch(line):
            contents.records.append(json.loads(line))
    if line != _END or not contents.heads:
        raise ValueError("it is cut short")
    return contents


def _both_sides(text: str) -> Iterator[str]:
    """Without commas, git's markers, and the common ancestor that some styles of conflict show."""
    is_ancestor = False
    for line in text.split("\n"):
        if line.startswith(("<<<<<<<", "|||||||", "=======", ">>>>>>>")):
            is_ancestor = line.startswith("|")
            continue
        bare = line.strip(", \r")
        if bare and not is_ancestor:
            yield bare
