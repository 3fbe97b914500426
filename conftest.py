"""In this repository, a bare `pytest --llmeval` runs the quick start, and a bare `pytest` runs the tests."""

import pytest


def pytest_configure(config):
    if config.getoption("llmeval") and config.args_source == pytest.Config.ArgsSource.TESTPATHS:
        config.args[:] = ["suites/quickstart"]
