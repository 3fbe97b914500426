"""A suite file as a pytest collector, and each of its cases or battles as an item."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import pytest

from pytest_llmeval.plugin.link import LINK, ItemVerdict, portable

KEY = pytest.StashKey[int]()
"""An item's place in the run's plan."""
_MARK = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
# A tag must never act as one of these.
_ACTIVE_MARKS = frozenset(
    "skip skipif xfail parametrize usefixtures filterwarnings tryfirst trylast xdist_group asyncio anyio timeout flaky "
    "order repeat forked".split()
)


class JudgedBad(AssertionError):
    """The judge found the answer wanting."""


class NotJudged(Exception):
    """No verdict could be had."""


class Marks:
    """Tags become marks, so that `-m` selects by them. Each is registered on first use."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._known: dict[str, pytest.MarkDecorator] = {}

    def named(self, names: list[str]) -> list[pytest.MarkDecorator]:
        for name in names:
            if name not in self._known and _MARK.fullmatch(name) and name not in _ACTIVE_MARKS:
                self._config.addinivalue_line("markers", f"{name}: a kind, or a tag of cases")
                self._known[name] = getattr(pytest.mark, name)
        return [self._known[name] for name in names if name in self._known]


class SuiteFile(pytest.File):
    hooks_of_items: Any = None
    """pytest would look them up six times for each. They are known once every conftest.py has been loaded."""

    def setup(self) -> None:
        self.hooks_of_items = self.ihook

    def collect(self) -> Iterator["EvalItem"]:
        marks = Marks(self.config)
        encoding = sys.getfilesystemencoding()
        listing = self.config.stash[LINK].items(portable(self.path, self.config.rootpath))
        for position, listed in enumerate(listing):
            # pytest puts the id into an environment variable, which fails if the locale cannot spell it.
            name = listed.name.encode(encoding, "backslashreplace").decode(encoding)
            # Given the id whole, pytest reads its brackets as parameters, as it does the ids that --lf has stored.
            item = EvalItem.from_parent(self, name=name, nodeid=f"{self.nodeid}::{name}")
            item.position = position
            item.add_marker(pytest.mark.llmeval)
            for mark in marks.named(listed.marks):
                item.add_marker(mark)
            yield item


class EvalItem(pytest.Item):
    """Not a Function, which would inherit the user's autouse fixtures."""

    fixturenames: tuple[str, ...] = ()
    position: int
    verdict: ItemVerdict | None = None
    """Held from the item's call until its report is made."""

    @property
    def ihook(self) -> Any:
        return cast(SuiteFile, self.parent).hooks_of_items or super().ihook

    def runtest(self) -> None:
        verdict = self.config.stash[LINK].result(self.stash[KEY])
        if verdict.is_stopped:
            self.session.shouldfail = self.session.shouldfail or verdict.message
            pytest.skip(verdict.message)
        self.verdict = verdict
        if self.config.getoption("xmlpath", None):
            self.user_properties += verdict.scores.items()
        if verdict.outcome == "skipped":
            pytest.skip(verdict.message)
        if verdict.outcome == "good" or verdict.is_excused:
            return
        if verdict.outcome == "bad":
            raise JudgedBad(verdict.message)
        raise NotJudged(verdict.message)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, JudgedBad):
            return str(excinfo.value)
        if isinstance(excinfo.value, NotJudged):
            return f"unscored: {excinfo.value}"
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
