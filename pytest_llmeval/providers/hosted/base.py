"""A model behind a maker's API."""

import math
import os
from collections.abc import AsyncGenerator, Iterator
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar, TypeVar
from urllib.parse import urlsplit

from pydantic import Field

from pytest_llmeval.core.errors import CallError, ConfigError, Refused
from pytest_llmeval.core.secrets import public_url
from pytest_llmeval.model.calls import Json, Message, Reply, Request
from pytest_llmeval.model.strict import OneOrMore
from pytest_llmeval.providers import transport
from pytest_llmeval.providers.base import Provider, ProviderOptions
from pytest_llmeval.providers.failures import classify
from pytest_llmeval.providers.hosted import prices
from pytest_llmeval.providers.hosted.adapting import JSON_MODE, OTHER_NAME, SCHEMA, adapted, blamed
from pytest_llmeval.providers.hosted.chat import OnlyThought
from pytest_llmeval.providers.hosted.dialect import Asked, Dialect, mapping
from pytest_llmeval.providers.hosted.exchange import Rejected
from pytest_llmeval.providers.hosted.plain import PlainClient
from pytest_llmeval.providers.hosted.sdk import SdkClient, sent_events
from pytest_llmeval.providers.service import Resources
from pytest_llmeval.providers.web import Headers, VariableName, origin, public_fields, public_headers, selectors

_PARAMETERS = {
    "temperature",
    "top_p",
    "seed",
    "stop",
    "reasoning_effort",
    "frequency_penalty",
    "presence_penalty",
    "max_tokens",
    "max_completion_tokens",
}
# These also hold the schema, so `extra_body` adds to them and does not replace them.
_SHARED_OBJECTS = ("text", "output_config")
# No tokenizer packs more into a token, over a long prompt.
_MOST_CHARACTERS_A_TOKEN = 6.5
_SHORTEST_CUT_PROMPT = 1000


class HostedOptions(ProviderOptions):
    api_key_env: VariableName | None = Field(None, description="The name of the variable that holds the key.")
    temperature: float | None = Field(None, ge=0, description="A judge's is 0 unless set. With null, none is sent.")
    top_p: float | None = Field(None, gt=0, le=1)
    seed: int | None = None
    stop: OneOrMore[str] | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None
    reasoning_effort: str | None = None
    max_tokens: int | None = Field(None, ge=1)
    max_completion_tokens: int | None = Field(None, ge=1)
    stream: bool = Field(False, description="Stream replies, which adds `first_token_p50`.")
    headers: Headers = {}
    extra_body: dict[str, Any] = {}


Options = TypeVar("Options", bound=HostedOptions)


