"""The one road to the outside: a reply is replayed, or stored, or shared with an identical call, or paid for once."""

import asyncio
import itertools
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pytest_llmeval.calls.assumed import stand_in_reply
from pytest_llmeval.calls.freshness import Freshness
from pytest_llmeval.calls.ledger import Ledger
from pytest_llmeval.calls.limits import SharedLimits
from pytest_llmeval.calls.sender import Sender
from pytest_llmeval.calls.startup import Startup
from pytest_llmeval.calls.store import ReplyStore
from pytest_llmeval.calls.trail import CURRENT, Trail
from pytest_llmeval.core.errors import CallError, NotStored, Unreadable, Unscored
from pytest_llmeval.core.secrets import remember_within
from pytest_llmeval.formats.keys import Key, key_for, service_digest
from pytest_llmeval.formats.recording import Recorder
from pytest_llmeval.formats.whole_verdicts import whole_verdicts_notice
from pytest_llmeval.model.calls import Reply, Request, Source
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
        self.recorder: Recorder | None = None
        if options.record and not options.dry_run:
            self.recorder = Recorder(options.record)
        self._notify = resources.notify
        self._startup = Startup(resources)
        self._store = ReplyStore(options.cache, options.replay, options.refresh, resources.notify)
        self.freshness = Freshness(self._store, self.ledger, resources.notify)
        self._limits = SharedLimits(options.concurrency)
        self._senders: dict[Service[Any], Sender] = {}
        self._digests: dict[Service[Any], str] = {}
        self._in_flight: dict[str, asyncio.Event] = {}
        self._failures: dict[tuple[Service[Any], str], Unscored] = {}

    def enrol(self, service: Service[Any]) -> None:
        """Check a service and set its limits, before any call is made."""
        if service in self._senders:
            return
        if self.options.replay is None:
            service.check()
            self._startup.unloaded.append(service)
        # An application may put a key of its own into an error, and may have loaded it from a file on import.
        remember_within(os.environ)
        limits = self._limits.for_service(service)
        self._digests[service] = service_digest(service.identity())
        self._store.enrol(service, self._digests[service])
        if self.recorder:
            self.recorder.enrol(service, self._digests[service])
        self._senders[service] = Sender(service, self._startup, self.ledger, limits, self._notify)

    @property
    def endpoints(self) -> int:
        return self._limits.endpoints

    @property
    def oldest_answer(self) -> float | None:
        """When the oldest answer that came from the cache was made."""
        return self._store.oldest_answer

    def stop(self, service: Service[Any], cause: str) -> CallError:
        """No more is sent to it, and the verdict says why."""
        return self._senders[service].health.stop(cause)

    def stop_reasons(self) -> list[str]:
        reasons = [sender.health.stopped for sender in self._senders.values() if sender.health.stopped]
        if self.ledger.exhausted:
            can_go_on = not self.options.refresh and all(
                service.reusable for service in self._senders if service.stored
            )
            remedy = "Raise it, or run again to go on from the stored calls" if can_go_on else "Raise it"
            reasons.append(f"{self.ledger.exhausted}. {remedy}.")
        return list(dict.fromkeys([*reasons, *self.freshness.stop_reasons]))

    def stop_messages(self) -> dict[str, str]:
        """The errors that one of the `stop_reasons` accounts for, each with the label of its service."""
        labels: dict[str, str] = {}
        for service, sender in self._senders.items():
            if sender.health.stopped:
                labels |= dict.fromkeys([*sender.health.refusals, sender.health.stopped], service.label)
        return labels

    async def call(
        self,
        service: Service[Any],
        request: Request,
        role: Role,
        accept: Accept | None = None,
    ) -> tuple[Reply, Source]:
        self.enrol(service)
        if not service.stored:
            return await service.call(request), "stored"
        key = self._store.own_key(self._key(service, request), service)
        if not self.options.dry_run:
            await self.freshness.confirm(self._senders[service], key, request, role)
        while key.present in self._in_flight:
            await self._in_flight[key.present].wait()
        if failure := self._failures.get((service, key.present)):
            raise _copy_of(failure)

        reply, source = self._look_up(service, key, request, role)
        if reply is None:
            reply = await self._fetch_for_all(service, key, request, role, accept)
        elif not self._store.was_served(key):
            self.ledger.count(service, role, request, reply, source)
        self._store.mark_served(key, source)
        self.freshness.note_use(key)

        if isinstance(service, Application) and not request.conversation:
            self._senders[service].health.known_good = request
        self._record(service, request, role, reply)
        return reply, source

    def stored(self, service: Service[Any], request: Request, role: Role) -> Reply | None:
        """The reply to a request that is never sent. A refresh forgets it."""
        self.enrol(service)
        key = self._key(service, request)
        reply, source = self._store.find(key, service, request, role)
        if reply is None:
            if self.options.refresh == "all" and not self.options.dry_run:
                self._store.forget(key)
            return None
        if not self._store.was_served(key):
            self.ledger.count(service, role, request, reply, source)
        self._store.mark_served(key, source)
        self._record(service, request, role, reply)
        self._notify(whole_verdicts_notice(service.label))
        return reply

    def _key(self, service: Service[Any], request: Request) -> Key:
        return key_for(self._digests[service], service.asked(request), request)

    def _record(self, service: Service[Any], request: Request, role: Role, reply: Reply) -> None:
        if self.recorder is None:
            return
        trail = CURRENT.get() or Trail()
        replayed = trail.as_replayed(request)
        recorded = trail.conceal(reply, replayed, service.asked(replayed))
        self.recorder.add(self._key(service, replayed), service, role, request.edition, recorded)

    def _look_up(self, service: Service[Any], key: Key, request: Request, role: Role) -> tuple[Reply | None, Source]:
        if request.reuse == "none":
            return None, "fresh"
        reply, source = self._store.find(key, service, request, role)
        if reply is None and request.reuse == "only":
            raise NotStored
        return reply, source

    async def _fetch_for_all(
        self, service: Service[Any], key: Key, request: Request, role: Role, accept: Accept | None
    ) -> Reply:
        """Identical calls wait for this one, and then share its reply or its failure."""
        landed = asyncio.Event()
        self._in_flight[key.present] = landed
        try:
            return await self._fetch(service, key, request, role, accept)
        except Unscored as error:
            self.ledger.usage[service.label, role].failed += 1
            self._failures[service, key.present] = _copy_of(error)
            raise
        finally:
            del self._in_flight[key.present]
            landed.set()

    async def _fetch(
        self, service: Service[Any], key: Key, request: Request, role: Role, accept: Accept | None
    ) -> Reply:
        self._store.expect_fresh(key, service)
        if self.options.dry_run:
            reply = stand_in_reply(service, request, key.present)
            self._store.keep_for_this_run(key, reply)
            self.ledger.count(service, role, request, reply, "fresh")
            return reply
        reply = await self._send(service, request, role, accept)
        self.freshness.take_in_version(service, reply)
        self._store.keep(key, service, role, reply)
        if self._store.is_refreshed(role) and not request.repeat:
            self._store.retire(self._later_tries(service, request))
        return reply

    def _later_tries(self, service: Service[Any], request: Request) -> Iterator[Key]:
        for repeat in itertools.count(1):
            yield self._store.own_key(self._key(service, replace(request, repeat=repeat)), service)

    async def _send(self, service: Service[Any], request: Request, role: Role, accept: Accept | None) -> Reply:
        sender = self._senders[service]
        reply = await sender.send(request, role)
        if accept is None:
            return reply
        try:
            accept(reply)
            return reply
        except Unreadable:
            # A hosted judge may do better a second time; a local one would only repeat itself.
            if service.takes_turns or reply.finish == "length":
                raise
        reply = await sender.send(request, role)
        accept(reply)
        return reply

    async def close(self) -> None:
        self._store.close()
        await asyncio.gather(*(service.close() for service in self._startup.started), return_exceptions=True)


def _copy_of(error: Unscored) -> Unscored:
    """Without its traceback, which would grow with each raise."""
    return type(error)(*error.args)
