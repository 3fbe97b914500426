"""A run's calls as sorted JSON Lines, which can be committed and replayed."""

import json
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.secrets import mask, unmask
from pytest_llmeval.files.disk import replacing, shown, to_json
from pytest_llmeval.files.text import read_text
from pytest_llmeval.formats.versions import check_format
from pytest_llmeval.model.calls import Reply, Request
from pytest_llmeval.model.result import without_nulls

FORMAT = 2
_SINCE_FORMAT_2 = {
    "cache_tokens",
    "service_tier",
    "tool_calls",
    "native",
    "notes",
    "steps",
    "own_delay",
    "context_ids",
    "context_scores",
}


def _read(path: Path, flag: str) -> dict[str, Any]:
    calls = {}
    for number, line in enumerate(read_text(path, flag).split("\n"), 1):
        if not line.strip():
            continue
        try:
            call = json.loads(line)
            check_format(call["format"], FORMAT, path, "recording")
            Reply(**call["reply"])
            calls[call["key"]] = call
        except (ValueError, KeyError, TypeError):
            raise ConfigError(
                f"{shown(path)}:{number}: this is not a recorded call. Restore the file, or record to another."
            ) from None
    return calls


def read_replies(path: Path) -> dict[str, Reply]:
    replies = {key: to_json(call["reply"]) for key, call in _read(path, "--llmeval-replay").items()}
    return {key: Reply(**json.loads(unmask(text) or text)) for key, text in replies.items()}


def editions_in(path: Path) -> set[int]:
    """The editions of the judge prompts that the recorded calls were made from."""
    editions = set()
    for call in _read(path, "--llmeval-replay").values():
        if "edition" in call:
            editions.add(call["edition"])
        elif call.get("role") in ("judge", "user"):
            editions.add(1)
    return editions


class Recorder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._earlier = _read(path, "--llmeval-record") if path.exists() else {}
        self._lines: dict[str, str] = {}

    def add(self, key: str, model: str, role: str, request: Request, reply: Reply) -> None:
        asked = request.messages or request.inputs
        stored = without_nulls(reply)
        call = {
            "format": FORMAT if stored.keys() & _SINCE_FORMAT_2 else 1,
            "key": key,
            "model": model,
            "role": role,
            "request": asked,
        }
        if request.edition is not None:
            call["edition"] = request.edition
        self._lines[key] = mask(to_json({**call, "reply": stored}))

    def save(self, whole_run: bool) -> None:
        """A partial run keeps the calls that it did not reach."""
        lines = self._lines if whole_run else {key: to_json(call) for key, call in self._earlier.items()} | self._lines
        with replacing(self._path) as file:
            file.writelines(f"{lines[key]}\n" for key in sorted(lines))
