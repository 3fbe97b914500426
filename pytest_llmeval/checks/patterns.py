"""Regular expressions that cannot hang a run."""

from collections import Counter
from functools import lru_cache
from typing import Any

from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.text import shorten

_SECONDS = 1
# A pattern that keeps timing out gets less time, or it would cost a second for each of a suite's answers.
_CHANCES = 3
_SECONDS_ONCE_SLOW = 0.01
_timeouts = Counter[str]()


@lru_cache(maxsize=1024)
def compiled(pattern: str, ignore_case: bool = False) -> Any:
    import regex

    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"'{shorten(pattern, 60)}' is not a regular expression ({error})") from None


def search(pattern: str, text: str, ignore_case: bool = False) -> Any:
    """The match, or None."""
    limit = _SECONDS if _timeouts[pattern] < _CHANCES else _SECONDS_ONCE_SLOW
    try:
        return compiled(pattern, ignore_case).search(text, timeout=limit)
    except TimeoutError:
        _timeouts[pattern] += 1
        raise Unscored(f"the pattern '{shorten(pattern, 60)}' takes too long on this answer. Simplify it") from None
