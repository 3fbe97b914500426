"""Dotted paths into nested data."""

from typing import Any

_NOTHING = object()


def follow(data: Any, path: str, missing: Any = None) -> Any:
    """What stands at `a.0.b` or `a[0].b`, or else `missing`. A name after a list is taken from each of its members."""
    for step in _steps_of(path):
        if isinstance(data, dict):
            data = data.get(step, _NOTHING)
        elif isinstance(data, list):
            data = _step_into_list(data, step, missing)
        else:
            return missing
    return missing if data is _NOTHING else data


def _steps_of(path: str) -> list[str]:
    return [step for step in path.replace("[", ".").replace("]", "").split(".") if step not in ("", "$", "*")]


def with_value(data: Any, path: str, value: Any) -> Any:
    """A copy that has the value at the path, with whatever mappings it takes to get there."""
    if not (steps := _steps_of(path)):
        return value
    step = steps[0]
    rest = ".".join(steps[1:])
    if not isinstance(data, list):
        record = data if isinstance(data, dict) else {}
        return record | {step: with_value(record.get(step), rest, value)}
    if not step.removeprefix("-").isdigit():
        return [with_value(member, path, value) for member in data]
    places = (int(step), int(step) + len(data))
    return [with_value(member, rest, value) if at in places else member for at, member in enumerate(data)]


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
