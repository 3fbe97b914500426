"""A case as the baseline had it, so that today's system can sit that exam too.

A deleted or relabelled case says nothing of the system by itself. Asked as it was, it tells a tidy-up from a cover-up.
"""

import json
from collections import Counter
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from pytest_llmeval.checks.strictness import forbids
from pytest_llmeval.checks.structured import parsed
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.paths import follow, with_value
from pytest_llmeval.files.cells import ABSENT, Joined, Undecided, Unquoted, Untyped, Verb
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.checking import CaseChecks, SharedChecks
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.contract import Terms
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.suite.suite import Suite

_MARKS = {
    "$verb": Verb,
    "$undecided": Undecided,
    "$untyped": Untyped,
    "$unquoted": Unquoted,
    "$list_of_one": Joined,
}


class FormerItem(NamedTuple):
    suite: Suite
    """Today's, with that one case and the baseline's checks."""
    item: Item


def as_stored(case: Case) -> Json:
    row = case.loaded_row
    fields = case.model_dump(exclude_defaults=True)
    stored = {"fields": fields, "extras": dict(row.extras), "aliases": dict(row.aliases), "main": row.main_column}
    cells = {column: cell for column, cell in row.cells.items() if cell != fields.get(column) or _mark_of(cell)}
    if cells or row.absent:
        stored |= {"cells": cells, "absent": sorted(row.absent)}
    plain: Json = json.loads(json.dumps(_with_marks(stored), default=str))
    return plain


def _mark_of(value: Any) -> str | None:
    return next((name for name, mark in _MARKS.items() if isinstance(value, mark)), None)


