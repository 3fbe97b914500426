"""The user's own HTTP service."""

import json
import string
import uuid
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal
from urllib.parse import quote

from pydantic import Field

from pytest_llmeval.core.errors import CallError, ConfigError, nearest
from pytest_llmeval.core.paths import follow
from pytest_llmeval.core.secrets import public_url, redact_error
from pytest_llmeval.core.text import shorten
from pytest_llmeval.files.passages import Retrieved, as_retrieved, read_passages
from pytest_llmeval.files.template import fill, fill_json, json_as_text, placeholders_in
from pytest_llmeval.model.calls import Finish, Json, Message, Reply, Request
from pytest_llmeval.model.objects import field_of, text_of
from pytest_llmeval.model.strict import as_list
from pytest_llmeval.model.transcript import calls_in, last_words, unread
from pytest_llmeval.providers.apps.ending import finish_of, reason_in, require_an_answer_in
from pytest_llmeval.providers.apps.events import Event, require_whole
from pytest_llmeval.providers.apps.function import ARGUMENTS
from pytest_llmeval.providers.apps.pieces import Piece, joined
from pytest_llmeval.providers.apps.returned import Doings, doings_in
from pytest_llmeval.providers.apps.streams import Received, plain_pieces, read_events
from pytest_llmeval.providers.base import Application, ProviderOptions
from pytest_llmeval.providers.failures import classify, cut_short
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

_ABSENT = object()

