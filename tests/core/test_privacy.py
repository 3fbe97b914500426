"""What is masked before it is committed. The cases are model-written, and no value in them is real."""

import json

import pytest

from pytest_llmeval.core.privacy import masked, masked_json
from pytest_llmeval.core.secrets import remember

PRIVATE = [
    ("Write to a.b+c@mail.example.co.th.", "Write to [email]."),
    ("อีเมลsomchai@example.comครับ", "อีเมล[email]ครับ"),
    ("Authorization: Bearer abc123def456", "Authorization: Bearer [redacted]"),
    ("Bearer abcdefghijklmnopqrstuvwxyz", "Bearer [redacted]"),
    ("Use sk-proj-Ab12Cd34Ef56Gh78 now", "Use [redacted] now"),
    ("eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln", "[redacted]"),
    ('It gave {"access_token": "plain words", "n": 1}', 'It gave {"access_token": "[redacted]", "n": 1}'),
    (r'Sent "{\"password\": \"hunter\"}"', r'Sent "{\"password\": \"[redacted]\"}"'),
    ("{'api_key': 'abc'}", "{'api_key': '[redacted]'}"),
    ("My password is hunter22.", "My password is [redacted]."),
    ("https://hooks.chat.example/services/T01/B02/a1B2c3D4e5F6", "https://hooks.chat.example/[redacted]"),
    ("postgres://me:s3cretpass@db/x", "postgres://me:[redacted]@db/x"),
    ("โทร081-234-5678ค่ะ", "โทร[phone]ค่ะ"),
    ("0812345678 or 02-123-4567 or ๐๘๑๒๓๔๕๖๗๘", "[phone] or [phone] or [phone]"),
    ("+66 81 234 5678, (415) 555-0142, 415-555-0142.", "[phone], [phone], [phone]."),
    ("1-1017-00203-45-1", "[national id]"),
    ("is 1101700203450 mine", "is [national id] mine"),
    ("เลขบัตร1234567890123", "เลขบัตร[national id]"),
    ("4111 1111 1111 1111 or 378282246310005", "[card] or [card]"),
    ('{"card": 4111111111111111}', '{"card": "[card]"}'),
    ('{"to": "Hello\\nme@example.com"}', '{"to": "Hello\\n[email]"}'),
]
ORDINARY = [
    "It costs 1,234,567.89 baht, or 1 234 567 890, up +12.5% from 0.0812345678.",
    "On 2024-01-02 at 10:30, 01-02-2024 09:15 and 02/03/2567; see 192.168.100.200 and v1.2.3.",
    "Order 1234567890 of 1700000000001 is 4111111111111112.",
    "Forgot your password: click Reset. The token is valid. A bearer instrument is a risk-free-investment.",
    '{"key":"colour","code":"E42","max_tokens":100,"token":null,"secret":false}',
    "550e8400-e29b-41d4-a716-446655440000",
    "https://docs.example.com/webhooks/getting-started-with-events",
    "[1] See the policy @ home.",
]


@pytest.mark.parametrize(("text", "expected"), PRIVATE)
def test_private_text_is_masked(text: str, expected: str) -> None:
    assert masked(text) == expected


@pytest.mark.parametrize("text", ORDINARY + [expected for _, expected in PRIVATE])
def test_ordinary_and_masked_text_stays(text: str) -> None:
    assert masked(text) == text


def test_a_known_secret_is_masked() -> None:
    remember("correct-horse-battery")
    assert masked("It is correct-horse-battery.") == "It is [redacted]."


def test_json_keeps_its_shape() -> None:
    value = {"credentials": {"user": ["me"]}, "pin": 1234, "phone": 812345678, "n": 7, "me@example.com": None}
    hidden = {"credentials": {"user": ["[redacted]"]}, "pin": "[redacted]", "phone": "[redacted]", "n": 7}
    assert masked_json(value) == hidden | {"[email]": None}


def test_json_within_json_is_masked() -> None:
    step = {"arguments": json.dumps({"accessToken": "abc"})}
    assert masked_json(step) == {"arguments": '{"accessToken": "[redacted]"}'}
