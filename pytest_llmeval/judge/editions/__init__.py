"""The words that are sent to a judge. Each edition is a numbered folder of text files.

The words are in the cache key, so a released edition is never reworded. Better wording goes into a new folder, which
holds only the files that it changes. A new judgement's files go into the first, so that every edition has them.
"""

from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import yaml

from pytest_llmeval.core.errors import ConfigError

FIRST = 1
FOLDER = Path(__file__).parent


class ReplyFormat(NamedTuple):
    """reply_format.yaml: the reply's schema in words."""

    line: str
    choice: str
    scale: str
    other: str


class Edition:
    """Reads each file on first use, and once."""

    def __init__(self, folder: Path, number: int) -> None:
        self.number = number
        self._folder = folder
        self._texts: dict[str, str] = {}

    @property
    def system(self) -> str:
        return self._text("system.txt")

    @property
    def batch_note(self) -> str:
        return self._text("batch.txt")

    @cached_property
    def reply_format(self) -> ReplyFormat:
        return ReplyFormat(**yaml.safe_load(self._text("reply_format.yaml")))

    def instructions(self, name: str) -> str:
        return self._text(f"instructions/{name}.txt")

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
