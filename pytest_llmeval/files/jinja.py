"""Templates that have logic. A value acts by its type there, and is still printed as it was written."""

import json
import operator
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

from jinja2 import (
    StrictUndefined,
    Template,
    TemplateError,
    TemplateRuntimeError,
    Undefined,
    meta,
    nodes,
    pass_eval_context,
)
from jinja2.sandbox import SandboxedEnvironment

from pytest_llmeval.core.text import fold, keyword
from pytest_llmeval.files.cells import (
    ABSENT,
    NULL,
    YES_OR_NO,
    Broken,
    Joined,
    Unquoted,
    Untyped,
    as_text,
    meant,
    number_in,
    unpacked,
)


class Compiled(NamedTuple):
    template: Template
    names: set[str]


@lru_cache(maxsize=256)
def compiled(source: str) -> Compiled:
    environment = _environment()
    try:
        tree = environment.parse(source)
        names = meta.find_undeclared_variables(tree)
        for loop in tree.find_all(nodes.For):
            loop.iter = nodes.Filter(loop.iter, "members", [], [], None, None, lineno=loop.lineno)
        return Compiled(environment.from_string(tree), names)
    except TemplateError as error:
        raise ValueError(f"the template is not valid Jinja ({error})") from None


def render(source: str, columns: Mapping[str, Any]) -> str:
    template, names = compiled(source)
    in_any_case = {fold(name): name for name in columns}
    used = {}
    try:
        for name in names:
            column = name if name in columns else in_any_case.get(fold(name))
            if column is not None:
                used[name] = _Lacking(name=name) if columns[column] is ABSENT else _of_column(columns[column])
        return template.render(used)
    except Exception as error:
        raise ValueError(f"the template cannot be filled ({error})") from None


@cache
def _environment() -> SandboxedEnvironment:
    environment = SandboxedEnvironment(undefined=StrictUndefined, keep_trailing_newline=True, finalize=_printed)
    environment.policies["json.dumps_function"] = _as_json
    filters: dict[str, Any] = environment.filters
    tests: dict[str, Any] = environment.tests
    truncate = filters["truncate"]
    join = filters["join"]
    filters["members"] = _members
    filters["dump"] = lambda value: _as_json(value, ensure_ascii=False)  # as Nunjucks has it
    filters["truncate"] = lambda text, *more, **named: truncate(environment, _printed(text), *more, **named)
    filters["join"] = _joining(join)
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


def _by_type(test: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: test(_plain(value))


def _as_truth(value: Any) -> Any:
    is_a_word = isinstance(value, _Scalar) and isinstance(value.cell, Untyped) and keyword(value.cell) in YES_OR_NO
    return bool(value) if is_a_word else _plain(value)


def _printed(value: Any) -> str:
    if isinstance(value, Undefined | _List | _Record):
        return str(value)
    return as_text(value if isinstance(value, str) else _plain(value))


def _members(value: Any) -> Any:
    """A text is one member, and never its letters."""
    if value is None or isinstance(value, str):
        return [value] if as_text(value).strip() else []
    return value


def _as_json(value: Any, **options: Any) -> str:
    return json.dumps(_plain(value), **options)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(member) for member in value]
    return meant(value.cell) if isinstance(value, _Scalar) else value


def _of_column(value: Any) -> Any:
    """A list or a record that was saved into a cell can be looked into."""
    if isinstance(value, Broken):
        raise ValueError(value)
    content = value.members if isinstance(value, Joined) else unpacked(value)
    if isinstance(content, Untyped) and content.startswith("["):
        content = unpacked(content, even_one_number=True)
    if not isinstance(content, list | dict):
        return _acting_by_type(value)
    nested = _List(_acting_by_type(content)) if isinstance(content, list) else _Record(_acting_by_type(content))
    nested._written = as_text(value)  # noqa: SLF001 (a template must not take it for a key)
    return nested


def _acting_by_type(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _acting_by_type(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_acting_by_type(member) for member in value]
    if value is None or isinstance(value, bool):  # a filter would spell these as Python does
        value = NULL if value is None else Unquoted(as_text(value))
    if isinstance(value, Unquoted | Untyped):
        scalar = _Scalar(value)
        scalar.cell = value
        return scalar
    return value


class _List(list[Any]):
    _written: str

    def __str__(self) -> str:
        return self._written


class _Record(dict[str, Any]):
    _written: str

    def __str__(self) -> str:
        return self._written


class _Lacking(StrictUndefined):
    """A column that other cases have. It is false and empty, and it is an error to print it."""

    __bool__ = Undefined.__bool__  # type: ignore[assignment]
    __iter__ = Undefined.__iter__  # type: ignore[assignment]
    __len__ = Undefined.__len__  # type: ignore[assignment]
    __eq__ = Undefined.__eq__  # type: ignore[assignment]
    __ne__ = Undefined.__ne__  # type: ignore[assignment]
    __hash__ = Undefined.__hash__  # type: ignore[assignment]


class _Scalar(str):
    """Text beside other text, and a number or a truth value beside one of those."""

    cell: Unquoted | Untyped

    def __bool__(self) -> bool:
        return bool(meant(self.cell, as_condition=True))

    def lower(self) -> str:
        """Jinja orders texts by this, and a number has to stay one."""
        return self if number_in(self.cell) is not None else super().lower()

    def __format__(self, layout: str) -> str:
        is_of_a_number = layout.endswith((*"defg%,", "_"))
        return format(self.as_number() if is_of_a_number else str(self), layout)

    def __index__(self) -> int:
        return operator.index(self.as_number())  # type: ignore[arg-type]

    def __float__(self) -> float:
        return float(self.as_number())

    def __round__(self, digits: int | None = None) -> float:
        return round(self.as_number(), digits)

    def __abs__(self) -> float:
        return abs(self.as_number())

    def __neg__(self) -> float:
        return -self.as_number()

    def as_number(self) -> float:
        try:
            if isinstance(truth := meant(self.cell), bool):
                return int(truth)
            value = number_in(self.cell)
        except ValueError as doubt:  # which the filters `int` and `float` would turn into 0
            raise TemplateRuntimeError(str(doubt)) from None
        if value is None:
            raise ValueError(f"'{self}' is not a number")
        return int(value) if value == int(value) else value

    def beside(self, other: Any) -> Any:
        if self.cell is NULL or other is None:
            return meant(self.cell)
        if isinstance(_plain(other), bool):
            return meant(self.cell, as_condition=True)
        is_number = isinstance(other, int | float) or (isinstance(other, _Scalar) and number_in(other.cell) is not None)
        return self.as_number() if is_number and number_in(self.cell) is not None else str(self)

    __hash__ = str.__hash__


def _give_operator(name: str, is_reflected: bool = False) -> None:
    apply = getattr(operator, name)

    def method(self: _Scalar, other: Any) -> Any:
        if is_reflected and name == "mod" and isinstance(other, str):
            return NotImplemented  # it fills in a format, as in '%.2f' % price
        ours = self.beside(other)
        theirs = other.beside(self) if isinstance(other, _Scalar) else other
        return apply(theirs, ours) if is_reflected else apply(ours, theirs)

    setattr(_Scalar, f"__r{name}__" if is_reflected else f"__{name}__", method)


for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    _give_operator(_name)
for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow"):
    _give_operator(_name)
    _give_operator(_name, is_reflected=True)
