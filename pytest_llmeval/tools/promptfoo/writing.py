"""Writes the two files, and says what it did."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import plural, printable
from pytest_llmeval.files.disk import shown, write_text
from pytest_llmeval.kinds.config import SUITE_SUFFIX
from pytest_llmeval.model.calls import Json
from pytest_llmeval.suite.settings import SETTINGS_FILE
from pytest_llmeval.tools.promptfoo.convert import convert
from pytest_llmeval.tools.promptfoo.source import Source

_LIKE_A_NUMBER = re.compile(r"[-+]?[\d.][\d.eE+-]*|(?i:true|false|null)")
_ALWAYS_DIFFERENT = (
    "space around a reply, and a model's reasoning, are no part of its answer",
    "a reply that is empty or cut off passes no check that silence would pass",
)
"""They turn on the replies, so no line of the configuration can be named for them."""
_PARTS = {"cases": "case", "prompts": "prompt", "models": "model"}


def import_promptfoo(path: Path, folder: Path) -> Iterator[str]:
    """Writes both files or neither."""
    name = path.stem.replace("promptfooconfig", "").strip(".-_") or "promptfoo"
    settings_path = folder / SETTINGS_FILE
    suite_path = folder / f"{name}{SUITE_SUFFIX}"
    _require_new(settings_path)
    _require_new(suite_path)
    source = Source(path)
    settings, suite = convert(source)
    suite_text = _as_comments(source.listed, path) + _as_yaml(suite)
    write_text(settings_path, _as_yaml(settings))
    yield f"created  {shown(settings_path)}"
    write_text(suite_path, suite_text)
    yield f"created  {shown(suite_path)}"
    yield ", ".join(plural(len(suite[key]), noun) for key, noun in _PARTS.items()) + "."
    if source.listed:
        yield f"\nNot the same as in promptfoo ({len(source.listed)}; they are comments in the suite):"
    for line in source.listed:
        yield f"- {line}"
    yield "\nIn any suite, unlike in promptfoo:"
    for difference in _ALWAYS_DIFFERENT:
        yield f"* {difference}"
    if lacking := [key for key in _PARTS if not suite[key]]:
        yield f"\nNext: give the suite {' and '.join(lacking)}, then run `llmeval check`."
    else:
        yield "\nNext: `llmeval check`, then `pytest --llmeval`."


def _require_new(path: Path) -> None:
    if path.exists():
        raise ConfigError(f"{shown(path)} exists, and is never overwritten. Choose another folder with --out=DIR.")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text_node(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    """PyYAML would leave `1e3` and `0812` bare, which are then no longer text."""
    style = None
    if _LIKE_A_NUMBER.fullmatch(text) or re.search("[\x85\u2028\u2029]", text):
        style = '"'
    elif "\n" in text:
        style = "|"
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _text_node)


def _as_yaml(content: Json) -> str:
    return yaml.dump(content, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=120)


def _as_comments(listed: list[str], path: Path) -> str:
    if not listed:
        return ""
    lines = [f"# Not the same as in {printable(path.name)}:"]
    for text in listed:
        one_line = " ".join(printable(text).split())
        lines.append(f"# {one_line}")
    return "\n".join(lines) + "\n\n"
