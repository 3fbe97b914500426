"""A row of a CSV file, as a test."""

import re

from pytest_llmeval.model.calls import Json
from pytest_llmeval.tools.promptfoo.files import NotCarried, names_a_file
from pytest_llmeval.tools.promptfoo.javascript import trimmed

_TYPES = """
    agent-rubric answer-relevance bleu classifier contains contains-all contains-any contains-html contains-json
    contains-sql contains-xml context-faithfulness context-recall context-relevance conversation-relevance cost equals
    factuality finish-reason g-eval gleu guardrails icontains icontains-all icontains-any is-html is-json is-refusal
    is-sql is-valid-function-call is-valid-openai-function-call is-valid-openai-tools-call is-xml javascript latency
    levenshtein llm-rubric meteor model-graded-closedqa model-graded-factuality moderation perplexity perplexity-score
    pi python regex rouge-n ruby search-rubric similar skill-used starts-with tool-call-f1 trace-error-spans
    trace-span-count trace-span-duration trajectory:[a-z-]+ webhook word-count
""".split()
"""Every type that promptfoo knows in a cell. Any other text is the answer itself."""
_CELL = re.compile(rf"(?P<type>(?:not-)?(?:{'|'.join(_TYPES)}))(?:\([\d.]+\))?(?::(?P<value>.*))?", re.DOTALL)
_SHORT_TYPES = {"grade": "llm-rubric", "fn": "javascript", "eval": "javascript"}
_CODE = re.compile(r"\.([cm]?[jt]s|py)(:.*)?$")
_FIELD = re.compile(r'[\s,]*(?:"(?P<quoted>(?:[^"\\]|"")*)"\s*(?=,|$)|(?P<plain>[^",\s][^,]*))')
_OPTIONS = ("__prefix", "__suffix")


def as_test(row: dict[str, str]) -> Json:
    """A column is a variable, unless promptfoo knows its name."""
    test: Json = {"vars": {}, "assert": [], "options": {}, "metadata": {}}
    for name, cell in row.items():
        if name.startswith("__expected"):
            if trimmed(cell):
                test["assert"].append({**assertion_in_cell(cell), "metric": row.get("__metric")})
        elif not name.startswith("__"):
            test["vars"][name] = cell
        elif not cell or name == "__metric":
            continue
        elif name in _OPTIONS:
            test["options"][name.removeprefix("__")] = cell
        elif name.startswith("__metadata:"):
            test["metadata"][name.removeprefix("__metadata:").removesuffix("[]")] = cell
        else:
            test[name.removeprefix("__")] = cell
    return test


def assertion_in_cell(text: str) -> Json:
    text = trimmed(text)
    if names_a_file(text) and _CODE.search(text):
        return {"type": "python" if ".py" in text else "javascript", "value": text}
    short, colon, rest = text.partition(":")
    if colon and short in _SHORT_TYPES:
        return {"type": _SHORT_TYPES[short], "value": trimmed(rest)}
    cell = _CELL.fullmatch(text)
    if not cell:
        return {"type": "equals", "value": text}
    if cell["value"] is None:
        return {"type": cell["type"]}
    if cell["type"].endswith(("-any", "-all")):
        try:
            return {"type": cell["type"], "value": comma_separated(cell["value"])}
        except NotCarried:
            pass  # as text it is refused again, where the assertion alone is left out
    return {"type": cell["type"], "value": trimmed(cell["value"])}


def comma_separated(text: str) -> list[str]:
    """A value in double quotes may hold commas."""
    values = []
    position = 0
    while text[position:].replace(",", "").strip():
        field = _FIELD.match(text, position)
        if not field:
            raise NotCarried("its quotes cannot be read. Write the values as a list")
        values.append(trimmed(field["plain"]) if field["plain"] else field["quoted"].replace('""', '"'))
        position = field.end()
    return values
