"""A suite's first case as it was understood, and what each model would be sent for it. No call is made."""

from collections.abc import Iterator
from typing import Any, NoReturn, cast

from pytest_llmeval.calls.broker import Broker
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.model.calls import Json, Request
from pytest_llmeval.providers.base import Provider
from pytest_llmeval.suite.scoring import score_item
from pytest_llmeval.suite.suite import Suite


class _Listener:
    """Stands in for the broker."""

    def __init__(self) -> None:
        self.heard: list[tuple[Provider[Any], Request]] = []

    async def call(self, service: Provider[Any], request: Request, *_: object, **__: object) -> NoReturn:
        self.heard.append((service, request))
        raise Unscored("this is only a preview")


def first_case(suite: Suite) -> Json:
    fields: Json = suite.cases[0].model_dump(mode="json", exclude={"metadata"}, exclude_defaults=True)
    return fields | {f"({name})": value for name, value in suite.cases[0].metadata.items() if value}


async def first_requests(suite: Suite) -> dict[str, list[tuple[str, Any]]]:
    """By model and prompt, the parts of the first request, each with its name."""
    listener, found = _Listener(), {}
    judge = Judge(cast(Broker, listener), suite.judges)
    for item in {(each.model, each.opponent, each.prompt): each for each in reversed(suite.items)}.values():
        await score_item(suite, item, judge)
        for model, request in listener.heard:
            found[model.label + (f" ({item.prompt})" if item.prompt else "")] = list(_parts(model, request))
        listener.heard.clear()
    return {name: found[name] for name in sorted(found) if found[name]}


def _parts(model: Provider[Any], request: Request) -> Iterator[tuple[str, Any]]:
    if model.takes_prompts:
        yield from ((message["role"], message["content"]) for message in request.messages)
    else:
        yield from model.arguments_for(request).items()
