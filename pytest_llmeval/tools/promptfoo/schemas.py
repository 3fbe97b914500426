"""The part of JSON Schema on which promptfoo's validator and ours agree."""

from collections.abc import Iterator
from typing import Any

_PLAIN = """
    type required enum const nullable title description default examples $comment minimum maximum exclusiveMinimum
    exclusiveMaximum minLength maxLength minItems maxItems uniqueItems minProperties maxProperties
""".split()
_HOLD_A_SCHEMA = ("items", "additionalProperties", "not", "contains", "propertyNames", "if", "then", "else")
_HOLD_SCHEMAS = ("allOf", "anyOf", "oneOf")
_DRAFT = "http://json-schema.org/draft-07/schema"


def doubtful_keywords(schema: Any) -> Iterator[str]:
    if isinstance(schema, bool):
        return
    if "nullable" in schema and schema.keys() & {"enum", "const"}:  # there, null must also be among the values
        yield "nullable"
    for keyword, value in schema.items():
        if keyword == "properties":
            members = list(value.values())
        elif keyword in _HOLD_SCHEMAS:
            members = value
        elif keyword in _HOLD_A_SCHEMA and not isinstance(value, list):
            members = [value]
        else:
            members = []
            if keyword not in _PLAIN and not (keyword == "$schema" and value.rstrip("#") == _DRAFT):
                yield keyword
        for member in members:
            yield from doubtful_keywords(member)
