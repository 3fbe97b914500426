"""`${NAME}` and `${NAME:-default}` in settings, filled in from the environment."""

import os
import re
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.secrets import is_secret_name, remember
from pytest_llmeval.files.yamlfile import Place

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}")
_SHORTEST_PRIVATE = 8
_filled_in: set[str] = set()


def has_a_variable(text: str) -> bool:
    """Whether some of it came from the environment, where teams keep what they would not commit."""
    parts = [part for value in _filled_in for part in (value, value.partition("?")[0])]  # a query may be left off
    return any(len(part) >= _SHORTEST_PRIVATE and part in text for part in parts)


def expand(value: Any) -> Any:
    """It takes what is parsed already, so that a variable cannot change the file's structure."""
    if isinstance(value, dict):
        return {key: expand(member) for key, member in value.items()}
    if isinstance(value, list):
        return [expand(member) for member in value]
    if isinstance(value, str):
        return _VARIABLE.sub(_value_of, value)
    return value


def _value_of(variable: re.Match[str]) -> str:
    name, default = variable.groups()
    if value := os.environ.get(name):
        _filled_in.add(value.strip())
        return remember(value) if is_secret_name(name) else value
    # An unset variable stays as it is: it matters only if the run uses what it belongs to.
    return variable[0] if default is None else default


def require_set_variables(value: Any, place: Place) -> None:
    """Raises for the first that `expand` had to leave."""
    if isinstance(value, dict):
        for key, member in value.items():
            require_set_variables(member, place / key)
    elif isinstance(value, list):
        for position, member in enumerate(value):
            require_set_variables(member, place / position)
    elif isinstance(value, str):
        variable = _VARIABLE.search(value)
        if variable:
            name = variable[1]
            raise ConfigError(
                f"{place}: the environment variable {name} is not set. Set it, or write ${{{name}:-default}}."
            )
