"""What promptfoo sends for a prompt and a test."""

from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.tools.promptfoo import nunjucks
from pytest_llmeval.tools.promptfoo.files import NotCarried, parsed_yaml
from pytest_llmeval.tools.promptfoo.javascript import parsed_json, trimmed
from pytest_llmeval.tools.promptfoo.tests import Test


def their_messages(prompt: str, test: Test) -> Any:
    """A prompt that comes out as JSON is sent in place of the messages, whatever it holds."""
    prompt = (test.options.get("prefix") or "") + prompt + (test.options.get("suffix") or "")
    try:
        document = parsed_json(prompt)
    except ValueError:
        pass
    else:
        return _rendered_within(document, test)
    text = prompt if nunjucks.is_taken_as_text(prompt) else nunjucks.render(prompt, test.rendered_variables)
    return as_messages(text)


def as_messages(text: str) -> Any:
    bare = trimmed(text)
    try:
        return parsed_yaml(text) if bare.startswith("- role:") else parsed_json(text)
    except (ValueError, ConfigError):
        if bare.startswith("- role:") or bare[:1] + bare[-1:] in ("{}", "[]"):
            raise NotCarried("promptfoo may take it for a chat, which it cannot read") from None
        return [{"role": "user", "content": text}]


def _rendered_within(value: Any, test: Test) -> Any:
    if isinstance(value, dict):
        return {key: _rendered_within(member, test) for key, member in value.items()}
    if isinstance(value, list):
        return [_rendered_within(member, test) for member in value]
    return nunjucks.render(value, test.variables) if isinstance(value, str) else value


def is_a_chat(value: Any) -> bool:
    """Of the messages that a template here can hold."""
    return isinstance(value, list) and bool(value) and all(map(_is_a_message, value))


def _is_a_message(value: Any) -> bool:
    if not isinstance(value, dict) or value.keys() != {"role", "content"}:
        return False
    return value["role"] in ("system", "user", "assistant") and isinstance(value["content"], str)
