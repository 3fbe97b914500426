"""The values that a test's variables have by the time promptfoo fills a template."""

import itertools
import math
import re
from collections.abc import Iterator
from typing import Any

from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json
from pytest_llmeval.tools.promptfoo import nunjucks
from pytest_llmeval.tools.promptfoo.files import YAML, NotCarried, files_of, load, names_a_file, one_file, text_in
from pytest_llmeval.tools.promptfoo.javascript import as_json, printed, stringified, trimmed

_MOST_VARIANTS = 10_000
_MOST_PASSES = 5
_LONGEST = 5_000_000
_REFERENCE = re.compile(r"\{\{\s*(\w+)\s*\}\}", re.ASCII)
_REPLACEMENT_PATTERN = re.compile(r"\$[$&`']")
_MEDIA = re.compile(
    r"\.(pdf|png|jpe?g|gif|bmp|webp|svg|tiff?|ico|avif|hei[cf]|mp[34]|wav|ogg|aac|m4[av]|flac|wma|aiff|opus|webm|mov|avi|wmv|mkv)",
    re.IGNORECASE,
)


def variants(variables: Json, root: Place, expands: bool) -> Iterator[Json]:
    """A list of texts makes a test of each, and so does a glob. `root` is the configuration's place."""
    choices = [_choices(value, root) if expands else [value] for value in variables.values()]
    if math.prod(map(len, choices)) > _MOST_VARIANTS:
        raise NotCarried(f"its lists make over {_MOST_VARIANTS:,} tests")
    for values in itertools.product(*choices):
        loaded = [_loaded(value, root) for value in values]
        yield with_references_filled(dict(zip(variables, loaded, strict=True)))


def _choices(value: Any, root: Place) -> list[Any]:
    if names_a_file(value):
        return [f"file://{path.resolve()}" for path in files_of(value, root)]
    if isinstance(value, list) and value and isinstance(value[0], str):
        return value
    return [value]


def _loaded(value: Any, root: Place) -> Any:
    if not isinstance(value, str):
        return as_json(value)
    if value.startswith("package:"):
        raise NotCarried("code and remote files are not read")
    if not names_a_file(value):
        return value.removesuffix("\n")
    path = one_file(value, root)
    if _MEDIA.fullmatch(path.suffix):
        raise NotCarried("only text can be sent")
    if path.suffix in YAML:
        return stringified(load(path).value)
    return trimmed(text_in(path))


def with_references_filled(variables: Json) -> Json:
    """As promptfoo does it: in each of a few passes, the first `{{name}}` of each text."""
    filled = dict(variables)
    for _ in range(_MOST_PASSES):
        for name, value in filled.items():
            reference = _REFERENCE.search(value) if isinstance(value, str) else None
            if not reference or reference[1] not in filled:
                continue
            other = filled[reference[1]]
            text = "null" if other is None else printed(other)
            if _REPLACEMENT_PATTERN.search(text) or len(text) > _LONGEST:
                raise NotCarried(f"`{name}` names `{reference[1]}`, which JavaScript would not insert as it stands")
            filled[name] = value.replace(reference[0], text, 1)
    return filled


def rendered(variables: Json) -> Json:
    """For a prompt that is not JSON, each text is a template too, unless it names a variable that is not there."""
    values = dict(variables)
    for name, value in variables.items():
        if not isinstance(value, str) or not nunjucks.is_template(value) or nunjucks.is_taken_as_text(value):
            continue
        missing = nunjucks.variables_in(value) - {"env", *variables}
        if not missing:
            values[name] = nunjucks.render(value, variables)
        elif missing - set(_REFERENCE.findall(value)):
            raise NotCarried(f"`{name}` is a template that names a variable which is not there")
    return values
