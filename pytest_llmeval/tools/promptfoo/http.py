"""promptfoo's HTTP provider, as ours."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pytest_llmeval.files.template import placeholders_in
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json
from pytest_llmeval.tools.promptfoo import nunjucks
from pytest_llmeval.tools.promptfoo.cases import Case
from pytest_llmeval.tools.promptfoo.columns import Renaming
from pytest_llmeval.tools.promptfoo.credentials import without_secrets
from pytest_llmeval.tools.promptfoo.files import NotCarried, names_a_file
from pytest_llmeval.tools.promptfoo.javascript import parsed_json
from pytest_llmeval.tools.promptfoo.messages import their_messages
from pytest_llmeval.tools.promptfoo.prompts import RawPrompt
from pytest_llmeval.tools.promptfoo.source import Source

_KEYS = ("url", "method", "headers", "transformResponse", "responseParser")
_PLACEHOLDER = re.compile(r"\{\{\s*([A-Za-z_]\w*)\s*\}\}")
_PATH = re.compile(r"json((?:\??\.(?!length\b)[A-Za-z_]\w*|\[\d+\])+)")


def http_spec(source: Source, address: str, config: Json, place: Place, renaming: Renaming) -> Json:
    """`place` is that of `config`."""
    method = config.get("method", "GET").upper()
    if method not in ("GET", "POST", "PUT") or "request" in config:
        raise NotCarried("only GET, POST and PUT are sent, and no raw `request`")
    content_key = "queryParams" if method == "GET" else "body"
    source.leave_out_unknown_keys(config, (*_KEYS, content_key), place)

    url = without_secrets(source, config.get("url") or address, place / "url", "url")
    headers = without_secrets(source, config.get("headers") or {}, place / "headers")
    if any(nunjucks.is_template(str(text)) for text in (url, *headers.values())):
        raise NotCarried("its address or a header is a template. Move the variables to `body` or `queryParams`")
    if method == "GET" and "?" in url:
        raise NotCarried("its address has a query. Move that to `queryParams`")
    for name, value in headers.items():
        if name.lower() == "content-type" and "application/json" not in value:
            raise NotCarried("only JSON is sent")

    content = without_secrets(source, _structured(config.get(content_key)), place / content_key)
    body = _with_our_placeholders(content, renaming)
    if "question" not in placeholders_in(str(body)):
        raise NotCarried("it never sends `{{prompt}}`")
    spec = {"provider": "http", "url": url, "method": method, "headers": headers, "body": body}
    if not headers:
        del spec["headers"]
    return spec | _answer(source, config, place)


def _structured(content: Any) -> Any:
    if isinstance(content, str):
        with suppress(ValueError):
            content = parsed_json(content)
    if not isinstance(content, dict | list):
        raise NotCarried("what it sends is not JSON with `{{prompt}}` inside its texts")
    return content


def _with_our_placeholders(value: Any, renaming: Renaming) -> Any:
    if isinstance(value, dict):
        return {key: _with_our_placeholders(member, renaming) for key, member in value.items()}
    if isinstance(value, list):
        return [_with_our_placeholders(member, renaming) for member in value]
    if not isinstance(value, str):
        return value
    bare = _PLACEHOLDER.sub("", value)
    if nunjucks.is_template(bare) or names_a_file(value) or (_may_be_json(bare) and not bare.startswith("${")):
        raise NotCarried("its body has more than `{{name}}`: a filter, a tag, a file, or JSON within a text")

    def ours(placeholder: re.Match[str]) -> str:
        if placeholder[1] == "prompt":
            return "{{question}}"
        column = renaming.column(placeholder[1])
        # A case holds its context as a list of passages.
        return "{{context}}" if column == "context" else "{{case." + column + "}}"

    return _PLACEHOLDER.sub(ours, value)


def _answer(source: Source, config: Json, place: Place) -> Json:
    key = "transformResponse" if "transformResponse" in config else "responseParser"
    path = _PATH.fullmatch(config.get(key, "").strip())
    if path:
        return {"answer": re.sub(r"\W+", ".", path[1]).strip(".")}
    how = "the answer is read at `answer`, since `transformResponse` is no plain path. Set `answer` in llmeval.yaml"
    source.note_difference(place / key, how)
    return {}


def _may_be_json(text: str) -> bool:
    return text.lstrip().startswith(("{", "["))


def compare_requests(source: Source, spec: Json, prompts: Sequence[RawPrompt], cases: Sequence[Case]) -> None:
    """The bodies are the same if all that fills them is plain text. promptfoo unpacks JSON, and prints the rest."""
    columns = [name.removeprefix("case.") for name in placeholders_in(str(spec["body"])) if name != "question"]
    for case in cases:
        for column in columns:
            value = case.columns.get(column)
            if not isinstance(value, str) or _may_be_json(value) or case.test.variables != case.test.rendered_variables:
                source.note_difference(case.test.place, f"`{column}` is no plain text, and is sent in another form")
        for prompt in prompts:
            with suppress(NotCarried):  # then the prompt is listed already
                if not _is_plain(prompt, case):
                    how = f"{prompt.name} is a chat or JSON, which reaches an HTTP service in another form"
                    source.note_difference(prompt.place, how)


def _is_plain(prompt: RawPrompt, case: Case) -> bool:
    if _may_be_json(_PLACEHOLDER.sub("x", prompt.text).replace("{%", "").replace("{{", "")):
        return False
    match their_messages(prompt.text, case.test):
        case [{"role": "user", "content": str(text)}]:
            return not _may_be_json(text) and not prompt.text.lstrip().startswith("- role:")
    return False
