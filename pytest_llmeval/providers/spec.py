"""A model or a search engine as the user wrote it."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.yamlfile import Place

SHORT_FORM = ":"
"""The option that holds what follows the colon, until the provider says which key that stands for."""


@dataclass(frozen=True)
class Spec:
    """A model or a search engine as the user wrote it."""

    label: str
    provider: str
    options: dict[str, Any] = field(repr=False)
    place: Place

    @property
    def has_unset_variable(self) -> bool:
        return "${" in repr([self.provider, self.options])

    @classmethod
    def parse(cls, label: str, value: Any, place: Place) -> "Spec":
        if callable(value):
            return cls(label, "python", {"function": value}, place)
        if isinstance(value, str):
            provider, _, rest = value.partition(":")
            options = {SHORT_FORM: rest.strip()} if rest else {}
            return cls(label, provider.strip(), options, place)
        if not isinstance(value, dict) or not isinstance(value.get("provider"), str):
            raise _no_provider(label, value, place)
        options = dict(value)
        provider = options.pop("provider")
        return cls(label, provider, options, place)


def _no_provider(label: str, value: Any, place: Place) -> ConfigError:
    if isinstance(value, dict):
        misspelt = get_close_matches("provider", value.keys() - {"provider"})
        if misspelt:
            key = misspelt[0]
            return ConfigError(f"{place / key}: unknown key '{key}'. Did you mean 'provider'?")
    return ConfigError(f"{place}: '{label}' names no provider. Write `provider:model`, or add a `provider` key.")
