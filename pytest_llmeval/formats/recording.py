"""A run's calls as sorted JSON Lines, which can be committed and replayed.

A line holds a reply, and of its request only the key. A Python application has one more line, with its Makeup.
"""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.secrets import mask, unmask
from pytest_llmeval.core.text import digest
from pytest_llmeval.files.disk import replacing, shown, to_json
from pytest_llmeval.files.text import read_text
from pytest_llmeval.formats.keys import Key
from pytest_llmeval.formats.versions import check_format
from pytest_llmeval.model.calls import Json, Makeup, Reply

FORMAT = 3
_FIRST_EDITION = 1
_JUDGE_ROLES = ("judge", "user")
"""A simulated user is played from the judge prompts too."""


class Author(Protocol):
    """What a recording needs to know of the service that gives a reply."""

    @property
    def name(self) -> str: ...

    def makeup(self) -> Makeup | None: ...

    def has_makeup(self, recorded: Makeup) -> bool: ...

    def assume(self, recorded: Makeup) -> None: ...


@dataclass
class Recorded:
    reply: Json
    """The fields of a Reply, with nothing private."""
    is_masked: bool = False
    """Part of it is a stand-in."""
    scored: set[str] = field(default_factory=set)
    """If so, a hash of how each item that used the real reply was scored."""


class _Line(NamedTuple):
    key: str
    """Of a call; or on an application's line, the digest of its service."""
    application: str
    """The hash of a Makeup, since two applications can have one key. Empty for other services."""
    makeup: Makeup | None
    has_released_key: bool
    edition: int | None
    fields: Json
    """The whole line, as it was read."""


class Replay:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._by_present_key: dict[str, list[_Line]] = defaultdict(list)
        self._by_released_key: dict[str, _Line] = {}
        self._applications: dict[Author, set[str]] = {}
        for line in _read(path, "--llmeval-replay"):
            if line.has_released_key:
                self._by_released_key[line.key] = line
            else:
                self._by_present_key[line.key].append(line)

    def enrol(self, author: Author, service: str) -> None:
        """Finds which of the recorded applications it is. `service` is its digest."""
        self._applications[author] = {""}
        for line in self._by_present_key.get(service, ()):
            if line.makeup and author.has_makeup(line.makeup):
                author.assume(line.makeup)
                self._applications[author].add(line.application)

    def get(self, key: Key, author: Author) -> Recorded | None:
        lines = self._by_present_key.get(key.present)
        if lines is None:
            released = self._by_released_key.get(key.released) if self._by_released_key else None
            return _recorded_in(released) if released else None
        own = [line for line in lines if line.application in self._applications[author]]
        # With no application here to tell by, it may be either of two.
        are_alike = len({line.fields["reply"]["text"] for line in own}) == 1
        return _recorded_in(own[0]) if are_alike else None


class _Call(NamedTuple):
    role: str
    edition: int | None
    recorded: Recorded


class Recorder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._earlier = _read(path, "--llmeval-record") if path.exists() else []
        self._has_released_keys = any(line.has_released_key for line in self._earlier)
        self._replaced: set[str] = set()
        self._services: dict[Author, str] = {}
        self._calls: dict[Author, dict[str, _Call]] = defaultdict(dict)

    def enrol(self, author: Author, service: str) -> None:
        self._services[author] = service

    def add(self, key: Key, author: Author, role: str, edition: int | None, recorded: Recorded) -> None:
        earlier = self._calls[author].get(key.present)
        if earlier and earlier.recorded.reply == recorded.reply:
            recorded.scored = earlier.recorded.scored  # several items share the reply
        self._calls[author][key.present] = _Call(role, edition, recorded)
        if self._has_released_keys:
            self._replaced.add(key.released)

    def save(self, whole_run: bool) -> None:
        """A partial run keeps the calls that it did not reach."""
        lines: dict[tuple[str, str], Json] = {}
        if not whole_run:
            lines = {(line.key, line.application): line.fields for line in self._still_needed()}
        for author, calls in self._calls.items():
            for fields in self._lines_of(author, calls):
                place = (fields["key"], fields.get("application", ""))
                lines[place] = _with_scores_of(lines.get(place), fields)
        with replacing(self._path) as file:
            for place in sorted(lines):
                file.write(f"{mask(to_json(lines[place]))}\n")

    def _still_needed(self) -> list[_Line]:
        """An application that read other files last time has another hash, yet its new replies replace those."""
        replaced = {(key, "") for key in self._replaced}
        for author, calls in self._calls.items():
            for line in self._earlier:
                if line.makeup and line.key == self._services[author] and author.has_makeup(line.makeup):
                    replaced |= {(key, line.application) for key in calls}
        return [line for line in self._earlier if (line.key, line.application) not in replaced]

    def _lines_of(self, author: Author, calls: dict[str, _Call]) -> list[Json]:
        lines: list[Json] = []
        common: Json = {"model": author.name}
        if makeup := author.makeup():
            common["application"] = digest(makeup)
            described = {"arguments": makeup.arguments, "files": dict(sorted(makeup.files.items()))}
            lines.append({"format": FORMAT, "key": self._services[author], **common, "makeup": described})
        for key, call in calls.items():
            fields = {"format": FORMAT, "key": key, **common, "role": call.role}
            if call.edition is not None:
                fields["edition"] = call.edition
            fields["reply"] = call.recorded.reply
            if call.recorded.is_masked:
                fields["scored"] = sorted(call.recorded.scored)
            lines.append(fields)
        return lines


def _with_scores_of(other: Json | None, fields: Json) -> Json:
    """Another suite may have used the same reply."""
    if other and "scored" in fields and other["reply"] == fields["reply"]:
        return {**fields, "scored": sorted({*fields["scored"], *other.get("scored", ())})}
    return fields


def editions_in(path: Path) -> set[int]:
    """The editions of the judge prompts that the recorded calls were made from."""
    return {line.edition for line in _read(path, "--llmeval-replay") if line.edition is not None}


def _read(path: Path, flag: str) -> list[_Line]:
    return _parse_all(read_text(path, flag), path)


@lru_cache(maxsize=1)  # a run's plan reads it, and then its engine
def _parse_all(content: str, path: Path) -> list[_Line]:
    lines = []
    for number, text in enumerate(content.split("\n"), 1):
        if not text.strip():
            continue
        try:
            lines.append(_parse(text, path))
        except (ValueError, KeyError, TypeError):
            raise ConfigError(
                f"{shown(path)}:{number}: this is not a recorded call. Restore the file, or record to another."
            ) from None
    return lines


def _parse(text: str, path: Path) -> _Line:
    fields = json.loads(text)
    check_format(fields["format"], FORMAT, path, "recording")
    makeup = None
    if "makeup" in fields:
        makeup = Makeup(list(fields["makeup"]["arguments"]), dict(fields["makeup"]["files"]))
    else:
        Reply(**fields["reply"])  # raises for what is no reply
    edition = fields.get("edition")
    if edition is None and fields.get("role") in _JUDGE_ROLES:
        edition = _FIRST_EDITION
    if not isinstance(fields["key"], str) or not isinstance(edition, int | None):
        raise TypeError
    application = str(fields.get("application", ""))
    return _Line(fields["key"], application, makeup, fields["format"] < 3, edition, fields)


def _recorded_in(line: _Line) -> Recorded:
    """A secret that this process does not have stays masked."""
    masked = to_json(line.fields["reply"])
    reply = json.loads(unmask(masked) or masked)
    return Recorded(reply, is_masked="scored" in line.fields, scored=set(line.fields.get("scored", ())))
