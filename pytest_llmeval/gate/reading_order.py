"""Hands a suite's results on as whole units in seeded order, since quick replies are no fair sample."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence

from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.result import Result


class ReadingOrder:
    def __init__(self, due: Sequence[Result], units: Mapping[str, str]) -> None:
        """`units` names, by id, the results that are read together."""
        self._units = units
        self._sizes = Counter(units[result.id] for result in due)
        self._unread = deque(self._sizes)
        self._arrived: dict[str, dict[str, Pair]] = defaultdict(dict)
        cases_by_unit = defaultdict(set)
        for result in due:
            cases_by_unit[units[result.id]].add(result.case)
        self.most_cases = max(map(len, cases_by_unit.values()), default=1)
        """In one unit. Each is weighted by its size, so that a bet is on the mean over cases, not over contexts."""

    def add(self, pair: Pair) -> Iterator[list[Pair]]:
        """Yields the units that can now be read."""
        if pair.now.id in self._units:
            self._arrived[self._units[pair.now.id]][pair.now.id] = pair
        while self._unread and self._is_complete(self._unread[0]):
            yield list(self._arrived.pop(self._unread.popleft()).values())

    def _is_complete(self, unit: str) -> bool:
        return len(self._arrived[unit]) == self._sizes[unit]
