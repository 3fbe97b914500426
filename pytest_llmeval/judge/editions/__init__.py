"""The words that are sent to a judge. Each edition is a numbered folder of text files.

The words are in the cache key, so a released edition is never reworded. Better wording goes into a new folder, which
holds only the files that it changes. A new judgement's files go into the first, so that every edition has them.
"""

from functools import cache, cached_property
from pathlib import Path
from typing import Any

import yaml

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.judge.editions.records import Draft, Example, Probe, ReplyFormat

FIRST = 1
FOLDER = Path(__file__).parent


class Edition:
    """Reads each file on first use, and once."""

    def __init__(self, folder: Path, number: int) -> None:
        self.number = number
        self._folder = folder
        self._texts: dict[str, str] = {}
        self._probes: dict[str, Probe] = {}
        self._drafts: dict[str, Draft] = {}

    @property
    def system(self) -> str:
        return self._text("system.txt")

    @property
    def batch_note(self) -> str:
        return self._text("batch.txt")

    @property
    def probe_system(self) -> str:
        return self._text("probes/system.txt")

    @cached_property
    def reply_format(self) -> ReplyFormat:
        return ReplyFormat(**self._yaml("reply_format.yaml"))

    def instructions(self, name: str) -> str:
        return self._text(f"instructions/{name}.txt")

    def probe(self, name: str) -> Probe:
        if name not in self._probes:
            fields = self._yaml(f"probes/{name}.yaml")
            if "like" in fields:
                model = fields.pop("like")
                fields = self._yaml(f"probes/{model}.yaml") | fields
            self._probes[name] = Probe(**fields)
        return self._probes[name]

    def draft(self, name: str) -> Draft:
        if name not in self._drafts:
            fields = self._yaml(f"drafts/{name}.yaml")
            examples = [Example(**example) for example in fields.pop("examples")]
            self._drafts[name] = Draft(examples=examples, **fields)
        return self._drafts[name]

    def _yaml(self, file: str) -> Any:
        return yaml.safe_load(self._text(file))

    def _text(self, file: str) -> str:
        if file not in self._texts:
            self._texts[file] = self._newest(file).read_text(encoding="utf-8").removesuffix("\n")
        return self._texts[file]

    def _newest(self, file: str) -> Path:
        for number in range(self.number, FIRST, -1):
            path = self._folder / str(number) / file
            if path.exists():
                return path
        return self._folder / str(FIRST) / file


def latest() -> int:
    return _latest_in(FOLDER)


def load(number: int) -> Edition:
    return _edition_in(FOLDER, number)


def require(number: int, where: str) -> None:
    """Refuses an edition that this release does not have."""
    if not FIRST <= number <= latest():
        prefix = f"{where}: " if where else ""
        raise ConfigError(
            f"{prefix}edition {number} of the judge prompts is needed, and this release has up to edition {latest()}. "
            "Upgrade pytest-llmeval."
        )


@cache
def _latest_in(folder: Path) -> int:
    number = FIRST
    while (folder / str(number + 1)).is_dir():
        number += 1
    return number


@cache
def _edition_in(folder: Path, number: int) -> Edition:
    return Edition(folder, number)
