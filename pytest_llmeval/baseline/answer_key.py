"""The columns that say what the right answer is. A system that begins to be given one has only to copy it."""

import inspect
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_llmeval.checks.fingerprint.slices import columns_in
from pytest_llmeval.checks.fingerprint.syntax import source_of
from pytest_llmeval.checks.listing import read_entry
from pytest_llmeval.core.text import fold, words_only
from pytest_llmeval.files.cells import as_text
from pytest_llmeval.files.template import names_in, value_named
from pytest_llmeval.providers.apps.function import import_function
from pytest_llmeval.providers.base import Provider
from pytest_llmeval.suite.suite import Suite

_CASES_COMPARED = 200
_MOSTLY = 0.8


def answers_in_prompts(suite: Suite) -> list[str]:
    shown = suite.config.columns_in_prompts(suite.place)
    for model in suite.models.values():
        shown = shown | model.columns_named | _columns_in_its_code(model)
    if not shown:
        return []
    keys = set(map(fold, _answer_columns(suite)))
    return sorted(
        column for column in shown if fold(column) in keys or any(_copies(suite, column, key) for key in keys)
    )


def _copies(suite: Suite, column: str, key: str) -> bool:
    """As a tag does that names the case's class. Where all expect one answer, a column may have it by chance."""
    rows = [case.template_values() for case in suite.cases[:_CASES_COMPARED]]
    answers = [_words(value_named(key, row)) for row in rows]
    alike = [answer for answer, row in zip(answers, rows, strict=True) if _words(value_named(column, row)) == answer]
    return len(set(alike)) > 1 and len(alike) >= _MOSTLY * len(rows)


def _words(value: object) -> str:
    return words_only(as_text(value))


def _columns_in_its_code(model: Provider[Any]) -> frozenset[str]:
    """Those that a Python application looks up by name."""
    function = getattr(model.options, "function", None)
    if function and model.reads_case:
        with suppress(Exception, SystemExit):  # `check` reports it
            code = inspect.unwrap(import_function(function, str(model.place.folder))).__code__
            passage = source_of(code.co_filename).function(code)
            return (columns_in([passage.node], "case") if passage else None) or frozenset()
    return frozenset()


def _answer_columns(suite: Suite) -> set[str]:
    columns = {"reference"}
    for case in suite.cases:
        columns.update(column for column, field in case.loaded_row.aliases.items() if field == "reference")
    for check in suite.terms.checks:
        listed = read_entry(check.entry, "", Path()) if check.entry else None
        if listed and listed.check.is_given_the_answer and not listed.settings["negated"]:
            columns.update(names_in(listed.settings["value"]))
    return columns - {"question", "context"}
