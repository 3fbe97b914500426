"""Hands a suite's results on as whole units in seeded order, since quick replies are no fair sample."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence

from pytest_llmeval.model.result import Result


class ReadingOrder:
    def __init__(self, due: Sequence[Result], units: Mapping[str, str]) -> None:
        """`units` names, by id, the results that are read together."""
        self._units = units
        self._due = Counter(units[each.id] for each in due)
        self._order = deque(self._due)
        self._arrived: dict[str, dict[str, Result]] = defaultdict(dict)
        cases = Counter(unit for unit, _ in {(units[each.id], each.case) for each in due})
        self.most_cases = max(cases.values(), default=1)
        """In one unit. Each is weighted by its size, so that a bet is on the mean over cases, not over contexts."""

    def add(self, result: Result) -> Iterator[list[Result]]:
        if result.id in self._units:
            self._arrived[self._units[result.id]][result.id] = result
        while self._order and len(self._arrived[self._order[0]]) == self._due[self._order[0]]:
            yield list(self._arrived.pop(self._order.popleft()).values())
