"""A run's one engine: an event loop in a background thread, and the broker that lives on it."""

import asyncio
from collections.abc import Coroutine
from contextlib import ExitStack, suppress
from typing import Any, Self, TypeVar

from pytest_llmeval.calls.broker import Broker, EngineOptions
from pytest_llmeval.core.secrets import redacting_logs
from pytest_llmeval.core.threads import start_loop
from pytest_llmeval.model.notice import Notice
from pytest_llmeval.providers.apps.function import call_function
from pytest_llmeval.providers.service import Resources
from pytest_llmeval.providers.worker_calls import Runner

T = TypeVar("T")
_CLOSING_SECONDS = 1


class Engine:
    def __init__(self, options: EngineOptions) -> None:
        self.notices: dict[Notice, None] = {}
        """In the order in which they came, each once."""
        self.resources = Resources(self._notify, options.cache)
        self.broker = Broker(options, self.resources)
        self.loop = start_loop("llmeval-engine")
        self._closed = False
        self._open = ExitStack()
        self._open.enter_context(redacting_logs())

    def _notify(self, notice: Notice) -> None:
        self.notices[notice] = None

    def wait(self, work: Coroutine[Any, Any, T], runner: Runner = call_function) -> T:
        result = asyncio.run_coroutine_threadsafe(work, self.loop)
        return self.resources.worker_calls.serve_until(result, runner)

    def close(self) -> None:
        """Cancel what is outstanding. Every reply that has arrived is stored already."""
        if self._closed:
            return
        self._closed = True
        closing = asyncio.run_coroutine_threadsafe(self._shut_down(), self.loop)
        self.resources.model_queue.stop()
        with suppress(TimeoutError):
            closing.result(_CLOSING_SECONDS)
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._open.close()

    async def _shut_down(self) -> None:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        await self.broker.close()
        await self.loop.shutdown_asyncgens()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
