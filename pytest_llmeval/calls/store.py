"""Where a run finds replies without a call: in a recording, in the cache, or among those that it has had itself."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from pytest_llmeval.calls.ledger import cost_of
from pytest_llmeval.calls.trail import CURRENT, MASKED, Trail
from pytest_llmeval.calls.versions import ServedVersions
from pytest_llmeval.core.errors import CallError, NotRecorded
from pytest_llmeval.files.disk import shown
from pytest_llmeval.formats.cache import Cache
from pytest_llmeval.formats.keys import Key
from pytest_llmeval.formats.recording import Replay
from pytest_llmeval.model.calls import Reply, Request, Source
from pytest_llmeval.model.notice import Notify
from pytest_llmeval.providers.service import Service

_LONGEST_GAP = 3
"""Tries are stored by consecutive numbers, but for those that failed."""


class Reused(NamedTuple):
    """A reply that this run took from the cache."""

    service: Service[Any]
    role: str
    version: str | None
    made: float
    cost: float | None


class ReplyStore:
    def __init__(self, cache: Path, replay: Path | None, refresh: str | None, notify: Notify) -> None:
        self._replies = Replay(replay) if replay else Cache(cache, notify)
        self.versions = ServedVersions(self._replies) if isinstance(self._replies, Cache) else None
        self._refresh = refresh
        self._served: dict[str, Source] = {}
        self._reused: dict[str, Reused] = {}
        self._uncached: dict[str, Reply] = {}

    @property
    def oldest_answer(self) -> float | None:
        return min((reused.made for reused in self._reused.values() if reused.role == "answer"), default=None)

    def enrol(self, service: Service[Any], digest: str) -> None:
        if isinstance(self._replies, Replay):
            self._replies.enrol(service, digest)

    def own_key(self, key: Key, service: Service[Any]) -> Key:
        if isinstance(self._replies, Replay):
            return key
        return self._replies.own_key(key, service)

    def find(self, key: Key, service: Service[Any], request: Request, role: str) -> tuple[Reply | None, Source]:
        if isinstance(self._replies, Replay):
            return _replayed(self._replies, key, service, request), "replayed"
        if self.was_served(key):
            return self._served_before(key, self._replies), self._served[key.present]
        if not service.reusable or self.is_refreshed(role):
            return None, "fresh"
        stored = self._replies.get_current(key, service, role, service.options.max_age)
        if stored is None or self._is_stale(service, stored.reply.model_version):
            return None, "fresh"
        reply = stored.reply
        self._reused[key.present] = Reused(service, role, reply.model_version, stored.made, cost_of(service, reply))
        return reply, "stored"

    def _is_stale(self, service: Service[Any], version: str | None) -> bool:
        return self.versions is not None and self.versions.is_stale(service, version)

    def drop_stale(self) -> dict[str, Reused]:
        """Those that were served, and are of a version that has been replaced since. They are now asked for again."""
        dropped = {}
        for key, reused in list(self._reused.items()):
            if self._is_stale(reused.service, reused.version):
                del self._reused[key]
                if self._served.pop(key, None):
                    dropped[key] = reused
        return dropped

    def _served_before(self, key: Key, cache: Cache) -> Reply | None:
        if key.present in self._uncached:
            return self._uncached[key.present]
        stored = cache.get(key)
        return stored.reply if stored else None

    def is_refreshed(self, role: str) -> bool:
        return self._refresh == "all" or (self._refresh == "answers" and role == "answer")

    def was_served(self, key: Key) -> bool:
        return key.present in self._served

    def mark_served(self, key: Key, source: Source) -> None:
        """The rest of the run gets the same reply, however old, and even under a refresh."""
        self._served[key.present] = source

    def expect_fresh(self, key: Key, service: Service[Any]) -> None:
        """A call is about to be made, which a replay does not allow."""
        if isinstance(self._replies, Replay):
            raise NotRecorded(
                f"a call to '{service.label}' is not in the recording {shown(self._replies.path)}. "
                "A case, prompt, model or application has changed: record again with --llmeval-record=FILE"
            )
        self._uncached.pop(key.present, None)
        self._reused.pop(key.present, None)

    def keep(self, key: Key, service: Service[Any], role: str, reply: Reply) -> None:
        is_cached = False
        if service.reusable and isinstance(self._replies, Cache):
            is_cached = self._replies.put(key, service, role, reply)
        if not is_cached:
            self.keep_for_this_run(key, reply)

    def keep_for_this_run(self, key: Key, reply: Reply) -> None:
        self._uncached[key.present] = reply

    def forget(self, key: Key) -> None:
        if isinstance(self._replies, Cache):
            self._replies.forget(key)

    def retire(self, later_tries: Iterable[Key]) -> None:
        """Forgets those of a request that has been refreshed, or a later run would mix them with the new one."""
        if not isinstance(self._replies, Cache):
            return
        missing = 0
        for key in later_tries:
            missing = 0 if self._replies.get(key) else missing + 1
            if missing > _LONGEST_GAP:
                return
            if not missing and not self.was_served(key):
                self._replies.forget(key)

    def close(self) -> None:
        if isinstance(self._replies, Cache):
            self._replies.close()


def _replayed(replay: Replay, key: Key, service: Service[Any], request: Request) -> Reply | None:
    recorded = replay.get(key, service)
    if recorded is None:
        return None
    trail = CURRENT.get()
    reply, is_exact = (trail or Trail()).restore(recorded, request, service.asked(request))
    if not is_exact and trail is None:  # nothing can tell whether a test would have passed on the real reply
        raise CallError(MASKED)
    return reply
