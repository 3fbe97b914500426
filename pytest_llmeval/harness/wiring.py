"""Registers the plugins of an --llmeval run. A worker gets only those that run items, and imports no engine."""

import pytest

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.harness.collection import Collection
from pytest_llmeval.harness.interpreter import Interpreter
from pytest_llmeval.harness.link import CHANNEL, LINK, ChannelLink
from pytest_llmeval.harness.outcomes import Outcomes
from pytest_llmeval.harness.own_tests import OwnTests


def register(config: pytest.Config) -> None:
    plugins: list[object] = [Interpreter(config), Collection(), Outcomes(), OwnTests()]
    if worker := getattr(config, "workerinput", None):
        config.stash[LINK] = ChannelLink(worker[CHANNEL], config.rootpath)
    else:
        plugins += _controller(config)
    for plugin in plugins:
        config.pluginmanager.register(plugin, f"llmeval-{type(plugin).__name__.lower()}")


def _controller(config: pytest.Config) -> list[object]:
    from pytest_llmeval.harness.controller import Controller
    from pytest_llmeval.harness.desk import Desk
    from pytest_llmeval.harness.options import read_options
    from pytest_llmeval.harness.workers import Workers
    from pytest_llmeval.run.run import Run

    try:
        desk = Desk(Run(read_options(config)), config)
    except ConfigError as error:
        raise pytest.UsageError(str(error)) from None
    config.stash[LINK] = desk.local_link
    return [Controller(desk, config), Workers(desk)]
