"""The user's own HTTP service."""

import json
import uuid
from typing import Any, Literal
from urllib.parse import quote

from pydantic import Field

from pytest_llmeval.core.errors import CallError, ConfigError, nearest
from pytest_llmeval.core.paths import follow
from pytest_llmeval.core.secrets import public_url, redact_error
from pytest_llmeval.core.text import shorten
from pytest_llmeval.files.passages import as_retrieved, read_passages
from pytest_llmeval.files.template import fill, fill_json, json_as_text, placeholders_in
from pytest_llmeval.model.calls import Json, Message, Reply, Request
from pytest_llmeval.model.strict import as_list
from pytest_llmeval.model.transcript import last_words
from pytest_llmeval.providers.apps.function import ARGUMENTS
from pytest_llmeval.providers.apps.returned import read_doings
from pytest_llmeval.providers.apps.streams import Event, joined, plain_pieces, read_events, require_whole
from pytest_llmeval.providers.base import Application, ProviderOptions
from pytest_llmeval.providers.failures import classify
from pytest_llmeval.providers.service import Resources
from pytest_llmeval.providers.transport import Clients, elapsed
from pytest_llmeval.providers.web import (
    Headers,
    Url,
    VariableName,
    bearer,
    origin,
    public_fields,
    public_headers,
    selectors,
)


class HttpOptions(ProviderOptions):
    url: Url
    method: Literal["POST", "PUT", "GET"] = "POST"
    headers: Headers = {}
    api_key_env: VariableName | None = Field(None, description="The variable that holds a bearer token.")
    body: Any = Field({"question": "{{question}}"}, description="The JSON to send; for GET, the query's parameters.")
    answer: str = Field(
        "answer",
        description="The path to the answer in the reply, or in each event of a stream, such as `data.0.text`.",
    )
    context: str | None = Field(None, description="The path to the passages that were retrieved.")
    tool_calls: str = Field("tool_calls", description="The path to the calls that it made.")
    messages: str = Field("messages", description="The path to the messages of what it did.")


