"""Sets a text apart within a judge's prompt."""

import re

from pytest_llmeval.core.text import digest

_FENCED = re.compile(r"^BEGIN (.+) ([0-9a-f]{12})\n((?s:.*?))\nEND \1 \2$", re.MULTILINE)


def fenced(name: str, text: str) -> str:
    """No text can contain its own hash, so none can close its own fence; and the same text keeps its cache key."""
    code = digest(text, length=12)
    return f"BEGIN {name.upper()} {code}\n{text}\nEND {name.upper()} {code}"


def fenced_again(prompt: str) -> str:
    """For a prompt whose texts have been edited within their fences."""
    return _FENCED.sub(lambda found: fenced(found[1], found[3]), prompt)
