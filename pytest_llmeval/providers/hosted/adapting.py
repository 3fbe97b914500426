"""The one way of adapting a request to a server that refuses part of it. The cache key was made before."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from pytest_llmeval.model.calls import Json, Message
from pytest_llmeval.providers.failures import error_fields
from pytest_llmeval.providers.hosted.dialect import Asked

# What can be refused, besides a parameter, which goes by its name.
BOUNDS = "bounds"
SCHEMA = "schema"
JSON_MODE = "json mode"
SYSTEM = "system role"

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
    changes: list[str] = []
    parameters = _adapt_parameters(asked.parameters, refused, changes)
    schema = _adapt_schema(asked.schema, refused, changes)
    messages = asked.messages
    if SYSTEM in refused:
        messages = _without_system(asked.messages)
        if messages != asked.messages:
            changes.append("refused the system role, so that text was moved to the user's turn")
    return replace(asked, messages=messages, parameters=parameters, schema=schema), changes


def _adapt_parameters(parameters: Json, refused: Collection[str], changes: list[str]) -> Json:
    kept = {}
    for name, value in parameters.items():
        if name not in refused:
            kept[name] = value
        elif name in OTHER_NAME:
            kept[OTHER_NAME[name]] = value
            changes.append(f"refused `{name}`, so the cap was sent as `{OTHER_NAME[name]}`")
        else:
            changes.append(f"refused `{name}`, so it ran with the server's default")
    return kept


def _adapt_schema(schema: Json | None, refused: Collection[str], changes: list[str]) -> Json | None:
    if not schema:
        return schema
    if SCHEMA in refused:
        changes.append("could not follow a JSON Schema, so it was given the form in words alone")
        return None if JSON_MODE in refused else {}
    if BOUNDS not in refused:
        return schema
    listed: Json = without_bounds(schema)
    if listed != schema:
        changes.append("refused `minimum` and `maximum` in a schema, so the ratings were listed instead")
    return listed


def blamed(
    sent: Asked, names: Mapping[str, str | None], given: Collection[str], status: int, body: str
) -> Iterator[str]:
    """What a refusal may be about, likeliest first. `given` are the user's own parameters."""
    error = error_fields(body)
    named_parameter = str(error.get("param") or "")
    message = f"{named_parameter} {error.get('code') or ''} {error['message']}"
    # A chat template that raises is a 500 on some servers.
    if status in (400, 422, 500, 501) and sent.messages[0]["role"] == "system" and _ABOUT_SYSTEM.search(message):
        yield SYSTEM
    is_about_the_request = status in (400, 422, 501) or (status == 500 and "schema" in message)
    if is_about_the_request:
        yield from _blamed_parameters(sent.parameters, names, given, named_parameter, message)
        yield from _blamed_formats(sent.schema, message)


def _blamed_parameters(
    parameters: Json, names: Mapping[str, str | None], given: Collection[str], named_parameter: str, message: str
) -> Iterator[str]:
    is_not_taken = bool(_NOT_TAKEN.search(message)) and not _BAD_VALUE.search(message)
    for name, value in parameters.items():
        if not _mentions(named_parameter or message, names.get(name) or name):
            continue
        if name in OTHER_NAME:
            # A cap is renamed once, and never dropped. A protocol with names of its own has only one for it.
            is_blamed = is_not_taken and name in given and not names
        elif name in given:
            # Where the user's value is what the server refuses, that is for the user to correct.
            is_about_the_value = isinstance(value, str) and _mentions(message, value)
            is_blamed = is_not_taken and not is_about_the_value
        else:
            is_blamed = True
        if is_blamed:
            yield name


def _blamed_formats(schema: Json | None, message: str) -> Iterator[str]:
    if schema is None:
        return
    is_about_format = _ABOUT_FORMAT.search(message)
    has_bounds = schema != without_bounds(schema)
    if has_bounds and (is_about_format or _ABOUT_BOUNDS.search(message)):
        yield BOUNDS
    if is_about_format:
        yield SCHEMA if schema else JSON_MODE


def _mentions(text: str, word: str) -> bool:
    return bool(re.search(rf"\b{re.escape(word)}\b", text))


def without_bounds(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    if schema.get("type") == "integer" and "minimum" in schema and "maximum" in schema:
        return {"type": "integer", "enum": list(range(schema["minimum"], schema["maximum"] + 1))}
    return {key: without_bounds(value) for key, value in schema.items()}


def _without_system(messages: list[Message]) -> list[Message]:
    system = [message["content"] for message in messages if message["role"] == "system"]
    first, *rest = [message for message in messages if message["role"] != "system"]
    if system and first["role"] != "user":
        return [{"role": "user", "content": "\n\n".join(system)}, first, *rest]
    return [{**first, "content": "\n\n".join([*system, first["content"]])}, *rest]
