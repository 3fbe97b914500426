"""Keeps credentials out of everything that is printed or stored."""

import base64
import hashlib
import html
import json
import logging
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlencode, urlsplit

# The words that name a secret. Every pattern below is built on them, and adds only what its own place needs.
# They decide which headers, parameters and fields enter a cache key, so a change here makes stored replies miss.
_CREDENTIAL_WORDS = "token|secret|password|authorization"
_SECRET_WORDS = rf"{_CREDENTIAL_WORDS}|auth|passw\w*|credentials?|cookie|signature"
# `key` also ends ordinary words, such as `monkey`. It counts on its own, in camelCase, or after one of these.
_KINDS_OF_KEY = "api|access|secret|private|auth|subscription|license"
_KEY = rf"(?<![a-z])key|(?-i:(?<=[a-z])Key)|(?:{_KINDS_OF_KEY}|app)key"

SECRET_NAME = re.compile(rf"({_KEY}|{_SECRET_WORDS}|^sig|^code)(?![a-z])", re.IGNORECASE)
"""Searched for in the name of a header, a query's parameter, a setting or an environment variable."""

_CREDENTIAL_FIELD = re.compile(rf"(api.?key|_key|{_CREDENTIAL_WORDS})$", re.IGNORECASE)
_CREDENTIAL_VALUE = re.compile(r"(Bearer )?[^\s/{][^\s]{11,}")
_SURELY_A_CREDENTIAL = re.compile(
    rf"(?!token)({_SECRET_WORDS})|{_KINDS_OF_KEY}|sig|session|csrf|^(x-)?(key|token|code)$", re.IGNORECASE
)
_WEB_TOKEN_NAME = re.compile(r"jwt|bearer|csrf", re.IGNORECASE)
_SESSION_NAME = re.compile(r"(?<![a-z])session|sess(ion)?id|^sid$", re.IGNORECASE)
_PARAMETER = re.compile(r"([\w-]+)=([^&;/]+)")
_PART_OF_A_CONNECTION_STRING = re.compile(r"(?:^|; ?)(\w+)=([^;\s]{12,})")
_SECRET_IN_SPEC = re.compile(rf"(?!tokens)({_SECRET_WORDS})|key|header|@|\?", re.IGNORECASE)

_VALUE = r"""[^\s&@'"\\]{6,}"""
_SECRETS_IN_ERRORS = (
    re.compile(rf"(\b(?:Basic|Bearer) (?=[\w.+/-]*[\d=])){_VALUE}", re.IGNORECASE),
    re.compile(rf"(://[^\s/:@]{{0,200}}:(?=[^\s/@]+@)){_VALUE}"),  # the password of an address
    re.compile(rf"((?:[?&]|%3F|%26)[\w-]{{0,40}}(?:{_SECRET_WORDS}|key|sig)(?:=|%3D)){_VALUE}", re.IGNORECASE),
)
"""In each, the first group is what marks the value after it as a secret."""

# Local servers take placeholders such as "ollama" or "EMPTY", which also occur in ordinary answers.
_SHORTEST_SECRET = 8

# Process-wide on purpose: a secret stays one for every run in this process.
_known: list[str] = []


def is_secret_name(name: str) -> bool:
    return bool(SECRET_NAME.search(name))


def is_surely_a_credential(name: str) -> bool:
    """False for a name such as `prompt_key` or `page_token`, whose value may only choose something."""
    return bool(_SURELY_A_CREDENTIAL.search(name))


def is_credential(name: str, value: str) -> bool:
    """For a field of a request's body. Short or spaced values are taken for ordinary words."""
    return bool(_CREDENTIAL_FIELD.search(name) and _CREDENTIAL_VALUE.fullmatch(value))


def may_hold_a_secret(spec: str) -> bool:
    """For a model as a command line gives it. An address with a user or a query may hold one under any name."""
    return bool(_SECRET_IN_SPEC.search(spec))


def remember(secret: str) -> str:
    """Mark a value as secret, with and without its scheme ("Bearer …") and in every spelling, and return it."""
    without_scheme = secret.rpartition(" ")[2]
    new: set[str] = set()
    for part in (secret, without_scheme):
        if len(part) >= _SHORTEST_SECRET and part not in _known:
            new |= _spellings(part)
    if new:
        _known[:] = sorted({*_known, *new}, key=len, reverse=True)  # in one step, since other threads read it
    return secret


