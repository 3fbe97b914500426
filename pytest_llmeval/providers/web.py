"""Addresses, headers and keys as the settings give them, and as the cache key may hold them."""

import json
import os
import re
from collections.abc import Iterator
from typing import Annotated, Any
from urllib.parse import parse_qsl, urlsplit

from pydantic import AfterValidator

from pytest_llmeval.core.errors import FatalError
from pytest_llmeval.core.secrets import (
    from_environment,
    is_credential,
    is_secret_name,
    is_surely_a_credential,
    public_url,
    redact,
    remember,
    remember_within,
)
from pytest_llmeval.core.text import digest

# Named like a credential, and perhaps one, yet it chooses what answers.
_SELECTOR = re.compile(r"(virtual|routing|route|partition|shard|tenant|model|project|prompt)[-_]?key$", re.IGNORECASE)
_RANDOM = re.compile(r"(?=[a-z]*\d)[a-z\d]{12}|^(sk|pk)[-_]|^Bearer ", re.IGNORECASE)


def _check_url(url: str) -> str:
    parts = urlsplit(url)
    has_variable = "${" in url
    if not has_variable and (parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0):
        raise ValueError("it should start with http:// or https:// and name a host")
    public_url(url)  # which remembers its credentials
    return url


def _check_headers(headers: dict[str, str]) -> dict[str, str]:
    stripped = {name: value.strip() for name, value in headers.items()}
    for name, value in stripped.items():
        if is_secret_name(name):
            remember(value)
        if not _is_printable_ascii(name + value):
            raise ValueError(f"the header '{name}' should be one line of ASCII")
    return stripped


def _check_variable_name(name: str) -> str:
    if not name.isidentifier():
        raise ValueError("it should be the name of an environment variable, not the key itself")
    return name


def _is_printable_ascii(text: str) -> bool:
    return text.isascii() and text.isprintable()


VariableName = Annotated[str, AfterValidator(_check_variable_name)]
Url = Annotated[str, AfterValidator(_check_url)]
Headers = Annotated[dict[str, str], AfterValidator(_check_headers)]


def public_headers(headers: dict[str, str]) -> dict[str, str]:
    """Headers can choose a tenant or a model, and so belong in the cache key; credentials do not."""
    public = {}
    for name, value in headers.items():
        if _SELECTOR.search(name):
            public[name.lower()] = digest(value)
        elif not is_secret_name(name):
            public[name.lower()] = redact(value)
    return public


def selectors(url: str, headers: dict[str, str], body: Any) -> list[str]:
    """Hashes of the values that only their names kept out of the key, such as a `prompt_key`."""
    hashes = []
    for name, value in _hidden_values(url, headers, body):
        if is_surely_a_credential(name) or _RANDOM.search(value) or _is_from_secret_variable(value):
            continue
        hashes.append(digest(name, value))
    return sorted(hashes)


def _hidden_values(url: str, headers: dict[str, str], body: Any) -> Iterator[tuple[str, str]]:
    """The name and value of each parameter, header, cookie and field that is left out of the key."""
    parameters = parse_qsl(urlsplit(url).query)
    for name, value in (*parameters, *headers.items()):
        is_hashed_already = _SELECTOR.search(name) and "-" in name
        if is_secret_name(name) and not is_hashed_already:
            yield name, value
    for name, value in headers.items():
        if name.lower() == "cookie":
            yield from parse_qsl(value.replace("; ", "&"))
    yield from _hidden_fields(body)


def _hidden_fields(body: Any) -> Iterator[tuple[str, str]]:
    if not isinstance(body, dict):
        return
    for name, value in body.items():
        if not isinstance(value, str):
            yield from _hidden_fields(value)
        elif is_credential(name, value):
            yield name, value


def _is_from_secret_variable(value: str) -> bool:
    for variable, secret in os.environ.items():
        if len(secret) >= 8 and secret in value and is_surely_a_credential(variable):
            return True
    return False


def public_fields(template: Any) -> str:
    """Fields of a request without their credentials, which are remembered as secrets."""
    remember_within(template)
    return redact(json.dumps(template, sort_keys=True))


def origin(url: str) -> str:
    return urlsplit(public_url(url)).netloc


def required_key(variable: str) -> str:
    key = from_environment(variable)
    if not key:
        raise FatalError(f"the environment variable {variable} is not set. Set it to the key")
    if not _is_printable_ascii(key):
        raise FatalError(f"{variable} holds characters that no key has. Copy the key again")
    return key


def bearer(variable: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {required_key(variable)}"} if variable else {}
