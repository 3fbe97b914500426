"""TRAG's prompts: three that are built in, and a user's own, which fill in only the question and the context."""

from collections.abc import Sequence

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.files.template import fill, placeholders_in
from pytest_llmeval.files.text import read_text
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.prompt import WITH_CONTEXT, Prompt, PromptKeys, PromptReader, with_context
from pytest_llmeval.kinds.trag.case import TragCase
from pytest_llmeval.model.calls import Message
from pytest_llmeval.model.strict import Strict

_PLACEHOLDERS = ("question", "context")
_STRICT = (
    "Answer briefly, using only the context, in the language of the question. "
    "If the context does not hold the answer, say that you do not have that information."
)
_HELPFUL = (
    "You are a friendly support assistant. Be as helpful as you can, and answer from the context, in the language of "
    "the question. If you really cannot help, say so."
)
_BUILT_IN = {
    "strict": {"system": _STRICT, "template": WITH_CONTEXT},
    "helpful": {"system": _HELPFUL, "template": WITH_CONTEXT},
    "plain": {},
}


class OwnPrompt(Strict):
    name: str
    was: str | None = None
    system: str | None = None
    system_file: str | None = None
    template: str | None = None
    template_file: str | None = None


def read_prompts(entries: Sequence[str | OwnPrompt], suite: Place) -> list[Prompt]:
    return _Reader(fill).read(entries, suite / "prompts")


def messages_for(prompt: Prompt, case: TragCase, constraints: str, takes_context: bool) -> list[Message]:
    """`constraints` end the system message. `takes_context` matters only where the prompt has no template."""
    history = [turn for turn in case.history if turn["content"] or turn["role"] != "system"]
    if constraints:
        history.append({"role": "system", "content": constraints})
    values = {"question": case.question, "context": "\n\n".join(case.context)}
    if prompt.asks:
        asked = prompt.question(values)
    elif case.context and takes_context:
        asked = with_context(case.question, case.context)
    else:
        asked = case.question
    return [*prompt.opening(values, history), {"role": "user", "content": asked}]


class _Reader(PromptReader[str | OwnPrompt]):
    def keys_of(self, entry: str | OwnPrompt, position: int, place: Place) -> PromptKeys:
        if isinstance(entry, OwnPrompt):
            return PromptKeys.model_validate(entry.model_dump())
        if entry not in _BUILT_IN:
            raise ConfigError(f"{place}: there is no built-in prompt '{entry}'. {nearest(entry, _BUILT_IN)}")
        return PromptKeys.model_validate({"name": entry, **_BUILT_IN[entry]})

    def system_in(self, file: str, place: Place) -> str:
        return read_text(place.path(file), str(place / "system_file")).strip()

    def template_in(self, file: str, place: Place) -> str:
        return read_text(place.path(file), str(place / "template_file")).strip()

    def require_usable(self, prompt: Prompt, keys: PromptKeys) -> None:
        texts = {message["role"]: message["content"] for message in prompt.messages}
        if keys.template is not None or keys.template_file is not None:
            _require_question(texts.get("user", ""), prompt)
        if set(placeholders_in(texts.get("system", ""))).intersection(_PLACEHOLDERS):
            raise ConfigError(
                f"{prompt.where}: placeholders are filled in `template`, not in `system`. Move them there."
            )


def _require_question(template: str, prompt: Prompt) -> None:
    used = set(placeholders_in(template))
    unknown = used.difference(_PLACEHOLDERS)
    if unknown:
        name = min(unknown)
        raise ConfigError(
            f"{prompt.where}: the template has an unknown placeholder '{name}'. {nearest(name, _PLACEHOLDERS)}"
        )
    if "question" not in used:
        raise ConfigError(
            f"{prompt.where}: the template of '{prompt.name}' never asks the question. Add {{{{question}}}}."
        )
