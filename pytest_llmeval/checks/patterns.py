"""Regular expressions that cannot hang a run."""

import re
from collections import Counter
from functools import lru_cache
from typing import Any

from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.core.text import shorten

_SECONDS = 1
# A pattern that keeps timing out gets less time, or it would cost a second for each of a suite's answers.
_CHANCES = 3
_SECONDS_ONCE_SLOW = 0.01
_MOST_REPEATS = 100_000
_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|\{(?P<least>\d{1,20})(?:,\d*)?\}|.", re.DOTALL)
_timeouts = Counter[str]()


@lru_cache(maxsize=1024)
def compiled(pattern: str, ignore_case: bool = False) -> Any:
    import regex

    if _most_repeated(pattern) > _MOST_REPEATS:
        raise ValueError(f"'{shorten(pattern, 60)}' repeats a part over {_MOST_REPEATS:,} times. Use `+` or `*`")
    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"'{shorten(pattern, 60)}' is not a regular expression ({error})") from None


def _most_repeated(pattern: str) -> int:
    """Compiling writes each counted repeat out, and those of a group multiply the ones within it."""
    most_by_depth = [1]
    last = 1
    for token in _TOKEN.finditer(pattern):
        if token[0] == "(":
            most_by_depth.append(1)
            continue
        if token[0] == ")" and len(most_by_depth) > 1:
            last = most_by_depth.pop()
        else:
            last = last * max(int(token["least"]), 1) if token["least"] else 1
        most_by_depth[-1] = max(most_by_depth[-1], last)
    return max(most_by_depth)


def search(pattern: str, text: str, ignore_case: bool = False) -> Any:
    """The match, or None."""
    limit = _SECONDS if _timeouts[pattern] < _CHANCES else _SECONDS_ONCE_SLOW
    try:
        return compiled(pattern, ignore_case).search(text, timeout=limit)
    except TimeoutError:
        _timeouts[pattern] += 1
        raise Unscored(f"the pattern '{shorten(pattern, 60)}' takes too long on this answer. Simplify it") from None
