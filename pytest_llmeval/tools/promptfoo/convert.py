"""The settings and the suite that come of a configuration."""

from collections.abc import Sequence
from typing import NamedTuple

from pytest_llmeval.model.calls import Json
from pytest_llmeval.tools.promptfoo.assertions import needs_a_judge
from pytest_llmeval.tools.promptfoo.cases import Case, case_of
from pytest_llmeval.tools.promptfoo.checks import add_checks
from pytest_llmeval.tools.promptfoo.columns import Renaming
from pytest_llmeval.tools.promptfoo.files import Entry
from pytest_llmeval.tools.promptfoo.http import compare_requests
from pytest_llmeval.tools.promptfoo.listings import listed
from pytest_llmeval.tools.promptfoo.prompts import prompts_of
from pytest_llmeval.tools.promptfoo.providers import model_of
from pytest_llmeval.tools.promptfoo.source import Source
from pytest_llmeval.tools.promptfoo.templates import templates_of
from pytest_llmeval.tools.promptfoo.tests import all_tests, assertions_of, default_test_of

_CARRIED_KEYS = ("providers", "targets", "prompts", "tests", "scenarios", "defaultTest", "evaluateOptions")
_IDLE_KEYS = ("description", "tags", "metadata", "sharing", "outputPath", "assertionTemplates", "definitions")
"""They bear on no request and no verdict."""


class Converted(NamedTuple):
    """The content of each YAML file."""

    settings: Json
    suite: Json


def convert(source: Source) -> Converted:
    source.leave_out_unknown_keys(source.config, (*_CARRIED_KEYS, *_IDLE_KEYS), source.place)
    default = default_test_of(source)
    tests = all_tests(source, default)
    renaming = Renaming([test.variables for test in tests])
    models = _models(source, renaming)

    cases = [case_of(test, renaming) for test in tests]
    shared = add_checks(source, cases, assertions_of(default) if tests else [], renaming)
    if not shared:
        cases = _those_with_checks(source, cases)
    prompts = prompts_of(source)
    templates = templates_of(source, prompts, cases, renaming)
    for spec in models.values():
        if spec["provider"] == "http":
            compare_requests(source, spec, prompts, cases)

    suite: Json = {"kind": "checks", "models": list(models), **_repeats(source), "prompts": templates}
    if shared:
        suite["checks"] = shared
    suite["cases"] = [case.as_written() for case in cases]
    settings: Json = {"models": models}
    own = [check for case in cases for check in case.checks]
    if any(map(needs_a_judge, shared + own)):
        _name_the_judge(settings, source, default, renaming)
    return Converted(settings, suite)


def _those_with_checks(source: Source, cases: Sequence[Case]) -> list[Case]:
    for case in cases:
        if not case.checks:
            source.leave_out(case.test.place, "this test has nothing to check", case.test.variables or None)
    return [case for case in cases if case.checks]


def _repeats(source: Source) -> Json:
    place = source.place / "evaluateOptions"
    with source.carrying(place):
        options = source.config.get("evaluateOptions") or {}
        source.leave_out_unknown_keys(options, ("repeat", "showProgressBar"), place)
        if "repeat" in options:
            return {"repeats": options["repeat"]}
    return {}


def _models(source: Source, renaming: Renaming) -> Json:
    key = "targets" if "targets" in source.config else "providers"
    models: Json = {}
    for provider, place in listed(source, source.config.get(key), source.place / key, any_text_is_a_file=False):
        with source.carrying(place):
            label, spec = model_of(source, provider, place, renaming)
            while label in models:
                label = f"{label}-{len(models) + 1}"
            models[label] = spec
    return models


def _name_the_judge(settings: Json, source: Source, default: Entry, renaming: Renaming) -> None:
    place = default.place / "options" / "provider"
    if grader := (default.value.get("options") or {}).get("provider"):
        with source.carrying(place):
            settings["judge"] = model_of(source, grader, place, renaming).spec
    if "judge" not in settings:
        source.leave_out(place, "promptfoo's choice of a grader. Set `judge` in llmeval.yaml")
