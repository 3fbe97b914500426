"""Refuses a stored format that is newer than this release knows."""

from pathlib import Path

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.disk import shown


def check_format(found: object, supported: int, path: Path, what: str) -> None:
    if not isinstance(found, int) or isinstance(found, bool):
        raise ConfigError(f"{shown(path)} is not a pytest-llmeval {what}: it has no format number. Check the path.")
    if found > supported:
        raise ConfigError(
            f"{shown(path)} is a {what} in format {found}, and this release reads up to format {supported}. "
            "Upgrade pytest-llmeval to open it."
        )
