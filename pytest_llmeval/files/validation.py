"""Validates settings with pydantic, and words its errors with the file, the line and the remedy."""

from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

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
        # A mistyped key also shows up as a missing one; the mistyping is the cause.
        problems = sorted(error.errors(), key=lambda each: (each["type"] != "extra_forbidden", -len(each["loc"])))
        raise ConfigError(redact(_explain(problems[0], model, data, place))) from None


def _explain(problem: Any, model: type[BaseModel], data: Any, place: Place) -> str:
    name = ""
    for step in problem["loc"]:
        # The location also names union members and list wrappers that the file does not have.
        if (isinstance(data, dict) and step in data) or (isinstance(data, list) and isinstance(step, int)):
            data, place = data[step], place / step
            name = step if isinstance(step, str) else name
    if problem["type"] == "extra_forbidden":
        return f"{place}: unknown key '{name}'. {nearest(name, _keys_at(model, problem['loc'][:-1]))}"
    if problem["type"] == "missing":
        return f"{place}: the key '{problem['loc'][-1]}' is missing. Add it."
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    if isinstance(data, dict | list) or name.endswith(("_env", "url", "endpoint")):
        return f"{place}: {f'{name}: ' if name else ''}{message}."
    return f"{place}: {name} is {shorten(repr(data), 60)}, but {message}."


def _keys_at(model: type[BaseModel], location: tuple[str | int, ...]) -> list[str]:
    for step in location:
        if isinstance(step, str) and step in model.model_fields:
            model = _model_within(model.model_fields[step].annotation) or model
    return list(model.model_fields)


def _model_within(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_within, get_args(annotation))), None)
