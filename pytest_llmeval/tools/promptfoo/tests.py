"""The tests that promptfoo would run: one for each scenario and each combination of variables."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json
from pytest_llmeval.tools.promptfoo.files import Entry, NotCarried, files_of, load
from pytest_llmeval.tools.promptfoo.listings import listed
from pytest_llmeval.tools.promptfoo.source import Source, entries
from pytest_llmeval.tools.promptfoo.variables import rendered, variants

_KEYS = ("vars", "assert", "description", "options", "metadata", "threshold")
_OPTIONS = ("prefix", "suffix", "disableVarExpansion", "disableDefaultAsserts", "runSerially")
_OPTIONS_OF_THE_GRADER = ("provider", "rubricPrompt", "factuality")
"""Each assertion that they bear on is listed itself."""


@dataclass(frozen=True)
class Test:
    id: str
    place: Place
    variables: Json
    """As assertions, and prompts that are JSON, see them."""
    rendered_variables: Json
    """As any other prompt sees them."""
    assertions: list[Entry]
    """Its own, without those of `defaultTest`."""
    options: Json
    notes: Json


def default_test_of(source: Source) -> Entry:
    for default in listed(source, source.config.get("defaultTest"), source.place / "defaultTest"):
        if isinstance(source.config["defaultTest"], dict):
            return Entry(default.value, source.place / "defaultTest")
        return default
    if source.config.get("defaultTest"):
        return Entry(None, source.place / "defaultTest")  # so that no test is carried without it
    return Entry({}, source.place)


def assertions_of(layer: Entry) -> list[Entry]:
    return list(entries(layer.value.get("assert"), layer.place / "assert"))


def all_tests(source: Source, default: Entry) -> list[Test]:
    tests: list[Test] = []
    for number, layers in enumerate(_layered(source), start=1):
        with source.carrying(layers[-1].place):
            tests += list(_tests(source, f"test-{number}", [default, *layers]))
    return tests


def _layered(source: Source) -> Iterator[list[Entry]]:
    """Each test, after the part of a scenario that it builds on."""
    config = source.config
    if not config.get("tests") and not config.get("scenarios"):
        yield [Entry({}, source.place)]
    for test in listed(source, config.get("tests"), source.place / "tests"):
        yield [test]
    for scenario, place in listed(source, config.get("scenarios"), source.place / "scenarios"):
        pairs = []
        with source.carrying(place):
            source.leave_out_unknown_keys(scenario, ("config", "tests", "description"), place)
            tests = list(listed(source, scenario.get("tests") or [{}], place / "tests"))
            for shared in listed(source, scenario["config"], place / "config"):
                pairs += [[shared, test] for test in tests]
        yield from pairs


def _tests(source: Source, name: str, layers: list[Entry]) -> Iterator[Test]:
    variables: Json = {}
    options: Json = {}
    notes: Json = {}
    for layer in layers:
        _require_known_keys(source, layer)
        variables |= _variables(layer)
        options |= layer.value.get("options") or {}
        notes |= layer.value.get("metadata") or {}
    test, place = layers[-1]
    notes["description"] = test.get("description")
    assertions = [assertion for layer in layers[1:] for assertion in assertions_of(layer)]
    combinations = list(variants(variables, source.place, expands=not options.get("disableVarExpansion")))
    for number, values in enumerate(combinations, start=1):
        test_id = name if len(combinations) == 1 else f"{name}-{number}"
        yield Test(test_id, place, values, rendered(values), assertions, options, notes)


def _require_known_keys(source: Source, layer: Entry) -> None:
    """Any other key may change what is sent, or what is checked."""
    test, place = layer
    unknown = [place / key for key in test.keys() if key not in _KEYS]  # noqa: SIM118
    for key in test.get("options") or {}:
        if key not in (*_OPTIONS, *_OPTIONS_OF_THE_GRADER):
            unknown.append(place / "options" / key)
    if unknown:
        raise NotCarried(f"this test depends on `{unknown[0].keys[-1]}` ({unknown[0]}), which has no counterpart")
    if "threshold" in test:
        source.note_difference(place / "threshold", "there is no `threshold`: every check has to pass")


def _variables(layer: Entry) -> Json:
    given: Any = layer.value.get("vars") or {}
    if isinstance(given, dict):
        return given
    variables: Json = {}
    for name, place in entries(given, layer.place / "vars"):
        if name.startswith("file://"):
            raise NotCarried("promptfoo reads no variables from `vars: file://`. Write the path alone")
        for path in files_of(name, place):
            variables |= load(path).value
    return variables