def _spellings(secret: str) -> set[str]:
    spellings = {secret, html.escape(secret)}
    for in_url in (quote(secret), quote(secret, safe=""), quote_plus(secret)):
        spellings.add(in_url)
        spellings.add(re.sub("%..", lambda escape: escape[0].lower(), in_url))
    in_json = json.dumps(secret)[1:-1]
    spellings.add(in_json)
    spellings.add(in_json.replace("/", "\\/"))
    spellings.add(base64.b64encode(secret.encode(errors="replace")).decode().rstrip("="))
    return spellings


def remember_within(fields: object) -> None:
    """Mark what stands under a credential's name, at any depth, or in a connection string."""
    if not isinstance(fields, Mapping):
        return
    for name, value in fields.items():
        if not isinstance(value, str):
            remember_within(value)
            continue
        if is_credential(name, value):
            remember(value)
        for part_name, part in _PART_OF_A_CONNECTION_STRING.findall(value):
            if is_secret_name(part_name):
                remember(part)


def from_environment(variable: str) -> str | None:
    value = os.environ.get(variable, "").strip()
    return remember(value) if value else None


def redact(text: str) -> str:
    for secret in _known:
        text = text.replace(secret, "[redacted]")
    return text


def redact_error(text: str) -> str:
    """Also what only its place marks as a credential, since an application's errors may hold keys that we never saw."""
    text = redact(text)
    for pattern in _SECRETS_IN_ERRORS:
        text = pattern.sub("\\1[redacted]", text)
    return text


@contextmanager
def redacting_logs() -> Iterator[None]:
    """HTTP clients log each address, keys and all."""
    make_record = logging.getLogRecordFactory()

    def make_redacted_record(*arguments: Any, **keywords: Any) -> logging.LogRecord:
        record = make_record(*arguments, **keywords)
        with suppress(Exception):  # logging reports a bad format in its own way
            message = record.getMessage()
            redacted = redact_error(message)
            if redacted != message:
                record.msg = redacted
                record.args = ()
        return record

    logging.setLogRecordFactory(make_redacted_record)
    try:
        yield
    finally:
        if logging.getLogRecordFactory() is make_redacted_record:
            logging.setLogRecordFactory(make_record)


def _stand_in(secret: str) -> str:
    return f"[secret {hashlib.sha256(secret.encode()).hexdigest()[:8]}]"


def mask(text: str) -> str:
    """For a reply that is stored and judged again later: a process that knows the secret can put it back."""
    for secret in _known:
        if secret in text:
            text = text.replace(secret, _stand_in(secret))
    return text


def unmask(text: str) -> str | None:
    """None if it held a secret that this process does not have."""
    if "[secret " not in text:
        return text
    for secret in _known:
        text = text.replace(_stand_in(secret), secret)
    return None if re.search(r"\[secret [0-9a-f]{8}\]", text) else text


def _is_secret_parameter(name: str, value: str) -> bool:
    looks_like_a_web_token = value.startswith("eyJ") and value.count(".") >= 2
    is_named_as_one = bool(_WEB_TOKEN_NAME.search(name) and _CREDENTIAL_VALUE.fullmatch(value))
    return is_secret_name(name) or looks_like_a_web_token or is_named_as_one


def _without_session(name: str, value: str) -> str:
    """A session may let its holder in, and may also choose the system. So it is hidden, but two still differ."""
    if _SESSION_NAME.search(name) and _CREDENTIAL_VALUE.fullmatch(value):
        return _stand_in(remember(value))
    return value


def _hidden(parameter: re.Match[str]) -> str:
    """One that stands in a path or a fragment."""
    name, value = parameter.groups()
    if _is_secret_parameter(name, value) and _CREDENTIAL_VALUE.fullmatch(value):
        remember(value)
    return f"{name}={_without_session(name, value)}"


def public_url(url: str) -> str:
    """The address without its credentials, which are remembered as secrets."""
    parts = urlsplit(url)
    if credential := parts.password or parts.username:
        remember(credential)
        remember(unquote(credential))
        remember(unquote(f"{parts.username}:{parts.password or ''}"))  # as Basic authentication sends it
    query = []
    for name, value in parse_qsl(parts.query):
        if _is_secret_parameter(name, value):
            remember(value)
        else:
            query.append((name, _without_session(name, value)))
    public = parts._replace(
        netloc=parts.netloc.rpartition("@")[2],
        path=_PARAMETER.sub(_hidden, parts.path),
        query=urlencode(query),
        fragment=_PARAMETER.sub(_hidden, parts.fragment),
    )
    return redact(public.geturl())
