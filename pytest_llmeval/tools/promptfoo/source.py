"""The configuration's files, and the account of what could not be carried over."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from pytest_llmeval.core.paths import follow
from pytest_llmeval.core.secrets import SECRET_NAME, redact, remember_within
from pytest_llmeval.core.text import shorten
from pytest_llmeval.files.cells import typed
from pytest_llmeval.files.disk import shown, to_json
from pytest_llmeval.files.records import find_files
from pytest_llmeval.files.text import read_text
from pytest_llmeval.files.yamlfile import Place, parse_yaml
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.strict import as_list

FILE = "file://"
STRUCTURED = (".json", ".yaml", ".yml")
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".mp3", ".wav", ".mp4")
_CODE = re.compile(r"\.(js|cjs|mjs|ts|py|go|rb|sh)(:[\w.]+)?$", re.IGNORECASE)
_LONGEST_SHOWN = 300


class NotCarried(Exception):
    """Why this part has no counterpart."""


class Entry(NamedTuple):
    """A part of the configuration, as it was written."""

    value: Any
    place: Place


class Source:
    def __init__(self, path: Path) -> None:
        self.config, self.place = load(path)
        self._left_out: dict[str, None] = {}

    @property
    def left_out(self) -> list[str]:
        """A line for each part that was not carried over, in the order in which they were met."""
        return list(self._left_out)

    def leave_out(self, place: Place, why: str, value: Any = None) -> None:
        line = f"{place}: {why}"
        if value is not None:
            remember_within(value)
            line += f": {shorten(redact(to_json(value)), _LONGEST_SHOWN)}"
        self._left_out[line] = None

    def leave_out_unknown_keys(self, record: Json, known: Collection[str], place: Place) -> None:
        for key in record:
            if key not in known:
                value = None if SECRET_NAME.search(key) else record[key]
                self.leave_out(place / key, f"`{key}` has no counterpart", value)

    @contextmanager
    def carrying(self, place: Place, value: Any) -> Iterator[None]:
        """If this part cannot be converted, it is left out, and the rest goes on."""
        try:
            yield
        except NotCarried as why:
            self.leave_out(place, str(why), value)
        except (KeyError, TypeError, AttributeError, ValueError):
            self.leave_out(place, "this is not in a form that is known", value)

    def entries(self, given: Any, place: Place) -> Iterator[Entry]:
        """A list's members, with each `$ref` followed."""
        if given is None:
            return
        for number, member in enumerate(as_list(given)):
            for value in self._referred_to(member):
                yield Entry(value, place / number)

    def _referred_to(self, member: Any) -> list[Any]:
        is_reference = isinstance(member, dict) and str(member.get("$ref", "")).startswith("#/")
        if not is_reference:
            return [member]
        path = member["$ref"].removeprefix("#/").replace("/", ".")
        return list(as_list(follow(self.config, path) or member))


def load(path: Path) -> Entry:
    """Numbers keep their spelling until it is known what they are for."""
    value, place = parse_yaml(read_text(path), shown(path), path.parent, all_text=True)
    return Entry(value, place)


def files_of(name: str, place: Place) -> list[Path]:
    name = name.removeprefix(FILE)
    if _CODE.search(name) or "://" in name or name.startswith("exec:"):
        raise NotCarried("code and remote files are not read")
    if place.path(name).is_dir():
        name = f"{name.rstrip('/')}/*"
    return find_files(name, place)


def names_a_file(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(FILE)


def inlined(value: Any, place: Place) -> Any:
    """The value, or what its file holds if it names one."""
    if not names_a_file(value):
        return value
    path = files_of(value, place)[0]
    if path.suffix.lower() in _MEDIA:
        raise NotCarried("only text can be sent")
    if path.suffix.lower() in STRUCTURED:
        return load(path).value
    return read_text(path).strip()


def as_written(value: Any) -> Any:
    """For writing YAML: a number stays one, unless that would change its spelling."""
    if isinstance(value, dict):
        return {str(key): as_written(member) for key, member in value.items()}
    if isinstance(value, list):
        return [as_written(member) for member in value]
    if not isinstance(value, str):
        return value
    plain = typed(value)
    keeps_its_spelling = to_json(plain) == value.lower()
    return plain if keeps_its_spelling else str(value)
