"""The one road to the outside: a reply is replayed, or stored, or shared with an identical call, or paid for once."""

import asyncio
import math
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pytest_llmeval.calls.ledger import ASSUMED_OUTPUT_TOKENS, Ledger, assumed_reply
from pytest_llmeval.calls.limits import Pace, Slots
from pytest_llmeval.calls.sender import Limits, Sender
from pytest_llmeval.calls.startup import Startup
from pytest_llmeval.core.errors import CallError, NotStored, Unreadable, Unscored
from pytest_llmeval.core.secrets import remember_within
from pytest_llmeval.core.text import digest
from pytest_llmeval.files.disk import shown
from pytest_llmeval.formats.cache import Cache, Stored
from pytest_llmeval.formats.recording import Recorder, read_replies
from pytest_llmeval.model.calls import Reply, Request, Source, estimate_tokens
from pytest_llmeval.providers.base import Application
from pytest_llmeval.providers.service import Resources, Service

DEFAULT_CONCURRENCY = 16
Role = Literal["answer", "judge", "search", "user"]
Accept = Callable[[Reply], object]
"""Raises Unreadable for a reply that must not be stored."""


@dataclass(frozen=True)
class EngineOptions:
    cache: Path
    concurrency: int = DEFAULT_CONCURRENCY
    refresh: str | None = None
    record: Path | None = None
    replay: Path | None = None
    max_cost: float | None = None
    max_calls: int | None = None
    dry_run: bool = False


