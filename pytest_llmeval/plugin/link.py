"""What the process that collects and runs items asks of the run's one engine, and the records that pass between them.

In a serial run the link is the RunServer itself. In an xdist worker it is a ChannelLink to the controller's.
"""

import os
from pathlib import Path
from typing import NamedTuple, Protocol

import pytest

from pytest_llmeval.model.calls import Json, Message
from pytest_llmeval.model.own_tests import AnswerOutcome, CheckOutcome, OwnTest
from pytest_llmeval.model.result import Outcome


class ListedItem(NamedTuple):
    """An item of a suite file."""

    name: str
    marks: list[str]


class ListedCase(NamedTuple):
    """One repeat of a case that a marked test is parametrized over."""

    position: int
    repeat: int
    fields: Json


class Group(NamedTuple):
    """The evals that make one suite: the items of a suite file, or some of the user's own tests."""

    path: str
    nodeid: str
    """The node that they stand under."""
    name: str | None = None
    """Of a suite of own tests, and None for a suite file."""
    line: int = 0
    keywords: Json = {}
    """The marker's, as the user wrote them."""


class SelectedEval(NamedTuple):
    nodeid: str
    group: str
    """The node id of its group."""
    position: int
    """Among all that the group has, selected or not."""
    is_skipped: bool
    test: OwnTest | None
    """None for an item of a suite file."""


class Selection(NamedTuple):
    """The evals that pytest means to run. Every worker makes the same one."""

    evals: list[SelectedEval]
    groups: list[Group]
    test_counts: dict[str, int]
    """How many own tests were collected for each group, by its node id."""
    import_paths: list[str]
    """What collecting added to the import path, which the controller needs to find the user's application."""
    found_any: bool
    """Whether any eval was collected, even if none is selected."""


class Schedule(NamedTuple):
    order: list[int]
    """Which of the selected evals are to run, by their places in the selection. A place in this list is a key."""
    is_dry_run: bool


class ItemVerdict(NamedTuple):
    outcome: Outcome
    message: str
    line: str | None = None
    """Of results.jsonl. None where there is nothing to record."""
    scores: dict[str, float] = {}
    is_excused: bool = False
    """A miss is left to the gate's rules, and does not fail the item."""
    is_stopped: bool = False
    """The run ended before this item, for the reason in `message`."""


class FurtherTry(NamedTuple):
    first: int
    """The key of the test that is to run again."""
    key: int
    case: Json | None = None
    """Its fields, if the test is to have another case than its own."""


class Link(Protocol):
    """A mistake in the user's input is not raised here. The controller keeps it for the summary, and nothing runs."""

    def items(self, path: str) -> list[ListedItem]: ...

    def cases(self, group: Group) -> list[ListedCase]: ...

    def plan(self, selection: Selection) -> Schedule | None:
        """None if there has been a mistake."""

    def result(self, key: int) -> ItemVerdict:
        """Blocks, as `check` and `answer` do. Meanwhile this process makes the calls that have `run_in: worker`."""

    def check(self, key: int, name: str, inputs: Json) -> CheckOutcome: ...

    def answer(self, key: int, label: str, messages: list[Message]) -> AnswerOutcome: ...

    def check_names(self) -> list[str]: ...

    def further_tries(self) -> list[FurtherTry]:
        """Of the user's own tests, once this process has run its items. None are left when it is empty."""

    def record_try(self, key: int, outcome: str, assertions: list[str] | None) -> None:
        """`assertions` are given only of a try on another case."""


LINK = pytest.StashKey[Link]()


def portable(path: Path, root: Path) -> str:
    """A remote worker has its own copy of the project, in a folder of its own."""
    try:
        return Path(os.path.relpath(path, root)).as_posix()
    except ValueError:  # another drive
        return str(path)


def resolved(path: str, root: Path) -> Path:
    return Path(os.path.normpath(root / path))
