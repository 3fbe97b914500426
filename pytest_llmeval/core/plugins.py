"""Finds kinds, providers and search engines by name. Ours are registered the same way as anyone's."""

from functools import cache
from importlib.metadata import entry_points, version
from typing import Any, Literal

from pytest_llmeval.core.errors import ConfigError, nearest

Group = Literal["kinds", "providers", "search"]


def own_version() -> str:
    return version("pytest-llmeval-suite")


@cache
def _installed() -> Any:
    """Read once: every look costs a scan of all installed packages."""
    return entry_points()


def names(group: Group) -> list[str]:
    return sorted(_installed().select(group=f"llmeval.{group}").names)


def load(group: Group, name: str, where: str) -> Any:
    for entry in _installed().select(group=f"llmeval.{group}", name=name):
        return entry.load()
    noun = "kind" if group == "kinds" else "provider"
    raise ConfigError(f"{where}: unknown {noun} '{name}'. {nearest(name, names(group))}")