class Broker:
    def __init__(self, options: EngineOptions, resources: Resources) -> None:
        self.options = options
        self.ledger = Ledger(options.max_cost, options.max_calls, resources.notify)
        self._startup = Startup(resources)
        self.recorder = Recorder(options.record) if options.record and not options.dry_run else None
        self._resources = resources
        self._replay = read_replies(options.replay) if options.replay else None
        self._cache = None if options.replay else Cache(options.cache, resources.notify)
        self._senders: dict[Service[Any], Sender] = {}
        self._identities: dict[Service[Any], str] = {}
        self._slots: dict[str, Slots] = {}
        self._paces: dict[tuple[str, str, str], Pace] = {}
        self._in_flight: dict[str, asyncio.Event] = {}
        self._sources: dict[str, Source] = {}
        self.oldest_answer: float | None = None
        self._fresh_versions: dict[Service[Any], str | None] = {}
        self._unstored: dict[str, Reply] = {}
        self._failures: dict[tuple[Service[Any], str], Unscored] = {}

    def enrol(self, service: Service[Any]) -> None:
        """Check a service and set its limits, before any call is made."""
        if service in self._senders:
            return
        if self._replay is None:
            service.check()
            self._startup.unloaded.append(service)
        # An application may put a key of its own into an error, and may have loaded it from a file on import.
        remember_within(os.environ)
        slots = self._slots.setdefault(service.endpoint, Slots(self.options.concurrency))
        slots.most = min(slots.most, service.options.concurrency or slots.most)
        limits = Limits(slots, self._pace(service, "rpm"), self._pace(service, "tpm"))
        self._identities[service] = digest(service.identity(), length=32)
        self._senders[service] = Sender(service, self._startup, self.ledger, limits, self._resources.notify)

    def _pace(self, service: Service[Any], limit: str) -> Pace | None:
        per_minute = getattr(service.options, limit)
        if per_minute is None:
            return None
        pace = self._paces.setdefault((service.endpoint, service.name, limit), Pace(per_minute))
        pace.per_minute = min(pace.per_minute, per_minute)
        return pace

    @property
    def endpoints(self) -> int:
        return len(self._slots)

    def stop_reasons(self) -> list[str]:
        stopped = [reason for sender in self._senders.values() if (reason := sender.health.stopped)]
        if self.ledger.exhausted:
            stopped.append(f"{self.ledger.exhausted}. Run again to go on from the stored calls.")
        return list(dict.fromkeys(stopped))

    async def call(
        self,
        service: Service[Any],
        request: Request,
        role: Role,
        accept: Accept | None = None,
        as_served_now: bool = False,
    ) -> tuple[Reply, Source]:
        """With `as_served_now`, a stored reply will not do if this run has seen the service change its version."""
        self.enrol(service)
        if not service.stored:
            return await service.call(request), "stored"
        portable = self._key(service, request)
        key = self._own_key(service, portable, self._cache) if self._cache else portable
        while key in self._in_flight:
            await self._in_flight[key].wait()
        if failure := self._failures.get((service, key)):
            raise type(failure)(*failure.args)
        reply, source = (None, "fresh") if request.reuse == "none" else self._known(service, key, role)
        if reply is None and request.reuse == "only":
            raise NotStored
        if (
            as_served_now
            and reply
            and source == "stored"
            and self._fresh_versions.get(service, reply.model_version) != reply.model_version
        ):
            reply, source = None, "fresh"
        if reply is not None and key not in self._sources:
            self.ledger.count(service, role, request, reply, source)
        elif reply is None:
            self._in_flight[key] = landed = asyncio.Event()
            try:
                reply = await self._fetch(service, key, request, role, accept)
            except Unscored as error:
                self.ledger.usage[service.label, role].failed += 1
                self._failures[service, key] = type(error)(*error.args)
                raise
            finally:
                del self._in_flight[key]
                landed.set()
        self._sources[key] = source
        if isinstance(service, Application) and not request.conversation:
            self._senders[service].health.known_good = request
        if self.recorder:
            self.recorder.add(portable, service.name, role, request, reply)
        return reply, source

    def _key(self, service: Service[Any], request: Request) -> str:
        place = [request.conversation, request.turn] if request.conversation else []
        return digest(self._identities[service], service.asked(request), request.repeat, *place, length=32)

    def _own_key(self, service: Service[Any], key: str, cache: Cache) -> str:
        """Applications in two folders can have one key. The first keeps it, and the second gets another."""
        home = service.home(self.options.cache)
        stored = cache.get(key) if home else None
        return digest(key, home, length=32) if stored and stored.origin and stored.origin["home"] != home else key

    def _from_cache(self, service: Service[Any], key: str, role: Role, cache: Cache) -> Reply | None:
        if (stored := cache.get(key)) is None:
            return None
        most = service.options.max_age
        if (most is not None and time.time() - stored.made > most * 86_400) or (
            stored.origin and not service.is_unchanged_since(stored.origin)
        ):
            return None
        if stored.origin is None and (origin := service.origin(self.options.cache)):  # format 1 kept none
            cache.put(key, service.name, role, stored._replace(origin=origin))
        if role == "answer":
            self.oldest_answer = min(stored.made, math.inf if self.oldest_answer is None else self.oldest_answer)
        return stored.reply

    def stored(self, service: Service[Any], request: Request, role: Role) -> Reply | None:
        """The reply to a request that is no longer made. A refresh forgets it."""
        self.enrol(service)
        key = self._key(service, request)
        reply, source = self._known(service, key, role)
        if reply is None:
            if self._cache and self.options.refresh == "all" and not self.options.dry_run:
                self._cache.forget(key)
            return None
        if key not in self._sources:
            self.ledger.count(service, role, request, reply, source)
        self._sources[key] = source
        if self.recorder:
            self.recorder.add(key, service.name, role, request, reply)
        self._resources.notify(
            f"Some verdicts of '{service.label}' were stored by an earlier release, which read less of each answer. "
            "Judge them again with --llmeval-refresh=all."
        )
        return reply

    def _known(self, service: Service[Any], key: str, role: Role) -> tuple[Reply | None, Source]:
        if self._cache is None:
            return (self._replay or {}).get(key), "replayed"
        if key in self._sources:
            stored = None if key in self._unstored else self._cache.get(key)
            return stored.reply if stored else self._unstored.get(key), self._sources[key]
        refreshed = self.options.refresh == "all" or (self.options.refresh == "answers" and role == "answer")
        reply = self._from_cache(service, key, role, self._cache) if service.reusable and not refreshed else None
        return reply, "fresh" if reply is None else "stored"

    async def _fetch(
        self, service: Service[Any], key: str, request: Request, role: Role, accept: Accept | None
    ) -> Reply:
        if self._cache is None:
            raise CallError(
                f"a call to '{service.label}' is not in the recording {shown(self.options.replay or Path())}. "
                "A case, prompt or model has changed: record again with --llmeval-record=FILE"
            )
        self._unstored.pop(key, None)
        if self.options.dry_run:
            reply = self._unstored[key] = _stand_in(service, request, key)
            self.ledger.count(service, role, request, reply, "fresh")
            return reply
        # A hosted judge may do better a second time; a local one would only repeat itself.
        for tries_left in reversed(range(1 if service.takes_turns else 2)):
            reply = await self._senders[service].send(request, role)
            try:
                if accept:
                    accept(reply)
                break
            except Unreadable:
                if not tries_left or reply.finish == "length":
                    raise
        self._fresh_versions[service] = reply.model_version
        stored = Stored(reply, time.time(), service.origin(self.options.cache))
        if not (service.reusable and self._cache.put(key, service.name, role, stored)):
            self._unstored[key] = reply
        return reply

    async def close(self) -> None:
        if self._cache:
            self._cache.close()
        await asyncio.gather(*(service.close() for service in self._startup.started), return_exceptions=True)


def _stand_in(service: Service[Any], request: Request, key: str) -> Reply:
    """A reply of the usual size. The key makes it distinct, so that the calls which follow from it are counted."""
    if request.stand_in is None:
        return assumed_reply(service, request, f"{key} {'word ' * (ASSUMED_OUTPUT_TOKENS * 4 // 5)}")
    text = request.stand_in.replace("{{key}}", key)
    return assumed_reply(service, request, text, estimate_tokens(text))
