"""Finds kinds, providers and search engines by name."""

from functools import cache
from importlib import import_module
from importlib.metadata import entry_points, version
from pathlib import Path
from typing import Any, Literal

from pytest_llmeval.core.errors import ConfigError, nearest

Group = Literal["kinds", "providers", "search"]


def own_version() -> str:
    return version("pytest-llmeval-suite")


@cache
def _installed() -> Any:
    """Read once: every look costs a scan of all installed packages."""
    return entry_points()


@cache
def _own_providers() -> dict[str, str]:
    """Ours need no registration: each is a module, of its name, that sets PROVIDER."""
    modules = {}
    for file in Path(__file__).parent.with_name("providers").glob("*/*.py"):
        if b"\nPROVIDER = " in file.read_bytes():
            modules[file.stem] = f"pytest_llmeval.providers.{file.parent.name}.{file.stem}"
    return modules


def names(group: Group) -> list[str]:
    found = set(_installed().select(group=f"llmeval.{group}").names)
    if group == "providers":
        found.update(_own_providers())
    return sorted(found)


def load(group: Group, name: str, where: str) -> Any:
    if group == "providers" and name in _own_providers():
        return import_module(_own_providers()[name]).PROVIDER
    registered = _installed().select(group=f"llmeval.{group}", name=name)
    if registered:
        return registered[name].load()
    noun = "kind" if group == "kinds" else "provider"
    raise ConfigError(f"{where}: unknown {noun} '{name}'. {nearest(name, names(group))}")
