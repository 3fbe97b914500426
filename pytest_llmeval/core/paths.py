"""Dotted paths into nested data."""

from typing import Any

_NOTHING = object()


def follow(data: Any, path: str, missing: Any = None) -> Any:
    """What stands at `a.0.b` or `a[0].b`, or else `missing`. A name after a list is taken from each of its members."""
    for step in path.replace("[", ".").replace("]", "").split("."):
        if step in ("", "$", "*"):
            continue
        if isinstance(data, dict):
            data = data.get(step, _NOTHING)
        elif isinstance(data, list):
            data = _step_into_list(data, step, missing)
        else:
            return missing
    return missing if data is _NOTHING else data


def _step_into_list(members: list[Any], step: str, missing: Any) -> Any:
    if step.removeprefix("-").isdigit():
        index = int(step)
        return members[index] if -len(members) <= index < len(members) else _NOTHING
    found = [follow(member, step, missing) for member in members]
    return _NOTHING if any(member is missing for member in found) else found


def split_head(path: str) -> tuple[str, str]:
    """A path's first name, and the rest of it."""
    head, _, rest = path.replace("[", ".", 1).partition(".")
    return head, rest
