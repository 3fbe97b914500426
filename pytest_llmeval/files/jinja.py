"""Templates that have logic."""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import count
from typing import Any, NamedTuple

from jinja2 import (
    StrictUndefined,
    Template,
    TemplateError,
    Undefined,
    meta,
    nodes,
    pass_context,
    pass_eval_context,
)
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.visitor import NodeTransformer

from pytest_llmeval.core.text import fold, keyword
from pytest_llmeval.files.cells import ABSENT, Untyped, as_text, members_of
from pytest_llmeval.files.jinja_values import (
    Lookup,
    Scalar,
    WrittenList,
    WrittenRecord,
    as_cell,
    of_column,
    plain_value,
)
from pytest_llmeval.files.meaning import YES_OR_NO

_MOST_TURNS = 1_000_000
_LARGEST_POWER = 1000
_ORDERINGS = ("lt", "lteq", "gt", "gteq")
_OF_A_LIST = ("length", "count", "first", "last", "list", "sort", "unique", "reverse")
_TURNS = "turns so far"
"""No template can spell this name."""


class Compiled(NamedTuple):
    template: Template
    names: set[str]


class _ForCells(NodeTransformer):
    """Passes through our own filters what a loop goes over, what is ordered or multiplied, and each mapping."""

    def __init__(self, columns: set[str], tree: nodes.Template) -> None:
        self._columns = columns
        gone_through: list[nodes.Node | None] = [loop.iter for loop in tree.find_all(nodes.For)]
        gone_through += [applied.node for applied in tree.find_all(nodes.Filter) if applied.name == "join"]
        self._lists = {each.name for each in gone_through if isinstance(each, nodes.Name)}

    def visit_Compare(self, comparison: nodes.Compare) -> nodes.Node:
        self.generic_visit(comparison)
        if all(operand.op in _ORDERINGS for operand in comparison.ops):
            sides: list[nodes.Compare | nodes.Operand] = [comparison, *comparison.ops]
            for side in sides:
                if isinstance(side.expr, nodes.Name | nodes.Getattr | nodes.Getitem):
                    side.expr = _filtered(side.expr, "as_cell")
        return comparison

    def visit_Mul(self, product: nodes.Mul) -> nodes.Node:
        self.generic_visit(product)
        product.left = self._as_a_factor(product.left)
        product.right = self._as_a_factor(product.right)
        return product

    def _as_a_factor(self, side: nodes.Expr) -> nodes.Expr:
        """Python would repeat a price that was saved as text."""
        is_a_column = isinstance(side, nodes.Name) and side.name in self._columns
        return _filtered(side, "as_cell") if is_a_column or isinstance(side, nodes.Getattr | nodes.Getitem) else side

    def visit_Filter(self, applied: nodes.Filter) -> nodes.Node:
        """A text that a loop takes for a list of one is that here too, and not its letters."""
        self.generic_visit(applied)
        if applied.name in _OF_A_LIST and isinstance(applied.node, nodes.Name) and applied.node.name in self._lists:
            applied.node = _filtered(applied.node, "members")
        return applied

    def visit_Output(self, output: nodes.Output) -> nodes.Node:
        """`{{ remote or "unknown" }}` fills a gap, and is no condition."""
        self.generic_visit(output)
        for position, printed in enumerate(output.nodes):
            is_a_choice = any(printed.find_all(nodes.And))  # as in `gift and "wrap" or "plain"`
            if isinstance(printed, nodes.Or) and isinstance(printed.right, nodes.Const) and not is_a_choice:
                output.nodes[position] = _filtered(printed.left, "default", printed.right, nodes.Const(1))
        return output

    def visit_For(self, loop: nodes.For) -> nodes.Node:
        self.generic_visit(loop)
        loop.iter = _filtered(loop.iter, "turns")
        return loop

    def visit_Dict(self, mapping: nodes.Dict) -> nodes.Node:
        self.generic_visit(mapping)
        return _filtered(mapping, "lookup")


def _filtered(value: nodes.Node, name: str, *arguments: nodes.Node) -> nodes.Filter:
    return nodes.Filter(value, name, list(arguments), [], None, None, lineno=value.lineno)


