"""The columns that say what the right answer is. A prompt that begins to show one has made the exam a copying task."""

from pathlib import Path

from pytest_llmeval.checks.listing import read_entry
from pytest_llmeval.files.template import names_in
from pytest_llmeval.suite.suite import Suite


def answers_in_prompts(suite: Suite) -> list[str]:
    shown = suite.config.columns_in_prompts(suite.place)
    return sorted(shown & _answer_columns(suite)) if shown else []


def _answer_columns(suite: Suite) -> set[str]:
    columns = {"reference"}
    for case in suite.cases:
        columns.update(column for column, field in case.loaded_row.aliases.items() if field == "reference")
    for check in suite.terms.checks:
        listed = read_entry(check.entry, "", Path()) if check.entry else None
        if listed and listed.check.is_given_the_answer and not listed.settings["negated"]:
            columns.update(names_in(listed.settings["value"]))
    return columns - {"question", "context"}
