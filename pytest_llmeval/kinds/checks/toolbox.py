"""The tools that a bare model is offered, and their scripted results."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from pytest_llmeval.checks.structured import is_same
from pytest_llmeval.files.cells import typed, unpacked
from pytest_llmeval.files.data import read_data
from pytest_llmeval.model.calls import Json

# As function-calling data sets write them.
_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}


class Scripted(NamedTuple):
    """What a tool returns."""

    name: str
    result: Any
    args: Any
    """It is only for calls with these arguments."""

    def fits(self, call: Json) -> bool:
        if call["name"] != self.name:
            return False
        given = call["args"] if isinstance(call["args"], dict) else {}
        return all(is_same(value, given.get(key)) for key, value in self.args.items())


def read_definitions(given: Any, folder: Path) -> list[Json]:
    """In the shape of OpenAI, Anthropic or MCP, or the file that holds them. Raises ValueError."""
    listed = typed(unpacked(given))
    if isinstance(listed, str):
        listed = read_data(folder / listed)
    if not listed:
        return []
    if not isinstance(listed, list):
        listed = [listed]
    return [_definition(entry) for entry in listed]


def _definition(entry: Any) -> Json:
    if isinstance(entry, dict):
        entry = entry.get("function", entry)
    if not isinstance(entry, dict) or not entry.get("name"):
        raise ValueError("each of `tool_definitions` needs a `name`, and may have a `description` and `parameters`")
    schema = entry.get("parameters") or entry.get("input_schema") or entry.get("inputSchema")
    parameters = _in_standard_types(schema or {"type": "object", "properties": {}})
    definition = {"name": entry["name"], "description": entry.get("description", ""), "parameters": parameters}
    return definition | {"strict": True} if entry.get("strict") is True else definition


def _in_standard_types(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    standard = {}
    for key, value in schema.items():
        if key == "type" and isinstance(value, str):
            standard[key] = _TYPES.get(value, value)
        else:
            standard[key] = _in_standard_types(value)
    return standard


def read_results(given: Any) -> list[Scripted] | None:
    """A mapping from names to results, or a list of `name`, `result` and, to tell calls apart, `args`."""
    script = unpacked(given)
    if script is None:
        return None
    if isinstance(script, dict):
        return [Scripted(name, result, {}) for name, result in script.items()]
    if not isinstance(script, list) or not all(map(_has_name_and_result, script)):
        raise ValueError("`tool_results` maps a tool's name to its result, or lists `name`, `args` and `result`")
    return [Scripted(entry["name"], entry["result"], entry.get("args") or {}) for entry in script]


def _has_name_and_result(entry: Any) -> bool:
    return isinstance(entry, dict) and "name" in entry and "result" in entry


def playing(script: list[Scripted]) -> Callable[[Json], Any]:
    """Results that fit a call are given in turn, and the last again and again."""
    used: set[int] = set()

    def result_of(call: Json) -> Any:
        fitting = [position for position, scripted in enumerate(script) if scripted.fits(call)]
        if not fitting:
            return None
        unused = [position for position in fitting if position not in used]
        chosen = unused[0] if unused else fitting[-1]
        used.add(chosen)
        return typed(script[chosen].result)

    return result_of
