"""The words that are sent to a judge, by edition."""

from pytest_llmeval.core.errors import ConfigError

FIRST = 1


def latest() -> int:
    return FIRST


def require(number: int, where: str) -> None:
    """Refuses an edition that this release does not have."""
    if not FIRST <= number <= latest():
        prefix = f"{where}: " if where else ""
        raise ConfigError(
            f"{prefix}edition {number} of the judge prompts is needed, and this release has up to edition {latest()}. "
            "Upgrade pytest-llmeval."
        )
