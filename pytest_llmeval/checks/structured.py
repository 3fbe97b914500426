"""Checks on an answer that is JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from pytest_llmeval.checks import patterns, values
from pytest_llmeval.checks.base import CaseFields, Score, check, expected, invalid, quote
from pytest_llmeval.core.errors import nearest
from pytest_llmeval.core.text import normalize, shorten
from pytest_llmeval.files.cells import Unquoted, typed, unpacked
from pytest_llmeval.files.data import read_data
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.model.sample import Sample

_CODE_FENCE = re.compile(r"```(?i:json)?(.*)```", re.DOTALL)
_ANNOTATIONS = (
    *("title", "description", "default", "examples", "example", "deprecated", "readOnly", "writeOnly", "definitions"),
    *("then", "else", "minContains", "maxContains", "contentEncoding", "contentMediaType", "contentSchema", "id"),
    *("required", "exclusiveMinimum", "exclusiveMaximum", "nullable", "discriminator", "propertyOrdering"),
)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def parsed(text: str, strict: bool = False) -> Any:
    """Raises ValueError. Unless `strict`, a code fence may stand around the whole."""
    fenced = None if strict else _CODE_FENCE.fullmatch(text.strip())
    try:
        return json.loads(fenced[1] if fenced else text, parse_constant=_refuse)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def is_same(wanted: Any, got: Any) -> bool:
    """As JSON values. What was written without quotes may be meant as text or as a number."""
    if isinstance(wanted, dict):
        return isinstance(got, dict) and wanted.keys() == got.keys() and all(is_same(wanted[k], got[k]) for k in got)
    if isinstance(wanted, list):
        return isinstance(got, list) and len(wanted) == len(got) and all(map(is_same, wanted, got))
    if isinstance(wanted, str) and isinstance(got, str):
        return normalize(wanted) == normalize(got)
    if isinstance(wanted, Unquoted):
        return is_same(record, got) if not isinstance(record := unpacked(wanted), str) else _equal(typed(wanted), got)
    return _equal(wanted, got)


def _equal(wanted: Any, got: Any) -> bool:
    return bool(wanted == got) and isinstance(wanted, bool) == isinstance(got, bool)


@check(takes=values.true, of_each=True, strict=values.flag)
async def is_json(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    try:
        parsed(sample.text, case.get("strict", False))
    except ValueError as error:
        return expected(case, False, "to be JSON", f"{quote(sample.text)} ({error})")
    return expected(case, True, "to be JSON", quote(sample.text))


def _schema(given: Any, folder: Path) -> str:
    schema = typed(unpacked(given))
    if isinstance(schema, str):
        schema = read_data(folder / values.text(schema, folder))
    if not isinstance(schema, dict) or not schema:
        raise ValueError("it takes a JSON Schema, or the file that holds one")
    for wrapper in ("json_schema", "schema"):  # as OpenAI's requests hold one
        schema = schema[wrapper] if isinstance(schema.get(wrapper), dict) else schema
    _require_keywords(schema, {*_validator(text := json.dumps(schema)).VALIDATORS, *_ANNOTATIONS})
    return text


def _require_keywords(schema: Any, known: set[str]) -> None:
    """A validator ignores what it does not know, so a mistyped schema would accept anything."""
    if isinstance(schema, dict):
        for key in (key for key in schema if key not in known and not key.startswith(("$", "x-"))):
            raise ValueError(f"the schema has no keyword '{key}'. {nearest(key, known)}")
        for each in (schema.get("items"), *schema.get("properties", {}).values(), *schema.get("$defs", {}).values()):
            _require_keywords(each, known)


@check(takes=_schema, of_each=True, strict=values.flag)
async def json_schema(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    from jsonschema.exceptions import best_match

    try:
        answer = case["found"] if "found" in case else parsed(sample.text, case.get("strict", False))
    except ValueError as error:
        return invalid(f"Expected JSON, and got {quote(sample.text)} ({error}).")
    fault = best_match(_validator(case["value"]).iter_errors(answer))
    got = f"this at {fault.json_path}: {shorten(fault.message, 200)}" if fault else quote(sample.text)
    return expected(case, fault is None, "to fit the schema", got)


@lru_cache(maxsize=256)
def _validator(text: str) -> Any:
    """No reference is ever fetched."""
    import jsonschema
    import referencing.exceptions

    schema = json.loads(text)
    draft = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
    resolver = referencing.Registry[Any]().resolver_with_root(referencing.Resource.opaque(schema))
    try:
        draft.check_schema(schema)
        for reference in _references(schema):
            resolver.lookup(reference)
    except jsonschema.SchemaError as error:
        raise ValueError(f"the schema is not valid at {error.json_path}: {shorten(error.message, 200)}") from None
    except referencing.exceptions.Unresolvable:
        raise ValueError(f"the schema refers to '{reference}', which is not within it. Put that under $defs") from None
    return _with_safe_patterns(draft)(schema, registry=referencing.Registry(), format_checker=draft.FORMAT_CHECKER)


def _references(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict) and isinstance(schema.get("$ref"), str):
        yield schema["$ref"]
    for each in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from _references(each)


def _matching(pattern: str, names: Iterable[str]) -> str:
    return "|".join(re.escape(name) for name in names if patterns.search(pattern, name)) or "(?!)"


@cache
def _with_safe_patterns(draft: Any) -> Any:
    from jsonschema import ValidationError, validators

    def pattern(validator: Any, wanted: str, instance: Any, schema: Any) -> Iterator[ValidationError]:
        if isinstance(instance, str) and not patterns.search(wanted, instance):
            yield ValidationError(f"{instance!r} does not match {wanted!r}")

    def by_names(keyword: str) -> Any:
        """The keyword as it is, once each pattern has been replaced by the names that it matches."""

        def validate(validator: Any, value: Any, instance: Any, schema: Any) -> Any:
            literal = {
                f"^(?#{at})(?:{_matching(wanted, instance)})$": rule
                for at, (wanted, rule) in enumerate(schema.get("patternProperties", {}).items())
                if isinstance(instance, dict)
            }
            own = {**schema, "patternProperties": literal} if literal else schema
            return draft.VALIDATORS[keyword](validator, own[keyword], instance, own)

        return validate

    safe = {"pattern": pattern, **{name: by_names(name) for name in ("patternProperties", "additionalProperties")}}
    return validators.extend(draft, safe)  # type: ignore[no-untyped-call]
