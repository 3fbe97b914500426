"""Which names mark a secret. The cases are model-written."""

import pytest

from pytest_llmeval.core import secrets


@pytest.mark.parametrize(
    "name", ["key", "X-Api-Key", "apiKey", "appkey", "HF_TOKEN", "passwd", "Authorization", "Cookie", "sig", "code"]
)
def test_a_secrets_name(name):
    assert secrets.is_secret_name(name)


@pytest.mark.parametrize("name", ["monkey", "keywords", "max_tokens", "author", "design", "zip_code"])
def test_an_ordinary_name(name):
    assert not secrets.is_secret_name(name)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("api_key", True), ("x-token", True), ("session_token", True), ("prompt_key", False), ("page_token", False)],
)
def test_a_name_that_leaves_no_doubt(name, expected):
    assert secrets.is_surely_a_credential(name) is expected


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("api_key", "abcdefghijkl", True),
        ("authorization", "Bearer abcdefghijkl", True),
        ("api_key", "short", False),
        ("token", "several ordinary words", False),
        ("token", "{{case.some_field}}", False),
        ("signature", "abcdefghijkl", False),
    ],
)
def test_a_credential_in_a_body(name, value, expected):
    assert secrets.is_credential(name, value) is expected


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("openai:gpt-4o", False),
        ("{provider: openai, model: qwen-coder, max_tokens: 5}", False),
        ("{provider: openai, api_key: x}", True),
        ("{provider: http, headers: {a: b}}", True),
        ("{provider: http, body: {token: x}}", True),
        ("http:http://ann:x@localhost/ask", True),
        ("http:http://localhost/ask?k=x", True),
    ],
)
def test_a_spec_that_may_hold_a_secret(spec, expected):
    assert secrets.may_hold_a_secret(spec) is expected


@pytest.mark.parametrize(
    "error",
    [
        "GET /ask?api_key={}&v=2 failed",
        "GET /go?to=%2Fask%3Fsig%3D{} failed",
        "GET /ask?auth={} failed",
        "GET /ask?token=Bearer {} failed",
        "sent 'Bearer {}'",
        "no route to postgres://ann:{}@localhost/db",
    ],
)
def test_a_secret_that_was_never_seen_is_known_by_its_place(error):
    redacted = secrets.redact_error(error.format("unseen123"))
    assert "unseen123" not in redacted
    assert "[redacted]" in redacted


def test_ordinary_words_in_an_error_stay():
    error = "Basic authentication failed for /ask?question=anything"
    assert secrets.redact_error(error) == error


def test_a_key_within_a_connection_string_is_a_secret():
    key = "made/up0key1for2a3test=="
    secrets.remember_within({"STORAGE": f"AccountName=the_name_of_an_account;AccountKey={key};Suffix=example"})
    assert secrets.redact(f"the_name_of_an_account {key}") == "the_name_of_an_account [redacted]"
