"""The configuration's files, and the account of what could not be carried over."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pytest_llmeval.core.paths import follow
from pytest_llmeval.core.secrets import SECRET_NAME, redact, remember_within
from pytest_llmeval.core.text import shorten
from pytest_llmeval.files.cells import typed
from pytest_llmeval.files.disk import shown, to_json
from pytest_llmeval.files.records import find_files
from pytest_llmeval.files.text import read_text
from pytest_llmeval.files.yamlfile import Place, parse_yaml
from pytest_llmeval.model.strict import as_list

FILE = "file://"
_CODE = re.compile(r"\.(js|cjs|mjs|ts|py|go|rb|sh)(:[\w.]+)?$", re.IGNORECASE)


class NotCarried(Exception):
    """Why this part has no counterpart."""


class Source:
    def __init__(self, path: Path) -> None:
        self.config, self.place = load(path)
        self.left: dict[str, None] = {}

    def leave(self, place: Place, why: object, value: Any = None) -> None:
        remember_within(value)
        written = "" if value is None else f": {shorten(redact(to_json(value)), 300)}"
        self.left[f"{place}: {why}{written}"] = None

    @contextmanager
    def carrying(self, place: Place, value: Any) -> Iterator[None]:
        try:
            yield
        except NotCarried as why:
            self.leave(place, why, value)
        except (KeyError, TypeError, AttributeError, ValueError):
            self.leave(place, "this is not in a form that is known", value)

    def leave_others(self, record: dict[str, Any], known: Collection[str], place: Place) -> None:
        for key in (key for key in record if key not in known):
            self.leave(place / key, f"`{key}` has no counterpart", None if SECRET_NAME.search(key) else record[key])

    def entries(self, given: Any, place: Place) -> Iterator[tuple[Any, Place]]:
        """A list's members, with each `$ref` followed."""
        for at, entry in enumerate([] if given is None else as_list(given)):
            if isinstance(entry, dict) and str(entry.get("$ref", "")).startswith("#/"):
                found = follow(self.config, entry["$ref"][2:].replace("/", "."))
                yield from ((each, place / at) for each in as_list(found or entry))
            else:
                yield entry, place / at


def load(path: Path) -> tuple[Any, Place]:
    """Numbers keep their spelling until it is known what they are for."""
    return parse_yaml(read_text(path), shown(path), path.parent, all_text=True)


def files_of(name: str, place: Place) -> list[Path]:
    name = name.removeprefix(FILE)
    if _CODE.search(name) or "://" in name or name.startswith("exec:"):
        raise NotCarried("code and remote files are not read")
    return find_files(f"{name.rstrip('/')}/*" if place.path(name).is_dir() else name, place)


def inlined(value: Any, place: Place) -> Any:
    if not (isinstance(value, str) and value.startswith(FILE)):
        return value
    path = files_of(value, place)[0]
    if path.suffix.lower() in (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".mp3", ".wav", ".mp4"):
        raise NotCarried("only text can be sent")
    return load(path)[0] if path.suffix.lower() in (".json", ".yaml", ".yml") else read_text(path).strip()


def as_written(value: Any) -> Any:
    """For writing YAML: a number stays one, unless that would change its spelling."""
    if isinstance(value, dict):
        return {str(key): as_written(each) for key, each in value.items()}
    if isinstance(value, list):
        return [as_written(each) for each in value]
    if isinstance(value, str):
        return typed(value) if to_json(typed(value)) == value.lower() else str(value)
    return value
