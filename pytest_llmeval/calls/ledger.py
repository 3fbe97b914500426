"""Calls, tokens and money: what was spent, what the cache saved, and the caps on spending."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

from pytest_llmeval.core.errors import ConfigError, Unscored
from pytest_llmeval.model.calls import Reply, Request, Source, total_cost
from pytest_llmeval.model.notice import Notify
from pytest_llmeval.providers.service import Price, Service

ASSUMED_OUTPUT_TOKENS = 200


@dataclass
class Usage:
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


def cost_of(service: Service[Any], reply: Reply) -> float | None:
    price: Price | None = service.options.price
    if price is None:
        return 0.0 if service.free else reply.list_price
    if (price.input or price.output) and (reply.input_tokens is None or reply.output_tokens is None):
        return None
    cache = reply.cache_tokens or {}
    rates = ((price.cached_input, "cache_read_tokens"), (price.cache_write, "cache_write_tokens"))
    difference = sum((rate - price.input) * cache.get(name, 0) for rate, name in rates if rate is not None)
    tokens = price.input * (reply.input_tokens or 0) + difference + price.output * (reply.output_tokens or 0)
    return price.call + tokens / 1e6


def assumed_reply(service: Service[Any], request: Request, text: str = "", output_tokens: int | None = None) -> Reply:
    output = output_tokens or ASSUMED_OUTPUT_TOKENS
    reply = Reply(text, input_tokens=request.estimated_tokens(), output_tokens=output)
    reply.list_price = service.list_price(reply)
    return reply


class Ledger:
    def __init__(self, max_cost: float | None, max_calls: int | None, notify: Notify) -> None:
        self._notify = notify
        self.usage: dict[tuple[str, str], Usage] = defaultdict(Usage)
        self.versions: dict[str, set[str]] = defaultdict(set)
        self.retrying = 0
        self.exhausted: str | None = None
        self._max_cost = max_cost
        self._max_calls = max_calls
        self._sent = 0
        self._spent = 0.0
        self._dearest: dict[tuple[str, bool], float] = {}
        self._reserved = 0.0
        self._in_flight = Counter[tuple[str, bool]]()

    def require_a_price(self, services: Sequence[Service[Any]]) -> None:
        """A cap holds for what is known. If nothing is, it could never be reached."""
        if self._max_cost is None:
            return
        costs = {service: cost_of(service, assumed_reply(service, Request([]))) for service in services}
        if total_cost(costs.values()) is None:
            service = next(service for service, cost in costs.items() if cost is None)
            raise ConfigError(
                f"{service.place}: --llmeval-max-cost needs a price for '{service.label}', which is unknown. "
                "Add `price: {input: X, output: Y}` in dollars for a million tokens, or `price: {call: X}`."
            )

    def _estimate(self, service: Service[Any], request: Request) -> float:
        """What to set aside for a call under a cost cap: the dearest like it so far, or a guess."""
        if self._max_cost is None:
            return 0.0
        dearest = self._dearest.get((service.label, request.judging))
        return dearest or cost_of(service, assumed_reply(service, request)) or 0.0

    def must_wait(self, service: Service[Any], request: Request) -> bool:
        """Calls in flight may take the rest of the budget, and only their replies can tell."""
        if self._max_cost is None or service.free or not self._in_flight.total():
            return False
        if (like := (service.label, request.judging)) not in self._dearest and self._in_flight[like]:
            return True
        return self._spent + self._reserved + self._estimate(service, request) > self._max_cost

    @contextmanager
    def reserving(self, service: Service[Any], request: Request) -> Iterator[None]:
        estimate, like = self._estimate(service, request), (service.label, request.judging)
        if self._max_calls is not None and self._sent >= self._max_calls:
            self.exhausted = f"--llmeval-max-calls={self._max_calls} was reached"
        elif self._max_cost is not None and self._spent + estimate > self._max_cost:
            self.exhausted = f"--llmeval-max-cost={self._max_cost:g} was reached"
        if self.exhausted:
            raise Unscored(f"{self.exhausted}. Run again to go on from the stored calls")
        self._sent += 1
        self._reserved += estimate
        self._in_flight[like] += 1
        try:
            yield
        finally:
            self._reserved -= estimate
            self._in_flight[like] -= 1

    def count(self, service: Service[Any], role: str, request: Request, reply: Reply, source: Source) -> None:
        usage = self.usage[service.label, role]
        setattr(usage, source, getattr(usage, source) + 1)
        self.charge(service, role, request, reply, source)
        if reply.model_version:
            self.versions[service.label].add(reply.model_version)
        for note in reply.notes or ():
            self._notify(f"Warning: '{service.label}' {note}.")

    def charge(
        self, service: Service[Any], role: str, request: Request, reply: Reply, source: Source = "fresh"
    ) -> None:
        usage, cost = self.usage[service.label, role], cost_of(service, reply)
        usage.input_tokens += reply.input_tokens or 0
        usage.output_tokens += reply.output_tokens or 0
        if source != "fresh":
            usage.saved += cost or 0
            usage.unpriced_reused += cost is None
            return
        usage.spent += cost or 0
        usage.unpriced += cost is None
        charged = self._estimate(service, request) if cost is None else cost
        self._spent += charged
        like = (service.label, request.judging)
        self._dearest[like] = max(self._dearest.get(like, 0.0), charged)
        if cost is None and self._max_cost is not None and not charged:
            self._notify(
                f"Warning: the cost cap does not cover '{service.label}', whose price is unknown. Give it a `price`."
            )

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "model": label,
                "role": role,
                **asdict(usage),
                "spent": total_cost((usage.spent, None if usage.unpriced else 0)),
                "saved": total_cost((usage.saved, None if usage.unpriced_reused else 0)),
                "versions": sorted(self.versions.get(label, ())),
            }
            for (label, role), usage in sorted(self.usage.items(), key=lambda entry: entry[0][::-1])
        ]
