"""A user's JSON Schema: read strictly, and applied with no fetching and no pattern that can hang."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from pytest_llmeval.checks import formats, patterns, values
from pytest_llmeval.core.errors import nearest
from pytest_llmeval.core.text import fold, shorten
from pytest_llmeval.files.cells import Untyped, typed, unpacked
from pytest_llmeval.files.data import read_data
from pytest_llmeval.files.meaning import YES_OR_NO, meant

_NOTES = "title description default examples example deprecated readOnly writeOnly id propertyOrdering".split()
_KNOWN_EVERYWHERE = (*_NOTES, "definitions", "nullable", "discriminator")
_READ_BY = {
    "then": "if",
    "else": "if",
    "minContains": "contains",
    "maxContains": "contains",
    "exclusiveMinimum": "minimum",
    "exclusiveMaximum": "maximum",
}
"""Keywords that a validator may not list, since another reads them."""
_HOLD_SCHEMAS = """
    allOf anyOf oneOf not if then else items prefixItems additionalItems unevaluatedItems contains
    additionalProperties unevaluatedProperties propertyNames contentSchema extends
""".split()
_HOLD_SCHEMAS_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions")
_OF_REFERENCES = ("$id", "$defs", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$comment", "$vocabulary")
_LIMITS = ("min", "max", "exclusiveM", "multipleOf")
_PATTERN_PART = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|\$")
_MATCHES_NOTHING = "(?!)"


class Fault(NamedTuple):
    path: str
    message: str


def read(given: Any, folder: Path) -> str:
    """The schema, or that in the file which it names, as JSON. Validators are cached by that text."""
    schema = typed(_with_cells_typed(unpacked(given)))
    if isinstance(schema, str):
        schema = read_data(folder / values.text(schema, folder))
    if not isinstance(schema, dict) or not schema:
        raise ValueError("it takes a JSON Schema, or the file that holds one")
    for wrapper in ("json_schema", "schema"):  # as OpenAI's requests hold one
        if isinstance(schema.get(wrapper), dict):
            schema = schema[wrapper]
    text = json.dumps(schema)
    _refuse_what_is_not_enforced(schema, set(_validator(text).VALIDATORS))
    return text


def _with_cells_typed(schema: Any, keyword: str = "") -> Any:
    """A limit that a table's cell fills in is a number, and a constant may be either that or its text.

    A lone `yes` may mean true. Among several choices, it is a word.
    """
    if isinstance(schema, list):
        members = [_with_cells_typed(member) for member in schema]
        cells = [member for member in schema if isinstance(member, Untyped) and keyword == "enum"]
        truths = YES_OR_NO if len(schema) == 1 else {}
        values_meant = [truths.get(fold(cell), meant(cell)) for cell in cells]
        return members + [value for value in values_meant if not isinstance(value, str)]
    if not isinstance(schema, dict):
        return meant(schema) if isinstance(schema, Untyped) and keyword.startswith(_LIMITS) else schema
    if isinstance(schema.get("const"), Untyped) and "enum" not in schema:
        schema = {key: value for key, value in schema.items() if key != "const"} | {"enum": [schema["const"]]}
    return {key: _with_cells_typed(value, key) for key, value in schema.items()}


def find_fault(schema_text: str, answer: Any) -> Fault | None:
    """The most telling way in which the answer breaks the schema."""
    from jsonschema.exceptions import best_match

    error = best_match(_validator(schema_text).iter_errors(answer))
    if error is None:
        return None
    return Fault(error.json_path, shorten(error.message, 200))


def _refuse_what_is_not_enforced(schema: Any, enforced: set[str]) -> None:
    """A validator ignores what it does not know, so a mistyped schema would accept anything."""
    if isinstance(schema, list):
        for member in schema:
            _refuse_what_is_not_enforced(member, enforced)
    if not isinstance(schema, dict):
        return
    for key, value in schema.items():
        _require_enforced(key, schema, enforced)
        if key in _HOLD_SCHEMAS:
            _refuse_what_is_not_enforced(value, enforced)
        elif key in _HOLD_SCHEMAS_BY_NAME and isinstance(value, dict):
            _refuse_what_is_not_enforced(list(value.values()), enforced)


def _require_enforced(key: str, schema: dict[str, Any], enforced: set[str]) -> None:
    is_modern = "unevaluatedProperties" in enforced  # from the draft of 2019
    if key == "format":
        formats.require_known(schema[key])
    if key == "$schema" or key in _KNOWN_EVERYWHERE or key.startswith("x-") or key in _OF_REFERENCES:
        return
    if "$ref" in schema and key != "$ref" and not is_modern:
        raise ValueError(f"this draft ignores '{key}' beside '$ref'. Put the two under allOf")
    if key in enforced:
        return
    reader = _READ_BY.get(key)
    if reader is None or reader not in enforced or (reader == "contains" and not is_modern):
        known = enforced.union(_KNOWN_EVERYWHERE)
        raise ValueError(f"the schema has no keyword '{key}' that can be checked. {nearest(key, known)}")
    if reader not in schema:
        raise ValueError(f"'{key}' does nothing without '{reader}' beside it. Add that")


@lru_cache(maxsize=256)
def _validator(schema_text: str) -> Any:
    import jsonschema
    import referencing

    schema = json.loads(schema_text)
    draft = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
    try:
        draft.check_schema(schema)
    except jsonschema.SchemaError as error:
        raise ValueError(f"the schema is not valid at {error.json_path}: {shorten(error.message, 200)}") from None
    _refuse_outside_references(schema)
    # A part that names its draft would be given to that draft's plain validator.
    schema = _without_drafts(schema)
    # With an empty registry, no reference is ever fetched.
    return _extended(draft)(schema, registry=referencing.Registry(), format_checker=formats.checker())


def _without_drafts(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_without_drafts(member) for member in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {key: value for key, value in schema.items() if key != "$schema" or not isinstance(value, str)}
    return {key: value if key in ("const", "enum") else _without_drafts(value) for key, value in kept.items()}


def _refuse_outside_references(schema: Any) -> None:
    import referencing.exceptions

    resolver = referencing.Registry[Any]().resolver_with_root(referencing.Resource.opaque(schema))
    for reference in _references(schema):
        try:
            resolver.lookup(reference)
        except referencing.exceptions.Unresolvable:
            message = f"the schema refers to '{reference}', which is not within it. Put that under $defs"
            raise ValueError(message) from None


def _references(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict):
        if isinstance(schema.get("$ref"), str):
            yield schema["$ref"]
        for part in schema.values():
            yield from _references(part)
    elif isinstance(schema, list):
        for part in schema:
            yield from _references(part)


@cache
def _extended(draft: Any) -> Any:
    """The draft's validator, with OpenAPI's `nullable`, and a time limit on each keyword that runs a pattern."""
    from jsonschema import validators

    keywords = draft.VALIDATORS | {
        "multipleOf": _validate_multiple,
        "pattern": _validate_pattern,
        "patternProperties": partial(_validate_by_names, draft, "patternProperties"),
        "additionalProperties": partial(_validate_by_names, draft, "additionalProperties"),
    }
    nullable = {keyword: partial(_unless_null_is_allowed, validate) for keyword, validate in keywords.items()}
    return validators.extend(draft, nullable)  # type: ignore[no-untyped-call]


def _unless_null_is_allowed(validate: Any, validator: Any, value: Any, instance: Any, schema: Any) -> Any:
    if instance is None and schema.get("nullable") is True:
        return ()
    return validate(validator, value, instance, schema)


def _validate_multiple(validator: Any, step: float, instance: Any, schema: Any) -> Iterator[Exception]:
    """As the two were written. In binary, 19.99 is no multiple of 0.01."""
    if not validator.is_type(instance, "number"):
        return
    if instance in (math.inf, -math.inf) or Fraction(repr(instance)) % Fraction(repr(step)):
        from jsonschema import ValidationError

        yield ValidationError(f"{instance!r} is not a multiple of {step}")


def _validate_pattern(validator: Any, pattern: str, instance: Any, schema: Any) -> Iterator[Exception]:
    if isinstance(instance, str) and not patterns.search(_as_in_javascript(pattern), instance):
        from jsonschema import ValidationError

        yield ValidationError(f"{instance!r} does not match {pattern!r}")


def _as_in_javascript(pattern: str) -> str:
    """Whose rules JSON Schema takes: a digit is one of ten, and no line break may follow `$`."""

    def respelled(part: re.Match[str]) -> str:
        if part[0].startswith("["):
            return part[0].replace(r"\d", "0-9")
        return {r"\d": "[0-9]", "$": r"\Z"}.get(part[0], part[0])

    return _PATTERN_PART.sub(respelled, pattern)


def _validate_by_names(draft: Any, keyword: str, validator: Any, value: Any, instance: Any, schema: Any) -> Any:
    """The draft's own keyword, once each pattern has been replaced by the names that it matches."""
    if isinstance(instance, dict) and schema.get("patternProperties"):
        rules = {}
        for position, (pattern, rule) in enumerate(schema["patternProperties"].items()):
            # The comment keeps apart two patterns that match the same names.
            rules[f"^(?#{position})(?:{_matching_names(pattern, instance)})$"] = rule
        schema = {**schema, "patternProperties": rules}
    return draft.VALIDATORS[keyword](validator, schema[keyword], instance, schema)


def _matching_names(pattern: str, names: Iterable[str]) -> str:
    matching = [re.escape(name) for name in names if patterns.search(pattern, name)]
    return "|".join(matching) or _MATCHES_NOTHING
