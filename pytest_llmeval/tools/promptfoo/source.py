"""The configuration, and the list of what does not mean the same here."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.paths import follow
from pytest_llmeval.core.secrets import redact
from pytest_llmeval.core.text import shorten
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.strict import as_list
from pytest_llmeval.tools.promptfoo.files import Entry, NotCarried, load

_LONGEST_SHOWN = 300


class Source:
    def __init__(self, path: Path) -> None:
        try:
            config, self.place = load(path)
        except NotCarried as why:
            raise ConfigError(f"{why}. Give the path of a promptfoo configuration, in YAML or JSON.") from None
        if not isinstance(config, dict) or config.keys().isdisjoint(("prompts", "tests", "scenarios")):
            raise ConfigError(f"{shown(path)} has no `prompts` or `tests`. Give the path of a promptfoo configuration.")
        self.config: Json = with_references_followed(config)
        self._listed: dict[str, None] = {}

    @property
    def listed(self) -> list[str]:
        """A line for each part that is left out or differs, in the order in which they were met."""
        return list(self._listed)

    def leave_out(self, place: Place, why: str, shown_value: Any = None) -> None:
        line = f"{place}: left out: {why}"
        if shown_value is not None:
            line += f": {shorten(json.dumps(shown_value, ensure_ascii=False, default=str), _LONGEST_SHOWN)}"
        self._listed[redact(line)] = None

    def note_difference(self, place: Place, how: str) -> None:
        """For a part that is carried over, though it does not mean quite the same."""
        self._listed[redact(f"{place}: differs: {how}")] = None

    def leave_out_unknown_keys(self, record: Json, known: Collection[str], place: Place) -> None:
        """Their values are not shown, since any may hold a secret."""
        for key in record:
            if key not in known:
                self.leave_out(place / key, f"`{key}` has no counterpart")

    @contextmanager
    def carrying(self, place: Place, shown_value: Any = None) -> Iterator[None]:
        """If this part cannot be converted, it is left out, and the rest goes on."""
        try:
            yield
        except (NotCarried, ConfigError) as why:
            self.leave_out(place, str(why).removeprefix(f"{place}: "), shown_value)
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
            self.leave_out(place, "this is not in a form that is known", shown_value)


def entries(given: Any, place: Place) -> Iterator[Entry]:
    """A list's members, or the value alone."""
    if given is not None:
        for number, member in enumerate(as_list(given)):
            yield Entry(member, place / number)


def with_references_followed(document: Any) -> Any:
    """A `$ref` that leads nowhere, or in a circle, stays: it is then listed as any unknown key is."""
    followed: Json = {}

    def resolve(value: Any) -> Any:
        if isinstance(value, list):
            return [resolve(member) for member in value]
        if not isinstance(value, dict):
            return value
        reference = str(value.get("$ref"))
        if len(value) > 1 or not reference.startswith("#/"):
            return {key: resolve(member) for key, member in value.items()}
        if reference not in followed:
            followed[reference] = value
            target = follow(document, reference.removeprefix("#/").replace("/", "."))
            if target is not None:
                followed[reference] = resolve(target)
        return followed[reference]

    return resolve(document)
