"""The signals by which a run, or a call that is stuck, is brought to an end."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import FrameType


@contextmanager
def terminating_as_an_interrupt() -> Iterator[None]:
    """A cancelled CI job gets SIGTERM, which should leave a partial report. A program's own handler is left alone."""
    is_ours = (
        threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
    )
    if is_ours:
        _spare_children()
        signal.signal(signal.SIGTERM, _interrupt)
    try:
        yield
    finally:
        if is_ours:
            _restore()


def _interrupt(number: int, frame: FrameType | None) -> None:
    raise KeyboardInterrupt


def _restore() -> None:
    if signal.getsignal(signal.SIGTERM) is _interrupt:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


@cache
def _spare_children() -> None:
    """A pool ends its processes with SIGTERM, and waits for them. One that only raised could keep it waiting for ever.

    The signal is held back over the fork, or a child that is ended at once would still have our handler.
    """
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_hold_back, after_in_parent=_let_through, after_in_child=_start_child)


_forking = threading.local()


def _hold_back() -> None:
    _forking.mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})


def _let_through() -> None:
    signal.pthread_sigmask(signal.SIG_SETMASK, _forking.mask)


def _start_child() -> None:
    _restore()
    _let_through()


class Overdue(BaseException):
    """No Exception, so that an application's own retries do not swallow it."""


@contextmanager
def interrupted_after(seconds: float | None) -> Iterator[None]:
    """Only the main thread can be interrupted, and not on Windows. SIGALRM is left to pytest-timeout."""
    main = threading.main_thread()
    if seconds is None or threading.current_thread() is not main or not hasattr(signal, "pthread_kill"):
        yield
        return
    is_running = True

    def give_up(number: int, frame: FrameType | None) -> None:
        if is_running:
            raise Overdue(f"it was still running after {seconds:g} s")

    earlier = signal.signal(signal.SIGUSR2, give_up)
    timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), signal.pthread_kill, [main.ident, signal.SIGUSR2])
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        is_running = False
        timer.cancel()
        timer.join()
        signal.signal(signal.SIGUSR2, earlier)
