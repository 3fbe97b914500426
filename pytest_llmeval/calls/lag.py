"""How long this process keeps a reply waiting, which would otherwise pass for the service's time."""

import asyncio
from collections import deque
from typing import NamedTuple

NOTABLE_SECONDS = 0.01
_BEAT_SECONDS = 0.01
# A timer and a reply wait for the same turns of the loop, but a request also waits to be written and read.
_WAITS_A_CALL = 3
_TIMER_RESOLUTION = 0.001
_MOST_STALLS = 200


class _Stall(NamedTuple):
    start: float
    end: float


class Lag:
    """While calls are in flight, a timer keeps going off. How late it is shows how long anything has to wait."""

    def __init__(self) -> None:
        self._timer: asyncio.TimerHandle | None = None
        self._last_lateness = 0.0
        self._lateness_before = 0.0
        self._stalls = deque[_Stall](maxlen=_MOST_STALLS)

    def watch(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(_BEAT_SECONDS, self._beat)

    def rest(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None
        self._last_lateness = 0.0
        self._lateness_before = 0.0

    def _overdue(self) -> float:
        if self._timer is None:
            return 0
        now = asyncio.get_running_loop().time()
        return max(now - self._timer.when() - _TIMER_RESOLUTION, 0)

    def _beat(self) -> None:
        self._lateness_before = self._last_lateness
        self._last_lateness = self._overdue()
        if self._timer and self._last_lateness > NOTABLE_SECONDS:
            due = self._timer.when()
            self._stalls.append(_Stall(due, due + self._last_lateness))
        self.watch()

    def _held_up_at(self, sent: float) -> float:
        """A request's body waits for the next turn of the loop, though its clock has started."""
        longest = 0.0
        for start, end in self._stalls:
            if start - 2 * _BEAT_SECONDS <= sent < end:
                longest = max(longest, end - sent)
        return longest

    def within(self, seconds: float) -> float | None:
        """About the most that we added to a call that has just taken so long. None if that is too little to matter."""
        on_the_way_out = self._held_up_at(asyncio.get_running_loop().time() - seconds)
        one_wait = max(self._lateness_before, self._last_lateness, self._overdue())
        delay = min(on_the_way_out + _WAITS_A_CALL * one_wait, seconds)
        return round(delay, 4) if delay > NOTABLE_SECONDS else None
