"""Which version a service serves under a model's name. A stored reply of any other is stale."""

import time
from typing import Any

from pytest_llmeval.core.text import digest
from pytest_llmeval.formats.cache import SECONDS_A_DAY, Cache, Served
from pytest_llmeval.providers.service import Service

CONFIRM_AFTER_SECONDS = SECONDS_A_DAY


class ServedVersions:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._models: dict[Service[Any], str] = {}
        self._served: dict[str, Served | None] = {}
        self._seen: dict[str, set[str]] = {}
        """In this run's own calls. It is empty for a model that could not be reached."""

    def _model_of(self, service: Service[Any]) -> str:
        if service not in self._models:
            model = digest(service.model_identity())
            self._models[service] = model
            self._served.setdefault(model, self._cache.served(model))
        return self._models[service]

    def is_stale(self, service: Service[Any], version: str | None) -> bool:
        if version is None:
            return False
        model = self._model_of(service)
        served = self._served[model]
        if served is None:
            # Nothing is known of the model yet, so the time to its first confirmation starts now.
            self._keep(model, Served([], [], time.time()))
            return False
        return bool(served.current) and version not in served.current

    def needs_confirming(self, service: Service[Any]) -> bool:
        model = self._model_of(service)
        served = self._served[model]
        if served is None or model in self._seen or service.takes_turns:  # a local one would have to be loaded
            return False
        return time.time() - served.confirmed > CONFIRM_AFTER_SECONDS

    def could_not_confirm(self, service: Service[Any]) -> None:
        self._seen.setdefault(self._model_of(service), set())

    def notes_a_change(self, service: Service[Any], version: str) -> bool:
        """For a reply that has just arrived. True if stored ones may have become stale."""
        model = self._model_of(service)
        seen = self._seen.setdefault(model, set())
        before = self._served[model] or Served([], [], 0)
        if version in seen and version in before.current:
            return False
        seen.add(version)
        current = _current_after(before, version, seen)
        former = {*before.current, *before.former} - current
        self._keep(model, Served(sorted(current), sorted(former), time.time()))
        return version not in before.current

    def _keep(self, model: str, served: Served) -> None:
        self._served[model] = served
        self._cache.put_served(model, served)


def _current_after(before: Served, version: str, seen: set[str]) -> set[str]:
    if version in before.current:
        return set(before.current)
    if version in before.former:
        # Alone, it has been rolled back to. Beside others, the name is a router's, which serves them all.
        return seen
    return {version}
