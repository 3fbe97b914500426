"""A suite's first case as it was understood, and what each model would be sent for it. No call is made."""

from typing import Any, NamedTuple, NoReturn, cast

from pytest_llmeval.calls.broker import Broker
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.files.disk import to_json
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.model.calls import Request
from pytest_llmeval.providers.base import Provider
from pytest_llmeval.suite.scoring import score_item
from pytest_llmeval.suite.suite import Suite


class Part(NamedTuple):
    """A field of a case, a message, or an application's argument."""

    name: str
    text: str


class Section(NamedTuple):
    title: str
    parts: list[Part]


class _Call(NamedTuple):
    model: Provider[Any]
    request: Request


class _Listener:
    """Stands in for the broker."""

    def __init__(self) -> None:
        self.heard: list[_Call] = []

    async def call(self, service: Provider[Any], request: Request, *_: object, **__: object) -> NoReturn:
        self.heard.append(_Call(service, request))
        raise Unscored("this is only a preview")


async def preview(suite: Suite) -> list[Section]:
    sections = [Section("The first case", _first_case(suite))]
    requests = await _first_requests(suite)
    for name, parts in sorted(requests.items()):
        if parts:
            sections.append(Section(f"Sent to {name}", parts))
    return sections


def _first_case(suite: Suite) -> list[Part]:
    """The columns that are no field of ours come last, in brackets."""
    case = suite.cases[0]
    fields = case.model_dump(mode="json", exclude={"metadata"}, exclude_defaults=True)
    parts = [_part(name, value) for name, value in fields.items()]
    for name, value in case.metadata.items():
        if value:
            parts.append(_part(f"({name})", value))
    return parts


async def _first_requests(suite: Suite) -> dict[str, list[Part]]:
    """By model and prompt."""
    listener = _Listener()
    judge = Judge(cast(Broker, listener), suite.judges)
    requests = {}
    for item in _first_items(suite):
        await score_item(suite, item, judge)
        for call in listener.heard:
            name = f"{call.model.label} ({item.prompt})" if item.prompt else call.model.label
            requests[name] = _parts_of(call)
        listener.heard.clear()
    return requests


def _first_items(suite: Suite) -> list[Item]:
    """One for each model, opponent and prompt. From the end, so that an earlier item replaces a later one."""
    first = {}
    for item in reversed(suite.items):
        first[item.model, item.opponent, item.prompt] = item
    return list(first.values())


def _parts_of(call: _Call) -> list[Part]:
    if call.model.takes_prompts:
        return [_part(message["role"], message["content"]) for message in call.request.messages]
    return [_part(name, value) for name, value in call.model.arguments_for(call.request).items()]


def _part(name: str, value: object) -> Part:
    return Part(name, value if isinstance(value, str) else to_json(value))
