"""Keeps credentials out of everything that is printed or stored."""

import os
import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

SECRET_NAME = re.compile(r"key|token|secret|passw|auth|credential|cookie|signature|^sig$|^code$", re.IGNORECASE)
# Local servers take placeholders such as "ollama" or "EMPTY", which also occur in ordinary answers.
_SHORTEST_SECRET = 8

# Process-wide on purpose: a secret stays one for every run in this process.
_known: list[str] = []


def remember(secret: str) -> str:
    """Mark a value as secret, with and without its scheme ("Bearer …"), and return it."""
    for part in (secret, secret.rpartition(" ")[2]):
        if len(part) >= _SHORTEST_SECRET and part not in _known:
            _known.append(part)
            _known.sort(key=len, reverse=True)
    return secret


def from_environment(variable: str) -> str | None:
    value = os.environ.get(variable, "").strip()
    return remember(value) if value else None


def redact(text: str) -> str:
    for secret in _known:
        text = text.replace(secret, "[redacted]")
    return text


def public_url(url: str) -> str:
    """The address without its credentials, which are remembered as secrets."""
    parts = urlsplit(url)
    if credential := parts.password or parts.username:
        remember(credential)
        remember(unquote(credential))
    query = []
    for name, value in parse_qsl(parts.query):
        if SECRET_NAME.search(name):
            remember(value)
        else:
            query.append((name, value))
    return redact(parts._replace(netloc=parts.netloc.rpartition("@")[2], query=urlencode(query)).geturl())
