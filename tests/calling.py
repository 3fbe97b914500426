"""Calls through the engine alone, with no suite and no pytest around them."""

from dataclasses import dataclass
from pathlib import Path

from pytest_llmeval.calls.broker import Broker, EngineOptions
from pytest_llmeval.calls.engine import Engine
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Reply, Request
from pytest_llmeval.providers.hosted.azure import Azure
from pytest_llmeval.providers.hosted.openai import OpenAI
from pytest_llmeval.providers.spec import Spec

QUESTION = "It is v0x. What is item 0?"


def hosted(server, label="prod", **options):
    return _made(OpenAI, label, {"model": "good", "base_url": f"{server.url}/v1", **options})


def azure(**options):
    return _made(Azure, "prod", options)


def _made(provider, label, options):
    return provider.from_spec(Spec(label, provider.__name__.lower(), options, Place("", Path())))


@dataclass
class Called:
    outcomes: list[Reply | Unscored]
    broker: Broker
    notices: list[str]

    @property
    def usage(self):
        return self.broker.ledger.rows()[0]


def ask(cache, *services, question=QUESTION, **options):
    """One run, which puts the question to each service in turn."""
    outcomes = []
    with Engine(EngineOptions(cache, **options)) as engine:
        for service in services:
            request = Request([{"role": "user", "content": question}])
            try:
                reply, _ = engine.wait(engine.broker.call(service, request, "answer"))
                outcomes.append(reply)
            except Unscored as error:
                outcomes.append(error)
    return Called(outcomes, engine.broker, [str(notice) for notice in engine.notices])
