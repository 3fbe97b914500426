"""The tools that a bare model is offered, and their scripted results."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pytest_llmeval.checks.structured import is_same
from pytest_llmeval.files.cells import typed, unpacked
from pytest_llmeval.files.data import read_data
from pytest_llmeval.model.calls import Json

# As function-calling data sets write them.
_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}


def read_definitions(given: Any, folder: Path) -> list[Json]:
    """In the shape of OpenAI, Anthropic or MCP, or the file that holds them. Raises ValueError."""
    listed = typed(unpacked(given))
    listed = read_data(folder / listed) if isinstance(listed, str) else listed
    tools = []
    for entry in listed if isinstance(listed, list) else filter(None, [listed]):
        entry = entry.get("function", entry) if isinstance(entry, dict) else None
        if not isinstance(entry, dict) or not entry.get("name"):
            raise ValueError("each of `tool_definitions` needs a `name`, and may have a `description` and `parameters`")
        schema = next((entry[key] for key in ("parameters", "input_schema", "inputSchema") if entry.get(key)), None)
        parameters = _standard(schema or {"type": "object", "properties": {}})
        tools.append({"name": entry["name"], "description": entry.get("description", ""), "parameters": parameters})
    return tools


def _standard(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    return {
        key: _TYPES.get(value, value) if key == "type" and isinstance(value, str) else _standard(value)
        for key, value in schema.items()
    }


def read_results(given: Any) -> list[Json] | None:
    """A mapping from names to results, or a list of `name`, `result` and, to tell calls apart, `args`."""
    script = unpacked(given)
    if isinstance(script, dict):
        return [{"name": name, "result": result} for name, result in script.items()]
    is_listed = isinstance(script, list) and all(isinstance(e, dict) and e.keys() >= {"name", "result"} for e in script)
    if script is not None and not is_listed:
        raise ValueError("`tool_results` maps a tool's name to its result, or lists `name`, `args` and `result`")
    return script  # type: ignore[no-any-return]


def playing(script: list[Json]) -> Callable[[Json], Any]:
    """Results that fit a call are given in turn, and the last again and again."""
    used: set[int] = set()

    def result_of(call: Json) -> Any:
        given = call["args"] if isinstance(call["args"], dict) else {}
        fitting = [
            at
            for at, each in enumerate(script)
            if each["name"] == call["name"]
            if all(is_same(value, given.get(key)) for key, value in (each.get("args") or {}).items())
        ]
        if not fitting:
            return None
        used.add(at := next((at for at in fitting if at not in used), fitting[-1]))
        return typed(script[at]["result"])

    return result_of