class _Environment(SandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "**" and abs(float(right)) > _LARGEST_POWER:
            raise ValueError(f"a power is over the limit of {_LARGEST_POWER}")
        for repeated, times in ((left, right), (right, left)):
            is_repetition = operator == "*" and type(repeated) in (str, list, tuple) and isinstance(times, int)
            if is_repetition and len(repeated) * times > _MOST_TURNS:
                raise ValueError(f"it repeats a text or a list to over the limit of {_MOST_TURNS:,}")
        return super().call_binop(context, operator, left, right)

    def getattr(self, obj: Any, attribute: str) -> Any:
        """`order.items` is the order's field, if it has one, and not a method of Python's."""
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


@lru_cache(maxsize=256)
def compiled(source: str) -> Compiled:
    environment = _environment()
    try:
        names = meta.find_undeclared_variables(environment.parse(source))  # which folds the constants of its tree
        tree = environment.parse(source)
        return Compiled(environment.from_string(_ForCells(names, tree).visit(tree)), names)
    except TemplateError as error:
        raise ValueError(f"the template is not valid Jinja ({error})") from None


def render(source: str, columns: Mapping[str, Any]) -> str:
    template, names = compiled(source)
    filled = {name: value for name, value in columns.items() if value is not ABSENT}
    in_any_case = {fold(name): name for name in (*columns, *filled)}
    used = {}
    try:
        for name in names:
            column = name if name in filled else in_any_case.get(fold(name))
            if column is not None:
                used[name] = _Lacking(name=name) if columns[column] is ABSENT else of_column(columns[column])
        return template.render(used | {_TURNS: count(1)})
    except Exception as error:
        raise ValueError(f"the template cannot be filled ({error})") from None


@cache
def _environment() -> SandboxedEnvironment:
    environment = _Environment(undefined=StrictUndefined, keep_trailing_newline=True, finalize=_printed)
    filters: dict[str, Any] = environment.filters
    tests: dict[str, Any] = environment.tests
    truncate = filters["truncate"]
    join = filters["join"]
    filters["turns"] = _turns_of_loop
    filters["default"] = filters["d"] = _default
    filters["members"] = _members
    filters["as_cell"] = as_cell
    filters["string"] = _printed
    filters["lookup"] = pass_context(lambda context, mapping: Lookup(mapping))  # or it is folded back into a dict
    filters["tojson"] = filters["dump"] = _as_json  # the second is its name in Nunjucks
    filters["truncate"] = lambda text, *more, **named: truncate(environment, _printed(text), *more, **named)
    filters["join"] = _joining(join)
    for name in ("trim", "lower", "upper", "capitalize", "title"):
        filters[name] = _keeping_the_meaning(filters[name])
    for name in ("int", "float"):
        filters[name] = _without_a_silent_zero(filters[name])
    tests["true"] = lambda value: _as_truth(value) is True
    tests["false"] = lambda value: _as_truth(value) is False
    for name in ("none", "boolean", "number", "integer", "float", "string"):
        tests[name] = _by_type(tests[name])
    return environment


def _joining(join: Callable[..., str]) -> Callable[..., str]:
    @pass_eval_context
    def join_members(context: Any, value: Any, *more: Any, **named: Any) -> str:
        return join(context, _members(value), *more, **named)

    return join_members


def _keeping_the_meaning(tidy: Callable[..., str]) -> Callable[..., str]:
    """A cell that says `FALSE` is as false in small letters."""

    def tidied(value: Any, *more: Any, **named: Any) -> str:
        text = tidy(value, *more, **named)
        if not isinstance(value, Scalar) or fold(text) != fold(str(value)):
            return text
        respelled = Scalar(text)
        respelled.cell = value.cell
        return respelled

    return tidied


def _without_a_silent_zero(convert: Callable[..., Any]) -> Callable[..., Any]:
    def converted(value: Any, default: Any = None, *more: Any, **named: Any) -> Any:
        number = convert(value, default, *more, **named)
        if number is None:
            raise ValueError(f"'{_printed(value)}' is not a number")
        return number

    return converted


def _default(value: Any, default_value: Any = "", boolean: bool = False) -> Any:
    """A cell that says `No` is a word here, as it would be in a JSON file."""
    if isinstance(value, Undefined):
        return default_value
    is_a_gap = not (value.strip() and plain_value(value)) if isinstance(value, Scalar) else not value
    return default_value if boolean and is_a_gap else value


def _by_type(test: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: test(plain_value(value))


def _as_truth(value: Any) -> Any:
    is_a_word = isinstance(value, Scalar) and isinstance(value.cell, Untyped) and keyword(value.cell) in YES_OR_NO
    return bool(value) if is_a_word else plain_value(value)


def _printed(value: Any) -> str:
    if isinstance(value, Undefined | WrittenList | WrittenRecord):
        return str(value)
    if isinstance(value, float):
        value = float(f"{value:.15g}")  # or 1.10 * 3 would print its binary rounding
    return as_text(value if isinstance(value, str) else plain_value(value))


@pass_context
def _turns_of_loop(context: Context, value: Any) -> Iterator[Any]:
    turns = context[_TURNS]
    for member in _members(value):
        if next(turns) > _MOST_TURNS:
            raise ValueError(f"its loops take over {_MOST_TURNS:,} turns")
        yield member


def _members(value: Any) -> Any:
    """A text is one member, and never its letters."""
    value = members_of(value.cell) if isinstance(value, Scalar) and value.startswith("[") else members_of(value)
    if value is None or isinstance(value, str):
        return [value] if as_text(value).strip() else []
    return value


def _as_json(value: Any, indent: int | None = None) -> str:
    """Jinja's own is made for a web page: it sorts the keys, and spells Thai and `&` as escapes."""
    return json.dumps(plain_value(value), ensure_ascii=False, indent=indent)


class _Lacking(StrictUndefined):
    """A column that other cases have. It is false and empty, and it is an error to print it."""

    __bool__ = Undefined.__bool__  # type: ignore[assignment]
    __iter__ = Undefined.__iter__  # type: ignore[assignment]
    __len__ = Undefined.__len__  # type: ignore[assignment]
    __eq__ = Undefined.__eq__  # type: ignore[assignment]
    __ne__ = Undefined.__ne__  # type: ignore[assignment]
    __hash__ = Undefined.__hash__  # type: ignore[assignment]
