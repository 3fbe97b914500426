"""The columns that say what the right answer is. A system that begins to be given one has only to copy it."""

import inspect
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_llmeval.checks.fingerprint.slices import columns_in
from pytest_llmeval.checks.fingerprint.syntax import source_of
from pytest_llmeval.checks.listing import read_entry
from pytest_llmeval.files.template import names_in
from pytest_llmeval.providers.apps.function import import_function
from pytest_llmeval.providers.base import Provider
from pytest_llmeval.suite.suite import Suite


def answers_in_prompts(suite: Suite) -> list[str]:
    shown = suite.config.columns_in_prompts(suite.place)
    for model in suite.models.values():
        shown = shown | model.columns_named | _columns_in_its_code(model)
    return sorted(shown & _answer_columns(suite)) if shown else []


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
