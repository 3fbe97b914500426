"""Which code of a test decides whether an assertion is made, and what it expects."""

import ast
import builtins
import re
from collections.abc import Collection, Iterator, Sequence, Set
from itertools import chain
from types import ModuleType

from pytest_llmeval.checks.fingerprint.handling import handling_in
from pytest_llmeval.checks.fingerprint.syntax import Passage
from pytest_llmeval.checks.fingerprint.values import Namespace

_CASE = "case"
_PLAIN_DATA = (str, int, float, list, tuple, set, frozenset, dict)
_READING_MODULES = {
    "re",
    "json",
    "csv",
    "_csv",
    "yaml",
    "math",
    "pathlib",
    "difflib",
    "decimal",
    "_pytest",
    "jsonschema",
}
_WAYS_TO_A_FILE = {"read_text", "read_bytes", "with_name", "joinpath"}
Place = tuple[int, int, int | None, int | None]
"""Of a call in its file. A copy of the call has it too."""


def place_of(call: ast.Call) -> Place:
    return call.lineno, call.col_offset, call.end_lineno, call.end_col_offset


class Body:
    def __init__(self, node: ast.AST, module: Namespace, graders: Collection[Place] = ()) -> None:
        """`graders` are the calls of the project's code that are known not to be the system."""
        self.node = node
        self._graders = graders
        self._module = module
        self._parents: dict[ast.AST, ast.AST] = {}
        self._assignments: list[ast.AST] = []
        self._exits: list[ast.AST] = []
        self._own_names = {_CASE}
        for parent in ast.walk(node):
            self._parents |= dict.fromkeys(ast.iter_child_nodes(parent), parent)
            if isinstance(parent, ast.Assign | ast.AnnAssign | ast.AugAssign):
                self._assignments.append(parent)
                self._own_names |= names_in(parent, ast.Store)
            elif _filled_by(parent):
                self._assignments.append(parent)
            elif isinstance(parent, ast.Return | ast.Continue | ast.Break):
                self._exits.append(parent)

    @property
    def is_plain(self) -> bool:
        """It calls nothing that could be the system."""
        return not any(map(self.may_ask_the_system, getattr(self.node, "body", ())))

    def owns(self, value: ast.AST) -> bool:
        return names_in(value, ast.Load) <= self._own_names

    def foreign_calls(self) -> list[ast.Call]:
        return [node for node in ast.walk(self.node) if isinstance(node, ast.Call) and self._is_a_foreign_call(node)]

    def names_of_answers(self, given: Collection[str], apart_from: Set[str] = frozenset()) -> set[str]:
        """The variables that may hold what the system said, or something made of it."""
        names = set(given) - apart_from
        for assignment in sorted(self._assignments, key=_line):
            if self.may_ask_the_system(assignment) or names_in(assignment, ast.Load) & names:
                names |= _names_changed_by(assignment) - apart_from
        return names

    @property
    def asks_until_satisfied(self) -> bool:
        """Some loop asks the system, and ends on what it says."""
        for loop in ast.walk(self.node):
            if not isinstance(loop, ast.For | ast.While):
                continue
            within = set(ast.walk(loop))
            said: set[str] = set()
            for assignment in filter(self.may_ask_the_system, within.intersection(self._assignments)):
                said |= _names_changed_by(assignment)
            conditions: list[ast.AST] = [loop.test] if isinstance(loop, ast.While) else []
            for statement in within.intersection(self._exits):
                if not isinstance(statement, ast.Continue):
                    conditions += [each for each in self._conditions_of(statement) if each in within]
            if any(names_in(each, ast.Load) & said for each in conditions if isinstance(each, ast.expr)):
                return True
        return False

    def deciding(self, claim: ast.AST) -> list[ast.AST]:
        """The claim, the conditions under which it is reached, and the plain values that any of those use."""
        parts = [claim, *self._conditions_of(claim)]
        for statement in self._exits:
            if _line(statement) < _line(claim) and self._function_of(statement) is self._function_of(claim):
                parts += [ast.Return(), *self._conditions_of(statement)]
        return self.made_of(*parts)

    def made_of(self, *code: ast.AST) -> list[ast.AST]:
        """That code, and the assignments that it depends on, less the system's part in those."""
        parts = list(code)
        left = list(self._assignments)
        for part in parts:  # which grows, until it has all that it depends on
            read = names_in(part, ast.Load)
            for assignment in [each for each in left if read & _names_changed_by(each)]:
                left.remove(assignment)
                if own_part := self._less_the_system(assignment):
                    parts += [own_part, *self._conditions_of(assignment)]
        return parts

    def _less_the_system(self, assignment: ast.AST) -> ast.AST | None:
        if not self.may_ask_the_system(assignment):
            return assignment
        return handling_in(assignment, self._is_a_foreign_call)

    def plain_assignments_to(self, names: set[str]) -> list[ast.AST]:
        """As variables, or as attributes of anything."""
        found: list[ast.AST] = []
        for assignment in self._assignments:
            assigned = {dotted[-1] for dotted in Passage(assignment).changes}
            if assigned & names and not self.may_ask_the_system(assignment):
                found.append(assignment)
        return found

    def constants_in(self, parts: Sequence[ast.AST]) -> list[object]:
        """The module's, such as a limit. One that is passed to the system, such as a prompt, is the system's."""
        values: list[object] = []
        for part in parts:
            for node in self._outside_the_system(part):
                value = self._value_of(node)
                if isinstance(value, _PLAIN_DATA):
                    values.append(sorted(map(repr, value)) if isinstance(value, set | frozenset) else repr(value))
                elif isinstance(value, re.Pattern):
                    values.append([value.pattern, value.flags])
        return values

    def variables_in(self, parts: Sequence[ast.AST]) -> set[str]:
        """Likewise, less those that are only passed to the system. The first part is a claim, and never the system."""
        outermost = [*ast.iter_child_nodes(parts[0]), *parts]
        nodes = chain.from_iterable(map(self._outside_the_system, outermost))
        return {node.id for node in nodes if isinstance(node, ast.Name)}

    def _value_of(self, node: ast.AST) -> object:
        """Of `LIMIT`, `limits.WORDS` or `Limits.WORDS`. An object's attributes may change as the tests run."""
        if isinstance(node, ast.Name):
            return None if node.id == "__file__" else self._module.get(node.id)  # that differs by checkout
        if isinstance(node, ast.Attribute) and isinstance(owner := self._value_of(node.value), ModuleType | type):
            return vars(owner).get(node.attr)
        return None

    def _outside_the_system(self, node: ast.AST) -> Iterator[ast.AST]:
        yield node
        is_an_assertion = isinstance(node, ast.Call) and ".assert" in ast.unparse(node.func)
        if is_an_assertion or not self._is_a_foreign_call(node):
            for child in ast.iter_child_nodes(node):
                yield from self._outside_the_system(child)

    def _conditions_of(self, node: ast.AST) -> Iterator[ast.AST]:
        while parent := self._parents.get(node):
            if isinstance(parent, ast.If | ast.While) and node is not parent.test:
                yield parent.test if node in parent.body else ast.UnaryOp(ast.Not(), parent.test)
            elif isinstance(parent, ast.For) and not self.may_ask_the_system(parent.iter):
                yield parent.iter
            elif isinstance(parent, ast.Try) and node in parent.body:
                yield from parent.handlers
            elif isinstance(parent, ast.With):
                yield from (item for item in parent.items if _may_swallow_a_failure(item))
            node = parent

    def _function_of(self, node: ast.AST) -> ast.AST:
        while not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node in self._parents:
            node = self._parents[node]
        return node

    def may_ask_the_system(self, code: ast.AST) -> bool:
        return any(map(self._is_a_foreign_call, ast.walk(code)))

    def _only_reads(self, function: ast.expr) -> bool:
        if ast.unparse(function) in ("os.getenv", "os.environ.get", "getenv", "environ.get"):
            return True
        if isinstance(function, ast.Attribute) and (
            function.attr in _WAYS_TO_A_FILE or isinstance(self._value_of(function.value), re.Pattern)
        ):
            return True
        module = getattr(self._value_of(function), "__module__", None) or ""
        return module.partition(".")[0] in _READING_MODULES

    def _is_a_foreign_call(self, node: ast.AST) -> bool:
        """Of anything but Python's own ways to read text and files, or a method of the case or of a plain value."""
        if not isinstance(node, ast.Call) or self._only_reads(node.func) or place_of(node) in self._graders:
            return False
        if isinstance(node.func, ast.Name):
            return not hasattr(builtins, node.func.id)
        if not isinstance(node.func, ast.Attribute):
            return True
        if hasattr(str, node.func.attr) and node.func.attr != "format" and isinstance(node.func.value, ast.Name):
            return False  # such as `reply.lower()`, of a fixture's value
        is_of_plain_data = any(hasattr(kind, node.func.attr) for kind in _PLAIN_DATA)
        return not (is_of_plain_data and self.owns(node.func))


