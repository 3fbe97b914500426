"""Assertions, as checks."""

import re
from typing import Any

from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json
from pytest_llmeval.tools.promptfoo.source import NotCarried, Source, inlined, names_a_file

_CHECKS = {
    "equals": "equals",
    "contains": "contains",
    "contains-any": "contains_any",
    "contains-all": "contains",
    "starts-with": "starts_with",
    "regex": "regex",
    "llm-rubric": "rubric",
    "model-graded-closedqa": "rubric",
    "g-eval": "rubric",
    "factuality": "correct",
    "model-graded-factuality": "correct",
    "similar": "same_meaning",
}
"""promptfoo's types that are one of our checks under another name."""
_CARRIED = (*_CHECKS, "is-json", "word-count", "context-faithfulness")
_JUDGED = ("rubric", "correct", "same_meaning", "faithful")
_REMEDIES = {
    "javascript": "JavaScript is not run. Write a `python` check",
    "python": "its code is called in another way. Make it a function of (answer, case), for a `python` check",
    "latency": "this is a rule here: add `latency_p95: {max: SECONDS}` to `gate`",
    "cost": "this is a rule here: add `cost: {max: DOLLARS}` to `gate`",
}

_CELL = re.compile(r"(?P<type>(?:not-)?[a-z][a-z-]*)(?:\((?P<threshold>[\d.]+)\))?(?::\s*(?P<value>.*))?", re.DOTALL)
_SHORT_TYPES = {"grade": "llm-rubric", "fn": "javascript", "eval": "javascript"}
_TYPE_FAMILIES = ("is-", "contains-", "icontains", "context-")
_OTHER_TYPES = (
    "levenshtein rouge bleu meteor gleu perplexity answer-relevance webhook moderation classifier word-count".split()
)


def checks_of(source: Source, assertions: Any, place: Place) -> list[Json]:
    checks: list[Json] = []
    for assertion, where in source.entries(assertions, place):
        with source.carrying(where, assertion):
            checks += _checks(source, assertion, where)
    return checks


def needs_a_judge(check: Json) -> bool:
    return any(key.removeprefix("not_") in _JUDGED for key in check)


def _checks(source: Source, assertion: Json, place: Place) -> list[Json]:
    is_negated = assertion["type"].startswith("not-")
    kind = assertion["type"].removeprefix("not-")
    if "transform" in assertion or "contextTransform" in assertion or assertion.get("weight") == "0":
        raise NotCarried("it has a transform, or no weight")
    if kind == "assert-set" and "threshold" not in assertion:
        return checks_of(source, assertion["assert"], place / "assert")
    plain_kind = _case_sensitive(kind)
    if plain_kind not in _CARRIED:
        raise NotCarried(_REMEDIES.get(kind, f"there is no check like '{kind}'"))
    values = _values_by_check(plain_kind, inlined(assertion.get("value"), place))
    if is_negated and (len(values) > 1 or plain_kind == "contains-all"):
        raise NotCarried("its opposite is not one check")
    source.leave_out_unknown_keys(assertion, ("type", "value", "metric"), place)
    if kind == "similar":
        source.leave_out(place, "`similar` became `same_meaning`, which asks the judge and not an embedding")
    prefix = "not_" if is_negated else ""
    options = _options(kind, assertion.get("metric"))
    return [{prefix + name: value, **options} for name, value in values.items()]


def _case_sensitive(kind: str) -> str:
    return kind.removeprefix("i") if kind.startswith("icontains") else kind


def _options(kind: str, metric: str | None) -> Json:
    options: Json = {}
    if kind.startswith("icontains"):
        options["ignore_case"] = True
    if kind == "is-json":
        options["strict"] = True
    if metric:
        options["name"] = metric
    return options


def _values_by_check(kind: str, value: Any) -> Json:
    """The checks that stand for one assertion, each with its value."""
    if kind == "is-json":
        return {"json_schema": value} if value else {"is_json": True}
    if kind == "context-faithfulness":
        return {"faithful": True}
    if kind == "word-count":
        limits = value if isinstance(value, dict) else {"min": value, "max": value}
        return {f"{end}_words": limits[end] for end in ("min", "max") if end in limits}
    if value in (None, "", []):
        raise NotCarried("it has no value")
    check = _CHECKS[kind]
    if kind in ("contains-any", "contains-all") and isinstance(value, str):
        value = [part.strip() for part in value.split(",") if part.strip()]
    if check == "rubric" and isinstance(value, list):
        value = "\n".join(value)
    return {check: value}


def assertion_in_cell(text: str) -> Json:
    """An `__expected` cell. Without a type, it is the answer itself."""
    text = text.strip()
    if names_a_file(text):
        return {"type": "python" if ".py" in text else "javascript", "value": text}
    cell = _CELL.fullmatch(text)
    if not cell or not _is_a_type(cell["type"].removeprefix("not-")):
        return {"type": "equals", "value": text}
    assertion = {"type": _SHORT_TYPES.get(cell["type"], cell["type"]), "value": cell["value"]}
    if cell["threshold"]:
        assertion["threshold"] = cell["threshold"]
    return assertion


def _is_a_type(word: str) -> bool:
    return word in (*_CHECKS, *_REMEDIES, *_SHORT_TYPES, *_OTHER_TYPES) or word.startswith(_TYPE_FAMILIES)
