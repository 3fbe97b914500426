"""Templates over a case's columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.data import read_data
from pytest_llmeval.files.template import names_in, render_text
from pytest_llmeval.files.text import read_text
from pytest_llmeval.files.validation import validate
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Message
from pytest_llmeval.model.strict import Strict


class ChatMessage(Strict):
    role: Literal["system", "user", "assistant"]
    content: str


class PromptKeys(Strict):
    name: str = ""
    was: str | None = None
    system: str | None = None
    system_file: str | None = None
    template: str | list[ChatMessage] | None = Field(None, description="Text, or chat messages, with {{columns}}.")
    messages: list[ChatMessage] | None = Field(None, description="Another name for a chat template.")
    template_file: str | None = Field(None, description="Text; or chat messages, in a .json or .yaml file.")


@dataclass(frozen=True)
class Prompt:
    name: str | None
    messages: list[Message]
    """If none of them is the user's last word, the case's question follows."""
    where: str = ""

    @property
    def asks(self) -> bool:
        return bool(self.messages) and self.messages[-1]["role"] == "user"

    def opening(self, columns: Mapping[str, Any], history: list[Message]) -> list[Message]:
        filled = [
            {**each, "content": render_text(each["content"], columns)}
            for each in self.messages[: -1 if self.asks else None]
        ]
        system = "\n\n".join(each["content"] for each in (*filled, *history) if each["role"] == "system")
        others = [each for each in (*filled, *history) if each["role"] != "system"]
        return [{"role": "system", "content": system}, *others] if system else others

    def question(self, columns: Mapping[str, Any]) -> str:
        return render_text(self.messages[-1]["content"], columns)


def resolve_prompts(given: list[str | PromptKeys], place: Place) -> list[Prompt]:
    prompts: dict[str, Prompt] = {}
    for at, entry in enumerate(given):
        keys = PromptKeys(template=entry) if isinstance(entry, str) else entry
        if (name := keys.name or f"prompt{at + 1}") in prompts:
            raise ConfigError(f"{place / at}: two prompts are named '{name}'. Rename one.")
        prompts[name] = Prompt(name, _messages(keys, place / at), str(place / at))
    return list(prompts.values()) or [Prompt(None, [])]


def _messages(keys: PromptKeys, place: Place) -> list[Message]:
    for names in (("template", "messages", "template_file"), ("system", "system_file")):
        if len(both := [name for name in names if getattr(keys, name) is not None]) > 1:
            raise ConfigError(f"{place}: give `{both[0]}` or `{both[1]}`, not both.")
    template: Any = keys.template or keys.messages or []
    if keys.template_file and keys.template_file.lower().endswith((".json", ".yaml", ".yml")):
        template = validate(PromptKeys, {"messages": read_data(place.path(keys.template_file))}, place).messages
    elif keys.template_file:
        template = read_text(place.path(keys.template_file), str(place)).strip()
    system = read_text(place.path(keys.system_file), str(place)).strip() if keys.system_file else keys.system
    messages = [{"role": "user", "content": template}] if isinstance(template, str) else list(map(dict, template))
    messages = [{"role": "system", "content": system}, *messages] if system else messages
    try:
        if not list(names_in(messages)) and messages and messages[-1]["role"] == "user":
            raise ValueError("this prompt uses no column, so every case would be asked the same. Add a {{column}}")
    except ValueError as error:
        raise ConfigError(f"{place}: {error}.") from None
    return messages
