"""What Nunjucks makes of a template, for the syntax on an allow-list. Jinja only parses it."""

import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from jinja2 import Environment, TemplateError, meta, nodes

from pytest_llmeval.tools.promptfoo.files import NotCarried
from pytest_llmeval.tools.promptfoo.javascript import is_number, is_truthy, printed, stringified, trimmed

Variables = Mapping[str, Any]

_OPENS_A_TAG = re.compile(r"\{[{%#]|#\}")
_UNCLOSED_TAG = re.compile(r"\{%[^%]*$|\{\{[^}]*$|\{#[^#]*$", re.MULTILINE)
_READ_OTHERWISE = re.compile(r"\{[{%](?:(?![%}]\}).)*(?:\b(?:True|False|None)\b|\\[^nt\"'\\])", re.DOTALL)
"""Within a tag: Python's constants, and escapes that only Jinja knows."""
_GLOBALS = ("env", "_conversation", "range", "cycler", "joiner")
_CARRIAGE_RETURN = "\U000f000d"
"""Stands in while Jinja parses, which would turn it into a line feed."""
_ORDERINGS = {"lt": operator.lt, "lteq": operator.le, "gt": operator.gt, "gteq": operator.ge}
_FILTERS: dict[str, tuple[type | tuple[type, ...], Callable[..., Any]]] = {
    "upper": (str, str.upper),
    "lower": (str, str.lower),
    "trim": (str, trimmed),
    "length": (list, len),
    "first": (list, lambda members: members[0]),
    "last": (list, lambda members: members[-1]),
    "join": (list, lambda members, between="": between.join(map(printed, members))),
    "dump": ((str, int, float, list, dict), stringified),
}
"""Each with what it is known to take."""


def is_template(text: str) -> bool:
    return bool(_OPENS_A_TAG.search(text))


def is_taken_as_text(template: str) -> bool:
    """promptfoo does not render a prompt or a variable that has a tag open at the end of a line."""
    return bool(_UNCLOSED_TAG.search(template)) and "endraw" not in template


def variables_in(template: str) -> set[str]:
    try:
        return meta.find_undeclared_variables(_parse(template))
    except TemplateError as error:
        raise NotCarried(f"the template cannot be read ({error})") from None


def render(template: str, variables: Variables) -> str:
    """Raises NotCarried for anything whose meaning there is not known."""
    if not is_template(template):
        return template
    return _run(_parse(template).body, variables).replace(_CARRIAGE_RETURN, "\r")


@lru_cache(maxsize=256)
def _parse(template: str) -> nodes.Template:
    if _READ_OTHERWISE.search(template):
        raise NotCarried("the template has a constant or an escape that Nunjucks reads in another way")
    if "\r" in template and re.search(r"\{[{%]-|-[%}]\}", template):
        raise NotCarried("the template trims space and has Windows line endings")
    try:
        return Environment(keep_trailing_newline=True).parse(template.replace("\r", _CARRIAGE_RETURN))
    except TemplateError as error:
        raise NotCarried(f"the template cannot be read ({error})") from None


def _run(body: list[nodes.Node], variables: Variables) -> str:
    return "".join(_statement(node, variables) for node in body)


def _statement(node: nodes.Node, variables: Variables) -> str:
    match node:
        case nodes.Output():
            return "".join(printed(_value(part, variables)) for part in node.nodes)
        case nodes.If():
            for branch in (node, *node.elif_):
                if is_truthy(_value(branch.test, variables)):
                    return _run(branch.body, variables)
            return _run(node.else_, variables)
        case nodes.For(target=nodes.Name(name=name), test=None, recursive=False):
            return _loop(node, name, variables)
    raise _unknown(f"`{type(node).__name__.lower()}`")


def _loop(node: nodes.For, name: str, variables: Variables) -> str:
    members = _value(node.iter, variables)
    if members in (None, "", []):
        return _run(node.else_, variables)
    if not isinstance(members, list):
        raise _unknown("a loop over what is no list")
    parts = []
    for index, member in enumerate(members):
        loop = _Loop(index=index + 1, index0=index, first=index == 0, last=index == len(members) - 1)
        parts.append(_run(node.body, {**variables, name: member, "loop": loop}))
    return "".join(parts)


class _Loop(dict[str, Any]):
    """It has further fields in Nunjucks, so a missing one is not nothing."""


def _value(node: nodes.Node, variables: Variables) -> Any:
    match node:
        case nodes.TemplateData():
            return node.data
        case nodes.Const():
            return node.value
        case nodes.Name():
            if node.name in _GLOBALS and node.name not in variables:
                raise _unknown(f"`{node.name}`")
            return variables.get(node.name)
        case nodes.Getattr():
            return _member(_value(node.node, variables), node.attr)
        case nodes.Getitem():
            return _member(_value(node.node, variables), _value(node.arg, variables))
        case nodes.Not(node=nodes.Name() | nodes.Getattr() | nodes.Getitem()):
            return not is_truthy(_value(node.node, variables))
        case nodes.And() | nodes.Or():
            left = _value(node.left, variables)
            is_settled = is_truthy(left) == isinstance(node, nodes.Or)
            return left if is_settled else _value(node.right, variables)
        case nodes.CondExpr():
            chosen = node.expr1 if is_truthy(_value(node.test, variables)) else node.expr2
            return None if chosen is None else _value(chosen, variables)
        case nodes.Compare(ops=[only]):
            return _compared(_value(node.expr, variables), only.op, _value(only.expr, variables))
        case nodes.Filter(node=nodes.Expr() as subject, kwargs=[]):
            return _filtered(node.name, subject, [_value(each, variables) for each in node.args], variables)
    raise _unknown(f"an expression of the kind `{type(node).__name__.lower()}`")


def _member(owner: Any, key: Any) -> Any:
    if owner is None:
        return None
    if isinstance(owner, dict) and isinstance(key, str) and (key in owner or not isinstance(owner, _Loop)):
        return owner.get(key)
    if isinstance(owner, list) and key == "length":
        return len(owner)
    if isinstance(owner, list) and type(key) is int:
        return owner[key] if key < len(owner) else None
    raise _unknown(f"`.{key}` on such a value")


def _compared(left: Any, comparison: str, right: Any) -> bool:
    are_numbers = is_number(left) and is_number(right)
    if comparison in _ORDERINGS and are_numbers:
        return bool(_ORDERINGS[comparison](left, right))
    are_alike = are_numbers or (type(left) is type(right) and isinstance(left, str | bool))
    if comparison in ("eq", "ne") and (are_alike or left is None or right is None):
        return bool(left == right) == (comparison == "eq")
    raise _unknown("a comparison of such values")


def _filtered(name: str, subject: nodes.Expr, arguments: list[Any], variables: Variables) -> Any:
    value = _value(subject, variables)
    if name == "default" and isinstance(subject, nodes.Name) and len(arguments) == 1:
        return value if subject.name in variables else arguments[0]
    if name not in _FILTERS or not isinstance(value, _FILTERS[name][0]):
        raise _unknown(f"the filter `{name}`")
    try:
        return _FILTERS[name][1](value, *arguments)
    except (TypeError, IndexError, AttributeError):
        raise _unknown(f"the filter `{name}`") from None


def _unknown(what: str) -> NotCarried:
    return NotCarried(f"the template has {what}, which is not known to mean the same in Jinja")
