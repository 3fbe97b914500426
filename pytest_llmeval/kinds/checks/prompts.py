"""Prompts that are templates over any of a case's columns."""

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.data import read_data
from pytest_llmeval.files.template import names_in, render_text
from pytest_llmeval.files.text import read_text
from pytest_llmeval.files.validation import validate
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.prompt import ChatMessage, Prompt, PromptKeys, PromptReader


def read_prompts(entries: list[str | PromptKeys], suite: Place) -> list[Prompt]:
    """Without any, a case's question is asked as it stands."""
    return _Reader(render_text).read(entries, suite / "prompts") or [Prompt(None, [])]


class _Reader(PromptReader[str | PromptKeys]):
    def keys_of(self, entry: str | PromptKeys, position: int, place: Place) -> PromptKeys:
        keys = PromptKeys(template=entry) if isinstance(entry, str) else entry
        return keys.model_copy(update={"name": keys.name or f"prompt{position + 1}"})

    def system_in(self, file: str, place: Place) -> str:
        if not file:
            return ""
        return read_text(place.path(file), str(place)).strip()

    def template_in(self, file: str, place: Place) -> str | list[ChatMessage]:
        if not file:
            return []
        if not file.lower().endswith((".json", ".yaml", ".yml")):
            return read_text(place.path(file), str(place)).strip()
        messages = validate(PromptKeys, {"messages": read_data(place.path(file))}, place).messages
        if messages is None:
            raise ConfigError(f"{place}: {file} is empty. List its messages, each with `role` and `content`.")
        return messages

    def require_usable(self, prompt: Prompt, keys: PromptKeys) -> None:
        try:
            columns = list(names_in(prompt.messages))
        except ValueError as error:
            raise ConfigError(f"{prompt.where}: {error}.") from None
        if prompt.asks and not columns:
            problem = "this prompt uses no column, so every case would be asked the same. Add a {{column}}"
            raise ConfigError(f"{prompt.where}: {problem}.")
