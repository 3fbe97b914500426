"""Prompts that are templates over any of a case's columns."""

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.prompt import Prompt, PromptKeys, PromptReader


def read_prompts(entries: list[str | PromptKeys], suite: Place) -> list[Prompt]:
    """Without any, a case's question is asked as it stands."""
    return _Reader().read(entries, suite / "prompts") or [Prompt(None, [])]


class _Reader(PromptReader[str | PromptKeys]):
    def keys_of(self, entry: str | PromptKeys, position: int, place: Place) -> PromptKeys:
        keys = PromptKeys(template=entry) if isinstance(entry, str) else entry
        return keys.model_copy(update={"name": keys.name or f"prompt{position + 1}"})

    def require_usable(self, prompt: Prompt) -> None:
        if not prompt.columns and prompt.asks:
            problem = "this prompt uses no column, so every case would be asked the same. Add a {{column}}"
            raise ConfigError(f"{prompt.where}: {problem}.")
