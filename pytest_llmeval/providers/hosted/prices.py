"""List prices, from the data that ships with genai-prices. Nothing is fetched."""

import math
import re
import time
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any, NamedTuple

from pytest_llmeval.model.calls import Reply

FAST = "fast"
"""Anthropic's fast mode, which is kept as a reply's tier."""
# Anyone can serve an open model, at any price, so at an unknown address only these makers' names tell the bill.
_CLOSED_MAKERS = ("openai", "anthropic", "google", "x-ai")
_OPEN_MODEL = re.compile(r"oss|gemma|llama|:|\.gguf", re.IGNORECASE)


@cache
def listing(model: str, url: str) -> str | None:
    """The price list's provider: by address where it knows the address, else by name, as behind a proxy."""
    from genai_prices import Usage, calc_price

    for address in (url, None):
        try:
            provider = calc_price(Usage(input_tokens=1), model, provider_api_url=address).provider.id
        except LookupError:
            continue
        if address or (provider in _CLOSED_MAKERS and not _OPEN_MODEL.search(model)):
            return provider
    return None


def list_price(model: str, url: str, reply: Reply) -> float | None:
    provider = listing(model, url)
    if provider is None or reply.input_tokens is None or reply.output_tokens is None:
        return None
    further = reply.cache_tokens or {}
    searches = sum(call["name"] == "web_search" for call in reply.served_calls or ())
    if searches:  # each has a fee
        further = further | {"web_searches": searches}
    # Some prices go by the time of day.
    rates = _rates(provider, model, reply.service_tier, int(time.time() // 60))
    read = further.get("cache_read_tokens", 0)
    has_other_fees = sum(further.values()) != read
    if not has_other_fees and read <= reply.input_tokens < rates.until:
        return float(
            rates.call
            + rates.input * (reply.input_tokens - read)
            + rates.read * read
            + rates.output * reply.output_tokens
        )
    try:
        counts = {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens, **further}
        return float(_calculated(provider, model, reply.service_tier, **counts).total_price)
    except ValueError:  # counts that contradict each other
        return None


class _Rates(NamedTuple):
    """For a call and for a token. They hold for prompts shorter than `until`, where a dearer tier begins."""

    call: Decimal
    input: Decimal
    read: Decimal
    output: Decimal
    until: float


@lru_cache
def _rates(provider: str, model: str, tier: str | None, minute: int) -> _Rates:
    """The library takes 0.3 ms for each bill, which would be a sixth of our time on a call."""
    empty = _calculated(provider, model, tier, input_tokens=0, output_tokens=0)

    def price_of(**counts: int) -> Decimal:
        price: Decimal = _calculated(provider, model, tier, **counts).total_price - empty.total_price
        return price

    return _Rates(
        call=empty.total_price,
        input=price_of(input_tokens=1, output_tokens=0),
        read=price_of(input_tokens=1, output_tokens=0, cache_read_tokens=1),
        output=price_of(input_tokens=0, output_tokens=1),
        until=_start_of_dearer_tier(empty.model_price),
    )


def _start_of_dearer_tier(model_price: Any) -> float:
    first = math.inf
    for price in vars(model_price).values():
        for tier in getattr(price, "tiers", ()):  # a flat price is a plain number
            first = min(first, tier.start)
    return first


def _calculated(provider: str, model: str, tier: str | None, **counts: int) -> Any:
    from genai_prices import Usage, calc_price

    context = {"speed" if tier == FAST else "service_tier": tier} if tier else None
    return calc_price(Usage(**counts), model, provider_id=provider, price_context=context)
