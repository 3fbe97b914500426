"""Prompts, written in the configuration or in files of their own."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.tools.promptfoo.files import STRUCTURED, NotCarried, files_of, load, rows_in, text_in
from pytest_llmeval.tools.promptfoo.javascript import trimmed
from pytest_llmeval.tools.promptfoo.source import Source, entries

_PATH = re.compile(r"(file://|exec:|\w+://\S+$).*|[^\s{}]+\.(txt|md|j2|csv|jsonl?|ya?ml|py|[cm]?[jt]s|sh)(:\w+)?")
_LINE_BREAK = re.compile(r"\r?\n")
_SEPARATOR = re.compile(r"^[^\S\n]*---[^\S\n]*$", re.MULTILINE)


class RawPrompt(NamedTuple):
    name: str
    text: str
    """As promptfoo holds it, where a chat is JSON."""
    place: Place


def prompts_of(source: Source) -> list[RawPrompt]:
    given = source.config.get("prompts") or ["{{prompt}}"]
    if isinstance(given, dict):
        given = [{"id": path, "label": label} for path, label in given.items()]
    prompts: list[RawPrompt] = []
    for prompt, place in entries(given, source.place / "prompts"):
        with source.carrying(place):
            keys = {"raw": prompt} if isinstance(prompt, str) else prompt
            source.leave_out_unknown_keys(keys, ("id", "raw", "label"), place)
            for name, text in _texts(keys.get("raw") or keys["id"], place):
                prompts.append(RawPrompt(_free_name(keys.get("label") or name, prompts), text, place))
    return prompts


def _free_name(wanted: Any, earlier: list[RawPrompt]) -> str:
    number = len(earlier) + 1
    name = str(wanted or f"prompt{number}")
    while any(prompt.name == name for prompt in earlier):
        name = f"{name}-{number}"
    return name


def _texts(given: str, place: Place) -> Iterator[tuple[str, str]]:
    """Each with the name that it brings along."""
    if not _PATH.fullmatch(given):
        yield "", given
        return
    for path in files_of(given, place):
        if path.suffix == ".csv":
            yield from _in_table(path)
        else:
            for text in _in_file(path):
                yield path.stem, text


def _in_file(path: Path) -> list[str]:
    text = text_in(path)
    if path.suffix in (".md", ".j2"):
        return [text]
    if path.suffix == ".jsonl":
        return [line for line in _LINE_BREAK.split(text) if line]
    if path.suffix == ".txt":
        parts = _SEPARATOR.split(_LINE_BREAK.sub("\n", text))
        return [trimmed(part) for part in parts if trimmed(part)]
    if path.suffix not in STRUCTURED:
        raise NotCarried(f"a prompt is not read from a `{path.suffix}` file")
    if "file://" in text:
        raise NotCarried("this prompt takes in other files. Write their text into it")
    if path.suffix == ".json":
        return [text]
    try:
        return [json.dumps(load(path).value, ensure_ascii=False)]
    except ConfigError:  # it becomes YAML only once its template is filled
        return [text]


def _in_table(path: Path) -> Iterator[tuple[str, str]]:
    text = text_in(path)
    if "," not in text:
        lines = [line for line in _LINE_BREAK.split(text) if trimmed(line)]
        has_header = trimmed(lines[0]).lower() == "prompt"
        for line in lines[has_header:]:
            yield "", line
        return
    if re.search(r'"[ \t]|[ \t]"', text):
        raise NotCarried("promptfoo trims these cells by their quotes. Put the prompts into a text file")
    for row, _ in rows_in(path):
        if trimmed(row["prompt"]):
            yield trimmed(row.get("label", "")), trimmed(row["prompt"])
