"""Tells from two wordings of a check that the later demands less. Of words, a pattern or code it cannot tell."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pytest_llmeval.checks.listing import name_of_check, read_entry
from pytest_llmeval.checks.own import THRESHOLD
from pytest_llmeval.checks.rubrics import threshold_of
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.metric import ROUNDING
from pytest_llmeval.model.strict import as_list

_ANY_OF = {"one_of", "contains_any", "starts_with", "ends_with"}
"""A further member is a further way to pass."""
_ALL_OF = {"contains", "not_contains", "not_tools", *(f"not_{name}" for name in _ANY_OF)}
_STRICTER_TYPES = {
    "contains_any": {"contains", "starts_with", "ends_with", "one_of", "equals"},
    "contains": {"starts_with", "ends_with", "equals"},
    "starts_with": {"equals"},
    "ends_with": {"equals"},
    "one_of": {"equals"},
    "regex": {"equals"},
    "is_json": {"json_schema"},
    "not_contains": {"not_contains_any"},
    "not_contains_any": {"not_contains"},
}
_LOOSER_IF_HIGHER = {"max_words", "max_chars", "max_tool_calls", "within"}
_LOOSER_IF_LOWER = {"min_words", "threshold"}
_LOOSER_IF_ON = {"ignore_case"}
_LOOSER_IF_OFF = {"strict", "only", "in_order", "whole_words", "verbatim"}
_REMARKS_OF_A_SCHEMA = {"title", "description", "examples", "default", "$comment", "$id", "$schema"}
_ALLOWANCES_OF_A_SCHEMA = {"additionalProperties", "nullable"}
_DEFAULTS: Json = {"within": 0, "threshold": THRESHOLD}


def loosenings(before: Sequence[Json], now: Sequence[Json]) -> list[str]:
    """How the entries of one name demand less than they did, each in a few words."""
    found: list[str] = []
    for name in dict.fromkeys(map(name_of_check, before)):
        earlier = [entry for entry in before if name in entry]
        later = [entry for entry in now if name in entry]
        if name in _ALL_OF and later:
            found += _members_lost(name, earlier, later)
        elif len(later) < len(earlier) and len(now) < len(before):
            found.append(f"{len(later)} of its {len(earlier)} `{name}` entries")
        elif not later and not any(_takes_the_place_of(name, name_of_check(entry)) for entry in now):
            found.append(f"no `{name}`")
        if len(earlier) == len(later) == 1:
            found += _settings_loosened(name, earlier[0], later[0])
    return found


def is_plainly_as_strict(before: Json, now: Json) -> bool:
    """Only of a limit or a list of phrases can that be told."""
    name = name_of_check(before)
    can_be_told = name in (*_ALL_OF, *_ANY_OF, *_LOOSER_IF_HIGHER, *_LOOSER_IF_LOWER) and name in now
    if (
        not can_be_told
        or before.get("path") != now.get("path")
        or any(map(_is_template, _members(name, [before, now])))
    ):
        return False
    return not loosenings([before], [now])


def is_a_piece_of(whole: Json, piece: Json) -> bool:
    """It is the same check, with some of a list whose members must all hold."""
    name = name_of_check(whole)
    ignored = {"name": None, "gate": None, name: None}
    if name not in _ALL_OF or name not in piece or whole | ignored != piece | ignored:
        return False
    return not set(_members(name, [whole])).isdisjoint(_members(name, [piece]))


def _takes_the_place_of(before: str, now: str) -> bool:
    """Whether a check of this type may demand all that the other did. The cases then show whether it does."""
    return now in _STRICTER_TYPES.get(before, ())


def _members_lost(name: str, before: Sequence[Json], now: Sequence[Json]) -> Iterator[str]:
    kept = _members(name, now)
    for member in _members(name, before):
        if not any(_demands_as_much(name, other, member) for other in kept):
            yield f"without {member!r}"


def _demands_as_much(name: str, now: str, before: str) -> bool:
    if _is_template(now) and _is_template(before):  # a column may have been renamed, which the cases will show
        return True
    if name == "contains":
        return before in now
    if name == "not_tools" and not before.startswith("{"):  # a name, and no call with its arguments
        return fnmatchcase(before, now)
    return now in before if name == "not_contains" else now == before


def _settings_loosened(name: str, before: Json, now: Json) -> Iterator[str]:
    if name in _ANY_OF:
        allowed = _members(name, [before])
        members = _members(name, [now])
        has_kept_all = set(allowed) <= set(members)
        for member in members:
            if member not in allowed and (has_kept_all or not any(map(_is_template, (member, *allowed)))):
                yield f"with {member!r}"
    if name == "json_schema" and isinstance(before[name], dict) and isinstance(now[name], dict):
        yield from (f"its schema's `{place}`" for place in _schema_loosened(before[name], now[name]))
    if forbids(before) and now.get("path") and not before.get("path"):
        yield f"only at `{now['path']}`"
    way = -1 if name.startswith("not_") else 1
    if name == "rubric":
        yield from _rubric_loosened(before, now)
        return
    before = _DEFAULTS | before
    now = _DEFAULTS | now
    for key in sorted(before.keys() | now.keys()):
        if way * _looser_by(key.removeprefix("not_"), before.get(key), now.get(key)) > 0:
            yield f"`{key}: {str(now.get(key, False)).lower()}`"


def _rubric_loosened(before: Json, now: Json) -> Iterator[str]:
    try:
        was, today = (read_entry(entry, "", Path()).filled(None).settings for entry in (before, now))
    except (ValueError, ConfigError):  # a column fills in one of its numbers, so only the cases can tell
        return
    if _ends_of(was.get("scale")) != _ends_of(today.get("scale")):
        yield "another scale"
    elif threshold_of(today) < threshold_of(was):
        yield f"`threshold: {threshold_of(today):g}`"
    if not isinstance(was["value"], list):
        return
    criteria = as_list(today["value"])
    if len(criteria) < len(was["value"]):
        yield f"{len(criteria)} of its {len(was['value'])} criteria"
    elif isinstance(today["value"], list):
        yield from _weights_lost(dict(was["value"]), dict(criteria))


def _weights_lost(before: dict[str, float], now: dict[str, float]) -> Iterator[str]:
    """Among the criteria that both have, since a further one takes from every share."""
    shared = [text for text in before if text in now]

    def share(text: str, weights: dict[str, float]) -> float:
        attainable = sum(weights[each] for each in shared if weights[each] > 0)
        return abs(weights[text]) / (attainable or -sum(weights[each] for each in shared))

    for text in shared:
        if share(text, now) < share(text, before) - ROUNDING or before[text] < 0 < now[text]:
            yield f"less weight on {text!r}"


def _ends_of(scale: dict[int, str] | None) -> tuple[int, int] | None:
    return (min(scale), max(scale)) if scale else None


def forbids(entry: Json) -> bool:
    """Such a check passes wherever there is little to read, so its `path` is a part of what it demands."""
    return name_of_check(entry).startswith(("not_", "max_"))


def _schema_loosened(before: Json, now: Json, place: str = "") -> Iterator[str]:
    """The place of each keyword that is gone, or is not plainly as strict."""
    for keyword, demand in before.items():
        today = now.get(keyword)
        if isinstance(demand, dict) and isinstance(today, dict):
            yield from _schema_loosened(demand, today, f"{place}{keyword}.")
        elif not _is_as_strict(keyword, demand, today):
            yield f"{place}{keyword}"


def _is_as_strict(keyword: str, before: Any, now: Any) -> bool:
    is_a_remark = keyword in _REMARKS_OF_A_SCHEMA and not isinstance(before, dict)
    if before == now or is_a_remark or (before is True and keyword in _ALLOWANCES_OF_A_SCHEMA):
        return True
    if now is None:
        return False
    if keyword in ("required", "allOf"):
        return all(member in as_list(now) for member in as_list(before))
    if keyword in ("enum", "type", "anyOf", "oneOf"):
        return all(member in as_list(before) for member in as_list(now))
    if isinstance(before, int | float) and isinstance(now, int | float):
        return now > before if "min" in keyword.lower() else now < before
    return False


def _looser_by(key: str, before: Any, now: Any) -> float:
    if key in _LOOSER_IF_ON:
        return (now is True) - (before is True)
    if key in _LOOSER_IF_OFF:
        return (before is True) - (now is True)
    if not (isinstance(before, int | float) and isinstance(now, int | float)):
        return 0
    if key in _LOOSER_IF_HIGHER:
        return now - before
    return before - now if key in _LOOSER_IF_LOWER else 0


def _members(name: str, entries: Sequence[Json]) -> list[str]:
    members: list[str] = []
    for entry in entries:
        members += map(str, as_list(entry[name]))
    return members


def _is_template(member: str) -> bool:
    return "{{" in member
