"""Turns specs into services, once each, so that suites which share a model share its limits and its failures."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from pytest_llmeval.core import plugins
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import digest
from pytest_llmeval.providers.base import Provider
from pytest_llmeval.providers.spec import Spec
from pytest_llmeval.search.base import SearchEngine
from pytest_llmeval.suite.settings import Placed, Settings
from pytest_llmeval.suite.variables import require_set_variables


class Catalog:
    def __init__(self, replaying: bool = False, refreshing: bool = False) -> None:
        self.refreshing = refreshing
        self._replaying = replaying
        self._services: dict[str, Any] = {}

    def model(self, spec: Spec, role: str) -> Provider[Any]:
        provider: Provider[Any] = self.service("providers", spec)
        if provider.roles is not None and not _covers(provider.roles, role):
            raise ConfigError(
                f"{spec.place}: '{spec.label}' cannot take the role '{role}': the {spec.provider} provider serves only "
                f"as {', '.join(sorted(provider.roles))}. Choose another model for it; `judge` can name one by role."
            )
        _ = provider.system  # read now, so that a missing file is reported before any call
        return provider

    def search(self, given: Placed) -> SearchEngine[Any]:
        spec = Spec.parse("search", given.value, given.place)
        engine: SearchEngine[Any] = self.service("search", replace(spec, label=spec.provider))
        return engine

    def check_keys(self, settings: Settings) -> None:
        """A mistyped key is an error even in a model that this run does not use."""
        for spec in settings.models.values():
            if not spec.has_unset_variable:
                plugins.load("providers", spec.provider, str(spec.place / "provider")).read_options(spec)

    def service(self, group: plugins.Group, spec: Spec) -> Any:
        key = digest(group, spec.label, spec.provider, spec.options, spec.place.folder)
        if key not in self._services:
            require_set_variables(spec.provider, spec.place / "provider")
            if not self._replaying:  # a replay needs no key
                require_set_variables(spec.options, spec.place)
            self._services[key] = plugins.load(group, spec.provider, str(spec.place / "provider")).from_spec(spec)
        return self._services[key]


def _covers(roles: Collection[str], role: str) -> bool:
    """`judge` stands for every role but answering."""
    return role in roles or ("judge" in roles and role != "answer")
