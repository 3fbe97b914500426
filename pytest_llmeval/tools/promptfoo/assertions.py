"""An assertion, as a check. The tables here are the allow-list."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from pytest_llmeval.checks import schema
from pytest_llmeval.files.cells import unpacked
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json
from pytest_llmeval.tools.promptfoo import patterns
from pytest_llmeval.tools.promptfoo.cells import comma_separated
from pytest_llmeval.tools.promptfoo.files import NotCarried, parsed_yaml
from pytest_llmeval.tools.promptfoo.javascript import as_json, printed
from pytest_llmeval.tools.promptfoo.schemas import doubtful_keywords

_KEYS = ("type", "value", "metric", "weight")
_KEYS_OF_THE_GRADER = ("provider", "rubricPrompt", "threshold")
_OWN_PROMPT = "is asked of the suite's judge, in our own words, and is a plain pass or fail"
_STRICTER = f"{_OWN_PROMPT}. promptfoo also passes a subset of the reference, and `correct` may not"
_JUDGED = {
    "llm-rubric": ("rubric", _OWN_PROMPT),
    "model-graded-closedqa": ("rubric", _OWN_PROMPT),
    "g-eval": ("rubric", _OWN_PROMPT),
    "factuality": ("correct", _STRICTER),
    "model-graded-factuality": ("correct", _STRICTER),
    "similar": ("same_meaning", "asks the suite's judge, and not an embedding"),
    "context-faithfulness": ("faithful", _OWN_PROMPT),
}
_REMEDIES = {
    "javascript": "JavaScript is not run. Write a `python` check",
    "python": "its code is called in another way. Make it a function of (answer, case), for a `python` check",
    "latency": "this is a rule here: add `latency_p95: {max: SECONDS}` to `gate`",
    "cost": "this is a rule here: add `cost: {max: DOLLARS}` to `gate`",
    "assert-set": "a set with a `threshold` has no counterpart",
}


class Carried(NamedTuple):
    check: Json
    difference: str = ""


def carried(assertion: Json, value: Any, place: Place) -> Carried:
    """`value` is the assertion's, with its templates filled and its files read."""
    kind = assertion["type"].removeprefix("not-")
    is_negated = kind != assertion["type"]
    result = _judged(kind, value) if kind in _JUDGED else _EXACT[kind](value)
    (name, wanted), *options = result.check.items()
    if is_negated and name == "contains" and isinstance(wanted, list) and len(wanted) > 1:
        raise NotCarried("`not_contains` forbids each of a list, where this forbids only all of them together")
    if name == "json_schema":
        schema.read(wanted, place.folder)
        if is_negated:
            result = result._replace(difference="an answer that is not JSON fails here, and passes there")
    check = {f"not_{name}" if is_negated else name: wanted, **dict(options)}
    if kind.startswith("icontains"):
        check["ignore_case"] = True
    return result._replace(check=check)


def require_allowed(assertion: Json) -> None:
    kind = assertion["type"].removeprefix("not-")
    if kind not in _JUDGED and kind not in _EXACT:
        raise NotCarried(_REMEDIES.get(kind, f"there is no check like `{kind}`"))
    for key in assertion:
        if key not in _KEYS and not (kind in _JUDGED and key in _KEYS_OF_THE_GRADER):
            raise NotCarried(f"its `{key}` has no counterpart")
    if assertion.get("weight") == 0:
        raise NotCarried("with no weight, it cannot fail")


def needs_a_judge(check: Json) -> bool:
    return any(name in check or f"not_{name}" in check for name, _ in _JUDGED.values())


def _judged(kind: str, value: Any) -> Carried:
    name, how = _JUDGED[kind]
    if name == "faithful":
        value = True
    elif name == "rubric" and isinstance(value, list):
        value = _text("\n".join(value))
    else:
        value = _text(value)
    return Carried({name: value}, f"`{kind}` became `{name}`, which {how}")


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise NotCarried("its value is not one text")
    if value in (None, ""):
        raise NotCarried("it has no value")
    return printed(value)


def _one_text(value: Any) -> str | list[str]:
    """Alone, a text that looks like a list would be read as one."""
    text = _text(value)
    return text if unpacked(text) is text else [text]


def _texts(value: Any) -> list[str]:
    members = comma_separated(value) if isinstance(value, str) else value
    if not members or not isinstance(members, list):
        raise NotCarried("it has no list of values")
    return [_text(member) for member in members]


def _equals(value: Any) -> Carried:
    if isinstance(value, list | dict):
        # Unlike `equals`, this takes no code fence, and no number for a text.
        return Carried({"json_schema": {"const": as_json(value)}, "strict": True, "name": "equals"})
    text = value if isinstance(value, str) else _text(value)
    if unpacked(text) is not text:
        return Carried({"regex": rf"\A{re.escape(text)}\Z", "verbatim": True, "name": "equals"})
    return Carried({"equals": text, "verbatim": True})


def _starts_with(value: Any) -> Carried:
    if _text(value).startswith(" "):  # `starts_with` would overlook that space
        return Carried({"regex": rf"\A{re.escape(value)}", "verbatim": True, "name": "starts_with"})
    return Carried({"starts_with": _one_text(value), "verbatim": True})


def _is_json(value: Any) -> Carried:
    if isinstance(value, str):
        value = parsed_yaml(value)
    if not value:
        return Carried({"is_json": True, "strict": True})
    difference = ""
    if doubtful := dict.fromkeys(doubtful_keywords(value)):
        difference = f"the schema has `{'`, `'.join(doubtful)}`, which promptfoo's validator may read in another way"
    return Carried({"json_schema": as_json(value), "strict": True}, difference)


def _word_count(value: Any) -> Carried:
    limits = value if isinstance(value, dict) else {"min": int(_text(value)), "max": int(_text(value))}
    least = limits.get("min", 0)
    most = limits.get("max", least)
    if not limits or limits.keys() - {"min", "max"} or not (type(least) is type(most) is int and 0 <= least <= most):
        raise NotCarried("it takes a whole number, or `min` and `max`")
    return Carried({"regex": patterns.of_word_count(least, limits.get("max")), "verbatim": True, "name": "word_count"})


def _verbatim(name: str, read: Callable[[Any], Any]) -> Callable[[Any], Carried]:
    return lambda value: Carried({name: read(value), "verbatim": True})


_EXACT: dict[str, Callable[[Any], Carried]] = {
    "equals": _equals,
    "contains": _verbatim("contains", _one_text),
    "icontains": _verbatim("contains", _one_text),
    "contains-all": _verbatim("contains", _texts),
    "icontains-all": _verbatim("contains", _texts),
    "contains-any": _verbatim("contains_any", _texts),
    "icontains-any": _verbatim("contains_any", _texts),
    "starts-with": _starts_with,
    "regex": _verbatim("regex", lambda value: patterns.translated(_text(value))),
    "is-json": _is_json,
    "word-count": _word_count,
}
