"""The one way of adapting a request to a server that refuses part of it. The cache key was made before."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from pytest_llmeval.model.calls import Message
from pytest_llmeval.providers.failures import error_fields
from pytest_llmeval.providers.hosted.dialect import Asked

BOUNDS, SCHEMA, JSON_MODE, SYSTEM = "bounds", "schema", "json mode", "system role"
"""What can be refused, besides a parameter, which goes by its name."""
OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_NOT_TAKEN = re.compile(
    r"support|deprecat|unknown|unrecogni|unexpected|not (allowed|permitted|enabled|accept)|cannot find|no longer", re.I
)
_BAD_VALUE = re.compile(
    r"invalid.value|supported values|(must|should) be|one of|\brange\b|(above|below).m(ax|in)|too (large|high|long)",
    re.I,
)
_ABOUT_BOUNDS = re.compile(r"\b(minimum|maximum)\b(?! context)")
_ABOUT_FORMAT = re.compile(
    r"(response|text|output.config|output).?format|schema|json.?(object|mode)|structured out", re.I
)
_ABOUT_SYSTEM = re.compile(
    r"(system|developer)\W{1,3}(role|message|instruction|prompt)|role\b.{0,60}\bsystem|roles must alternate", re.I
)


def adapted(asked: Asked, refused: Collection[str]) -> tuple[Asked, list[str]]:
    """The request without what was refused, and a sentence for each change."""
    if not refused:
        return asked, []
    said, parameters, schema, messages = [], {}, asked.schema, asked.messages
    for name, value in asked.parameters.items():
        if name not in refused:
            parameters[name] = value
        elif name in OTHER_NAME:
            parameters[OTHER_NAME[name]] = value
            said.append(f"refused `{name}`, so the cap was sent as `{OTHER_NAME[name]}`")
        else:
            said.append(f"refused `{name}`, so it ran with the server's default")
    if schema and SCHEMA in refused:
        schema = None if JSON_MODE in refused else {}
        said.append("could not follow a JSON Schema, so it was given the form in words alone")
    elif schema and BOUNDS in refused and (schema := without_bounds(schema)) != asked.schema:
        said.append("refused `minimum` and `maximum` in a schema, so the ratings were listed instead")
    if SYSTEM in refused and (messages := _without_system(messages)) != asked.messages:
        said.append("refused the system role, so that text was moved to the user's turn")
    return replace(asked, messages=messages, parameters=parameters, schema=schema), said


def blamed(
    sent: Asked, names: Mapping[str, str | None], given: Collection[str], status: int, body: str
) -> Iterator[str]:
    """What a refusal may be about, likeliest first. `given` are the user's own parameters."""
    error = error_fields(body)
    message = f"{error.get('param') or ''} {error.get('code') or ''} {error['message']}"
    # A chat template that raises is a 500 on some servers.
    if status in (400, 422, 500, 501) and sent.messages[0]["role"] == "system" and _ABOUT_SYSTEM.search(message):
        yield SYSTEM
    if status not in (400, 422, 501) and not (status == 500 and "schema" in message):
        return
    for name, value in sent.parameters.items():
        if not re.search(rf"\b{re.escape(names.get(name) or name)}\b", str(error.get("param") or message)):
            continue
        is_not_taken = _NOT_TAKEN.search(message) and not _BAD_VALUE.search(message)
        if name in OTHER_NAME:  # a cap is renamed once, and never dropped
            yield from [name] * bool(is_not_taken and name in given and not names)
        elif name not in given or (
            is_not_taken and not (isinstance(value, str) and re.search(rf"\b{re.escape(value)}\b", message))
        ):
            yield name
    if (
        sent.schema
        and sent.schema != without_bounds(sent.schema)
        and (_ABOUT_BOUNDS.search(message) or _ABOUT_FORMAT.search(message))
    ):
        yield BOUNDS
    if sent.schema is not None and _ABOUT_FORMAT.search(message):
        yield SCHEMA if sent.schema else JSON_MODE


def without_bounds(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    if schema.get("type") == "integer" and "minimum" in schema and "maximum" in schema:
        return {"type": "integer", "enum": list(range(schema["minimum"], schema["maximum"] + 1))}
    return {key: without_bounds(value) for key, value in schema.items()}


def _without_system(messages: list[Message]) -> list[Message]:
    system = [each["content"] for each in messages if each["role"] == "system"]
    first, *rest = [each for each in messages if each["role"] != "system"]
    if system and first["role"] != "user":
        return [{"role": "user", "content": "\n\n".join(system)}, first, *rest]
    return [{**first, "content": "\n\n".join([*system, first["content"]])}, *rest]
