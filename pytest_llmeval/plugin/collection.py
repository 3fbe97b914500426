"""Collects suites, and agrees with the controller on which evals run, and in which order."""

import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest

from pytest_llmeval.model.own_tests import OwnTest
from pytest_llmeval.plugin.hidden_suites import SUFFIXES, hidden_suites
from pytest_llmeval.plugin.items import KEY, EvalItem, SuiteFile
from pytest_llmeval.plugin.link import LINK, Group, Schedule, SelectedEval, Selection, portable
from pytest_llmeval.plugin.marker import describe_test, group_of
from pytest_llmeval.plugin.own_tests import SELECTED_TESTS


class _Collected(NamedTuple):
    group: str
    position: int
    test: OwnTest | None = None


class Collection:
    def __init__(self) -> None:
        self._evals: dict[pytest.Item, _Collected] = {}
        self._groups: dict[str, Group] = {}
        self._test_counts: Counter[str] = Counter()

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        session.config.args += map(str, hidden_suites(session.config))

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> SuiteFile | None:
        if file_path.name.endswith(SUFFIXES):
            return SuiteFile.from_parent(parent, path=file_path)
        return None

    @pytest.hookimpl(trylast=True)
    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._enlist(item)

    def _enlist(self, item: pytest.Item) -> None:
        if isinstance(item, EvalItem):
            self._enlist_suite_item(item)
        elif item.get_closest_marker("llmeval"):
            self._enlist_test(item)

    def _enlist_suite_item(self, item: EvalItem) -> None:
        nodeid = item.parent.nodeid if item.parent else ""
        if nodeid not in self._groups:
            self._groups[nodeid] = Group(portable(item.path, item.config.rootpath), nodeid)
        self._evals[item] = _Collected(nodeid, item.position)

    def _enlist_test(self, test: pytest.Item) -> None:
        """Before any is deselected, so that its position and its label stay the same."""
        group = group_of(test)
        self._groups.setdefault(group.nodeid, group)
        self._evals[test] = _Collected(group.nodeid, self._test_counts[group.nodeid], describe_test(test))
        self._test_counts[group.nodeid] += 1

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """After every plugin has had its say on the selection and its order."""
        for item in session.items:
            if item not in self._evals:  # a hook may have marked it since
                self._enlist(item)
        selected = [item for item in session.items if item in self._evals]
        session.stash[SELECTED_TESTS] = [item for item in selected if not isinstance(item, EvalItem)]
        if not selected and session.testsfailed:
            return  # pytest is about to show why collection failed
        schedule = session.config.stash[LINK].plan(self._selection(selected, session.config.rootpath))
        if schedule is None:
            session.items.clear()
            return
        _follow(schedule, selected, session)
        self._evals.clear()

    def _selection(self, selected: list[pytest.Item], root: Path) -> Selection:
        evals = []
        groups = {}
        for item in selected:
            group, position, test = self._evals[item]
            evals.append(SelectedEval(item.nodeid, group, position, _is_skipped(item), test))
            groups[group] = self._groups[group]
        return Selection(
            evals=evals,
            groups=list(groups.values()),
            test_counts=dict(self._test_counts),
            import_paths=_project_paths(root),
            found_any=bool(self._evals),
        )


def _follow(schedule: Schedule, selected: list[pytest.Item], session: pytest.Session) -> None:
    """Gives each planned eval its key, and deselects the others."""
    planned = [selected[place] for place in schedule.order]
    for key, item in enumerate(planned):
        item.stash[KEY] = key
        if schedule.is_dry_run and not isinstance(item, EvalItem):
            item.add_marker(pytest.mark.skip("dry run"))
    left_out = [item for item in selected if KEY not in item.stash]
    if left_out:
        session.config.hook.pytest_deselected(items=left_out)
    session.items[:] = _with_suites_in_one_block(session.items, planned, set(left_out))


def _with_suites_in_one_block(
    items: list[pytest.Item], planned: list[pytest.Item], left_out: set[pytest.Item]
) -> list[pytest.Item]:
    """Look-ahead must not overlap a test that patches the SDK or the clock. The block starts at the first suite."""
    before = []
    after = []
    has_met_a_suite = False
    for item in items:
        if isinstance(item, EvalItem):
            has_met_a_suite = True
        elif item in left_out:
            continue
        elif has_met_a_suite:
            after.append(item)
        else:
            before.append(item)
    block = [item for item in planned if isinstance(item, EvalItem)]
    return [*before, *block, *after]


def _is_skipped(item: pytest.Item) -> bool:
    for mark in item.iter_markers():
        if mark.name == "skip":
            return True
        if mark.name == "skipif" and _is_known_to_hold(mark):
            return True
    return False


def _is_known_to_hold(skipif: pytest.Mark) -> bool:
    """A condition given as text is pytest's to evaluate, later."""
    conditions = skipif.args or (skipif.kwargs.get("condition", True),)
    return any(condition and not isinstance(condition, str) for condition in conditions)


def _project_paths(root: Path) -> list[str]:
    paths = []
    for folder in sys.path:
        if Path(folder).is_relative_to(root) and "site-packages" not in folder:
            paths.append(portable(Path(folder), root))
    return paths
