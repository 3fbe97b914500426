"""Keeps our own start-up out of response times: whatever blocks the loop would be in every call in flight."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from pytest_llmeval.calls.lag import Lag
from pytest_llmeval.providers.service import Resources, Service


class Startup:
    def __init__(self, resources: Resources) -> None:
        self.started: set[Service[Any]] = set()
        self.unloaded: list[Service[Any]] = []
        self.lag = Lag()
        self._resources = resources
        self._starting = asyncio.Lock()
        self._in_flight = 0
        self._quiet = asyncio.Event()
        self._quiet.set()

    async def ready(self, service: Service[Any]) -> None:
        """The first miss loads every service's libraries, since a new answer will need its judge."""
        if service in self.started and not self._starting.locked():
            return
        async with self._starting:
            if service in self.started:
                return
            if self.unloaded or not service.starts_at_once:
                await self._quiet.wait()
            while self.unloaded:
                with suppress(Exception):  # `start` reports it, if the service is needed
                    await self.unloaded.pop().preload()
            await service.start(self._resources)
            self.started.add(service)

    @contextmanager
    def timing(self) -> Iterator[None]:
        if not self._in_flight:
            self.lag.watch()
        self._in_flight += 1
        self._quiet.clear()
        try:
            yield
        finally:
            self._in_flight -= 1
            if not self._in_flight:
                self.lag.rest()
                self._quiet.set()
