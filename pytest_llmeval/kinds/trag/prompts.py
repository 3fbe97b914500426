"""The prompts under which a model answers."""

from dataclasses import dataclass

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.files.template import fill, placeholders_in
from pytest_llmeval.files.text import read_text
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.trag.case import TragCase
from pytest_llmeval.model.calls import Message
from pytest_llmeval.model.strict import Strict

_WITH_CONTEXT = "Context:\n{{context}}\n\nQuestion: {{question}}"
_PLACEHOLDERS = ("question", "context")


class OwnPrompt(Strict):
    name: str
    was: str | None = None
    system: str | None = None
    system_file: str | None = None
    template: str | None = None
    template_file: str | None = None


@dataclass(frozen=True)
class Prompt:
    name: str
    system: str = ""
    template: str | None = None

    def messages(self, case: TragCase, constraints: str, with_context: bool) -> list[Message]:
        template = self.template or (_WITH_CONTEXT if case.context and with_context else "{{question}}")
        asked = fill(template, {"question": case.question, "context": "\n\n".join(case.context)})
        own = [turn["content"] for turn in case.history if turn["role"] == "system"]
        system = "\n\n".join(filter(None, (self.system, *own, constraints)))
        opening = [{"role": "system", "content": system}] if system else []
        return [
            *opening,
            *(turn for turn in case.history if turn["role"] != "system"),
            {"role": "user", "content": asked},
        ]


PLAIN = Prompt("plain")
STRICT = Prompt(
    "strict",
    "Answer briefly, using only the context, in the language of the question. "
    "If the context does not hold the answer, say that you do not have that information.",
    _WITH_CONTEXT,
)
HELPFUL = Prompt(
    "helpful",
    "You are a friendly support assistant. Be as helpful as you can, and answer from the context, in the language of "
    "the question. If you really cannot help, say so.",
    _WITH_CONTEXT,
)
_BUILT_IN = {prompt.name: prompt for prompt in (STRICT, HELPFUL, PLAIN)}


def resolve_prompts(given: list[str | OwnPrompt], place: Place) -> list[Prompt]:
    prompts: dict[str, Prompt] = {}
    for position, entry in enumerate(given):
        if isinstance(entry, str) and entry not in _BUILT_IN:
            raise ConfigError(f"{place / position}: there is no built-in prompt '{entry}'. {nearest(entry, _BUILT_IN)}")
        prompt = _BUILT_IN[entry] if isinstance(entry, str) else _own(entry, place / position)
        if prompt.name in prompts:
            raise ConfigError(f"{place / position}: two prompts are named '{prompt.name}'. Rename one.")
        prompts[prompt.name] = prompt
    return list(prompts.values())


def _own(entry: OwnPrompt, place: Place) -> Prompt:
    template = _text(entry, "template", place)
    if template is not None:
        used = set(placeholders_in(template))
        for name in sorted(used.difference(_PLACEHOLDERS)):
            raise ConfigError(
                f"{place}: the template has an unknown placeholder '{name}'. {nearest(name, _PLACEHOLDERS)}"
            )
        if "question" not in used:
            raise ConfigError(f"{place}: the template of '{entry.name}' never asks the question. Add {{{{question}}}}.")
    system = _text(entry, "system", place) or ""
    if set(placeholders_in(system)).intersection(_PLACEHOLDERS):
        raise ConfigError(f"{place}: placeholders are filled in `template`, not in `system`. Move them there.")
    return Prompt(entry.name, system, template)


def _text(entry: OwnPrompt, key: str, place: Place) -> str | None:
    inline: str | None = getattr(entry, key)
    file = getattr(entry, f"{key}_file")
    if inline is not None and file is not None:
        raise ConfigError(f"{place}: give `{key}` or `{key}_file`, not both.")
    return inline if file is None else read_text(place.path(file), str(place / f"{key}_file")).strip()
