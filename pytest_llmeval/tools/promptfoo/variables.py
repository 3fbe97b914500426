"""A variable that is named like a case's own field gets a prefix, in every template too."""

import re
from typing import Any

from pytest_llmeval.kinds.checks.case import ChecksCase

_PREFIX = "var_"


def _reserved_names() -> set[str]:
    names = {"checks", "messages"}
    for field in ChecksCase.model_fields:
        if field not in ("question", "context", "reference"):  # these mean the same in both tools
            names.add(field)
            names.update(ChecksCase.synonyms.get(field, ()))
    return names


RESERVED = _reserved_names()
_RESERVED_IN_TEMPLATE = re.compile(rf"(\{{\{{\s*|\{{%[^%]*\b(?:in|if) )({'|'.join(RESERVED)})\b")


def column_for(variable: str) -> str:
    return _PREFIX + variable if variable in RESERVED else str(variable)


def with_variables_renamed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: with_variables_renamed(member) for key, member in value.items()}
    if isinstance(value, list):
        return [with_variables_renamed(member) for member in value]
    if isinstance(value, str) and "{" in value:
        return _RESERVED_IN_TEMPLATE.sub(rf"\1{_PREFIX}\2", value)
    return value
