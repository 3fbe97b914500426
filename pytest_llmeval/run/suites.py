"""The suites of a run, each loaded once."""

import os
from pathlib import Path
from typing import NamedTuple

from pytest_llmeval.core.secrets import remember_within
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json
from pytest_llmeval.run.options import RunOptions
from pytest_llmeval.run.own_tests import suite_of_tests
from pytest_llmeval.suite.catalog import Catalog
from pytest_llmeval.suite.loading import build_suite, load_suite
from pytest_llmeval.suite.suite import Suite


class _Origin(NamedTuple):
    path: Path
    name: str = ""
    """Empty for a suite file, which holds only one."""


class Suites:
    def __init__(self, options: RunOptions) -> None:
        remember_within(os.environ)  # before any case gives its words to an id
        self.options = options
        self.catalog = Catalog(options.engine.replay is not None, options.engine.refresh is not None)
        self.loaded: dict[_Origin, Suite] = {}

    def from_file(self, path: Path) -> Suite:
        origin = _Origin(path)
        if origin not in self.loaded:
            self.loaded[origin] = load_suite(path, self.options.overrides, self.catalog)
        return self.loaded[origin]

    def from_mapping(self, name: str, data: Json, place: Place) -> Suite:
        suite = build_suite(name, data, place, self.options.overrides, self.catalog)
        self.loaded[_Origin(place.folder, name)] = suite
        return suite

    def from_marker(self, path: Path, name: str, source: str, keywords: Json) -> Suite:
        origin = _Origin(path, name)
        if origin not in self.loaded:
            self.loaded[origin] = suite_of_tests(path, name, source, keywords, self.options.overrides)
            self.catalog.check_keys(self.loaded[origin].settings)
        return self.loaded[origin]
