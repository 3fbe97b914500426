"""Where a run finds replies without a call: in a recording, in the cache, or among those that it has had itself."""

from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import CallError
from pytest_llmeval.files.disk import shown
from pytest_llmeval.formats.cache import Cache
from pytest_llmeval.formats.keys import Key
from pytest_llmeval.formats.recording import Replay
from pytest_llmeval.model.calls import Reply, Source
from pytest_llmeval.model.notice import Notify
from pytest_llmeval.providers.service import Service


class ReplyStore:
    def __init__(self, cache: Path, replay: Path | None, refresh: str | None, notify: Notify) -> None:
        self.oldest_answer: float | None = None
        self._replies = Replay(replay) if replay else Cache(cache, notify)
        self._refresh = refresh
        self._served: dict[str, Source] = {}
        self._uncached: dict[str, Reply] = {}

    def own_key(self, key: Key, service: Service[Any]) -> Key:
        if isinstance(self._replies, Replay):
            return key
        return self._replies.own_key(key, service)

    def find(self, key: Key, service: Service[Any], role: str) -> tuple[Reply | None, Source]:
        if isinstance(self._replies, Replay):
            return self._replies.get(key, service), "replayed"
        if self.was_served(key):
            return self._served_before(key, self._replies), self._served[key.present]
        if not service.reusable or self._is_refreshed(role):
            return None, "fresh"
        stored = self._replies.get_current(key, service, role, service.options.max_age)
        if stored is None:
            return None, "fresh"
        if role == "answer" and (self.oldest_answer is None or stored.made < self.oldest_answer):
            self.oldest_answer = stored.made
        return stored.reply, "stored"

    def _served_before(self, key: Key, cache: Cache) -> Reply | None:
        if key.present in self._uncached:
            return self._uncached[key.present]
        stored = cache.get(key)
        return stored.reply if stored else None

    def _is_refreshed(self, role: str) -> bool:
        return self._refresh == "all" or (self._refresh == "answers" and role == "answer")

    def was_served(self, key: Key) -> bool:
        return key.present in self._served

    def mark_served(self, key: Key, source: Source) -> None:
        """The rest of the run gets the same reply, however old, and even under a refresh."""
        self._served[key.present] = source

    def expect_fresh(self, key: Key, service: Service[Any]) -> None:
        """A call is about to be made, which a replay does not allow."""
        if isinstance(self._replies, Replay):
            raise CallError(
                f"a call to '{service.label}' is not in the recording {shown(self._replies.path)}. "
                "A case, prompt or model has changed: record again with --llmeval-record=FILE"
            )
        self._uncached.pop(key.present, None)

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

    def close(self) -> None:
        if isinstance(self._replies, Cache):
            self._replies.close()
