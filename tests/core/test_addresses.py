"""What is left of an address once its credentials are taken out."""

import pytest

from pytest_llmeval.core.secrets import public_url, redact
from pytest_llmeval.formats.setup import setup_from_json


@pytest.mark.parametrize(
    ("start", "value", "tells_systems_apart"),
    [
        ("?jwt=", "made-up-0123456", False),
        ("?t=", "eyJmade.up.value", False),
        ("#access_token=", "made-up-1234567", False),
        ("?sessionId=", "made-up-2345678", True),
        (";jsessionid=", "made-up-3456789", True),
    ],
)
def test_a_token_or_a_session_is_hidden(start, value, tells_systems_apart):
    address = public_url(f"http://app.example/ask{start}{value}")
    assert value not in address
    assert redact(value) == "[redacted]"
    assert public_url(address) == address
    assert (address != public_url(f"http://app.example/ask{start}{value}2")) == tells_systems_apart


def test_a_token_that_was_stored_in_a_setup_is_left_out():
    setup = setup_from_json({"model app": "http://app.example/ask?jwt=made-up-4567890"})
    assert list(setup.values()) == ["http://app.example/ask"]


@pytest.mark.parametrize("query", ["session=beta", "model=a-rather-long-name", "assessment=customer-support"])
def test_other_parameters_stay(query):
    assert public_url(f"http://app.example/ask?{query}") == f"http://app.example/ask?{query}"


def test_a_placeholder_is_no_secret():
    public_url("http://app.example/ask?session={{case.ticket}}")
    assert redact("{{case.ticket}}") == "{{case.ticket}}"