def _with_marks(value: Any) -> Any:
    """JSON would lose a number's spelling, and that a cell may take a type."""
    if isinstance(value, dict):
        return {key: _with_marks(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_with_marks(member) for member in value]
    mark = _mark_of(value)
    return {mark: str(value)} if mark else value


def _as_read(stored: Any) -> Any:
    """As if from a user's file."""
    return json.loads(json.dumps(stored), parse_int=Unquoted, parse_float=Unquoted, object_hook=_as_marked)


def _as_marked(record: Json) -> Any:
    if len(record) == 1 and (name := next(iter(record))) in _MARKS:
        text = record[name]
        return Joined.of(text, [text]) if _MARKS[name] is Joined else _MARKS[name](text)
    return record


class FormerExams:
    def __init__(self, suite: Suite, baseline: Baseline) -> None:
        self._suite = suite
        self._baseline = baseline
        self._present = {case.id: case for case in suite.cases}
        self._checks: dict[tuple[str, ...], SharedChecks] = {}

    def item_of(self, was: Result, repeat: int, moved: tuple[str, ...] = ()) -> FormerItem | None:
        """None where too little of it is left, or today's prompts cannot be filled from it.

        The checks that have `moved` look where today's do, since their key has been renamed.
        """
        case = self.case_of(was)
        if case is None:
            return None
        try:
            suite = replace(self._suite, cases=[case], notices=[], checks=self._shared_checks(moved).for_cases([case]))
            suite.kind = suite.kind.for_suite(suite)
            items = list(suite.kind.items(suite))
        except (ConfigError, ValueError, KeyError, TypeError):
            return None
        for item in items:
            if (item.model, item.prompt, item.repeat) == (was.model, was.prompt, 0):
                metrics = item.metrics + suite.checks.metrics_of(case)
                return FormerItem(suite, replace(item, id=was.id, repeat=repeat, metrics=metrics))
        return None

    def checks_of(self, was: Result) -> CaseChecks | None:
        """None where too little of the case is left."""
        case = self.case_of(was)
        try:
            return self._shared_checks(()).for_cases([case]).of(case) if case else None
        except (ConfigError, ValueError, KeyError, TypeError):
            return None

    def with_todays_keys(self, answer: Sample) -> Sample:
        """An old answer, with what each check looked at also where that check looks today."""
        try:
            written = parsed(answer.text)
        except ValueError:
            return answer
        data = written
        for former, today in self._moves.items():
            value = follow(data, former, missing=ABSENT)
            if value is not ABSENT and follow(data, today, missing=ABSENT) is ABSENT:
                moved = with_value(data, today, value)
                data = moved if follow(moved, today) == value else data
        return answer if data is written else replace(answer, text=json.dumps(data, ensure_ascii=False))

    @cached_property
    def _moves(self) -> dict[str, str]:
        return _moves_of(_paths_of_checks(self._baseline.terms, self._suite.terms)) if self._baseline.terms else {}

    def is_looked_at_elsewhere(self, now: Result) -> bool:
        """A check that forbids something has left a key that the answer still has. That is no renaming."""
        if not self._paths_left or not now.answers:
            return False
        try:
            answer = parsed(now.answers[-1].text)
        except ValueError:
            return False
        return any(follow(answer, path, missing=ABSENT) is not ABSENT for path in self._paths_left)

    @cached_property
    def _paths_left(self) -> set[str]:
        terms = self._baseline.terms
        left = set()
        for check in terms.checks if terms else ():
            today = [each.path for each in self._suite.terms.checks_by_name.get(check.name, ())]
            has_moved = bool(today) and all(today) and check.path not in today
            if check.entry and check.path and check.is_gated and has_moved and forbids(check.entry):
                left.add(check.path)
        return left

    @cached_property
    def _renamed_columns(self) -> dict[str, str]:
        """Each that is gone, with the new one that has its values in most of the cases that stay."""
        agreeing: Counter[tuple[str, str]] = Counter()
        staying = self._present.keys() & self._baseline.cases.keys()
        for name in staying:
            before = _as_read(self._baseline.cases[name])["fields"].get("metadata", {})
            today = self._present[name].metadata
            for old in before.keys() - today.keys():
                agreeing.update((old, new) for new in today.keys() - before.keys() if today[new] == before[old])
        return {old: new for (old, new), count in agreeing.items() if 2 * count > len(staying)}

    def case_of(self, was: Result) -> Case | None:
        try:
            return self._case(was.case)
        except (ConfigError, ValueError, KeyError, TypeError):  # the file of answers has been edited
            return None

    def _case(self, name: str) -> Case | None:
        stored = _as_read(self._baseline.cases.get(name))
        if stored is None:  # today's will do if only the suite's checks have changed
            return self._present.get(name)
        case = self._suite.kind.case_type.model_validate(stored["fields"])
        if name in self._present:  # today's prompt may need a column that has been added or renamed since
            case.metadata = self._present[name].metadata | case.metadata
        for old, new in self._renamed_columns.items():
            if old in case.metadata:
                case.metadata[new] = case.metadata[old]
        case.id = name
        case.loaded_row = case.loaded_row._replace(
            extras=stored["extras"],
            aliases=stored["aliases"],
            main_column=stored["main"],
            cells=stored.get("cells", {}),
            absent=stored.get("absent", ()),
        )
        return case

    def _shared_checks(self, moved: tuple[str, ...]) -> SharedChecks:
        if moved not in self._checks:
            self._checks[moved] = SharedChecks(self._entries(moved), self._suite.place / "checks")
        return self._checks[moved]

    def _entries(self, moved: tuple[str, ...]) -> list[object]:
        terms = self._baseline.terms
        if terms is None or any(check.entry is None for check in terms.checks):
            return list(self._suite.config.checks)
        today = _paths_today(terms, self._suite.terms)
        entries: list[object] = []
        for name, checks in terms.checks_by_name.items():
            for position, check in enumerate(checks):
                entry = {**_as_read(check.entry), "name": name}
                if name in moved and (name, position) in today:
                    entry["path"] = today[name, position]
                entries.append(entry)
        return entries


_Paths = dict[tuple[str, int], tuple[str | None, str | None]]
"""The former path and today's of each check, by its name and its place among its namesakes."""


def _paths_of_checks(before: Terms, now: Terms) -> _Paths:
    paths = {}
    for name, checks in before.checks_by_name.items():
        today = now.checks_by_name.get(name, [])
        if len(today) == len(checks):
            for position, (was, check) in enumerate(zip(checks, today, strict=True)):
                paths[name, position] = (was.path, check.path)
    return paths


def _moves_of(paths: _Paths) -> dict[str, str]:
    return {former: today for former, today in paths.values() if former and today}


def _paths_today(before: Terms, now: Terms) -> dict[tuple[str, int], str | None]:
    """A check that no longer looks at a part of the answer tells nothing of where that has gone, but another may."""
    paths = _paths_of_checks(before, now)
    moves = _moves_of(paths)
    return {place: today or moves.get(former or "") for place, (former, today) in paths.items()}
