"""The one parser of judges' replies. It never repairs, clamps or guesses: what is unclear is unreadable."""

from collections.abc import Iterable
from typing import Any

from pytest_llmeval.core.errors import Unreadable
from pytest_llmeval.core.reasoning import Reasoning
from pytest_llmeval.core.text import encodable, shorten
from pytest_llmeval.files.disk import to_json
from pytest_llmeval.judge.grades import read_label, read_rating
from pytest_llmeval.judge.judgement import Judgement, Ruling
from pytest_llmeval.judge.stated import stated_results
from pytest_llmeval.model.calls import Json, Reply

_USUAL = Reasoning()


def read_verdict(reply: Reply, judgement: Judgement, judged: Iterable[str], tags: Reasoning = _USUAL) -> Ruling:
    """`judged` is the texts that the judge was shown, and may have quoted."""
    try:
        stated = stated_results(reply, judgement.field, judgement.labels, judged, tags)
        rulings = [_ruling(fields, judgement) for fields in stated]
        if any(ruling.value != rulings[0].value for ruling in rulings):
            raise Unreadable("it gives more than one result")
    except Unreadable as problem:
        raise _unreadable(reply, problem) from None
    return rulings[0]


def read_verdicts(
    reply: Reply, judgement: Judgement, count: int, judged: Iterable[str], tags: Reasoning
) -> list[Ruling]:
    """A batch is read whole or not at all: one slip in the numbering puts every verdict in doubt."""
    try:
        entries = _entries(stated_results(reply, "verdicts", (), judged, tags))
        by_number = {str(entry.get("id")): entry for entry in entries}
        numbers = [str(number) for number in range(1, count + 1)]
        if len(entries) != count or by_number.keys() != set(numbers):
            raise Unreadable(f"it does not give one verdict for each of {count} items")
        return [_ruling(by_number[number], judgement) for number in numbers]
    except Unreadable as problem:
        raise _unreadable(reply, problem) from None


def checked(ruling: Ruling, judgement: Judgement) -> Ruling:
    """Holds a ruling that was worked out here to the same rules as one that a judge wrote."""
    fields = {judgement.field: ruling.value, **ruling.details}
    if ruling.reason:
        fields = {"reason": ruling.reason, **fields}
    try:
        return _ruling(fields, judgement)
    except Unreadable as problem:
        raise _unreadable(Reply(to_json(fields)), problem) from None


def _unreadable(reply: Reply, problem: Unreadable) -> Unreadable:
    said = shorten(reply.text, 300) or "(nothing)"
    return Unreadable(f"the judge's reply is unreadable: {problem}. It said: {said}")


def _entries(stated: list[Json]) -> list[Json]:
    entries = stated[0]["verdicts"]
    if len(stated) > 1 or not _is_list_of(dict, entries):
        raise Unreadable("it is not one list of verdicts")
    return list(entries)


def _is_list_of(member_type: type, value: object) -> bool:
    return isinstance(value, list) and all(isinstance(member, member_type) for member in value)


def _ruling(fields: Json, judgement: Judgement) -> Ruling:
    value = _value(fields.get(judgement.field), judgement)
    details: dict[str, float | bool] = {}
    for name in judgement.sub_ratings:
        if fields.get(name) is not None:
            details[name] = read_rating(fields[name])
    for name in judgement.flags:
        if isinstance(fields.get(name), bool):
            details[name] = fields[name]
    reason = encodable(str(fields.get("reason") or ""))
    return Ruling(value, reason, details)


def _value(given: Any, judgement: Judgement) -> str | float | list[str]:
    if judgement.field == "verdict":
        label = read_label(given, judgement.labels)
        if label is None:
            raise Unreadable(f"{shorten(repr(given), 40)} is not one of {', '.join(judgement.labels)}")
        return label
    if judgement.field == "rating":
        return read_rating(given)
    if judgement.field == "facts":
        if not _is_list_of(str, given):
            raise Unreadable("`facts` is not a list of strings")
        return [encodable(fact.strip()) for fact in given if fact.strip()]
    if not isinstance(given, str) or not given.strip():
        raise Unreadable(f"`{judgement.field}` is not text")
    return encodable(given.strip())
