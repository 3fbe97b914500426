"""Registers the plugins of an --llmeval run. A worker gets only those that run items, and imports no engine."""

import os
from contextlib import ExitStack

import pytest

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.secrets import redacting_logs, remember_within
from pytest_llmeval.plugin.asking_again import AskingAgain
from pytest_llmeval.plugin.channel import CHANNEL, ChannelLink
from pytest_llmeval.plugin.collection import Collection
from pytest_llmeval.plugin.ending import Ending
from pytest_llmeval.plugin.flags import read_flags, refuse_standing_updates
from pytest_llmeval.plugin.internals import keep_current_test_variable
from pytest_llmeval.plugin.interpreter import Interpreter
from pytest_llmeval.plugin.link import LINK
from pytest_llmeval.plugin.outcomes import Outcomes
from pytest_llmeval.plugin.own_tests import OwnTests


def register(config: pytest.Config) -> None:
    refuse_standing_updates(config)
    keep_current_test_variable(config)
    plugins: list[object] = [
        Interpreter(config),
        Ending(config),
        Collection(),
        Outcomes(),
        OwnTests(config),
        AskingAgain(),
    ]
    if worker := getattr(config, "workerinput", None):
        config.stash[LINK] = ChannelLink(worker[CHANNEL], config.rootpath)
        remember_within(os.environ)  # an application may run here, and log
        logs = ExitStack()
        config.add_cleanup(logs.close)
        logs.enter_context(redacting_logs())
    else:
        plugins += _controller(config)
    for plugin in plugins:
        config.pluginmanager.register(plugin, f"llmeval-{type(plugin).__name__.lower()}")


def _controller(config: pytest.Config) -> list[object]:
    from pytest_llmeval.plugin.controller import Controller
    from pytest_llmeval.plugin.run_server import RunServer
    from pytest_llmeval.plugin.workers import Workers
    from pytest_llmeval.run.options import read_options
    from pytest_llmeval.run.suites import Suites
    from pytest_llmeval.suite.settings import Overrides

    flags = read_flags(config)
    here = config.invocation_params.dir
    try:
        overrides = Overrides.parse(flags["model"], flags["judge"], flags["models"], here)
        options = read_options(flags, overrides, here, spell="--llmeval-{}".format)
        server = RunServer(Suites(options), config)
    except ConfigError as error:
        raise pytest.UsageError(str(error)) from None
    config.stash[LINK] = server
    return [Controller(server, config), Workers(server)]