def columns_in(parts: Sequence[ast.AST], case: str = _CASE) -> frozenset[str] | None:
    """None if they do more with the case than to look up names that are written out."""
    uses = 0
    columns = []
    for part in parts:
        for node in ast.walk(part):
            uses += isinstance(node, ast.Name) and node.id == case
            match node:
                case ast.Subscript(ast.Name(name), ast.Constant(str(column))) if name == case:
                    columns.append(column)
                case ast.Call(ast.Attribute(ast.Name(name), "get"), [ast.Constant(str(column)), *_]) if name == case:
                    columns.append(column)
                case ast.Attribute(ast.Name(name), column) if name == case and not hasattr(dict, column):
                    columns.append(column)
    return frozenset(columns) if len(columns) == uses else None


def names_in(code: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {node.id for node in ast.walk(code) if isinstance(node, ast.Name) and isinstance(node.ctx, use)}


def _filled_by(statement: ast.AST) -> str | None:
    """`problems`, of `problems.append(word)`."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "add" | "update"))):
            return name
    return None


def _names_changed_by(assignment: ast.AST) -> set[str]:
    """`out["label"] = 1` changes `out`."""
    if filled := _filled_by(assignment):
        return {filled}
    names = names_in(assignment, ast.Store)
    for node in ast.walk(assignment):
        if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
            names |= names_in(node.value, ast.Load)
    return names


def _may_swallow_a_failure(item: ast.withitem) -> bool:
    return any(word in ast.unparse(item) for word in ("suppress", "raises"))


def _line(node: ast.AST) -> int:
    return getattr(node, "lineno", 0)
