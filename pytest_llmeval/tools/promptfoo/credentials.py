"""A provider's settings without their secrets, each of which becomes a variable of the environment."""

import re
from typing import Any

from pytest_llmeval.core.secrets import is_secret_name
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.tools.promptfoo.javascript import as_json
from pytest_llmeval.tools.promptfoo.source import Source

ENVIRONMENT = re.compile(r"\{\{\s*env\.(\w+)\s*\}\}")
_ONLY_PLACEHOLDERS = re.compile(r"(?:(?:Bearer|Basic|Token) )?(?:\$\{\w+\}|\{\{[^{}]*\}\})")
_OTHER_SECRET_NAME = re.compile(r"session|jwt|bearer|csrf", re.IGNORECASE)
_LIKE_A_SECRET = re.compile(r"^(Bearer|Basic) \S|://[^/\s]*@|(?<![\w-])(sk-|(?=[\w-]*\d))[\w-]{24,}")
_PARAMETER = re.compile(r"[?&]([^=&]+)=([^&]*)")


def without_secrets(source: Source, value: Any, place: Place, name: str = "") -> Any:
    """What stands under a secret's name is one, at any depth."""
    if isinstance(value, dict):
        inherited = name if _names_a_secret(name) else ""
        return {key: without_secrets(source, member, place / key, inherited or key) for key, member in value.items()}
    if isinstance(value, list):
        return [without_secrets(source, member, place / number, name) for number, member in enumerate(value)]
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        value = ENVIRONMENT.sub(r"${\1}", value)
    if not _holds_a_secret(name, str(value)):
        return as_json(value)
    variable = re.sub(r"\W+", "_", name).upper()
    if not is_secret_name(variable):  # by such a name, a run keeps its value out of all output
        variable += "_SECRET"
    source.leave_out(place, f"`{name}` may hold a secret. Put its whole value into the environment, as {variable}")
    return "${" + variable + "}"


def _names_a_secret(name: str) -> bool:
    return is_secret_name(name) or bool(_OTHER_SECRET_NAME.search(name))


def _holds_a_secret(name: str, value: str) -> bool:
    if not value or _ONLY_PLACEHOLDERS.fullmatch(value):
        return False
    if _names_a_secret(name) or (name != "model" and _LIKE_A_SECRET.search(value)):
        return True
    return any(_holds_a_secret(*parameter) for parameter in _PARAMETER.findall(value))
