"""The two ways things go wrong: bad input stops a run before it starts; a failed call leaves a case unscored."""

import re
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

_MOST_CAUSES = 10
_OF_A_SERVICE = re.compile(
    r"Connect|Time[dO]?out|TimedOut|RateLimit|Unavailable|Quota|Throttl|APIError|HTTP|URLError|RpcError"
    r"|\b(socket|ssl|httpx|requests|urllib3|aiohttp|botocore|openai|anthropic)\."
)


class ConfigError(Exception):
    """Bad input. The message names the place and the remedy."""


class Unscored(Exception):
    """No verdict could be had, which is never the same as a bad verdict."""


class CallError(Unscored):
    """This request failed, and would fail again."""

    billed_reply: Any = None
    """A reply that was of no use, and is paid for all the same."""


class ApplicationRaised(CallError):
    """The user's own code failed, and not a service that it calls."""


class Refused(CallError):
    """The service would not take this request. A run of these may mean that it takes none."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class TransientError(CallError):
    """The request may succeed if it is sent again."""


class Unreachable(TransientError):
    """No connection could be made."""


class TimedOut(TransientError):
    """The reply did not come in time."""


class TookTooLong(CallError):
    """Its last attempt timed out, so the call took at least that long."""


class RateLimited(TransientError):
    """Too many requests. The endpoint gets fewer at once, after `retry_after` seconds if that is known."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class FatalError(CallError):
    """Every request to this service would fail: a bad key, spent quota or an unknown model."""


class NotRecorded(CallError):
    """A replay lacks the reply."""


class NotStored(Unscored):
    """Only a stored reply would do, and there is none."""


class Unreadable(Unscored):
    """A judge replied, but not with a usable verdict."""


class CannotTell(Unscored):
    """A judge cannot tell, and says so."""


def with_place(error: BaseException, unless_in: str = "") -> str:
    """An unexpected exception in one line, with where it was raised unless that is the file `unless_in`."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = "" if frame.filename == unless_in else f" at {Path(frame.filename).name}:{frame.lineno}"
    return f"{type(error).__name__}{where}: {error}"


def nearest(given: str, valid: Iterable[str]) -> str:
    """The remedy for a mistyped name."""
    names = sorted(valid)
    if not names:
        return "None is defined."
    return did_you_mean(given, names) or f"Choose from: {', '.join(names)}."


def did_you_mean(given: str, valid: Iterable[str]) -> str | None:
    """None unless some name is close."""
    close = get_close_matches(given, sorted(valid), n=1)
    return f"Did you mean '{close[0]}'?" if close else None


def is_a_services(error: BaseException) -> bool:
    """Whether an exception from the user's code tells of a service that failed, by its type or those of its causes."""
    cause: BaseException | None = error
    for _ in range(_MOST_CAUSES):
        if cause is None:
            break
        names = " ".join(f"{kind.__module__}.{kind.__name__}" for kind in type(cause).__mro__)
        if _OF_A_SERVICE.search(names) or hasattr(cause, "status_code") or isinstance(cause, Unscored):
            return True
        if isinstance(cause, BaseExceptionGroup):
            return any(map(is_a_services, cause.exceptions))
        cause = cause.__cause__ or cause.__context__
    return False
