"""The one parser of judges' replies. It never repairs, clamps or guesses: what is unclear is unreadable."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from pytest_llmeval.core.errors import Unreadable
from pytest_llmeval.core.reasoning import Reasoning
from pytest_llmeval.core.text import encodable, fold, normalize, shorten, words_only
from pytest_llmeval.judge.judgement import Judgement, Ruling
from pytest_llmeval.model.calls import Json, Reply

_THAI_LABELS = {"ถูกต้อง": "correct", "ไม่ถูกต้อง": "incorrect", "ผ่าน": "pass", "ไม่ผ่าน": "fail", "เสมอ": "tie"}
_DECORATION = " \t\"'`*[]()."
_CODE_FENCE = re.compile(r"\A```\w*\s*(.*?)\s*```\Z", re.DOTALL)
_OBJECT_START = re.compile(r'\{\s*"')
_MOST_OBJECTS = 200
_USUAL = Reasoning()


def _without_conflicts(pairs: list[tuple[str, Any]]) -> Json:
    fields: Json = {}
    for key, value in pairs:
        if fields.setdefault(key.strip().lower(), value) is not value and fields[key.strip().lower()] != value:
            raise Unreadable(f"it gives '{key}' twice")
    return fields


_decoder = json.JSONDecoder(object_pairs_hook=_without_conflicts, strict=False)


def read_verdict(reply: Reply, judgement: Judgement, judged: Iterable[str], tags: Reasoning = _USUAL) -> Ruling:
    try:
        verdicts = [
            _verdict(fields, judgement) for fields in _candidates(reply, judgement.field, judgement, judged, tags)
        ]
        if any(verdict.value != verdicts[0].value for verdict in verdicts):
            raise Unreadable("it gives more than one result")
    except Unreadable as problem:
        raise _unreadable(reply, problem) from None
    return verdicts[0]


def read_verdicts(
    reply: Reply, judgement: Judgement, count: int, judged: Iterable[str], tags: Reasoning
) -> list[Ruling]:
    """A batch is read whole or not at all: one slip in the numbering puts every verdict in doubt."""
    try:
        candidates = _candidates(reply, "verdicts", None, judged, tags)
        entries = candidates[0]["verdicts"]
        if len(candidates) > 1 or not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
            raise Unreadable("it is not one list of verdicts")
        by_number = {str(entry.get("id")): entry for entry in entries}
        numbers = [str(number) for number in range(1, count + 1)]
        if len(entries) != count or by_number.keys() != set(numbers):
            raise Unreadable(f"it does not give one verdict for each of {count} items")
        return [_verdict(by_number[number], judgement) for number in numbers]
    except Unreadable as problem:
        raise _unreadable(reply, problem) from None


def _unreadable(reply: Reply, problem: Unreadable) -> Unreadable:
    return Unreadable(f"the judge's reply is unreadable: {problem}. It said: {shorten(reply.text, 300) or '(nothing)'}")


def _candidates(
    reply: Reply, field: str, judgement: Judgement | None, judged: Iterable[str], reasoning: Reasoning
) -> list[Json]:
    """Everything in the reply that states a result, less what the judge only thought or quoted."""
    text = _CODE_FENCE.sub(r"\1", reply.text.strip().lstrip("\ufeff"))
    objects = list(_objects(text))
    if len(objects) == 1 and objects[0][:2] == (0, len(text)) and field in objects[0][2]:
        return [objects[0][2]]
    if reply.finish == "length":
        raise Unreadable("it was cut off by the token cap; raise the judge's `max_tokens`")
    prose = list(text)
    for start, end, _ in objects:
        prose[start:end] = "\n" * (end - start)
    outside = "".join(prose)
    material = " ".join(judged)
    tags = list(reasoning.tag.finditer(outside))
    if tags and tags[0][0] in material and not (tags[0]["start"] and outside.lstrip().startswith(tags[0][0])):
        tags = []  # the judged text has the tag, so this one may be a quotation
    if tags and tags[-1]["start"]:
        raise Unreadable("its reasoning never ends")
    begin = tags[-1].end() if tags else 0
    stated = [(text[start:end], fields) for start, end, fields in objects if start >= begin and field in fields]
    if judgement and field in ("verdict", "rating"):
        stated += _stated_in_prose(outside[begin:], field, judgement)
    whole, material = _squeezed(text[begin:]), _squeezed(material)
    own = [fields for words, fields in stated if _squeezed(words) == whole or not _is_quoted(words, fields, material)]
    if not own:
        raise Unreadable(f"it has no {field} of its own")
    return own


def _objects(text: str) -> Iterator[tuple[int, int, Json]]:
    position = 0
    for _ in range(_MOST_OBJECTS):
        if not (match := _OBJECT_START.search(text, position)):
            return
        try:
            fields, position = _decoder.raw_decode(text, match.start())
        except (ValueError, RecursionError):
            position = match.end()
        else:
            yield match.start(), position, fields
    raise Unreadable("it is a heap of JSON objects")


def _stated_in_prose(prose: str, field: str, judgement: Judgement) -> Iterator[tuple[str, Json]]:
    """A line such as `Verdict: correct`, or a reply that is only the label."""
    lines = [line for line in map(normalize, prose.splitlines()) if line]
    reason = " ".join(lines)
    for line in lines:
        if match := re.search(rf"(?:^[\s*#-]*|[.!] )(?:final )?{field}\**\s*[:=]\s*(.+)$", line, re.IGNORECASE):
            yield match[0].lstrip(".! "), {"reason": reason, field: match[1]}
    if len(lines) == 1 and (_label(reason, judgement) or re.fullmatch(r"[\d.]+", reason)):
        yield reason, {"reason": "", field: reason}


def _is_quoted(words: str, fields: Json, material: str) -> bool:
    """Whole, in part or respelled. Only a reason of the judge's own shows that it is not."""
    said = [f"{name}{value}" for name, value in fields.items() if value != ""] if words.startswith("{") else [words]
    return all(_squeezed(each) in material for each in said)


