"""Reads an application's reply, whole or streamed, by its content type."""

import json
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any, NamedTuple

from pytest_llmeval.core.errors import Refused
from pytest_llmeval.core.secrets import redact_error
from pytest_llmeval.core.text import shorten
from pytest_llmeval.model.objects import field_of
from pytest_llmeval.providers import transport
from pytest_llmeval.providers.apps.data_stream import is_data_stream, records_in
from pytest_llmeval.providers.apps.events import Event
from pytest_llmeval.providers.apps.frameworks.langchain_streams import Snapshot, messages_of_snapshots
from pytest_llmeval.providers.apps.pieces import Piece
from pytest_llmeval.providers.failures import cut_short

_JSON_LINES_TYPES = ("ndjson", "jsonl", "json-seq", "json-lines", "stream+json")
_PLAIN_TYPES = ("text/plain", "text/markdown", "application/octet-stream", "")
_LAST_EVENTS = ("done", "end")


class Received(NamedTuple):
    events: list[Event]
    """A whole reply is one event."""
    may_be_plain: bool
    """Whether its content type allows the answer to be plain text."""
    has_last_mark: bool = False


async def read_events(response: Any) -> Received:
    media_type = transport.media_type(response)
    if media_type == "text/event-stream":
        return await _server_events(response)
    if any(name in media_type for name in _JSON_LINES_TYPES):
        return Received(await _json_lines(response, media_type), may_be_plain=False)
    whole = await _whole_body(response, media_type)
    if is_data_stream(response.headers, whole.text):
        return Received(_data_stream(whole), may_be_plain=False)
    may_be_plain = media_type in _PLAIN_TYPES
    if not may_be_plain:
        _require_json(whole, media_type)
    return Received([whole], may_be_plain)


def _data_stream(whole: Event) -> list[Event]:
    try:
        return [Event(json.dumps(record), whole.seconds, data=record) for record in records_in(whole.text)]
    except (ValueError, KeyError, TypeError):
        raise cut_short() from None


async def _whole_body(response: Any, media_type: str) -> Event:
    """If it is streamed text, its time is that of its first words."""
    is_streamed = media_type in _PLAIN_TYPES and "content-length" not in response.headers
    chunks = []
    first_words = None
    async for chunk in response.aiter_text():
        chunks.append(chunk)
        if is_streamed and first_words is None and chunk.strip():
            first_words = transport.elapsed(response)
    return Event.parsed("".join(chunks).removeprefix("\ufeff"), first_words)


async def _json_lines(response: Any, media_type: str) -> list[Event]:
    # Nothing is parsed until all has come, so that our own work does not count in the times.
    lines = [Piece(line.strip("\x1e \t"), transport.elapsed(response)) async for line in _lines(response)]
    events = [Event.parsed(line.text, line.seconds) for line in lines if line.text.strip()]
    for event in events:
        _require_json(event, media_type)
    return events


async def _server_events(response: Any) -> Received:
    events = []
    has_last_mark = False
    async for name, data in transport.server_events(response):
        event = Event.parsed(data, transport.elapsed(response), name)
        has_last_mark = name in _LAST_EVENTS
        if not has_last_mark or event.is_record:
            events.append(event)
        if has_last_mark:
            break
    return Received(_with_last_state(events), may_be_plain=True, has_last_mark=has_last_mark)


def _with_last_state(events: list[Event]) -> list[Event]:
    """A graph's last state replaces the others, and takes over the calls that only they or a subgraph's show."""
    states = [event for event in events if event.is_a_state]
    if not states:
        return events
    last = next((event for event in reversed(states) if event.name == "values"), states[-1])
    whole = last
    if isinstance(field_of(last.data, "messages"), list) and last.data["messages"]:
        snapshots = [Snapshot(state.name if state.name != last.name else "", state.data) for state in (*states, last)]
        whole = replace(last, data=last.data | {"messages": messages_of_snapshots(snapshots)})
    return [whole if event is last else event for event in events if event is last or not event.is_a_state]


async def _lines(response: Any) -> AsyncIterator[str]:
    """`aiter_lines` also breaks at U+2028, which JSON may hold as it is."""
    begun: list[str] = []
    async for chunk in response.aiter_text():
        *ends, rest = chunk.split("\n")
        for end in ends:
            line = "".join([*begun, end])
            if line.strip() == "[DONE]":
                return
            begun = []
            yield line
        begun.append(rest)
    yield "".join(begun)


def _require_json(event: Event, media_type: str) -> None:
    if not event.is_json:
        excerpt = shorten(redact_error(event.text), 120) or "(empty)"
        raise Refused(
            f"the reply is {media_type}, and not JSON: {excerpt}. If that is the answer, send it as text/plain"
        )


def plain_pieces(events: list[Event]) -> list[Piece]:
    """The text of a stream whose events are the pieces themselves. Events of other names only tell of progress."""
    if len(events) == 1 and not events[0].name:
        return [Piece(events[0].text, events[0].seconds)]
    plain = [event for event in events if not event.is_record and not event.is_no_part_of_the_answer]
    if not plain:
        return []
    name = _usual_name(plain)
    said = [event for event in plain if event.name == name]
    are_quoted = all(isinstance(event.data, str) for event in said)
    if name and are_quoted:
        return [Piece(event.data, event.seconds) for event in said]
    return [Piece(event.text, event.seconds) for event in said]


def _usual_name(events: list[Event]) -> str:
    names = Counter(event.name for event in events)
    if "message" in names:
        return "message"
    [(commonest, _)] = names.most_common(1)
    return commonest