_OUTCOME_KEYS = {"result", "output", "status"}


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
    pieces: Literal["add", "replace"] | None = Field(
        None, description="Whether each piece of a stream's answer adds to those before it, or replaces them."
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
        used = placeholders_in(json.dumps([self.options.url, self.options.body], ensure_ascii=False))
        in_headers = placeholders_in(" ".join(self.options.headers.values()))
        for name in (*used, *in_headers):
            if name.partition(".")[0] not in ARGUMENTS:
                raise ConfigError(f"{self.place / 'body'}: unknown placeholder '{name}'. {nearest(name, ARGUMENTS)}")
        if not used:
            raise ConfigError(f"{self.place / 'body'}: the request never asks the question. Add {{{{question}}}}.")
        if self.options.method == "GET" and not isinstance(self.options.body, dict):
            raise ConfigError(f"{self.place / 'body'}: for GET, `body` should map parameters to values.")
        self._used = sorted({*used, *(name for name in in_headers if name != "session")})

    def require_columns(self, cases: Sequence[Json]) -> None:
        """Or a mistyped one would be sent as null."""
        for name in self._used:
            if name.startswith("case.") and all(follow({"case": case}, name, _ABSENT) is _ABSENT for case in cases):
                known = [f"case.{column}" for column in cases[0]]
                raise ConfigError(f"{self.place}: no case has '{name.removeprefix('case.')}'. {nearest(name, known)}")

    @property
    def name(self) -> str:
        return public_url(self.options.url)

    @property
    def endpoint(self) -> str:
        return origin(self.options.url)

    def settings(self) -> Any:
        options = self.options
        body = public_fields(options.body)
        settings = [self.name, options.method, public_headers(options.headers), body, options.answer, options.context]
        paths = options.model_dump(include={"tool_calls", "messages", "pieces"}, exclude_defaults=True)
        if paths:
            settings.append(paths)
        return settings + selectors(options.url, options.headers, options.body)

    def asked(self, request: Request) -> Any:
        return {name: follow(request.inputs, name) for name in self._used}

    @property
    def takes_context(self) -> bool:
        return "context" in self._used or "messages" not in self._used

    @property
    def is_given_context(self) -> bool:
        return any("context" in name or name == "case" for name in self._used)

    @property
    def reads_case(self) -> bool:
        return any(name.partition(".")[0] == "case" for name in self._used)

    @property
    def columns_named(self) -> set[str]:
        return {name.split(".")[1] for name in self._used if name.startswith("case.")}

    @property
    def inputs_taken(self) -> set[str]:
        return {name.partition(".")[0] for name in self._used}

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
        received, seconds = await self._send(request)
        events = received.events
        is_agent = bool(request.session)
        doings = self._doings(events, is_agent)
        pieces = self._pieces(received, doings.get("steps") if is_agent else None)
        text = joined(pieces, self.options.pieces, "Set `pieces: replace` or `pieces: add`")
        if not text and not any(event.is_json for event in events):
            raise CallError("the reply has no content")
        first_token = next((piece.seconds for piece in pieces if piece.text), None)
        finish = self._finish(events, text)
        if "steps" in doings:
            doings["steps"] = [*_tools_not_among(doings["steps"], events), *doings["steps"]]
        return Reply(text, finish, seconds=seconds, first_token=first_token, **self._retrieved(events), **doings)

    def _finish(self, events: list[Event], answer: str) -> Finish:
        """An event tells how it ended, or else the message that is the answer."""
        records = [event.data for event in reversed(events)]
        messages = _flattened(_found_at(self.options.messages, events))
        if messages and text_of(field_of(messages[-1], "content")) == answer:
            require_an_answer_in(messages[-1])
            records.append(messages[-1])
        records += reversed(_holders_of(self.options.answer, events))
        return finish_of(next(filter(None, map(reason_in, records)), None))

    async def _send(self, request: Request) -> tuple[Received, float]:
        """What came back, and how many seconds that took."""
        options = self.options
        session = request.session or uuid.uuid4().hex
        values = self.asked(request) | {"session": session}
        url = fill(options.url, {name: _in_an_address(value) for name, value in values.items()})
        in_headers = {name: _in_a_header(value) for name, value in values.items()}
        headers = {name: fill(value, in_headers).strip() for name, value in self._headers.items()}
        body = fill_json(options.body, values)
        if options.method == "GET":
            content: Json = {"params": {name: json_as_text(value) for name, value in body.items()}}
        else:
            content = {"json": body}
        async with self._clients.open(options.method, url, headers=headers, **content) as response:
            received = await read_events(response)
            return received, elapsed(response)

    def _doings(self, events: list[Event], is_agent: bool) -> Doings:
        """A transcript that cannot be read is an error only where it is to be checked."""
        record: Json = {}
        if calls := _found_at(self.options.tool_calls, events):
            record["tool_calls"] = _each_once(calls)
        if messages := _found_at(self.options.messages, events):
            record["messages"] = _each_once(messages)
        # The last event has the total, unless the stream relays several of a model's replies, each with its own.
        replies = sum(reason_in(event.data) is not None for event in events)
        for name in ("usage", "cost"):
            if (totals := _found_at(name, events)) and (replies < 2 or len(totals) == 1):
                record[name] = totals[-1]
        try:
            return doings_in(record)
        except ValueError as error:
            if is_agent:
                raise CallError(str(error)) from None
            return {}

    def _pieces(self, received: Received, steps: list[Message] | None) -> list[Piece]:
        """The answer is what stands at its path, or else an agent's last words, or else the reply's plain text."""
        events = received.events
        pieces = _pieces_at(self.options.answer, events)
        require_whole(events, received.has_last_mark)
        _require_one_reply(_holders_of(self.options.answer, events))
        if pieces:
            return pieces
        if steps and steps[-1]["role"] == "user":
            raise cut_short()
        messages = _flattened(_found_at(self.options.messages, events))
        if messages and field_of(messages[-1], "type") == "tool":  # LangChain's, for an output or with `return_direct`
            if structured := _found_at("structured_response", events):
                return [Piece(json_as_text(structured[-1]), None)]
            return [Piece(text_of(messages[-1].get("content")), None)]
        if steps:
            return [Piece(last_words(steps), None)]
        # Where the user gave a path and the reply has a structure, the path is wrong.
        has_wrong_path = "answer" in self.options.model_fields_set and any(map(_is_structured, events))
        if received.may_be_plain and not has_wrong_path:
            pieces = plain_pieces(events)
        if not pieces:
            raise _missing("answer", self.options.answer, events)
        return pieces

    def _retrieved(self, events: list[Event]) -> Retrieved:
        path = self.options.context
        if path is None:
            return {}
        found = _found_at(path, events)
        if not found:
            raise _missing("context", path, events)
        distinct = {json.dumps(passages): passages for passages in found}  # a stream may repeat them in each event
        return as_retrieved(read_passages(_flattened(distinct.values())))


def _tools_not_among(steps: list[Message], events: list[Event]) -> list[Message]:
    """A stream's list of calls may leave out one that an event of its own has told of."""
    listed = {call["name"] for call in calls_in(steps)}
    told = dict.fromkeys(filter(None, (event.tool for event in events)))
    return [unread(f"an event about the tool {name}") for name in told if name not in listed]


def _in_an_address(value: Any) -> str:
    """Dots alone would lead to another path."""
    text = quote(json_as_text(value), safe="")
    return text.replace(".", "%2E") if text in (".", "..") else text


def _in_a_header(value: Any) -> str:
    """A header is one line of ASCII, so all else is escaped as in an address."""
    return quote(json_as_text(value), safe=string.punctuation + " ")


def _found_at(path: str, events: list[Event]) -> list[Any]:
    """From each event that has something there."""
    found = []
    for event in events:
        value = follow(event.data, path) if event.is_json else None
        if value is not None:
            found.append(value)
    return found


def _flattened(values: Iterable[Any]) -> list[Any]:
    members: list[Any] = []
    for value in values:
        members += as_list(value)
    return members


def _each_once(of_events: list[Any]) -> list[Any]:
    """A later event may repeat a call or a message, under its id, and add what came of it."""
    members: dict[object, Any] = {}
    for number, found in enumerate(of_events):
        seen: Counter[str] = Counter()  # within one event, each is another
        for member in as_list(found):
            identity = str(number)
            if isinstance(member, dict) and member.get("id"):
                identity = json.dumps({key: member[key] for key in member.keys() - _OUTCOME_KEYS}, sort_keys=True)
            seen[identity] += 1
            members[identity, seen[identity]] = member
    return list(members.values())


def _pieces_at(path: str, events: list[Event]) -> list[Piece]:
    """Raises if an event tells of a failure."""
    pieces: list[Piece] = []
    is_stream = len(events) > 1
    commentary = [item.get("id") for item in _found_at("item", events) if field_of(item, "phase") == "commentary"]
    for event in events:
        value = follow(event.data, path) if event.is_json else None
        if event.has_error or (event.is_failure and (is_stream or not value)):
            raise classify(200, event.text, {})
        is_text = isinstance(value, str | int | float) and not isinstance(value, bool)
        if not is_text or _is_not_the_models_word(follow(event.data, path.rpartition(".")[0])):
            continue
        if is_stream and (event.is_no_part_of_the_answer or follow(event.data, "item_id") in commentary):
            continue
        if event.replaces_earlier_text:
            pieces.clear()
        pieces.append(Piece(str(value), event.seconds, event.may_sum_up))
    return pieces


def _holders_of(path: str, events: list[Event]) -> list[Any]:
    """The records in which the answer's text stands."""
    return _found_at(path.rpartition(".")[0], events)


def _require_one_reply(holders: list[Any]) -> None:
    """LangGraph streams the chunks of every model in a graph, a router's and a grader's too."""
    chunks = [holder for holder in holders if field_of(holder, "type") == "AIMessageChunk"]
    speaking = {chunk.get("id") for chunk in chunks if chunk.get("content")}
    calling = {chunk.get("id") for chunk in chunks if chunk.get("tool_call_chunks")}
    if len(speaking - calling) > 1:
        raise CallError("several models replied, and chunks do not show which a user gets. Stream the graph's values")


def _is_not_the_models_word(holder: Any) -> bool:
    """What has the text may say that it is a thought, or the user's or a tool's message."""
    if not isinstance(holder, dict):
        return False
    speaker = holder.get("role") or holder.get("type")
    return speaker in ("user", "human", "tool", "system") or holder.get("thought") is True


def _is_structured(event: Event) -> bool:
    return event.is_record or event.text.startswith(('{"', "data:"))


def _missing(key: str, path: str, events: list[Event]) -> CallError:
    texts = [json_as_text(event.data) if event.is_json else event.text for event in events[:20]]
    excerpt = shorten(redact_error(" ".join(texts)), 200) or "an empty reply"
    return CallError(f"no {key} at '{path}' in {excerpt}. Check `{key}`, and the content type")


PROVIDER = HttpApplication