def _squeezed(text: str) -> str:
    return words_only(text).replace(" ", "")


def _verdict(fields: Json, judgement: Judgement) -> Ruling:
    value = fields.get(judgement.field)
    if judgement.field == "verdict":
        if (label := _label(value, judgement)) is None:
            raise Unreadable(f"{shorten(repr(value), 40)} is not one of {', '.join(judgement.labels)}")
        value = label
    elif judgement.field == "rating":
        value = _rating(value)
    elif judgement.field == "facts":
        if not isinstance(value, list) or not all(isinstance(fact, str) for fact in value):
            raise Unreadable("`facts` is not a list of strings")
        value = [encodable(fact.strip()) for fact in value if fact.strip()]
    elif isinstance(value, str) and value.strip():
        value = encodable(value.strip())
    else:
        raise Unreadable(f"`{judgement.field}` is not text")
    details: Json = {name: _rating(fields[name]) for name in judgement.sub_ratings if fields.get(name) is not None}
    details |= {name: fields[name] for name in judgement.flags if isinstance(fields.get(name), bool)}
    return Ruling(value, encodable(str(fields.get("reason") or "")), details)


def _label(value: Any, judgement: Judgement) -> str | None:
    if not isinstance(value, str):
        return None
    word = re.sub(r"[ -]", "_", fold(value).strip(_DECORATION))
    word = _THAI_LABELS.get(word, word)
    return next((label for label in judgement.labels if label.lower() == word), None)


def _rating(value: Any) -> float:
    if isinstance(value, str) and (
        match := re.fullmatch(r"(\d+(?:\.\d+)?)(?: ?/ ?10)?", value.lstrip(' "*[').rstrip(_DECORATION))
    ):
        value = float(match[1])
    if isinstance(value, bool) or not isinstance(value, int | float) or not 1 <= value <= 10:
        raise Unreadable(f"{shorten(repr(value), 40)} is not a rating from 1 to 10")
    return float(value)
