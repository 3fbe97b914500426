"""Learns that a model has changed behind its name, and takes back the stored replies that the run has used."""

import asyncio
from collections import defaultdict
from typing import Any

from pytest_llmeval.calls.ledger import Ledger
from pytest_llmeval.calls.sender import Sender
from pytest_llmeval.calls.store import ReplyStore
from pytest_llmeval.calls.trail import CURRENT
from pytest_llmeval.formats.keys import Key
from pytest_llmeval.model.calls import Reply, Request
from pytest_llmeval.model.notice import Notify, note
from pytest_llmeval.providers.service import Service


class Freshness:
    def __init__(self, store: ReplyStore, ledger: Ledger, notify: Notify) -> None:
        self.stop_reasons: list[str] = []
        self._store = store
        self._ledger = ledger
        self._notify = notify
        self._confirming: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._used_by_tests: set[str] = set()
        self._has_stale_results = False

    def take_stale_results(self) -> bool:
        """Whether items have been scored on replies that turned out to be stale, since this was last called."""
        has_any = self._has_stale_results
        self._has_stale_results = False
        return has_any

    def note_use(self, key: Key) -> None:
        is_of_a_users_test = CURRENT.get() is None
        if is_of_a_users_test:
            self._used_by_tests.add(key.present)

    async def confirm(self, sender: Sender, key: Key, request: Request, role: str) -> None:
        """If no reply has shown the model's version for a day, one stored request is sent again, to see it."""
        service = sender.service
        versions = self._store.versions
        if versions is None or not versions.needs_confirming(service):
            return
        async with self._confirming[service.name]:
            stored, source = self._store.find(key, service, request, role)
            if not (stored and stored.model_version and source == "stored" and versions.needs_confirming(service)):
                return
            reply = await sender.try_once(request)
            if reply and reply.model_version:
                self.take_in_version(service, reply)
                return
            versions.could_not_confirm(service)
            text = f"'{service.label}' could not be asked whether it is still {stored.model_version}."
            self._notify(note("version-unconfirmed", text))

    def take_in_version(self, service: Service[Any], reply: Reply) -> None:
        """For a reply that has just arrived."""
        versions = self._store.versions
        if versions is None or not reply.model_version or not versions.notes_a_change(service, reply.model_version):
            return
        for key, reused in self._store.drop_stale().items():
            label = reused.service.label
            self._has_stale_results = True
            self._ledger.retract(label, reused.role, reused.version, reused.cost)
            change = f"'{label}' is now {reply.model_version}"
            self._notify(note("version-changed", f"{change}, so its stored replies from {reused.version} are stale."))
            if key in self._used_by_tests:
                self.stop_reasons.append(f"{change}, and a test had already used an older reply. Run again.")
