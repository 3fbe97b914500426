"""What is left of an address once its credentials are taken out."""

import pytest

from pytest_llmeval.core.secrets import public_url, redact


@pytest.mark.parametrize(
    ("name", "value"), [("jwt", "made-up-0123456"), ("sessionId", "made-up-7654321"), ("t", "eyJmade.up.value")]
)
def test_what_may_open_a_session_is_hidden_and_still_tells_systems_apart(name, value):
    address = public_url(f"http://app.example/ask?{name}={value}")
    assert value not in address
    assert redact(value) == "[redacted]"
    assert address != public_url(f"http://app.example/ask?{name}={value}2")


@pytest.mark.parametrize("query", ["session=beta", "model=a-rather-long-name", "assessment=customer-support"])
def test_other_parameters_stay(query):
    assert public_url(f"http://app.example/ask?{query}") == f"http://app.example/ask?{query}"


def test_a_placeholder_is_no_secret():
    public_url("http://app.example/ask?session={{case.ticket}}")
    assert redact("{{case.ticket}}") == "{{case.ticket}}"
