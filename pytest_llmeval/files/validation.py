"""Validates settings with pydantic, and words its errors with the file, the line and the remedy."""

from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.secrets import redact
from pytest_llmeval.core.text import shorten
from pytest_llmeval.files.yamlfile import Place

M = TypeVar("M", bound=BaseModel)


def validate(model: type[M], data: Any, place: Place) -> M:
    if not isinstance(data, dict):
        raise ConfigError(f"{place}: expected `key: value` settings here.")
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problem = _likeliest_cause(error.errors())
        raise ConfigError(redact(_explain(problem, model, data, place))) from None


def _likeliest_cause(problems: list[ErrorDetails]) -> ErrorDetails:
    """The deepest. A mistyped key also shows up as a missing one, so an unknown key comes first."""
    unknown_keys = [problem for problem in problems if problem["type"] == "extra_forbidden"]
    return max(unknown_keys or problems, key=lambda problem: len(problem["loc"]))


def _explain(problem: ErrorDetails, model: type[BaseModel], data: Any, place: Place) -> str:
    name = ""
    for step in problem["loc"]:
        if not _has(data, step):  # the location also names union members and list wrappers
            continue
        data = data[step]
        place = place / step
        if isinstance(step, str):
            name = step
    if problem["type"] == "extra_forbidden":
        return f"{place}: unknown key '{name}'. {nearest(name, _keys_at(model, problem['loc'][:-1]))}"
    if problem["type"] == "missing":
        return f"{place}: the key '{problem['loc'][-1]}' is missing. Add it."
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    may_be_secret = name.endswith(("_env", "url", "endpoint"))
    if not may_be_secret and not isinstance(data, dict | list):
        return f"{place}: {name} is {shorten(repr(data), 60)}, but {message}."
    if name:
        return f"{place}: {name}: {message}."
    return f"{place}: {message}."


def _has(data: Any, step: str | int) -> bool:
    if isinstance(data, dict):
        return step in data
    return isinstance(data, list) and isinstance(step, int)


def _keys_at(model: type[BaseModel], location: tuple[str | int, ...]) -> list[str]:
    for step in location:
        if isinstance(step, str) and step in model.model_fields:
            model = _model_within(model.model_fields[step].annotation) or model
    return list(model.model_fields)


def _model_within(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    for argument in get_args(annotation):
        if model := _model_within(argument):
            return model
    return None
