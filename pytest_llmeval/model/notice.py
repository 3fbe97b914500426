"""Something that a reader should know, and that stops nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    NOTE = "note"
    WARNING = "warning"
    """It may bear on the verdict, and so is shown beside it."""


@dataclass(frozen=True, slots=True)
class Notice:
    level: Level
    code: str
    """What it is about, such as `unused-column`. Code goes by this, and never by the text."""
    text: str

    def __str__(self) -> str:
        return f"Warning: {self.text}" if self.level is Level.WARNING else self.text


def note(code: str, text: str) -> Notice:
    return Notice(Level.NOTE, code, text)


def warning(code: str, text: str) -> Notice:
    return Notice(Level.WARNING, code, text)


Notify = Callable[[Notice], None]
