"""How many requests an endpoint gets at once, and how fast."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

from pytest_llmeval.providers.service import Service

_MOST_SECONDS_BETWEEN_STARTS = 0.003


class Slots:
    """A first-come semaphore that halves when the server objects, and grows back one slot at a time."""

    def __init__(self, most: int) -> None:
        self.most = most
        self._allowed = float(most)
        self._taken = 0
        self._kept: set[object] = set()
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._halved_at = 0.0
        self._last_start = 0.0
        self._quickest_reply = 0.2

    def _has_room(self) -> bool:
        return self._taken < min(int(self._allowed), self.most)

    async def __aenter__(self) -> None:
        if not self._waiting and self._has_room():
            self._taken += 1
        else:
            turn = asyncio.get_running_loop().create_future()
            self._waiting.append(turn)
            await turn

    async def stagger(self) -> None:
        """Requests that start together return together, and each one's time would then hold the work on all."""
        now = time.monotonic()
        # Half the spacing of fully busy slots, so that it never limits the rate.
        gap = min(0.5 * self._quickest_reply / self.most, _MOST_SECONDS_BETWEEN_STARTS)
        start = max(now, self._last_start + gap)
        self._last_start = start
        if start > now:
            await asyncio.sleep(start - now)

    async def __aexit__(self, *_: object) -> None:
        self.give_back()

    def keep(self, call: object) -> None:
        """Takes the caller's slot once more, for a call that goes on without it."""
        self._kept.add(call)
        self._taken += 1

    def release(self, call: object) -> None:
        if call in self._kept:
            self._kept.remove(call)
            self.give_back()

    def are_all_kept_with(self, call: object) -> bool:
        return call in self._kept and len(self._kept) >= min(int(self._allowed), self.most)

    def give_back(self) -> None:
        self._taken -= 1
        while self._waiting and self._has_room():
            turn = self._waiting.popleft()
            if not turn.done():
                self._taken += 1
                turn.set_result(None)

    def back_off(self, sent_at: float) -> None:
        # Requests that were already in flight say nothing about the new limit.
        if sent_at > self._halved_at:
            self._allowed = max(1.0, min(self._allowed, self.most) / 2)
            self._halved_at = time.perf_counter()

    def recover(self, seconds: float) -> None:
        self._quickest_reply = min(self._quickest_reply, seconds)
        self._allowed = min(self.most, self._allowed + 1 / self._allowed)


class Pace:
    """Spreads a per-minute allowance evenly, since servers may enforce it by the second."""

    def __init__(self, per_minute: float) -> None:
        self.per_minute = per_minute
        self._free_at = 0.0
        self._queue = asyncio.Lock()

    async def take(self, amount: float) -> None:
        async with self._queue:
            while self._seconds_left() > 0:
                await asyncio.sleep(min(self._seconds_left(), 0.25))  # a correction may shorten the wait
            self._free_at = time.monotonic()
            self.correct(amount)

    def correct(self, amount: float) -> None:
        self._free_at += amount * 60 / self.per_minute

    def _seconds_left(self) -> float:
        return self._free_at - time.monotonic()


@dataclass(frozen=True)
class Limits:
    slots: Slots
    requests: Pace | None
    tokens: Pace | None


class _Allowance(NamedTuple):
    endpoint: str
    model: str
    unit: str


class SharedLimits:
    """Services at one endpoint share its slots, and those of one model its pace. The lowest limit given holds."""

    def __init__(self, concurrency: int) -> None:
        self._concurrency = concurrency
        self._slots: dict[str, Slots] = {}
        self._paces: dict[_Allowance, Pace] = {}

    @property
    def endpoints(self) -> int:
        return len(self._slots)

    def for_service(self, service: Service[Any]) -> Limits:
        options = service.options
        slots = self._slots.setdefault(service.endpoint, Slots(self._concurrency))
        if options.concurrency:
            slots.most = min(slots.most, options.concurrency)
        return Limits(slots, self._pace(service, "requests", options.rpm), self._pace(service, "tokens", options.tpm))

    def _pace(self, service: Service[Any], unit: str, per_minute: float | None) -> Pace | None:
        if per_minute is None:
            return None
        pace = self._paces.setdefault(_Allowance(service.endpoint, service.name, unit), Pace(per_minute))
        pace.per_minute = min(pace.per_minute, per_minute)
        return pace
