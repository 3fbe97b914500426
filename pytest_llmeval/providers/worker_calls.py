"""Calls to the user's code that pytest's own processes run while they wait for a result."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TypeVar

from pytest_llmeval.core.errors import CallError
from pytest_llmeval.model.function_call import FunctionCall, FunctionOutcome

T = TypeVar("T")
Runner = Callable[[FunctionCall], FunctionOutcome]
"""Makes a call in the process that is waiting: this one, or an xdist worker."""


@dataclass
class _Waiting:
    call: FunctionCall
    started: Future[None] = field(default_factory=Future)
    finished: Future[FunctionOutcome] = field(default_factory=Future)

    def run_with(self, runner: Runner) -> None:
        if not self.started.set_running_or_notify_cancel():
            return
        self.started.set_result(None)
        try:
            self.finished.set_result(runner(self.call))
        except BaseException:
            self.finished.set_exception(CallError("the worker crashed while it ran the application"))
            raise


class WorkerCalls:
    def __init__(self) -> None:
        self._waiting: deque[_Waiting] = deque()
        self._changed = threading.Condition()

    async def run(self, call: FunctionCall, timeout: float) -> FunctionOutcome:
        """The timeout runs from when a process takes the call up."""
        waiting = _Waiting(call)
        waiting.finished.set_running_or_notify_cancel()
        with self._changed:
            self._waiting.append(waiting)
            self._changed.notify_all()
        await asyncio.wrap_future(waiting.started)
        async with asyncio.timeout(timeout):
            return await asyncio.wrap_future(waiting.finished)

    def serve_until(self, wanted: Future[T], runner: Runner) -> T:
        """Block for a result, running calls on this thread meanwhile."""
        if wanted.done():
            return wanted.result()
        wanted.add_done_callback(self._wake)
        while waiting := self._next_before(wanted):
            waiting.run_with(runner)
        return wanted.result()

    def _next_before(self, wanted: Future[T]) -> _Waiting | None:
        """Blocks until a call is waiting. None as soon as the result is there."""
        with self._changed:
            while not wanted.done() and not self._waiting:
                self._changed.wait(0.5)  # the timeout lets Ctrl-C through on Windows
            if wanted.done():
                return None
            return self._waiting.popleft()

    def _wake(self, _: object) -> None:
        with self._changed:
            self._changed.notify_all()
