"""Tests, as cases."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json
from pytest_llmeval.tools.promptfoo.assertions import checks_of
from pytest_llmeval.tools.promptfoo.listings import listed_tests
from pytest_llmeval.tools.promptfoo.source import Entry, NotCarried, Source, inlined
from pytest_llmeval.tools.promptfoo.variables import RESERVED, column_for

_MOST_VARIANTS = 10_000


@dataclass(frozen=True)
class DefaultTest:
    """What `defaultTest` gives to every test."""

    place: Place
    variables: Any
    options: Json
    checks: list[Json]


def default_test_of(source: Source) -> DefaultTest:
    listed = listed_tests(source, source.config.get("defaultTest"), source.place / "defaultTest")
    test, place = next(listed, Entry({}, source.place))
    with source.carrying(place, test):
        options = dict(test.get("options") or {})
        return DefaultTest(place, test.get("vars") or {}, options, _checks_of_test(source, test, options, place))
    return DefaultTest(place, {}, {}, [])


def cases_of(source: Source, default: DefaultTest) -> list[Json]:
    cases = []
    for test, place in listed_tests(source, source.config.get("tests") or [{}], source.place / "tests"):
        with source.carrying(place, test):
            for case in _cases_of_test(source, test, place, default):
                cases.append(case)
    return cases


def _checks_of_test(source: Source, test: Json, options: Json, place: Place) -> list[Json]:
    source.leave_out_unknown_keys(test, ("vars", "assert", "description", "options", "metadata"), place)
    source.leave_out_unknown_keys(options, ("provider", "disableVarExpansion"), place / "options")
    if "transform" in options and test.get("assert"):
        source.leave_out(place / "assert", "these apply to a transformed answer", test["assert"])
        return []
    return checks_of(source, test.get("assert"), place / "assert")


def _cases_of_test(source: Source, test: Json, place: Place, default: DefaultTest) -> Iterator[Json]:
    options = {**default.options, **(test.get("options") or {})}
    checks = _checks_of_test(source, test, options, place)
    if not checks and not default.checks:
        raise NotCarried("nothing is left to check in this test")
    variables = {**inlined(default.variables, place), **inlined(test.get("vars") or {}, place)}
    for variant in _variants(variables, expands=not options.get("disableVarExpansion")):
        columns = {column_for(name): inlined(value, place) for name, value in variant.items()}
        case = _notes(test) | columns
        if checks:
            case["checks"] = checks
        yield case


def _variants(variables: Json, expands: bool) -> Iterator[Json]:
    """As in promptfoo, a list of texts makes a test of each."""
    choices = []
    for value in variables.values():
        if expands and _is_list_of_texts(value):
            choices.append(value)
        else:
            choices.append([value])
    if math.prod(map(len, choices)) > _MOST_VARIANTS:
        raise NotCarried(f"its lists make over {_MOST_VARIANTS:,} tests")
    for values in itertools.product(*choices):
        yield dict(zip(variables, values, strict=True))


def _is_list_of_texts(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 0 and isinstance(value[0], str)


def _notes(test: Json) -> Json:
    """Its description and metadata, as further columns."""
    notes = {"description": test.get("description"), **(test.get("metadata") or {})}
    return {name: value for name, value in notes.items() if value and name not in RESERVED}
