"""The time that a run has left, when its pace gives grounds for one."""

from collections import deque
from typing import NamedTuple

_WINDOW_SECONDS = 60
_FEWEST_IN_A_HALF = 5
_STEADY_RATIO = 1.5


class _Moment(NamedTuple):
    seconds: float
    done: int


class Forecast:
    def __init__(self) -> None:
        self._seen: deque[_Moment] = deque()

    def observe(self, seconds: float, done: int) -> None:
        self._seen.append(_Moment(seconds, done))
        while seconds - self._seen[0].seconds > _WINDOW_SECONDS:
            self._seen.popleft()

    def seconds_left(self, due: int) -> float | None:
        """None unless both halves of the last minute kept one pace: a burst from the cache or a stall does not."""
        if len(self._seen) < 3:
            return None
        first = self._seen[0]
        middle = self._seen[len(self._seen) // 2]
        last = self._seen[-1]
        if min(middle.done - first.done, last.done - middle.done) < _FEWEST_IN_A_HALF:
            return None
        slower, faster = sorted([_pace(first, middle), _pace(middle, last)])
        if faster > _STEADY_RATIO * slower:
            return None
        return (due - last.done) * 2 / (slower + faster)


def _pace(start: _Moment, end: _Moment) -> float:
    return (end.done - start.done) / (end.seconds - start.seconds)
