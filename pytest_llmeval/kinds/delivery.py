"""Whether a prompt gets to the system. One that does not could be edited at will, and every run would pass."""

from collections.abc import Sequence
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.kinds.prompt import Prompt
from pytest_llmeval.providers.apps.answers import SavedAnswers
from pytest_llmeval.providers.base import Provider

_ONLY_THE_QUESTION = "{{question}}"


def require_prompts_to_reach(model: Provider[Any], prompts: Sequence[Prompt], rewords_question: bool) -> None:
    """`rewords_question` says that an application's `question` and `history` are in the prompt's words."""
    if isinstance(model, SavedAnswers) and len(prompts) > 1:
        raise ConfigError(
            f"{prompts[1].where}: the answers of '{model.label}' are saved, so they would be the same under every "
            "prompt. Keep one prompt, and list each prompt's answers as a model."
        )
    for prompt in prompts:
        templates = prompt.messages[:-1] if prompt.asks else prompt.messages
        roles = {template["role"] for template in templates}
        if "system" in roles:
            require_to_reach(model, "this prompt's system message", prompt.where)
        if roles - {"system"}:
            require_to_reach(model, "this prompt's chat", prompt.where, "history" if rewords_question else None)
        if prompt.asks and prompt.messages[-1]["content"] != _ONLY_THE_QUESTION:
            require_to_reach(model, "this prompt's template", prompt.where, "question" if rewords_question else None)


def require_to_reach(model: Provider[Any], text: str, where: str, also_in: str | None = None) -> None:
    """For a text that is in the messages, and perhaps also in one other input."""
    taken = model.inputs_taken
    if taken is None or "messages" in taken or also_in in taken:
        return
    inputs = f"`{also_in}` or `messages`" if also_in else "`messages`"
    raise ConfigError(
        f"{where}: {text} cannot reach '{model.label}', which does not take {inputs}. "
        "Have it take that, or remove the text."
    )
