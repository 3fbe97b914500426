"""The requests that put a judgement to a judge which writes: the prompt, and the schema of the reply."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from pytest_llmeval.core.fences import fenced
from pytest_llmeval.files.template import fill, placeholders_in
from pytest_llmeval.judge.editions import Edition, ReplyFormat
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.model.calls import Inputs, Json, Message, Request

_TEXT = {"type": "string"}
_RATING = {"type": "integer", "minimum": 1, "maximum": 10}
_STAND_IN_REASON = "word " * 40
_STAND_IN_FACT = "word " * 8 + "{{key}}"
_STAND_IN_FACTS = 12


class _ReplyForm(NamedTuple):
    schema: Json
    in_words: str
    stand_in: str


def single_request(edition: Edition, judgement: Judgement, instructions: str, inputs: Inputs) -> Request:
    form = _form_of_one(edition, judgement)
    messages = _messages(edition, instructions, inputs, form.in_words)
    return Request(messages, dict(inputs), form.schema, judging=True, stand_in=form.stand_in, edition=edition.number)


@lru_cache(maxsize=256)  # it is the same for every answer
def _form_of_one(edition: Edition, judgement: Judgement) -> _ReplyForm:
    schema = _strict_object(_properties(judgement))
    return _ReplyForm(schema, _format_line(edition, schema), json.dumps(_stand_in(judgement)))


def numbered(shared: Inputs, items: Sequence[Inputs]) -> Inputs:
    """The inputs of a batch: what its items share, and then `claim 1`, `claim 2` and so on."""
    inputs = dict(shared)
    for number, item in enumerate(items, 1):
        for name, text in item.items():
            inputs[f"{name} {number}"] = text
    return inputs


def batch_request(edition: Edition, judgement: Judgement, instructions: str, inputs: Inputs, count: int) -> Request:
    """For `count` items, whose inputs are `numbered`."""
    entry = _strict_object({"id": {"type": "integer"}, **_properties(judgement)})
    schema = _strict_object({"reason": _TEXT, "verdicts": {"type": "array", "items": entry}})
    note = fill(edition.batch_note, {"count": str(count)})
    messages = _messages(edition, f"{instructions}\n\n{note}", inputs, _format_line(edition, schema))
    verdicts = [{"id": number, **_stand_in(judgement)} for number in range(1, count + 1)]
    stand_in = json.dumps({"verdicts": verdicts})
    return Request(messages, schema=schema, judging=True, stand_in=stand_in, edition=edition.number)


def bare_request(edition: Edition, judgement: Judgement, instructions: str, inputs: Inputs) -> Request:
    """For the label or the rating alone, with no reason."""
    schema = _strict_object({judgement.field: _result_schema(judgement)})
    return Request(_messages(edition, instructions, inputs, _format_line(edition, schema)))


def _messages(edition: Edition, instructions: str, inputs: Inputs, format_line: str) -> list[Message]:
    """Inputs go where the instructions place them, and the rest follow."""
    placed = {}
    for name in placeholders_in(instructions):
        block = fenced(name, inputs.get(name, ""))
        placed[name] = f"\n{block}\n"
    parts = [fill(instructions, placed)]
    for name, text in inputs.items():
        is_worth_showing = text or name == "answer"  # that an answer is empty is something to judge
        if is_worth_showing and name not in placed:
            parts.append(fenced(name, text))
    parts.append(format_line)
    return [{"role": "system", "content": edition.system}, {"role": "user", "content": "\n\n".join(parts)}]


def _format_line(edition: Edition, schema: Json) -> str:
    """The format is spelled out for servers that ignore the schema."""
    words = edition.reply_format
    return fill(words.line, {"form": _in_words(schema, words)})


def _in_words(schema: Json, words: ReplyFormat) -> str:
    if "properties" in schema:
        members = [f'"{name}": {_in_words(member, words)}' for name, member in schema["properties"].items()]
        return "{" + ", ".join(members) + "}"
    if "items" in schema:
        return f"[{_in_words(schema['items'], words)}, ...]"
    if "enum" in schema:
        return fill(words.choice, {"labels": ", ".join(map(json.dumps, schema["enum"]))})
    if "maximum" in schema:
        return fill(words.scale, {"lowest": str(schema["minimum"]), "highest": str(schema["maximum"])})
    return fill(words.other, {"type": schema["type"]})


def _strict_object(properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _properties(judgement: Judgement) -> Json:
    """The reason comes first, so that the model reasons before it decides."""
    properties: Json = {"reason": _TEXT, judgement.field: _result_schema(judgement)}
    for name in judgement.sub_ratings:
        properties[name] = _RATING
    for name in judgement.flags:
        properties[name] = {"type": "boolean"}
    return properties


def _result_schema(judgement: Judgement) -> Json:
    if judgement.field == "verdict":
        return {"type": "string", "enum": list(judgement.labels)}
    if judgement.field == "rating":
        return _RATING
    if judgement.field == "facts":
        return {"type": "array", "items": _TEXT}
    return _TEXT


def _stand_in(judgement: Judgement) -> Json:
    """The reply that a dry run assumes."""
    value: object = "word word {{key}}"
    if judgement.field == "verdict":
        value = judgement.labels[0] if judgement.labels else ""
    elif judgement.field == "rating":
        value = 5
    elif judgement.field == "facts":
        value = [f"{_STAND_IN_FACT} {number}" for number in range(_STAND_IN_FACTS)]
    return {"reason": _STAND_IN_REASON, judgement.field: value}
