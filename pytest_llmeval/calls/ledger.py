"""Calls, tokens and money: what was spent, what the cache saved, and the caps on spending."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from pytest_llmeval.calls.assumed import assumed_reply
from pytest_llmeval.core.errors import ConfigError, Unscored
from pytest_llmeval.model.calls import Reply, Request, Source, total_cost
from pytest_llmeval.model.notice import Notify, warning
from pytest_llmeval.model.usage import Usage
from pytest_llmeval.providers.service import Price, Service


@dataclass
class Account:
    """The running totals of one model in one role."""

    fresh: int = 0
    stored: int = 0
    replayed: int = 0
    failed: int = 0
    retries: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    spent: float = 0.0
    saved: float = 0.0
    unpriced: int = 0
    unpriced_reused: int = 0
    """Calls that `spent` and `saved` leave out."""
    waited: float = 0.0
    """Seconds in queues and back-off, summed over calls."""

    def add_spending(self, reply: Reply, cost: float | None) -> None:
        self._add_tokens(reply)
        if cost is None:
            self.unpriced += 1
        else:
            self.spent += cost

    def add_saving(self, reply: Reply, cost: float | None) -> None:
        self._add_tokens(reply)
        if cost is None:
            self.unpriced_reused += 1
        else:
            self.saved += cost

    def _add_tokens(self, reply: Reply) -> None:
        self.input_tokens += reply.input_tokens or 0
        self.output_tokens += reply.output_tokens or 0


class _CallGroup(NamedTuple):
    """Calls that should cost about the same."""

    label: str
    judging: bool


def cost_of(service: Service[Any], reply: Reply) -> float | None:
    price: Price | None = service.options.price
    if price is None:
        return 0.0 if service.free else reply.list_price
    is_counted = reply.input_tokens is not None and reply.output_tokens is not None
    if (price.input or price.output) and not is_counted:
        return None
    for_input = price.input * (reply.input_tokens or 0) + _cache_surcharge(price, reply)
    for_output = price.output * (reply.output_tokens or 0)
    return price.call + (for_input + for_output) / 1e6


def _cache_surcharge(price: Price, reply: Reply) -> float:
    """What the service's own cache adds to the price of the input. Reading from it makes this negative."""
    tokens = reply.cache_tokens or {}
    surcharge = 0.0
    if price.cached_input is not None:
        surcharge += (price.cached_input - price.input) * tokens.get("cache_read_tokens", 0)
    if price.cache_write is not None:
        surcharge += (price.cache_write - price.input) * tokens.get("cache_write_tokens", 0)
    return surcharge


