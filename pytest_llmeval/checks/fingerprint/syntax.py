"""What a user's Python source says, apart from its comments and layout, and which names it reads and changes."""

import ast
import dis
import linecache
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from types import CodeType
from typing import NamedTuple

from pytest_llmeval.core.text import digest

Dotted = tuple[str, ...]
"""`limits.MAX` as `("limits", "MAX")`."""
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_NO_BEARING = ("ctx", "kind", "type_comment", "returns")
_CHANGING_METHODS = {
    *("append", "appendleft", "extend", "insert", "add", "update", "setdefault", "put"),
    *("pop", "popleft", "popitem", "remove", "discard", "clear", "write"),
}


class Import(NamedTuple):
    module: str
    """With its leading dots."""
    bound_to: Dotted
    """How the code spells that module or, with a `member`, that member."""
    member: str | None = None


class Passage:
    """A function, or a statement at the top of a module."""

    def __init__(self, node: ast.AST) -> None:
        self.node = node

    @cached_property
    def text(self) -> str:
        """A hash, which unlike one of bytecode or of `ast.dump` is the same under each version of Python."""
        if isinstance(self.node, _Definition):
            return digest(_plain(self.node, without="name"))
        return digest(_plain(self.node))

    @cached_property
    def reads(self) -> set[Dotted]:
        return set(_dotted_names(self.node))

    @cached_property
    def attributes(self) -> set[str]:
        return {node.attr for node in ast.walk(self.node) if isinstance(node, ast.Attribute)}

    @cached_property
    def imports(self) -> list[Import]:
        imports = []
        for node in ast.walk(self.node):
            if isinstance(node, ast.Import):
                imports += [Import(alias.name, tuple((alias.asname or alias.name).split("."))) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                module = "." * node.level + (node.module or "")
                imports += [Import(module, (alias.asname or alias.name,), alias.name) for alias in node.names]
        return imports

    @cached_property
    def changes(self) -> set[Dotted]:
        """What it assigns to, or adds to."""
        return set(_changed(self.node))

    @cached_property
    def global_names(self) -> set[str]:
        """Those that a statement looks up in its module."""
        assert isinstance(self.node, ast.stmt)
        code = compile(ast.Module([self.node], []), "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        return globals_read_by(code)

    def reads_a_set(self, namespace: Mapping[str, object]) -> bool:
        """Where what it makes may follow that set's order."""
        if "sorted" in self.global_names:
            return False
        for name in self.global_names:
            if name in ("set", "frozenset") or isinstance(namespace.get(name), set | frozenset):
                return True
        return False


class Source:
    """Of a file, or of a notebook's cell."""

    def __init__(self, tree: ast.Module) -> None:
        self.tree = tree
        self._definitions: dict[int, list[Passage]] = {}
        for node in ast.walk(tree):
            if isinstance(node, _Definition):
                self._definitions.setdefault(_first_line(node), []).append(Passage(node))
        self._statements = [Passage(statement) for statement in tree.body]

    def function(self, code: CodeType) -> Passage | None:
        found = [each for each in self._definitions.get(code.co_firstlineno, ()) if _is_source_of(code, each.node)]
        return found[-1] if found else None  # of lambdas within lambdas, the innermost

    def defining(self, name: str) -> list[Passage]:
        """The statements that give a class or a variable of the module its value."""
        return [statement for statement in self._statements if _defines(statement, name)]


def source_of(file: str) -> Source:
    """Empty where there is none to be had, as for what `exec` ran."""
    linecache.checkcache(file)
    return _parsed("".join(linecache.getlines(file)))


@lru_cache(maxsize=128)
def _parsed(text: str) -> Source:
    try:
        return Source(ast.parse(text))
    except (SyntaxError, ValueError):  # a notebook's magic, or a file that is being edited
        return Source(ast.Module([], []))


@lru_cache(maxsize=1024)
def globals_read_by(code: CodeType) -> set[str]:
    names = {step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names |= globals_read_by(constant)
    return names


def _first_line(node: _Definition) -> int:
    if isinstance(node, ast.Lambda) or not node.decorator_list:
        return node.lineno
    return node.decorator_list[0].lineno


def _is_source_of(code: CodeType, node: ast.AST) -> bool:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return node.name == code.co_name
    if not isinstance(node, ast.Lambda) or code.co_name != "<lambda>":
        return False
    # One line may hold several.
    start = (node.lineno, node.col_offset)
    end = (node.end_lineno or 0, node.end_col_offset or 0)
    for line, end_line, column, end_column in code.co_positions():
        if line and end_line and end_column and not start <= (line, column or 0) <= (end_line, end_column) <= end:
            return False
    return True


def _defines(statement: Passage, name: str) -> bool:
    node = statement.node
    if isinstance(node, ast.ClassDef):
        return node.name == name
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        called = _dotted(node.value.func)
        return len(called) > 1 and called[0] == name
    is_script = isinstance(node, ast.If) and ("__name__",) in statement.reads
    if isinstance(node, _Definition) or is_script:
        return False
    return any(changed[0] == name for changed in statement.changes)


def _plain(node: object, without: str = "") -> object:
    if isinstance(node, list):
        return [_plain(member) for member in node if not _is_docstring(member)]
    if isinstance(node, ast.arg):
        return node.arg
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if not isinstance(node, ast.AST):
        return node
    # Each version of Python adds fields, which are empty for code that an earlier one could run.
    fields = {name: _plain(value) for name, value in ast.iter_fields(node) if name not in (*_NO_BEARING, without)}
    return [type(node).__name__, {name: value for name, value in fields.items() if value}]


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _dotted(node: ast.AST) -> Dotted:
    """Empty for any other expression."""
    if isinstance(node, ast.Name):
        return (node.id,)
    if isinstance(node, ast.Attribute):
        owner = _dotted(node.value)
        return (*owner, node.attr) if owner else ()
    return ()


def _dotted_names(node: ast.AST) -> Iterator[Dotted]:
    if dotted := _dotted(node):
        yield dotted
        return
    for child in ast.iter_child_nodes(node):
        yield from _dotted_names(child)


def _changed(root: ast.AST) -> Iterator[Dotted]:
    for node in ast.walk(root):
        if isinstance(node, ast.Name | ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            target: ast.AST = node
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            if node.func.attr not in _CHANGING_METHODS:
                continue
            target = node.func.value
        else:
            continue
        while isinstance(target, ast.Subscript):
            target = target.value
        if dotted := _dotted(target):
            yield dotted
