"""Background work that never delays exit: Ctrl-C must not wait for a blocked call."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def start_loop(name: str) -> asyncio.AbstractEventLoop:
    """An event loop in a daemon thread. It closes itself once stopped."""
    loop = asyncio.new_event_loop()

    def run() -> None:
        loop.run_forever()
        loop.close()

    threading.Thread(target=run, name=name, daemon=True).start()
    return loop


async def in_thread(work: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, whose pool is joined at exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="llmeval-call", daemon=True).start()
    return await asyncio.wrap_future(future)
