"""Reads an own test's `llmeval` marker and parameters: which suite it is in, and what it is a test of."""

import inspect
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from datetime import date
from enum import Enum
from numbers import Number
from typing import Any

import pytest

from pytest_llmeval.checks.fingerprint.assertions import NOT_LABELS, Surroundings, exam_in
from pytest_llmeval.core.text import digest
from pytest_llmeval.model.answer import CaseArgument
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.names import label_of_text
from pytest_llmeval.model.own_tests import OwnTest
from pytest_llmeval.plugin.internals import fixtures_of
from pytest_llmeval.plugin.link import Group, portable

_VALUES_SEEN = pytest.StashKey[dict[tuple[str, str], dict[int, int]]]()
"""By test function and parameter, the number that each of its values was given, by the value's id."""
_PLAIN = (str, bytes, Number, Enum, date, re.Pattern)


def keywords_of(test: pytest.Item) -> Json:
    """Of all its markers, the nearest last. They are made plain data, since they may go to the controller."""
    keywords: Json = {}
    for mark in reversed(list(test.iter_markers("llmeval"))):
        keywords.update(zip(("cases", "gate"), mark.args, strict=False))
        keywords.update(mark.kwargs)
    plain: Json = json.loads(json.dumps(keywords, default=str))
    return plain


def group_of(test: pytest.Item) -> Group:
    """A test whose marker has keywords is a suite of its own. The others of a file make one together."""
    keywords = keywords_of(test)
    nodeid, _, within = test.nodeid.partition("::")
    name = test.path.stem
    if keywords:
        function = within.partition("[")[0]
        nodeid += f"::{function}"
        name += f".{function.replace('::', '.')}"
    line = (test.location[1] or 0) + 1
    return Group(portable(test.path, test.config.rootpath), nodeid, name, line, keywords)


def describe_test(test: pytest.Item) -> OwnTest:
    callspec = getattr(test, "callspec", None)
    parameters: dict[str, Any] = callspec.params if callspec else {}
    labels = []
    of_the_system = sorted(_naming_the_system(keywords_of(test), parameters))
    for parameter in of_the_system:
        if parameter not in parameters:
            raise pytest.UsageError(f"{test.nodeid}: `by` names '{parameter}', which is none of its parameters.")
        value = parameters[parameter]
        labels.append(_label(parameter, value, _number_of(test, parameter, value)))
    name = test.nodeid.partition("::")[2]
    label = "-".join(labels)
    case = parameters.get("case")
    if isinstance(case, CaseArgument):
        position, repeat = case.place
        return OwnTest(name, position, repeat, label, _assertions_of(test, case, {}))
    of_the_case = {name: value for name, value in parameters.items() if name not in of_the_system}
    return OwnTest(name, None, 0, label, _assertions_of(test, {}, of_the_case))


def _assertions_of(test: pytest.Item, case: Json, parameters: Json) -> list[str] | None:
    """With the values of the columns and the parameters that they read, such as a label."""
    function = inspect.unwrap(getattr(test, "function", len))
    exam = exam_in(function, _surroundings_of(test)) if inspect.isfunction(function) else None
    if exam is None:
        return None
    read = case.keys() if exam.columns is None else case.keys() & exam.columns
    labels = [digest(name, case[name], length=6) for name in sorted(read - NOT_LABELS) if case[name] is not None]
    labels += [digest(_as_data(parameters[name]), length=6) for name in sorted(parameters.keys() & exam.variables)]
    return exam.assertions + labels


def _as_data(value: object) -> object:
    """The same in every process. Of an object that is no record, only its type is."""
    if is_dataclass(value) and not isinstance(value, type):
        return [_as_data(getattr(value, field.name)) for field in fields(value)]
    if hasattr(type(value), "model_fields"):  # pydantic's, which a worker need not import
        return _as_data(vars(value))
    if isinstance(value, Mapping):
        return {str(_as_data(key)): _as_data(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [_as_data(member) for member in value]
    if isinstance(value, set | frozenset):
        return sorted(str(_as_data(member)) for member in value)
    return repr(value) if isinstance(value, _PLAIN) else type(value).__name__


def _surroundings_of(test: pytest.Item) -> Surroundings:
    fixtures = []
    for name, fixture in fixtures_of(test).items():
        function = getattr(fixture, "__func__", fixture)  # of one in a class
        if inspect.isfunction(function):
            fixtures.append((name, function))
    return Surroundings(tuple(fixtures), getattr(test, "cls", None))


def _naming_the_system(keywords: Json, parameters: dict[str, Any]) -> Iterable[str]:
    """The parameters whose every set of values gets a verdict of its own."""
    if not keywords:
        return []
    if "by" in keywords:
        named: str | list[str] = keywords["by"]
        return [named] if isinstance(named, str) else named
    if isinstance(parameters.get("case"), CaseArgument):
        return parameters.keys() - {"case"}
    # Without `cases`, parameters are how a test lists its cases, and only a model is plainly something else.
    return parameters.keys() & {"model"}


def _number_of(test: pytest.Item, parameter: str, value: object) -> int:
    """Its place among the values that this parameter has taken in the test so far."""
    function = test.nodeid.partition("[")[0]
    seen = test.config.stash.setdefault(_VALUES_SEEN, {})
    numbers = seen.setdefault((function, parameter), {})
    return numbers.setdefault(id(value), len(numbers))


def _label(parameter: str, value: object, number: int) -> str:
    """Much as pytest names it. That is the same on every run and worker, and differs for different values."""
    if isinstance(value, str) and value:
        return label_of_text(parameter, value)
    if value is None or isinstance(value, str | int | float):
        return f"{parameter}={value}"
    name = getattr(value, "__name__", "")
    if isinstance(name, str) and name.isidentifier():
        return name
    return f"{parameter}{number}"
