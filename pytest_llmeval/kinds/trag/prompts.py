"""TRAG's prompts: three that are built in, and a user's own."""

from collections.abc import Sequence

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.prompt import WITH_CONTEXT, Prompt, PromptKeys, PromptReader, with_context
from pytest_llmeval.kinds.trag.case import TragCase
from pytest_llmeval.model.calls import Message

OWN_FIELDS = frozenset({"question", "context"})
"""A case's version covers these."""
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


class OwnPrompt(PromptKeys):
    name: str


def read_prompts(entries: Sequence[str | OwnPrompt], suite: Place) -> list[Prompt]:
    return _Reader().read(entries, suite / "prompts")


def messages_for(prompt: Prompt, case: TragCase, constraints: str, takes_context: bool) -> list[Message]:
    """`constraints` end the system message. `takes_context` matters only where the prompt has no template."""
    history = [turn for turn in case.history if turn["content"] or turn["role"] != "system"]
    if constraints:
        history.append({"role": "system", "content": constraints})
    values = case.columns_for_templates()
    if not case.context:
        values["context"] = ""
    if prompt.asks:
        asked = prompt.question(values)
    elif case.context and takes_context:
        asked = with_context(case.question, case.context)
    else:
        asked = case.question
    return [*prompt.opening(values, history), {"role": "user", "content": asked}]


def require_to_fill(prompt: Prompt, cases: Sequence[TragCase]) -> None:
    """So that a mistake is found before any call."""
    if not prompt.columns or (prompt.messages[-1]["content"] == WITH_CONTEXT and prompt.columns == OWN_FIELDS):
        return
    for case in cases:
        try:
            messages_for(prompt, case, "", takes_context=True)
        except ValueError as error:
            raise ConfigError(f"{case.loaded_row.where}: in the prompt at {prompt.where}, {error}.") from None


class _Reader(PromptReader[str | OwnPrompt]):
    def keys_of(self, entry: str | OwnPrompt, position: int, place: Place) -> PromptKeys:
        if isinstance(entry, OwnPrompt):
            return entry
        if entry not in _BUILT_IN:
            raise ConfigError(f"{place}: there is no built-in prompt '{entry}'. {nearest(entry, _BUILT_IN)}")
        return PromptKeys.model_validate({"name": entry, **_BUILT_IN[entry]})

    def require_usable(self, prompt: Prompt) -> None:
        if not prompt.columns - {"context"} and prompt.asks:
            raise ConfigError(
                f"{prompt.where}: the template of '{prompt.name}' never asks the question. Add {{{{question}}}}."
            )