class Hosted(Provider[Options]):
    """Subclasses set `url` and `dialect`, and say how to make the SDK's client."""

    sdk_name: ClassVar[str]
    url: str
    dialect: Dialect
    starts_at_once = True

    def client_options(self) -> Json:
        return {"api_key": "unused"}

    def client_type(self, sdk: ModuleType) -> Any:
        raise NotImplementedError

    def credentials(self) -> dict[str, str]:
        raise NotImplementedError

    def ambient_headers(self) -> list[str]:
        """Those that the SDK would add by itself, and that are not meant for this endpoint."""
        raise NotImplementedError

    @property
    def needs_sdk(self) -> bool:
        return True

    def billed_as(self, served: str | None) -> list[str]:
        """The names to look for in the price list, best first."""
        is_routed = self.name.startswith("global.")  # Bedrock charges less for it, and leaves it off in its reply
        return [served, self.name] if served and not is_routed else [self.name]

    @property
    def endpoint(self) -> str:
        return origin(self.url)

    def configure(self) -> None:
        self._public_url = public_url(self.url)
        self._refused: set[str] = set()
        self._given = self.options.model_dump(include=_PARAMETERS, exclude_none=True)
        for name in self._given:
            if self.dialect.names.get(name, name) is None:
                raise ConfigError(f"{self.place / name}: this API has no `{name}`. Remove it.")

    def settings(self) -> Any:
        sent = self.options.model_dump(include={*_PARAMETERS, "extra_body", "stream"}, exclude_defaults=True)
        if "extra_body" in sent:
            sent["extra_body"] = public_fields(sent["extra_body"])
        chosen = selectors(self.url, self.options.headers, self.options.extra_body)
        return [self._public_url, self.name, sent, public_headers(self.options.headers), *chosen]

    def model_identity(self) -> Any:
        options = self.options
        chosen = selectors(self.url, options.headers, options.extra_body)
        return [self._public_url, self.name, public_headers(options.headers), public_fields(options.extra_body), chosen]

    def list_price(self, reply: Reply) -> float | None:
        for name in self.billed_as(reply.model_version):
            price = prices.list_price(name, self._public_url, reply)
            if price is not None:
                return price
        return None

    async def preload(self) -> None:
        if self.needs_sdk:
            import_module(self.sdk_name)
            await transport.load_client(import_module("httpx2"), self.url)
        else:
            import_module("aiohttp")
        transport.certificates(self.url)
        if self.options.price is None:
            prices.listing(self.name, self._public_url)

    async def start(self, resources: Resources) -> None:
        headers = self.credentials() | self.options.headers
        self._client: SdkClient | PlainClient
        if self.needs_sdk:
            self._client = self._sdk_client(headers)
        else:
            self._client = PlainClient(self.url, self.dialect.path, headers)

    def _sdk_client(self, headers: dict[str, str]) -> SdkClient:
        sdk = import_module(self.sdk_name)
        given = {name.lower() for name in headers}
        omitted = {name: sdk.omit for name in self.ambient_headers() if name.lower() not in given}
        make = partial(self.client_type(sdk), **self.client_options())
        return SdkClient(sdk, make, self.url, self.dialect, omitted | headers, self._events)

    def _events(self, client: Any, response: Any) -> AsyncGenerator[Json, None]:
        return sent_events(response)

    async def close(self) -> None:
        await self._client.close()

    async def call(self, request: Request) -> Reply:
        asked = self._asked(request)
        refused = set(self._refused)
        while True:
            sent, changes = adapted(asked, refused)
            try:
                reply = await self._send(sent)
                break
            except Rejected as error:
                refused.add(self._learn(sent, refused, error))
            except OnlyThought:
                if sent.schema is None:
                    raise
                refused |= {SCHEMA, JSON_MODE}
        self._refused |= refused  # only what led to a reply is kept, so one odd case changes nothing for the rest
        reply.notes = [*changes, *self._warnings(sent, reply)] or None
        return reply

    def _asked(self, request: Request) -> Asked:
        options = self.options
        ours = self.dialect.own_parameters(request.judging, options.stream)
        # What the user has set is not ours to add, even as null. A cap is needed under one name or the other.
        unwanted = options.extra_body.keys() | (options.model_fields_set - OTHER_NAME.keys())
        parameters = {name: value for name, value in ours.items() if name not in unwanted}
        parameters.update(self._given)
        if "seed" in parameters:
            parameters["seed"] += request.repeat
        return Asked(self.name, request.messages, parameters, request.schema, request.tools, options.stream)

    def _learn(self, sent: Asked, refused: set[str], error: Rejected) -> str:
        """What to go without on the next try. If nothing, the refusal is raised."""
        for name in blamed(sent, self.dialect.names, self._given, error.status, error.body):
            if name not in refused and name not in self.options.extra_body:
                return name
        raise self._failure(error) from None

    def _failure(self, error: Rejected) -> CallError:
        failure = classify(error.status, error.body, error.headers)
        if not isinstance(failure, Refused) or error.status == 200:
            return failure
        for name in self._given:
            if name in error.body:
                return Refused(f"{str(failure).rstrip('.')}. Correct `{name}` at {self.place / name}", error.status)
        return failure

    async def _send(self, asked: Asked) -> Reply:
        body = self.dialect.body(asked)
        for name, value in self.options.extra_body.items():
            if name in _SHARED_OBJECTS:
                body[name] = mapping(body.get(name)) | value
            elif name == "tools" and isinstance(value, list):
                body[name] = [*body.get(name, ()), *value]
            else:
                body[name] = value
        exchange = await self._client.send(body)
        reply = self.dialect.read(exchange.body)
        reply.seconds = exchange.seconds
        reply.first_token = exchange.first_token
        return reply

    def _warnings(self, sent: Asked, reply: Reply) -> Iterator[str]:
        if reply.input_tokens and _fewest_tokens(sent.messages) > max(reply.input_tokens, _SHORTEST_CUT_PROMPT):
            yield (
                "counted far fewer tokens than a prompt holds, so the server may have cut it. "
                "Raise its context size (for Ollama, OLLAMA_CONTEXT_LENGTH)"
            )
        if "\ufffd" in reply.text.rstrip("\ufffd"):  # a cap on tokens may cut the last letter in half
            yield "sent text that is not UTF-8, and checks cannot see the lost letters. Correct the server's encoding"
        if self.options.api_key_env and urlsplit(self.url).username:
            yield "was sent the login in its address, and not the key in `api_key_env`. Keep one"
        if (reply.output_tokens or 0) > 2 * sent.parameters.get("max_completion_tokens", math.inf):
            yield "wrote past `max_completion_tokens`, which some servers ignore. Use `max_tokens`"


def _fewest_tokens(messages: list[Message]) -> float:
    words = " ".join([message["content"] for message in messages]).split()
    characters = sum(map(len, words)) + len(words)
    return max(len(words), characters / _MOST_CHARACTERS_A_TOKEN)


def custom_headers(variable: str) -> list[str]:
    """The names in a variable that has a `Name: value` on each line."""
    names = []
    for line in os.environ.get(variable, "").splitlines():
        name = line.partition(":")[0].strip()
        if name:
            names.append(name)
    return names
