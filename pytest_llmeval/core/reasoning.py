"""The tags in which a model wraps what it only thought."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

USUAL_TAGS = ("<think>", "<thinking>", "<thought>", "<reasoning>", "[THINK]")


class _Tags(NamedTuple):
    """As regular expressions."""

    start: str
    end: str


class Reasoning:
    def __init__(self, tags: Sequence[str] = USUAL_TAGS) -> None:
        """Each is a name, an opening tag whose end has a slash, or an opening and an end with a space between."""
        pairs = [_tags_of(tag) for tag in tags]
        start = _any_of(pair.start for pair in pairs)
        end = _any_of(pair.end for pair in pairs)
        self.tag = re.compile(f"(?P<start>{start})|{end}", re.IGNORECASE)

        block = _any_of(rf"{pair.start}.*?(?:{pair.end}|\Z)" for pair in pairs)
        leading_blocks = rf"\A(?:\s*(?:{block}))+"
        # Some templates open the block in the prompt, so only its end is in the reply. A tag in mid-sentence is no end.
        up_to_a_lone_end = rf"\A(?:(?!{start}).)*?(?:{end})(?!(?-i: [a-z])|`)"
        self._thought = re.compile(f"{leading_blocks}|{up_to_a_lone_end}", re.DOTALL | re.IGNORECASE)

    def removed_from(self, text: str) -> str:
        if not self.tag.search(text):
            return text
        return self._thought.sub("", text, count=1)


def _tags_of(setting: str) -> _Tags:
    if " " in setting:
        parts = setting.split()
        return _Tags(re.escape(parts[0]), re.escape(parts[-1]))
    start = f"<{setting}>" if setting.isidentifier() else setting
    end = f"{start[0]}/{start[1:]}"
    return _Tags(re.escape(start), re.escape(end))


def _any_of(patterns: Iterable[str]) -> str:
    """Of none, it matches nothing."""
    return "|".join(patterns) or "(?!)"
