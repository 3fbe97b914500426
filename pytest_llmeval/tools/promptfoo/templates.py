"""A prompt, as a template. It is filled for every case, and held against what promptfoo would send."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from pytest_llmeval.files.cells import as_stored
from pytest_llmeval.files.fields import to_history
from pytest_llmeval.files.template import names_in
from pytest_llmeval.kinds.prompt import Prompt
from pytest_llmeval.model.calls import Json, Message
from pytest_llmeval.tools.promptfoo.cases import Case
from pytest_llmeval.tools.promptfoo.columns import Renaming, is_reserved
from pytest_llmeval.tools.promptfoo.files import NotCarried
from pytest_llmeval.tools.promptfoo.javascript import parsed_json
from pytest_llmeval.tools.promptfoo.messages import as_messages, is_a_chat, their_messages
from pytest_llmeval.tools.promptfoo.prompts import RawPrompt
from pytest_llmeval.tools.promptfoo.source import Source

_DUMPED = re.compile(r"\{\{\s*([\w.]+)\s*\|\s*dump\s*\}\}")
"""In JSON, `{{ name | dump }}` stands for a quoted text."""
_LOOP = re.compile(r"\{%-?\s*for\b.*\bendfor\s*-?%\}", re.DOTALL)
_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
"""A template with no other tag is not run as Jinja, and would send it."""
_START_OF_A_CHAT = re.compile(r'\s*(\[\s*\{\s*["%]|- role:)')
_SHOWN = 40


def templates_of(source: Source, prompts: Sequence[RawPrompt], cases: Sequence[Case], renaming: Renaming) -> list[Json]:
    """It adds to the cases the columns and the history that the templates need."""
    drafts = []
    for prompt in prompts:
        with source.carrying(prompt.place):
            drafts.append((prompt, _template(prompt, cases, renaming)))
    written = []
    for prompt, messages in drafts:
        with source.carrying(prompt.place):
            sent = [_our_messages(messages, case) for case in cases]
            for case, ours in zip(cases, sent, strict=True):
                _compare(source, prompt, case, ours)
            template = messages[0]["content"] if len(messages) == 1 else messages
            written.append({"name": prompt.name, "template": template})
    return written


def _template(prompt: RawPrompt, cases: Sequence[Case], renaming: Renaming) -> list[Message]:
    text = _COMMENT.sub("", renaming.template(prompt.text))
    if _START_OF_A_CHAT.match(text):
        messages = _chat(text)
        if len(_LOOP.findall(text)) > len(_LOOP.findall(json.dumps(messages))):
            _add_history(prompt, len(messages) - 1, cases)
    else:
        messages = [{"role": "user", "content": _with_affixes(text, cases)}]
    try:
        names = set(names_in(messages))
    except ValueError as error:
        raise NotCarried(str(error)) from None
    if not names:  # a suite refuses a prompt that would ask every case the same
        column = "text_of_" + re.sub(r"\W", "_", prompt.name)
        for case in cases:
            case.columns[column] = _our_messages(messages, case)[-1]["content"]
        messages[-1]["content"] = "{{" + column + "}}"
    _add_blanks(names, messages, cases)
    return messages


def _chat(text: str) -> list[Message]:
    """A loop that makes messages is taken out, since each case's `history` stands for it."""
    for candidate in (text, _LOOP.sub("", text)):
        with suppress(ValueError, NotCarried):
            quoted = _DUMPED.sub(r'"{{\1}}"', candidate)
            messages = as_messages(quoted) if quoted.lstrip().startswith("-") else parsed_json(quoted)
            if is_a_chat(messages) and messages[-1]["role"] == "user":
                return list(messages)
    raise NotCarried("a chat has to be messages with only `role` and text as `content`, and end with the user's")


def _add_history(prompt: RawPrompt, opening: int, cases: Sequence[Case]) -> None:
    histories = []
    for case in cases:
        theirs = their_messages(prompt.text, case.test)
        if not is_a_chat(theirs):
            raise NotCarried("its loop makes messages with more than `role` and text as `content`")
        histories.append(theirs[opening:-1])
    for case, history in zip(cases, histories, strict=True):
        case.history = case.history or history


def _with_affixes(text: str, cases: Sequence[Case]) -> str:
    for option, form in (("prefix", "{{{{prompt_prefix}}}}{}"), ("suffix", "{}{{{{prompt_suffix}}}}")):
        if any(case.test.options.get(option) for case in cases):
            text = form.format(text)
            for case in cases:
                case.columns[f"prompt_{option}"] = case.test.options.get(option) or ""
    return text


def _add_blanks(names: set[str], messages: list[Message], cases: Sequence[Case]) -> None:
    """Nunjucks prints a missing variable as nothing, where a missing column is an error."""
    for case in cases:
        for name in sorted(names - case.columns.keys()):
            if not name.isidentifier() or is_reserved(name):
                continue
            has_a_default = any(re.search(rf"\b{name}\s*\|\s*default", each["content"]) for each in messages)
            if not has_a_default:
                case.columns[name] = ""


def _our_messages(messages: list[Message], case: Case) -> list[Message]:
    prompt = Prompt(None, messages)
    values = as_stored(case.columns)
    try:
        opening = prompt.opening(values, to_history(case.history))
        return [*opening, {"role": "user", "content": prompt.question(values)}]
    except ValueError as error:
        raise NotCarried(f"for the test at {case.test.place}, {error}") from None


def _compare(source: Source, prompt: RawPrompt, case: Case, ours: list[Message]) -> None:
    try:
        theirs = their_messages(prompt.text, case.test)
    except NotCarried as why:
        source.note_difference(prompt.place, f"{why}. See what is sent with `llmeval check --offline`")
        return
    if theirs == ours:
        return
    there = json.dumps(theirs, ensure_ascii=False, sort_keys=True)
    here = json.dumps(ours, ensure_ascii=False, sort_keys=True)
    first = next((at for at, (one, other) in enumerate(zip(there, here, strict=False)) if one != other), 0)
    start = max(0, first - _SHOWN // 4)
    shown = slice(start, start + _SHOWN)
    how = f"with {prompt.name}, promptfoo sends …{there[shown]}… and the suite …{here[shown]}…"
    source.note_difference(case.test.place, how)
