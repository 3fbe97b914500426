"""Starts items' work in a bounded window ahead of pytest, which runs one item at a time."""

import asyncio
import threading
from bisect import bisect_left
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

Key = int
"""An item's place in the order in which pytest will run them."""
Value = TypeVar("Value")

# Twice the slots keeps every slot busy. Finished results may pile up much further, behind one slow call.
RUNNING_PER_SLOT = 2
UNCLAIMED_PER_SLOT = 32
UNCLAIMED_PER_SLOT_IF_ENDING_EARLY = 3
REFILL_AT_PER_SLOT = 2
"""A window that is full of unclaimed results goes on once they are down to this."""

# pytest's thread and the engine's are much slower together than in turn, since they hand the interpreter back and
# forth at every system call. So results that come faster than this, as stored ones do, are handed over in bursts.
_FLOOD_A_SECOND = 250
_CHECK_SECONDS = 0.005


class LookAhead(Generic[Value]):
    """`result`, `release` and `stop` are called from other threads, and all the rest runs on the loop.

    The lock sees to it that both sides get one Future for a key. What `result` reads outside the lock only decides
    whether to wake the loop, where `_demand` looks again.
    """

    def __init__(
        self,
        loop: asyncio.AbstractEventLoop,
        work: Callable[[Key], Awaitable[Value]],
        windowed: list[Key],
        exempt: list[Key],
        slots: int,
        may_end_early: bool = False,
    ) -> None:
        """Nothing starts until the first result is asked for, so that no other test runs beside it."""
        self.finished = 0
        self._loop = loop
        self._work = work
        self._lock = threading.Lock()
        self._results: dict[Key, Future[Value]] = {}
        self._planned = windowed
        self._next = 0
        self._stopped = False
        self._exempt = exempt
        self._started: set[Key] = set()
        self._released: set[Key] = set()
        self._rerun: set[Key] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._running = 0
        self._most_running = slots * RUNNING_PER_SLOT
        if may_end_early:
            self._most_unclaimed = slots * UNCLAIMED_PER_SLOT_IF_ENDING_EARLY
            self._refill_at = self._most_unclaimed
        else:
            self._most_unclaimed = slots * UNCLAIMED_PER_SLOT
            self._refill_at = slots * REFILL_AT_PER_SLOT
        self._may_end_early = may_end_early
        self._burst: list[tuple[Future[Value], Value]] = []
        self._paused = True

    def result(self, key: Key) -> Future[Value]:
        with self._lock:
            future = self._results.setdefault(key, Future())
            if key in self._released:  # a plugin is running the item again
                self._rerun.add(key)
                self._released.discard(key)
                self._started.discard(key)
        needs_refill = self._paused and len(self._results) <= self._refill_at
        if needs_refill or key not in self._started:
            self._loop.call_soon_threadsafe(self._demand, key)
        return future

    def release(self, key: Key) -> None:
        """The result has been reported, and need not be kept for a worker that takes over."""
        with self._lock:
            future = self._results.get(key)
            if future and not future.done() and key in self._rerun:
                return  # this report is of an earlier try, and a worker is waiting for the next
            self._results.pop(key, None)
            self._released.add(key)

    def stop(self) -> None:
        """Cancel what is outstanding, and whatever is asked for later."""
        self._stopped = True
        self._loop.call_soon_threadsafe(self._cancel)

    def _cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
        with self._lock:
            futures = list(self._results.values())
        for future in futures:
            future.cancel()

    def _demand(self, key: Key) -> None:
        if self._stopped:
            self._cancel()
            return
        self._paused = False
        for exempt_key in self._exempt:
            self._start(exempt_key, counted=False)
        self._exempt = []
        self._fill()
        if self._paused and key not in self._started:
            # The window is full of results that no worker has come for, so start this item and the next few anyway.
            position = bisect_left(self._planned, key)
            for next_key in self._planned[position : position + self._most_running]:
                self._start(next_key, counted=True)
        self._start(key, counted=False)

    def _fill(self) -> None:
        while self._next < len(self._planned) and self._running < self._most_running and not self._stopped:
            if len(self._results) >= self._most_unclaimed:
                self._paused = True
                return
            self._start(self._planned[self._next], counted=True)
            self._next += 1

    def _start(self, key: Key, counted: bool) -> None:
        """`counted` says whether it takes up room in the window."""
        if key in self._started or key in self._released:
            return
        self._started.add(key)
        if counted:
            self._running += 1
        with self._lock:
            future = self._results.setdefault(key, Future())
        task = self._loop.create_task(self._run(key, future, counted))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _run(self, key: Key, future: Future[Value], counted: bool) -> None:
        try:
            self._hand_over(future, await self._work(key))
        except BaseException as error:  # whoever waits for it must always be woken
            if future.cancelled() or isinstance(error, asyncio.CancelledError):
                future.cancel()
                raise
            future.set_exception(error)
        self.finished += 1
        if counted:
            self._running -= 1
        self._fill()

    def _hand_over(self, future: Future[Value], value: Value) -> None:
        self._burst.append((future, value))
        if len(self._burst) == 1:
            self._loop.call_soon(self._end_burst, self._loop.time())

    def _end_burst(self, began: float) -> None:
        is_flood = len(self._burst) > _FLOOD_A_SECOND * (self._loop.time() - began) + 1
        if is_flood and self._running and not self._may_end_early:
            self._loop.call_later(_CHECK_SECONDS, self._end_burst, began)
            return
        burst = self._burst
        self._burst = []
        # pytest waits for the first. Setting that one last wakes its thread when the others are ready too.
        for future, value in reversed(burst):
            if not future.cancelled():
                future.set_result(value)
