"""Finds the suites that `testpaths` leaves out. It was written for ordinary tests, and must not turn a run green."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

SUFFIXES = (".llmeval.yaml", ".llmeval.yml")
"""The second is collected only so that the user is told to rename it."""


def hidden_suites(config: pytest.Config) -> list[Path]:
    """Where `testpaths` does hold suites, a folder outside it with settings of its own is another project."""
    if config.args_source is not pytest.Config.ArgsSource.TESTPATHS:
        return []
    root = config.rootpath
    testpaths = [Path(os.path.normpath(root / argument)) for argument in config.args]
    suites = list(_suites_under(root, config))
    outside = [suite for suite in suites if not any(map(suite.is_relative_to, testpaths))]
    if outside == suites:
        return outside
    projects = {_project_of(path) for path in (root, *testpaths)}
    return [suite for suite in outside if _project_of(suite) in projects]


def _suites_under(folder: Path, config: pytest.Config) -> Iterator[Path]:
    """Less what pytest is told to ignore. It would not ask that of a path which is named to it."""

    def is_ignored(path: Path) -> bool:
        return bool(config.hook.pytest_ignore_collect(collection_path=path, config=config))

    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(name for name in subfolders if not is_ignored(Path(parent, name)))
        for name in sorted(names):
            if name.endswith(SUFFIXES) and not is_ignored(Path(parent, name)):
                yield Path(parent, name)


def _project_of(path: Path) -> Path | None:
    """The folder of the settings that apply there."""
    for folder in (path, *path.parents):
        if (folder / "llmeval.yaml").is_file():
            return folder
    return None
