"""A run's calls as sorted JSON Lines, which can be committed and replayed."""

import json
from pathlib import Path
from typing import NamedTuple

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.secrets import mask, unmask
from pytest_llmeval.files.disk import replacing, shown, to_json
from pytest_llmeval.files.text import read_text
from pytest_llmeval.formats.cache import Author
from pytest_llmeval.formats.keys import Key
from pytest_llmeval.formats.records import without_nulls
from pytest_llmeval.formats.versions import check_format
from pytest_llmeval.model.calls import Json, Reply, Request

FORMAT = 3
_FIRST_EDITION = 1
_JUDGE_ROLES = ("judge", "user")
"""A simulated user is played from the judge prompts too."""


class _Line(NamedTuple):
    key: str
    home: str
    """The folder of a Python application, since two in different folders can have one key. Empty for all others."""
    has_released_key: bool
    edition: int | None
    fields: Json
    """The whole line, as it was read."""


class Replay:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._by_present_key: dict[str, dict[str, Reply]] = {}
        self._by_released_key: dict[str, Reply] = {}
        for line in _read(path, "--llmeval-replay"):
            if line.has_released_key:
                self._by_released_key[line.key] = _reply_in(line)
            else:
                self._by_present_key.setdefault(line.key, {})[line.home] = _reply_in(line)

    def get(self, key: Key, author: Author) -> Reply | None:
        by_home = self._by_present_key.get(key.present)
        if by_home is None:
            return self._by_released_key.get(key.released) if self._by_released_key else None
        return by_home.get(_home_of(author, self.path)) or self._from_former_home(by_home, author)

    def _from_former_home(self, by_home: dict[str, Reply], author: Author) -> Reply | None:
        """The recording or the application may have been moved. A namesake's reply will not do."""
        replies = [reply for home, reply in by_home.items() if not author.has_namesake_at(home, self.path.parent)]
        are_alike = len({reply.text for reply in replies}) == 1
        return replies[0] if are_alike else None


class Recorder:
    def __init__(self, path: Path) -> None:
        self._path = path
        earlier = _read(path, "--llmeval-record") if path.exists() else []
        self._earlier = {(line.key, line.home): line.fields for line in earlier}
        self._has_released_keys = any(line.has_released_key for line in earlier)
        self._lines: dict[tuple[str, str], str] = {}

    def add(self, key: Key, author: Author, role: str, request: Request, reply: Reply) -> None:
        fields: Json = {"format": FORMAT, "key": key.present, "model": author.name, "role": role}
        home = _home_of(author, self._path)
        if home:
            fields["home"] = home
        if request.edition is not None:
            fields["edition"] = request.edition
        fields["request"] = request.messages or request.inputs
        fields["reply"] = without_nulls(reply)
        self._lines[key.present, home] = mask(to_json(fields))
        if self._has_released_keys:
            self._earlier.pop((key.released, ""), None)

    def save(self, whole_run: bool) -> None:
        """A partial run keeps the calls that it did not reach."""
        lines = dict(self._lines)
        if not whole_run:
            for key, fields in self._earlier.items():
                lines.setdefault(key, to_json(fields))
        with replacing(self._path) as file:
            for key in sorted(lines):
                file.write(f"{lines[key]}\n")


def editions_in(path: Path) -> set[int]:
    """The editions of the judge prompts that the recorded calls were made from."""
    return {line.edition for line in _read(path, "--llmeval-replay") if line.edition is not None}


def _home_of(author: Author, recording: Path) -> str:
    return author.home(recording.parent) or ""


def _read(path: Path, flag: str) -> list[_Line]:
    lines = []
    for number, text in enumerate(read_text(path, flag).split("\n"), 1):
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
    Reply(**fields["reply"])  # raises for what is no reply
    edition = fields.get("edition")
    if edition is None and fields.get("role") in _JUDGE_ROLES:
        edition = _FIRST_EDITION
    if not isinstance(fields["key"], str) or not isinstance(edition, int | None):
        raise TypeError
    home = str(fields.get("home", ""))
    return _Line(fields["key"], home, has_released_key=fields["format"] < 3, edition=edition, fields=fields)


def _reply_in(line: _Line) -> Reply:
    """A secret that this process does not have stays masked."""
    masked = to_json(line.fields["reply"])
    return Reply(**json.loads(unmask(masked) or masked))
