"""The suites of a run, each loaded once."""

from pathlib import Path

from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json
from pytest_llmeval.run.options import RunOptions
from pytest_llmeval.run.own_tests import suite_of_tests
from pytest_llmeval.suite.catalog import Catalog
from pytest_llmeval.suite.loading import build_suite, load_suite
from pytest_llmeval.suite.suite import Suite


class Suites:
    def __init__(self, options: RunOptions) -> None:
        self.options = options
        self.catalog = Catalog(options.engine.replay is not None, options.engine.refresh is not None)
        self.loaded: dict[tuple[Path, str], Suite] = {}
        """By file and, for those that are no suite file, by name."""

    def from_file(self, path: Path) -> Suite:
        if (path, "") not in self.loaded:
            self.loaded[path, ""] = load_suite(path, self.options.overrides, self.catalog)
        return self.loaded[path, ""]

    def from_mapping(self, name: str, data: Json, place: Place) -> Suite:
        suite = self.loaded[place.folder, name] = build_suite(name, data, place, self.options.overrides, self.catalog)
        return suite

    def from_marker(self, path: Path, name: str, source: str, keywords: Json) -> Suite:
        if (path, name) not in self.loaded:
            self.loaded[path, name] = suite_of_tests(path, name, source, keywords, self.options.overrides)
            self.catalog.check_keys(self.loaded[path, name].settings)
        return self.loaded[path, name]
