"""JavaScript's regular expressions, respelled so that they match the same text here."""

import re

from pytest_llmeval.checks.patterns import compiled
from pytest_llmeval.tools.promptfoo.files import NotCarried

_SPACES = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_RESPELLED = {".": r"[^\n\r\u2028\u2029]", "$": r"\Z", r"\s": f"[{_SPACES}]", r"\S": f"[^{_SPACES}]"}
_ANYTHING = (r"[\s\S]", r"[\S\s]", "[^]")
_ESCAPE = r"\\(?:[dDwWstnrfv]|x[0-9a-fA-F]{2}|u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|[^a-zA-Z0-9])"
_TOKEN = re.compile(
    rf"""(?P<set>\[(?:\\.|[^\]\\])*\])
    |(?P<repeat>(?:[*+?]|\{{\d+(?:,\d*)?\}})\??)
    |(?P<same>\(\?(?:[:=!]|<[=!]|<[A-Za-z_]\w*>)|\((?!\?)|{_ESCAPE}|\\[bBS]|[^\\(\[{{}}])
    |(?P<brace>[{{}}])""",
    re.VERBOSE | re.DOTALL,
)
_MEMBER = re.compile(rf"{_ESCAPE}|[^\\]", re.DOTALL)
_RANGE_OF_A_CLASS = re.compile(r"\\[dDwWs]-(?!$)|(?<!\\)(?<!^)-\\[dDwWs]")
_ASCII_THERE = re.compile(r"\\[dDwWbB]")
_LAST_IN_ONE_UNIT = "\uffff"


def translated(pattern: str) -> str:
    parts = []
    position = 0
    follows_a_repeat = False
    while position < len(pattern):
        token = _TOKEN.match(pattern, position)
        if not token or (token["repeat"] and (follows_a_repeat or _ends_in_two_units(pattern[:position]))):
            raise _unknown(pattern[position : position + 4])
        parts.append(_respelled(token))
        follows_a_repeat = bool(token["repeat"])
        position = token.end()
    flags = "(?a)" if _ASCII_THERE.search(pattern) else ""
    result = flags + "".join(parts)
    try:
        compiled(result)
    except ValueError:
        raise NotCarried("it is not a regular expression") from None
    return result


def _ends_in_two_units(text: str) -> bool:
    """JavaScript sees an emoji as two characters, and would repeat only the second."""
    return text[-1:] > _LAST_IN_ONE_UNIT


def _respelled(token: re.Match[str]) -> str:
    if token["set"]:
        return _set(token[0])
    if token["brace"]:
        return "\\" + token[0]
    return _RESPELLED.get(token[0], token[0])


def _set(written: str) -> str:
    if written in _ANYTHING:
        return r"[\s\S]"
    opening = "[^" if written.startswith("[^") else "["
    inside = written[len(opening) : -1]
    members = _MEMBER.findall(inside)
    if not inside or "".join(members) != inside or max(inside) > _LAST_IN_ONE_UNIT or _RANGE_OF_A_CLASS.search(inside):
        raise _unknown(written)
    respelled = {r"\s": _SPACES, "[": r"\["}
    return opening + "".join(respelled.get(member, member) for member in members) + "]"


def _unknown(part: str) -> NotCarried:
    return NotCarried(f"the pattern has `{part}`, which is not known to mean the same outside JavaScript")


def of_word_count(least: int, most: int | None) -> str:
    """promptfoo counts what stands between spaces. `min_words` does not count a dash, and splits Thai."""
    upper = "" if most is None else most
    return rf"\A[{_SPACES}]*+(?:[^{_SPACES}]++[{_SPACES}]*+){{{least},{upper}}}\Z"