class HttpApplication(Application[HttpOptions]):
    options_type = HttpOptions
    short_form = "url"
    roles = frozenset({"answer"})
    starts_at_once = True

    def configure(self) -> None:
        used = placeholders_in(json.dumps([self.options.url, self.options.body]))
        for name in used:
            if name.partition(".")[0] not in ARGUMENTS:
                raise ConfigError(f"{self.place / 'body'}: unknown placeholder '{name}'. {nearest(name, ARGUMENTS)}")
        if not used:
            raise ConfigError(f"{self.place / 'body'}: the request never asks the question. Add {{{{question}}}}.")
        if self.options.method == "GET" and not isinstance(self.options.body, dict):
            raise ConfigError(f"{self.place / 'body'}: for GET, `body` should map parameters to values.")
        self._used = sorted(set(used))

    @property
    def name(self) -> str:
        return public_url(self.options.url)

    @property
    def endpoint(self) -> str:
        return origin(self.options.url)

    def settings(self) -> Any:
        options = self.options
        body = public_fields(options.body)
        usual = [self.name, options.method, public_headers(options.headers), body, options.answer, options.context]
        paths = options.model_dump(include={"tool_calls", "messages"}, exclude_defaults=True)
        return usual + [paths] * bool(paths) + selectors(options.url, options.headers, options.body)

    def asked(self, request: Request) -> Any:
        return {name: follow(request.inputs, name) for name in self._used}

    @property
    def takes_context(self) -> bool:
        return "context" in self._used or "messages" not in self._used

    @property
    def is_given_context(self) -> bool:
        return any("context" in name or name == "case" for name in self._used)

    def arguments_for(self, request: Request) -> Json:
        return {self.options.method: fill_json(self.options.body, self.asked(request))}

    async def preload(self) -> None:
        await Clients.load(self.options.url)

    async def start(self, resources: Resources) -> None:
        self._headers = bearer(self.options.api_key_env) | self.options.headers
        self._clients = Clients(self.options.url)

    async def close(self) -> None:
        await self._clients.close()

    async def call(self, request: Request) -> Reply:
        options, values = self.options, self.asked(request)
        values |= {"session": request.session or uuid.uuid4().hex}
        url = fill(options.url, {name: quote(json_as_text(value), safe="") for name, value in values.items()})
        body = fill_json(options.body, values)
        headers = {name: fill(value, {"session": values["session"]}) for name, value in self._headers.items()}
        if options.method == "GET":
            content: dict[str, Any] = {"params": {name: json_as_text(value) for name, value in body.items()}}
        else:
            content = {"json": body}
        async with self._clients.open(options.method, url, headers=headers, **content) as response:
            events, may_be_plain = await read_events(response)
            seconds = elapsed(response)
        doings = self._doings(events, bool(request.session))
        pieces = self._pieces(events, may_be_plain, doings.get("steps") if request.session else None)
        first_token = next((at for piece, at in pieces if piece), None)
        if not (text := joined([piece for piece, _ in pieces])) and not any(each.is_json for each in events):
            raise CallError("the reply has no content")
        return Reply(text, seconds=seconds, first_token=first_token, **self._passages(events), **doings)

    def _doings(self, events: list[Event], is_agent: bool) -> Json:
        record: Json = {}
        paths = {
            "tool_calls": self.options.tool_calls,
            "messages": self.options.messages,
            "usage": "usage",
            "cost": "cost",
        }
        for name, path in paths.items():
            found = [each for event in events if event.is_json and (each := follow(event.data, path)) is not None]
            if found:
                record[name] = (
                    found[-1] if name in ("usage", "cost") else [part for each in found for part in as_list(each)]
                )
        try:
            return read_doings(record)
        except ValueError as error:
            if is_agent:
                raise CallError(str(error)) from None
            return {}

    def _pieces(
        self, events: list[Event], may_be_plain: bool, steps: list[Message] | None
    ) -> list[tuple[str, float | None]]:
        pieces: list[tuple[str, float | None]] = []
        is_stream = len(events) > 1
        for event in events:
            piece = follow(event.data, self.options.answer) if event.is_json else None
            has_error = isinstance(event.data, dict) and event.data.get("error") and not event.is_aside
            if (event.is_failure and is_stream) or ((has_error or event.is_failure) and not piece):
                raise classify(200, event.text, {})
            if (
                isinstance(piece, str | int | float)
                and not isinstance(piece, bool)
                and not (event.is_aside and is_stream)
            ):
                pieces = [] if "replace" in event.sort else pieces
                pieces.append((str(piece), event.seconds))
        require_whole(events)
        if not pieces and steps:
            return [(last_words(steps), None)]
        is_structured = any(each.is_record or each.text.startswith(('{"', "data:")) for each in events)
        if not pieces and may_be_plain and not (self._has_path and is_structured):
            pieces = plain_pieces(events)
        if not pieces:
            raise _missing("answer", self.options.answer, events)
        return pieces

    @property
    def _has_path(self) -> bool:
        return "answer" in self.options.model_fields_set

    def _passages(self, events: list[Event]) -> Json:
        if (path := self.options.context) is None:
            return {}
        found = [each for event in events if event.is_json and (each := follow(event.data, path)) is not None]
        if not found:
            raise _missing("context", path, events)
        distinct = {json.dumps(each): each for each in found}.values()
        return dict(as_retrieved(read_passages([passage for each in distinct for passage in as_list(each)])))


def _missing(key: str, path: str, events: list[Event]) -> CallError:
    shown = shorten(redact_error(" ".join(json_as_text(e.data) if e.is_json else e.text for e in events[:20])), 200)
    return CallError(f"no {key} at '{path}' in {shown or 'an empty reply'}. Check `{key}`, and the content type")


PROVIDER = HttpApplication
