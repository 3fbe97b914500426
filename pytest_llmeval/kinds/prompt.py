"""A prompt under which a model answers, and the reading of a suite's `prompts`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from pydantic import Field

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.template import fill, render_text
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Message
from pytest_llmeval.model.strict import Strict

WITH_CONTEXT = "Context:\n{{context}}\n\nQuestion: {{question}}"
Entry = TypeVar("Entry")
Fill = Callable[[str, Mapping[str, Any]], str]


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
    """Templates. Unless the last is the user's, the case's question follows them."""
    where: str = ""
    fill: Fill = render_text

    @property
    def asks(self) -> bool:
        """Whether it words the question itself."""
        return bool(self.messages) and self.messages[-1]["role"] == "user"

    def opening(self, values: Mapping[str, Any], history: Sequence[Message]) -> list[Message]:
        """All that comes before the question. The system messages are joined into one, which goes first."""
        templates = self.messages[:-1] if self.asks else self.messages
        filled = [{**template, "content": self.fill(template["content"], values)} for template in templates]
        instructions = []
        others = []
        for message in (*filled, *history):
            if message["role"] == "system":
                instructions.append(message["content"])
            else:
                others.append(message)
        system = "\n\n".join(instructions)
        return [{"role": "system", "content": system}, *others] if system else others

    def question(self, values: Mapping[str, Any]) -> str:
        """Only for a prompt that `asks`."""
        return self.fill(self.messages[-1]["content"], values)


def with_context(question: str, passages: Sequence[str]) -> str:
    """The question as it is put where no prompt words it."""
    return fill(WITH_CONTEXT, {"question": question, "context": "\n\n".join(passages)})


class PromptReader(Generic[Entry]):
    """Reads a suite's `prompts`. A kind's subclass says how its entries are written, and what they may hold."""

    def __init__(self, fill: Fill) -> None:
        self._fill = fill

    def keys_of(self, entry: Entry, position: int, place: Place) -> PromptKeys:
        """The entry written out in full, with its name."""
        raise NotImplementedError

    def system_in(self, file: str, place: Place) -> str:
        raise NotImplementedError

    def template_in(self, file: str, place: Place) -> str | list[ChatMessage]:
        raise NotImplementedError

    def require_usable(self, prompt: Prompt, keys: PromptKeys) -> None:
        """Raises ConfigError."""
        raise NotImplementedError

    def read(self, entries: Sequence[Entry], place: Place) -> list[Prompt]:
        """`place` is that of the list."""
        prompts: dict[str, Prompt] = {}
        for position, entry in enumerate(entries):
            here = place / position
            keys = self.keys_of(entry, position, here)
            if keys.name in prompts:
                raise ConfigError(f"{here}: two prompts are named '{keys.name}'. Rename one.")
            prompt = Prompt(keys.name, self._messages(keys, here), str(here), self._fill)
            self.require_usable(prompt, keys)
            prompts[keys.name] = prompt
        return list(prompts.values())

    def _messages(self, keys: PromptKeys, place: Place) -> list[Message]:
        _allow_one(place, template=keys.template, messages=keys.messages, template_file=keys.template_file)
        _allow_one(place, system=keys.system, system_file=keys.system_file)
        template = keys.template or keys.messages or []
        if keys.template_file is not None:
            template = self.template_in(keys.template_file, place)
        system = keys.system
        if keys.system_file is not None:
            system = self.system_in(keys.system_file, place)
        messages: list[Message] = []
        if system:
            messages.append({"role": "system", "content": system})
        if isinstance(template, str):
            messages.append({"role": "user", "content": template})
        else:
            messages += [dict(message) for message in template]
        return messages


def _allow_one(place: Place, **alternatives: object) -> None:
    given = [key for key, value in alternatives.items() if value is not None]
    if len(given) > 1:
        raise ConfigError(f"{place}: give `{given[0]}` or `{given[1]}`, not both.")
