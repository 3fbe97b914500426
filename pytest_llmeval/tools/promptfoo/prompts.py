"""Prompts, written in the configuration or in files of their own."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pytest_llmeval.files.text import read_text
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json
from pytest_llmeval.tools.promptfoo.source import NotCarried, Source, files_of, load

_PATH = re.compile(r"file://.*|[^\s{}]+\.(txt|md|j2|json|ya?ml|py|js|ts)(:\w+)?")
_DUMPED = re.compile(r"\{\{\s*(\w+)\s*\|\s*dump\s*\}\}")
"""In JSON, `{{ name | dump }}` stands for a quoted text."""
_START_OF_A_CHAT = re.compile(r'\s*\[\s*\{\s*"role"')


class _Template(NamedTuple):
    content: Any
    """Text, or a list of chat messages."""
    name: str = ""


def prompts_of(source: Source) -> list[Json]:
    given = source.config.get("prompts")
    if isinstance(given, dict) and "id" not in given and "raw" not in given:
        given = [{"id": path, "label": label} for path, label in given.items()]
    prompts: list[Json] = []
    for prompt, place in source.entries(given, source.place / "prompts"):
        with source.carrying(place, prompt):
            keys = {"raw": prompt} if isinstance(prompt, str) else prompt
            source.leave_out_unknown_keys(keys, ("id", "raw", "label"), place)
            for template in _templates(keys.get("raw") or keys["id"], place):
                name = _free_name(keys.get("label") or template.name, prompts)
                prompts.append({"name": name, "template": template.content})
    return prompts


def _free_name(wanted: Any, earlier: list[Json]) -> str:
    number = len(earlier) + 1
    name = wanted or f"prompt{number}"
    if not isinstance(name, str):
        raise TypeError("a label is text")
    is_taken = any(prompt["name"] == name for prompt in earlier)
    return f"{name}-{number}" if is_taken else str(name)


def _templates(text: str, place: Place) -> Iterator[_Template]:
    if not _PATH.fullmatch(text):
        yield _Template(_chat_or_text(text))
        return
    for path in files_of(text, place):
        yield from _templates_in(path)


def _templates_in(path: Path) -> Iterator[_Template]:
    suffix = path.suffix.lower()
    if suffix in (".yaml", ".yml"):
        listed = load(path).value
        if isinstance(listed, list):
            yield from _listed_templates(listed, path.stem)
            return
    text = read_text(path)
    parts = text.split("\n---\n") if suffix == ".txt" else [text]
    for part in parts:
        if part.strip():
            yield _Template(_chat_or_text(part.strip()), path.stem)


def _listed_templates(listed: list[Any], name: str) -> list[_Template]:
    """A list in YAML is the messages of one chat, or else several texts."""
    if isinstance(listed[0], dict):
        return [_Template(listed, name)]
    return [_Template(text) for text in listed]


def _chat_or_text(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        chat = json.loads(_DUMPED.sub(r'"{{\1}}"', text))
        if isinstance(chat, list) and all(isinstance(message, dict) and "role" in message for message in chat):
            return chat
    if _START_OF_A_CHAT.match(text):
        raise NotCarried("a chat prompt with loops must be written as `turns` or `history`")
    return text
