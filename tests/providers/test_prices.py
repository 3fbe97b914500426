"""Our shortcut to a bill gives what the price list's own library does."""

import random

import pytest
from genai_prices import Usage, calc_price
from genai_prices.data import providers

from pytest_llmeval.model.calls import Reply
from pytest_llmeval.providers.hosted.prices import list_price, listing


@pytest.mark.parametrize("maker", ["openai", "anthropic", "google", "x-ai"])
def test_every_listed_model_is_billed_as_the_library_bills_it(maker):
    generator, url = random.Random(0), "http://127.0.0.1/v1"
    names = [model.id for provider in providers if provider.id == maker for model in provider.models]
    priced = [name for name in names if listing(name, url)]
    assert len(priced) > 5
    for name in priced:
        for read in (10, 128_000, 200_000, 200_001, 300_000):
            cached = generator.choice([None, {"cache_read_tokens": read // 3}, {"cache_write_tokens": read // 2}])
            written, tier = generator.randrange(3000), generator.choice([None, "flex", "priority"])
            reply = Reply("", input_tokens=read, output_tokens=written, cache_tokens=cached, service_tier=tier)
            usage = Usage(input_tokens=read, output_tokens=written, **(cached or {}))
            bill = calc_price(
                usage, name, provider_id=listing(name, url), price_context=tier and {"service_tier": tier}
            )
            assert list_price(name, url, reply) == pytest.approx(float(bill.total_price), rel=1e-9), name
