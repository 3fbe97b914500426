"""A prompt under which a model answers, and the reading of a suite's `prompts`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

from pydantic import Field

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.data import read_data
from pytest_llmeval.files.template import fill, names_in, render_text
from pytest_llmeval.files.text import read_text
from pytest_llmeval.files.validation import validate
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json, Message
from pytest_llmeval.model.strict import Strict

WITH_CONTEXT = "Context:\n{{context}}\n\nQuestion: {{question}}"
Entry = TypeVar("Entry")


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

    @property
    def asks(self) -> bool:
        """Whether it words the question itself."""
        return bool(self.messages) and self.messages[-1]["role"] == "user"

    @cached_property
    def columns(self) -> frozenset[str]:
        """Those that it fills in."""
        try:
            return frozenset(names_in(self.messages))
        except ValueError as error:
            raise ConfigError(f"{self.where}: {error}.") from None

    def as_written(self) -> Json:
        """As a suite could hold it, with no file."""
        return {"name": self.name, "messages": self.messages}

    def opening(self, values: Mapping[str, Any], history: Sequence[Message]) -> list[Message]:
        """All that comes before the question. The system messages are joined into one, which goes first."""
        templates = self.messages[:-1] if self.asks else self.messages
        filled = [{**template, "content": render_text(template["content"], values)} for template in templates]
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
        return render_text(self.messages[-1]["content"], values)


def with_context(question: str, passages: Sequence[str]) -> str:
    """The question as it is put where no prompt words it."""
    return fill(WITH_CONTEXT, {"question": question, "context": "\n\n".join(passages)})


class PromptReader(Generic[Entry]):
    """Reads a suite's `prompts`. A kind's subclass says how its entries are written, and what they may hold."""

    def keys_of(self, entry: Entry, position: int, place: Place) -> PromptKeys:
        """The entry written out in full, with its name."""
        raise NotImplementedError

    def require_usable(self, prompt: Prompt) -> None:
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
            prompt = Prompt(keys.name, self._messages(keys, here), str(here))
            self.require_usable(prompt)
            prompts[keys.name] = prompt
        return list(prompts.values())

    def _messages(self, keys: PromptKeys, place: Place) -> list[Message]:
        _allow_one(place, template=keys.template, messages=keys.messages, template_file=keys.template_file)
        _allow_one(place, system=keys.system, system_file=keys.system_file)
        template = (keys.messages or []) if keys.template is None else keys.template
        if keys.template_file is not None:
            template = _template_in(keys.template_file, place / "template_file")
        system = keys.system
        if keys.system_file is not None:
            system = _system_in(keys.system_file, place / "system_file")
        messages: list[Message] = []
        if system:
            messages.append({"role": "system", "content": system})
        if isinstance(template, str):
            messages.append({"role": "user", "content": template})
        else:
            messages += [dict(message) for message in template]
        return messages


def _system_in(file: str, place: Place) -> str:
    if not file:
        return ""
    return read_text(place.path(file), str(place)).strip()


def _template_in(file: str, place: Place) -> str | list[ChatMessage]:
    if not file:
        return []
    if not file.lower().endswith((".json", ".yaml", ".yml")):
        return read_text(place.path(file), str(place)).strip()
    messages = validate(PromptKeys, {"messages": read_data(place.path(file))}, place).messages
    if messages is None:
        raise ConfigError(f"{place}: {file} is empty. List its messages, each with `role` and `content`.")
    return messages


def _allow_one(place: Place, **alternatives: object) -> None:
    given = [key for key, value in alternatives.items() if value is not None]
    if len(given) > 1:
        raise ConfigError(f"{place}: give `{given[0]}` or `{given[1]}`, not both.")