class Ledger:
    def __init__(self, max_cost: float | None, max_calls: int | None, notify: Notify) -> None:
        self.usage: dict[tuple[str, str], Account] = defaultdict(Account)
        """By label and role."""
        self.versions: dict[str, set[str]] = defaultdict(set)
        self.retrying = 0
        self.exhausted: str | None = None
        self._notify = notify
        self._max_cost = max_cost
        self._max_calls = max_calls
        self._sent = 0
        self._spent = 0.0
        self._dearest: dict[_CallGroup, float] = {}
        self._reserved = 0.0
        self._in_flight = Counter[_CallGroup]()

    def require_a_price(self, services: Sequence[Service[Any]]) -> None:
        """A cap holds for what is known. If nothing is, it could never be reached."""
        if self._max_cost is None:
            return
        costs = [cost_of(service, assumed_reply(service, Request([]))) for service in services]
        if total_cost(costs) is None:
            unpriced = services[costs.index(None)]
            raise ConfigError(
                f"{unpriced.place}: --llmeval-max-cost needs a price for '{unpriced.label}', which is unknown. "
                "Add `price: {input: X, output: Y}` in dollars for a million tokens, or `price: {call: X}`."
            )

    def _estimate(self, service: Service[Any], request: Request) -> float:
        """What to set aside for a call under a cost cap: the dearest like it so far, or a guess."""
        if self._max_cost is None:
            return 0.0
        dearest = self._dearest.get(_CallGroup(service.label, request.judging))
        return dearest or cost_of(service, assumed_reply(service, request)) or 0.0

    def must_wait(self, service: Service[Any], request: Request) -> bool:
        """Calls in flight may take the rest of the budget, and only their replies can tell."""
        if self._max_cost is None or service.free or not self._in_flight.total():
            return False
        group = _CallGroup(service.label, request.judging)
        if group not in self._dearest and self._in_flight[group]:
            return True
        return self._spent + self._reserved + self._estimate(service, request) > self._max_cost

    def cap_in_the_way(self, service: Service[Any], request: Request) -> str | None:
        if self._max_calls is not None and self._sent >= self._max_calls:
            return f"--llmeval-max-calls={self._max_calls} was reached"
        if self._max_cost is not None and self._spent + self._estimate(service, request) > self._max_cost:
            return f"--llmeval-max-cost={self._max_cost:g} was reached"
        return None

    @contextmanager
    def reserving(self, service: Service[Any], request: Request) -> Iterator[None]:
        estimate = self._estimate(service, request)
        self.exhausted = self.cap_in_the_way(service, request) or self.exhausted
        if self.exhausted:
            raise Unscored(self.exhausted)
        group = _CallGroup(service.label, request.judging)
        self._sent += 1
        self._reserved += estimate
        self._in_flight[group] += 1
        try:
            yield
        finally:
            self._reserved -= estimate
            self._in_flight[group] -= 1

    def count(self, service: Service[Any], role: str, request: Request, reply: Reply, source: Source) -> None:
        """For a reply that the run uses."""
        account = self.usage[service.label, role]
        if source == "fresh":
            account.fresh += 1
            self.charge(service, role, request, reply)
        elif source == "stored":
            account.stored += 1
            account.add_saving(reply, cost_of(service, reply))
        else:
            account.replayed += 1
            account.add_saving(reply, cost_of(service, reply))
        if reply.model_version:
            self.versions[service.label].add(reply.model_version)
        for remark in reply.notes or ():
            self._notify(warning("service-behaviour", f"'{service.label}' {remark}."))

    def retract(self, label: str, role: str, version: str | None, cost: float | None) -> None:
        """For a stored reply that was counted, and has turned out to be stale."""
        account = self.usage[label, role]
        account.stored -= 1
        if cost is None:
            account.unpriced_reused -= 1
        else:
            account.saved = max(account.saved - cost, 0)
        self.versions[label] -= {version}

    def charge(self, service: Service[Any], role: str, request: Request, reply: Reply) -> None:
        """For a reply that was paid for, whether or not it is of use."""
        cost = cost_of(service, reply)
        self.usage[service.label, role].add_spending(reply, cost)
        charged = self._estimate(service, request) if cost is None else cost
        self._spent += charged
        group = _CallGroup(service.label, request.judging)
        self._dearest[group] = max(self._dearest.get(group, 0.0), charged)
        if cost is None and self._max_cost is not None and not charged:
            text = f"the cost cap does not cover '{service.label}', whose price is unknown. Give it a `price`."
            self._notify(warning("uncapped-cost", text))

    def charge_unknown(self, service: Service[Any], role: str) -> None:
        """An application that failed may have called its model first."""
        if cost_of(service, Reply("")) is None:
            self.usage[service.label, role].unpriced += 1

    def rows(self) -> list[Usage]:
        """Sorted by role, and then by label."""
        rows = [self._row(label, role) for label, role in list(self.usage)]
        return sorted(rows, key=lambda row: (row.role, row.model))

    def _row(self, label: str, role: str) -> Usage:
        account = self.usage[label, role]
        row = Usage(model=label, role=role, versions=sorted(self.versions.get(label, ())), **asdict(account))
        # A sum of nothing but unknown prices is not zero.
        if account.unpriced and not account.spent:
            row.spent = None
        if account.unpriced_reused and not account.saved:
            row.saved = None
        return row
