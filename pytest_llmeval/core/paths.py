"""Dotted paths into nested data."""

from typing import Any


def follow(data: Any, path: str) -> Any:
    """What stands at `a.0.b` or `a[0].b`, or None. A name after a list is taken from each of its members."""
    for step in path.replace("[", ".").replace("]", "").split("."):
        if step in ("", "$", "*"):
            continue
        if isinstance(data, dict):
            data = data.get(step)
        elif isinstance(data, list):
            data = _step_into_list(data, step)
        else:
            return None
    return data


def _step_into_list(members: list[Any], step: str) -> Any:
    if step.removeprefix("-").isdigit():
        index = int(step)
        return members[index] if -len(members) <= index < len(members) else None
    found = [follow(member, step) for member in members]
    return None if None in found else found


def split_head(path: str) -> tuple[str, str]:
    """A path's first name, and the rest of it."""
    head, _, rest = path.replace("[", ".", 1).partition(".")
    return head, rest
