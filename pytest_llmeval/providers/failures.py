"""Sorts a server's refusal into: try again, or give up on this request.

The status and the headers decide, and the wording only spares retries and suggests a remedy. Whether the whole service
is lost is for its behaviour to show (`calls/health.py`).
"""

import json
import math
import re
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from pytest_llmeval.core.errors import CallError, RateLimited, Refused, TransientError, Unreachable
from pytest_llmeval.core.secrets import redact_error
from pytest_llmeval.core.text import shorten

LONGEST_RETRY_AFTER_SECONDS = 120
_SPENT = re.compile(
    r"insufficient_quota|credit.balance|(spend|usage).limit|budget.(has been )?exceeded|billing_not_active"
    r"|not enough credits|quotaId\W+\w*PerDay",
    re.IGNORECASE,
)
_DAILY = re.compile(r"per ?day|daily (quota|limit)", re.IGNORECASE)
_TOO_LARGE = re.compile(r"request.too.large", re.IGNORECASE)
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|no such) model|pinned to|model \S+ (is not|not found|does not exist)",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"invalid_api_key|api key not valid|api_key_invalid", re.IGNORECASE)
_FILTERED = re.compile(r"content_filter|moderation|flagged", re.IGNORECASE)
_NO_CONNECTION = {"ConnectError", "ConnectTimeout", "ClientConnectorError", "ConnectionTimeoutError"}
_DELAY_IN_BODY = re.compile(r'"retryDelay": "(\d+(?:\.\d+)?)s"')


def error_fields(body: Any) -> dict[str, Any]:
    """The error object, wherever this server keeps it."""
    if isinstance(body, str):
        with suppress(ValueError, RecursionError):
            body = json.loads(body)
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        return {"message": re.sub(r"<[^>]*>", " ", str(body or "")[:4000])}
    inner = body.get("error") or body.get("detail")
    if isinstance(inner, dict):
        return error_fields(inner)
    message = str(inner or body.get("message") or body.get("info") or json.dumps(body))
    metadata = body.get("metadata")
    if isinstance(metadata, dict) and metadata.get("raw"):  # a router keeps there what its provider said
        message += f": {error_fields(metadata['raw'])['message']}"
    return {**body, "message": message}


@dataclass(frozen=True)
class _Failure:
    status: int
    headers: Mapping[str, str]
    codes: str
    """The error's type and code."""
    detail: str
    """All that the server said, to search in."""
    summary: str
    wait: float | None
    """The seconds that it asks for before another try."""

    @property
    def is_spent(self) -> bool:
        if self.status in (402, 432, 433) or _SPENT.search(self.detail):
            return True
        return self.wait is None and bool(_DAILY.search(self.detail))

    @property
    def may_pass(self) -> bool:
        advice = self.headers.get("x-should-retry")
        if advice in ("true", "false"):
            return advice == "true"
        if self.is_spent or _TOO_LARGE.search(self.detail) or _FILTERED.search(self.codes):
            return False
        is_server_error = self.status >= 500 and self.status != 501
        return is_server_error or self.status in (408, 409, 429) or self.wait is not None


def classify(status: int, body: Any, headers: Mapping[str, str]) -> CallError:
    failure = _read_failure(status, body, headers)
    wait = failure.wait
    if wait is not None and wait > LONGEST_RETRY_AFTER_SECONDS and not failure.is_spent:
        return Refused(f"it asks for a wait of {wait:,.0f} s ({failure.summary}). Run again later", failure.status)
    if not failure.may_pass:
        return Refused(_with_remedy(failure), failure.status)
    if failure.status == 429 or wait is not None:
        return RateLimited(failure.summary, wait)
    return TransientError(failure.summary)


def _read_failure(status: int, body: Any, headers: Mapping[str, str]) -> _Failure:
    error = error_fields(body)
    detail = json.dumps(error, default=str)[:20_000]
    named = [error[key] for key in ("type", "code") if isinstance(error.get(key), str)]
    codes = " ".join(dict.fromkeys(named))
    heading = f"HTTP {status} {codes}" if codes else f"HTTP {status}"
    summary = f"{heading}: {shorten(redact_error(error['message']), 300)}"
    if status == 200:
        status = _implied_status(error.get("code"), detail)
    return _Failure(status, headers, codes, detail, summary, retry_after(headers, detail))


def _implied_status(code: object, detail: str) -> int:
    """For an error that came inside a successful reply, as one in a stream does."""
    if isinstance(code, int):
        return code
    return 429 if "rate_limit" in detail else 500


def _with_remedy(failure: _Failure) -> str:
    status = failure.status
    if failure.is_spent:
        return f"its quota or credit is spent ({failure.summary}). Add credit, or raise the limit"
    if _FILTERED.search(failure.detail):
        return f"a content filter blocked the request ({failure.summary})"
    if status in (401, 403) or _BAD_KEY.search(failure.detail):
        return f"it refused the key ({failure.summary}). Check the key and its permissions"
    if 300 <= status < 400:
        location = failure.headers.get("location", "another address").partition("?")[0]
        target = shorten(redact_error(location), 200)
        return f"it redirects to {target} (HTTP {status}), which is not followed. Use that address, if you trust it"
    if status in (404, 405) or _UNKNOWN_MODEL.search(failure.detail):
        return f"the model or address is unknown ({failure.summary}). Check both"
    return failure.summary


def retry_after(headers: Mapping[str, str], detail: str) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            number = float(headers[name])
            if math.isfinite(number):
                return max(number * unit, 0)
    with suppress(KeyError, ValueError):
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0)
    found = _DELAY_IN_BODY.search(detail)
    return float(found[1]) if found else None


def cut_short() -> TransientError:
    return TransientError("the stream ended before the reply did")


def broken_connection(error: BaseException, endpoint: str) -> CallError:
    """For an error of any of the HTTP clients, which share no class."""
    class_names = [kind.__name__ for kind in type(error).__mro__]
    if _NO_CONNECTION.isdisjoint(class_names):
        return TransientError(f"the connection broke ({type(error).__name__})")
    if _is_about_a_certificate(error):
        return Refused(
            f"the certificate of {endpoint} is not trusted ({error}). "
            "If it is your own, set SSL_CERT_FILE to the file of the authority that signed it"
        )
    return Unreachable(f"cannot connect to {endpoint} ({str(error) or 'timed out'})")


def _is_about_a_certificate(error: BaseException | None) -> bool:
    while error is not None:
        if isinstance(error, ssl.SSLCertVerificationError):
            return True
        error = error.__cause__ or error.__context__
    return False
