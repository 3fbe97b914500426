"""The checks of each case, and those that all cases share.

An assertion's value is filled in for each test, as promptfoo would. A template is kept only where it gives the same.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from pytest_llmeval.files.cells import as_stored, unpacked
from pytest_llmeval.files.template import names_in, render
from pytest_llmeval.metrics.table import metric_table
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.metric import PASS_RATE, Metric
from pytest_llmeval.tools.promptfoo import nunjucks
from pytest_llmeval.tools.promptfoo.assertions import carried, require_allowed
from pytest_llmeval.tools.promptfoo.cases import Case
from pytest_llmeval.tools.promptfoo.columns import Renaming
from pytest_llmeval.tools.promptfoo.files import STRUCTURED, Entry, NotCarried, load, names_a_file, one_file, text_in
from pytest_llmeval.tools.promptfoo.javascript import trimmed
from pytest_llmeval.tools.promptfoo.source import Source
from pytest_llmeval.tools.promptfoo.tests import assertions_of

_OUR_METRICS = set(metric_table([Metric(PASS_RATE, is_verdict=True)]))
_KEYS_OF_A_SET = {"type", "assert", "metric"}


def add_checks(source: Source, cases: Sequence[Case], defaults: list[Entry], renaming: Renaming) -> list[Json]:
    """Gives each case its own, and returns the suite's."""
    shared = []
    for assertion in _flattened(defaults):
        checks = []
        for case in cases:
            is_exempt = case.test.options.get("disableDefaultAsserts") is True
            checks.append(None if is_exempt else _check(source, assertion, case))
        if common := _common_form(assertion, cases, checks, renaming):
            shared.append(common)
            continue
        for case, check in zip(cases, checks, strict=True):
            if check:
                case.checks.append(_as_literal(check))
    for case in cases:
        for assertion in _flattened(case.test.assertions):
            if check := _check(source, assertion, case):
                case.checks.append(_as_literal(check))
    return shared


def _flattened(assertions: list[Entry]) -> Iterator[Entry]:
    for entry in assertions:
        value = entry.value
        if isinstance(value, dict) and value.get("type") == "assert-set" and value.keys() <= _KEYS_OF_A_SET:
            yield from assertions_of(entry)
        else:
            yield entry


def _check(source: Source, entry: Entry, case: Case) -> Json | None:
    assertion, place = entry
    with source.carrying(place, _without_settings(assertion)):
        require_allowed(assertion)
        if assertion["type"].endswith("context-faithfulness") and "context" not in case.columns:
            raise NotCarried("it needs a `context` of plain text in every test")
        check, difference = carried(assertion, _value(source, entry, case.test.variables), place)
        if assertion.get("metric"):
            name = nunjucks.render(assertion["metric"], case.test.variables)
            check["name"] = f"{name}_check" if name in _OUR_METRICS else name
        if difference:
            source.note_difference(place, difference)
        return check
    return None


def _without_settings(assertion: Any) -> Any:
    """A grader's settings, and a webhook's address, may hold a key."""
    if not isinstance(assertion, dict):
        return None
    shown = ("type",) if "webhook" in str(assertion.get("type")) else ("type", "value")
    return {key: assertion[key] for key in shown if key in assertion}


def _value(source: Source, entry: Entry, variables: Json) -> Any:
    def filled(value: Any) -> Any:
        if names_a_file(value):
            return _in_file(source, entry, value)
        if not isinstance(value, str):
            return value
        if value.startswith("package:"):
            raise NotCarried("code and remote files are not read")
        return nunjucks.render(value, variables)

    given = entry.value.get("value")
    if isinstance(given, list):
        return [filled(member) for member in given]
    return filled(given)


def _in_file(source: Source, entry: Entry, name: str) -> Any:
    path = one_file(name, source.place)
    if path.suffix in STRUCTURED:
        return load(path).value
    if path.suffix != ".txt" or entry.place.source != source.place.source:
        raise NotCarried("its value is in a file that promptfoo reads in a way of its own. Write the value here")
    return trimmed(text_in(path))


def _common_form(entry: Entry, cases: Sequence[Case], checks: list[Json | None], renaming: Renaming) -> Json | None:
    """One check that comes to each case's own, if there is one."""
    if not checks or checks[0] is None or None in checks:
        return None
    with suppress(NotCarried, ValueError, TypeError):
        given = entry.value.get("value")
        if isinstance(given, str) and any(names_in(given)):
            name = next(iter(checks[0]))
            template = {**checks[0], name: renaming.template(given)}
            if [_as_read(render(template, as_stored(case.columns))) for case in cases] == checks:
                return template
    if all(check == checks[0] for check in checks):
        literal: Json = _as_literal(checks[0])
        return literal
    return None


def _as_read(check: Json) -> Json:
    return {key: unpacked(value) for key, value in check.items()}


def _as_literal(value: Any) -> Any:
    """Braces that are left in a filled value must not be filled again."""
    if isinstance(value, dict):
        return {key: _as_literal(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_as_literal(member) for member in value]
    if isinstance(value, str) and ("{%" in value or "{{" in value):
        return "{% raw %}" + value + "{% endraw %}"
    return value
