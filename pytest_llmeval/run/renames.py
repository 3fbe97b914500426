"""Carries a baseline over to models and prompts that have been renamed."""

import re
from dataclasses import replace
from typing import Any

from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.result import Result
from pytest_llmeval.run.baseline_file import Entries
from pytest_llmeval.suite.suite import Suite


def renamed(entries: Entries, suite: Suite) -> Entries:
    models = {model.options.was: label for label, model in suite.models.items() if model.options.was}
    for what, names in (("model", models), ("prompt", suite.former_prompts)):
        for old, new in names.items():
            # Once the baseline has the new name, the old one is another's, or a leftover.
            if not any(new in (getattr(each, what), what == "model" and each.opponent) for each in entries.values()):
                moved = (_renamed(each, what, old, new) for each in entries.values())
                kept = entries if what == "model" and old in suite.models else {}
                entries = {each.id: each for each in moved} | kept
    return entries


def _renamed(entry: Result, what: str, old: str, new: str) -> Result:
    def swapped(value: Any) -> Any:
        return [swapped(each) for each in value] if isinstance(value, list | tuple) else new if value == old else value

    def within(name: str, mark: str) -> str:
        start = len(entry.model) if what == "prompt" else 0
        return name[:start] + re.sub(
            f"(^|{mark}){re.escape(old)}(?={mark})", lambda found: found[1] + new, name[start:], count=1
        )

    if old not in ((entry.model, entry.opponent) if what == "model" else (entry.prompt,)):
        return entry
    name = within(entry.id, "-")
    changes: Json = {"id": name, "case": name if entry.case == entry.id else entry.case}
    changes |= {
        key: swapped(getattr(entry, key)) for key in (("model", "opponent") if what == "model" else ("prompt",))
    }
    answers = [
        replace(each, name=within(each.name, "/"), model=swapped(each.model) if what == "model" else each.model)
        for each in entry.answers
    ]
    data = {key: swapped(value) if isinstance(value, list) else value for key, value in entry.data.items()}
    return replace(entry, **changes, answers=answers, data=data)
