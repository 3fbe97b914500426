"""Assertions, as checks."""

import re
from collections.abc import Iterator
from typing import Any

from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json
from pytest_llmeval.tools.promptfoo.source import NotCarried, Source, inlined

_CHECKS = {
    **{name: name.replace("-", "_") for name in ("equals", "contains", "contains-any", "starts-with", "regex")},
    "contains-all": "contains",
    **dict.fromkeys(("llm-rubric", "model-graded-closedqa", "g-eval"), "rubric"),
    **dict.fromkeys(("factuality", "model-graded-factuality"), "correct"),
    "similar": "same_meaning",
}
JUDGED = ("rubric", "correct", "same_meaning", "faithful")
_REMEDIES = {
    "javascript": "JavaScript is not run. Write a `python` check",
    "python": "its code is called in another way. Make it a function of (answer, case), for a `python` check",
    "latency": "this is a rule here: add `latency_p95: {max: SECONDS}` to `gate`",
    "cost": "this is a rule here: add `cost: {max: DOLLARS}` to `gate`",
}
_IN_A_CELL = re.compile(r"((?:not-)?[a-z][a-z-]*)(?:\(([\d.]+)\))?(?::\s*(.*))?", re.DOTALL)
_OTHER_TYPES = (
    "is- contains- icontains context- fn eval grade levenshtein rouge bleu meteor gleu perplexity answer-relevance "
    "webhook moderation classifier word-count"
).split()


def checks_of(source: Source, assertions: Any, place: Place) -> list[Json]:
    checks: list[Json] = []
    for assertion, where in source.entries(assertions, place):
        with source.carrying(where, assertion):
            checks += _checks(source, assertion, where)
    return checks


def _checks(source: Source, assertion: Json, place: Place) -> Iterator[Json]:
    kind, negated = assertion["type"].removeprefix("not-"), assertion["type"].startswith("not-")
    if assertion.keys() & {"transform", "contextTransform"} or assertion.get("weight") == "0":
        raise NotCarried("it has a transform, or no weight")
    if kind == "assert-set" and "threshold" not in assertion:
        yield from checks_of(source, assertion["assert"], place / "assert")
        return
    options = {"ignore_case": True} if kind.startswith("icontains") else {}
    plain = kind.removeprefix("i") if options else kind
    if kind in _REMEDIES or plain not in (*_CHECKS, "is-json", "word-count", "context-faithfulness"):
        raise NotCarried(_REMEDIES.get(kind, f"there is no check like '{kind}'"))
    found = _found(plain, inlined(assertion.get("value"), place))
    if negated and (len(found) > 1 or plain == "contains-all"):
        raise NotCarried("its opposite is not one check")
    source.leave_others(assertion, ("type", "value", "metric"), place)
    if kind == "similar":
        source.leave(place, "`similar` became `same_meaning`, which asks the judge and not an embedding")
    options |= {"strict": True} if kind == "is-json" else {}
    options |= {"name": assertion["metric"]} if assertion.get("metric") else {}
    yield from ({f"{'not_' * negated}{name}": value, **options} for name, value in found.items())


def _found(kind: str, value: Any) -> Json:
    if kind == "is-json":
        return {"json_schema": value} if value else {"is_json": True}
    if kind == "context-faithfulness":
        return {"faithful": True}
    if kind == "word-count":
        limits = value if isinstance(value, dict) else {"min": value, "max": value}
        return {f"{end}_words": limits[end] for end in ("min", "max") if end in limits}
    if value in (None, "", []):
        raise NotCarried("it has no value")
    if kind in ("contains-any", "contains-all") and isinstance(value, str):
        value = [each.strip() for each in value.split(",") if each.strip()]
    return {_CHECKS[kind]: "\n".join(value) if isinstance(value, list) and _CHECKS[kind] == "rubric" else value}


def in_cell(text: str) -> Json:
    """An `__expected` cell. Without a type, it is the answer itself."""
    found = _IN_A_CELL.fullmatch(text := text.strip())
    kind = found[1].removeprefix("not-") if found else ""
    is_typed = kind in (*_CHECKS, *_REMEDIES) or any(
        kind == n or (n.endswith(("-", "ins")) and kind.startswith(n)) for n in _OTHER_TYPES
    )
    if text.startswith("file://"):
        return {"type": "python" if ".py" in text else "javascript", "value": text}
    if not found or not is_typed:
        return {"type": "equals", "value": text}
    own = {"grade": "llm-rubric", "fn": "javascript", "eval": "javascript"}.get(found[1], found[1])
    return {"type": own, "value": found[3], **({"threshold": found[2]} if found[2] else {})}
