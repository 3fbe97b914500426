"""What a statement does to the system's answer, apart from asking for it."""

import ast
from collections.abc import Callable
from copy import deepcopy

_ANSWER = "<answer>"
"""No variable can have this name."""


def handling_in(assignment: ast.AST, is_foreign: Callable[[ast.AST], bool]) -> ast.AST | None:
    """Of `said = ask(prompt)[:80] or hint`, it is `said = <answer>[:80] or hint`. None if it only takes the answer."""
    handling: ast.AST = _WithoutAsking(is_foreign).visit(deepcopy(assignment))
    if isinstance(handling, ast.Assign | ast.AnnAssign) and _is_answer(handling.value):
        return None
    return handling


class _WithoutAsking(ast.NodeTransformer):
    def __init__(self, is_foreign: Callable[[ast.AST], bool]) -> None:
        self._is_foreign = is_foreign

    def visit(self, node: ast.AST) -> ast.AST:
        asks = self._is_foreign(node) and not _reworks_a_value(node)
        if asks or _only_unpacks(self.generic_visit(node)):
            return ast.Name(_ANSWER, ast.Load())
        return node


def _reworks_a_value(call: ast.AST) -> bool:
    """Such as `ask().replace(a, b)`, or `ask().get(key, fallback)`."""
    match call:
        case ast.Call(ast.Attribute(ast.Call(), "get"), [_, _]):
            return True
        case ast.Call(ast.Attribute(_, method)):
            return hasattr(str, method)
    return False


def _only_unpacks(node: ast.AST) -> bool:
    """These follow the shape in which the system answers, and add nothing to what it said."""
    match node:
        case ast.Await(value) | ast.Subscript(value, ast.Constant() | ast.UnaryOp()):
            return _is_answer(value)
        case ast.Attribute(value, name):
            return _is_answer(value) and not (hasattr(str, name) or name == "get")
        case ast.Call(ast.Attribute(value, "strip"), []) if _is_answer(value):
            return True
        case ast.Call(ast.Name("str") | ast.Attribute(_, "loads" | "safe_load"), [value]):
            return _is_answer(value)
    return False


def _is_answer(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Name) and node.id == _ANSWER
