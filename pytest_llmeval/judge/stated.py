"""Finds the results that a judge's reply states as its own, and leaves out what it only thought or quoted."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from pytest_llmeval.core.errors import Unreadable
from pytest_llmeval.core.reasoning import Reasoning
from pytest_llmeval.core.text import normalize, words_only
from pytest_llmeval.judge.grades import read_label
from pytest_llmeval.model.calls import Json, Reply

_CODE_FENCE = re.compile(r"\A```\w*\s*(.*?)\s*```\Z", re.DOTALL)
_OBJECT_START = re.compile(r'\{\s*"')
_MOST_OBJECTS = 200


class _Object(NamedTuple):
    """A JSON object, and where it stands in the reply."""

    start: int
    end: int
    fields: Json


class _Statement(NamedTuple):
    """A result, and the words that gave it."""

    words: str
    fields: Json


def stated_results(
    reply: Reply, field: str, labels: Sequence[str], judged: Iterable[str], reasoning: Reasoning
) -> list[Json]:
    """At least one mapping that has `field`. Raises Unreadable if there is none."""
    text = _CODE_FENCE.sub(r"\1", reply.text.strip().lstrip("\ufeff"))
    objects = _objects(text)
    if len(objects) == 1 and _is_whole_reply(objects[0], text) and field in objects[0].fields:
        return [objects[0].fields]
    if reply.finish == "length":
        raise Unreadable("it was cut off by the token cap; raise the judge's `max_tokens`")

    material = " ".join(judged)
    prose = _blanked(text, objects)
    begin = _end_of_reasoning(prose, material, reasoning)
    statements = []
    for found in objects:
        if found.start >= begin and field in found.fields:
            statements.append(_Statement(text[found.start : found.end], found.fields))
    if field in ("verdict", "rating"):
        statements += _stated_in_prose(prose[begin:], field, labels)
    results = _without_quotations(statements, text[begin:], material)
    if not results:
        raise Unreadable(f"it has no {field} of its own")
    return results


def _is_whole_reply(found: _Object, text: str) -> bool:
    return found.start == 0 and found.end == len(text)


def _without_conflicts(pairs: list[tuple[str, Any]]) -> Json:
    fields: Json = {}
    for key, value in pairs:
        first = fields.setdefault(key.strip().lower(), value)
        if first is not value and first != value:  # NaN is unequal even to itself
            raise Unreadable(f"it gives '{key}' twice")
    return fields


_decoder = json.JSONDecoder(object_pairs_hook=_without_conflicts, strict=False)


def _objects(text: str) -> list[_Object]:
    objects: list[_Object] = []
    position = 0
    for _ in range(_MOST_OBJECTS):
        opening = _OBJECT_START.search(text, position)
        if not opening:
            return objects
        try:
            fields, position = _decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            position = opening.end()
        else:
            objects.append(_Object(opening.start(), position, fields))
    raise Unreadable("it is a heap of JSON objects")


def _blanked(text: str, objects: list[_Object]) -> str:
    """With line breaks in place of the objects, so that the rest keeps its positions."""
    characters = list(text)
    for found in objects:
        characters[found.start : found.end] = "\n" * (found.end - found.start)
    return "".join(characters)


def _end_of_reasoning(prose: str, material: str, reasoning: Reasoning) -> int:
    tags = list(reasoning.tag.finditer(prose))
    if not tags:
        return 0
    first = tags[0]
    opens_the_reply = first["start"] and prose.lstrip().startswith(first[0])
    if first[0] in material and not opens_the_reply:
        return 0  # the judged text has the tag, so this one may be a quotation
    last = tags[-1]
    if last["start"]:
        raise Unreadable("its reasoning never ends")
    return last.end()


def _stated_in_prose(prose: str, field: str, labels: Sequence[str]) -> list[_Statement]:
    """A line such as `Verdict: correct`, or a reply that is only the label or the rating."""
    lines = [line for line in map(normalize, prose.splitlines()) if line]
    reason = " ".join(lines)
    statements = []
    for line in lines:
        found = re.search(rf"(?:^[\s*#-]*|[.!] )(?:final )?{field}\**\s*[:=]\s*(.+)$", line, re.IGNORECASE)
        if found:
            statements.append(_Statement(found[0].lstrip(".! "), {"reason": reason, field: found[1]}))
    if len(lines) == 1:
        [line] = lines
        if read_label(line, labels) or re.fullmatch(r"[\d.]+", line):
            statements.append(_Statement(line, {"reason": "", field: line}))
    return statements


def _without_quotations(statements: list[_Statement], said: str, material: str) -> list[Json]:
    """A statement that is all that the judge said is its own, even if the judged text has the same words."""
    said = _squeezed(said)
    material = _squeezed(material)
    results = []
    for statement in statements:
        if _squeezed(statement.words) == said or not _is_quoted(statement, material):
            results.append(statement.fields)
    return results


def _is_quoted(statement: _Statement, material: str) -> bool:
    """Whole, in part or respelled. Only a reason of the judge's own shows that it is not."""
    if not statement.words.startswith("{"):
        return _squeezed(statement.words) in material
    for name, value in statement.fields.items():
        if value != "" and _squeezed(f"{name}{value}") not in material:
            return False
    return True


def _squeezed(text: str) -> str:
    return words_only(text).replace(" ", "")
