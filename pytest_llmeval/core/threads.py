"""Background work that never delays exit: Ctrl-C must not wait for a blocked call."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")
_CALL = "llmeval-call"


class _DaemonThreads(ThreadPoolExecutor):
    """asyncio insists on this base, whose own threads are joined at exit."""

    def submit(self, work: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()

        def run() -> None:
            try:
                future.set_result(work(*arguments, **keywords))
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=run, name=_CALL, daemon=True).start()
        return future


_THREADS = _DaemonThreads()


def abandoned_calls() -> bool:
    return any(thread.name == _CALL for thread in threading.enumerate())


def start_loop(name: str) -> asyncio.AbstractEventLoop:
    """An event loop in a daemon thread. It closes itself once stopped."""
    loop = asyncio.new_event_loop()
    loop.set_default_executor(_DaemonThreads())

    def run() -> None:
        while not _has_run_until_stopped(loop):
            pass
        loop.close()

    threading.Thread(target=run, name=name, daemon=True).start()
    return loop


def _has_run_until_stopped(loop: asyncio.AbstractEventLoop) -> bool:
    """A task that exits takes its loop with it, and so every other call. Whoever awaits that task gets the error."""
    try:
        loop.run_forever()
    except (SystemExit, KeyboardInterrupt):
        return False
    return True


def start_call(work: Callable[[], T]) -> Future[T]:
    """On a thread of its own, with the caller's context variables."""
    return _THREADS.submit(contextvars.copy_context().run, work)


async def in_thread(work: Callable[[], T]) -> T:
    return await asyncio.wrap_future(start_call(work))
