"""Progress on a long run: a live line under the cursor on a terminal, and an occasional line in a log."""

import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Self, TextIO

from pytest_llmeval.calls.engine import Engine
from pytest_llmeval.report.forecast import Forecast
from pytest_llmeval.report.layout import clip, dollars

LIVE_SECONDS = 0.5
FIRST_LINE_SECONDS = 5
LONGEST_SILENCE_SECONDS = 20
# Make room below, save the cursor, draw there, and go back.
_BELOW = "\x1bD\x1b[A\x1b7\x1b[B\r\x1b[2K{}\x1b8"


class Progress:
    def __init__(self, stream: TextIO, engine: Engine, count: Callable[[], tuple[int, int]] = lambda: (0, 0)) -> None:
        """`count` gives the items that are done, and their total."""
        self._engine = engine
        self._count = count
        self._forecast = Forecast()
        self._lock = threading.RLock()
        self._ended = threading.Event()
        self._drawn = self._others_wrote = False
        self._stream = stream
        self._began = time.monotonic()
        self._live = stream.isatty() and os.environ.get("TERM") != "dumb"

    def __enter__(self) -> Self:
        threading.Thread(target=self._run, name="llmeval-progress", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self.hidden():
            self._ended.set()

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Keeps the live line out of the way of other output."""
        with self._lock:
            if self._drawn:
                self._drawn = False
                self._write(_BELOW.format(""))
            self._others_wrote = True
            yield

    def _run(self) -> None:
        silence = 1.0 if self._live else FIRST_LINE_SECONDS
        next_line = silence
        while not self._ended.wait(min(LIVE_SECONDS, silence)):
            elapsed = time.monotonic() - self._began
            self._forecast.observe(elapsed, self._count()[0])
            if elapsed < next_line:
                continue
            silence = LIVE_SECONDS if self._live else min(silence * 2, LONGEST_SILENCE_SECONDS)
            next_line = elapsed + silence
            with self._lock:
                if self._ended.is_set():
                    return
                self._show_status()

    def _show_status(self) -> None:
        if self._live:
            self._drawn = True
            self._write(_BELOW.format(clip(self.status(), shutil.get_terminal_size().columns - 1)))
            return
        start = "\n" if self._others_wrote else ""  # pytest's line of dots has no end yet
        self._write(f"{start}{clip(self.status(), 200)}\n")
        self._others_wrote = False

    def _write(self, text: str) -> None:
        with suppress(OSError, ValueError):
            self._stream.write(text)
            self._stream.flush()

    def status(self) -> str:
        ledger = self._engine.broker.ledger
        usage = list(ledger.usage.values())
        queue = self._engine.resources.model_queue
        done, due = self._count()
        parts = [f"{done:,}/{due:,} done"] if due else []
        parts.append(f"{sum(row.fresh for row in usage):,} calls")
        if reused := sum(row.stored + row.replayed for row in usage):
            parts.append(f"{reused:,} cached")
        if ledger.retrying:
            parts.append(f"{ledger.retrying} retrying")
        if spent := sum(row.spent for row in usage):
            parts.append(f"spent {dollars(spent)}")
        # Local models run one after another, each at its own speed, so the pace so far says nothing of the rest.
        left = None if queue.activity or queue.loads else self._forecast.seconds_left(due)
        parts.append(f"about {_clock(left)} left" if left else f"{_clock(time.monotonic() - self._began)} so far")
        if queue.activity:
            parts.append(queue.activity)
        return "llmeval: " + ", ".join(parts)


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}:{rest:02}"
