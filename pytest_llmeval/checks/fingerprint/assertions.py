"""The exam that a user's own test sets. The rest of its code is the system's, and may change freely."""

import ast
from copy import deepcopy
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType

from pytest_llmeval.checks.fingerprint.syntax import Passage, source_of
from pytest_llmeval.checks.fingerprint.values import is_of_project, package_of

_FIXTURE = "llmeval"


@lru_cache(maxsize=256)
def assertions_in(test: FunctionType) -> list[str] | None:
    """A short hash of each `assert` and each asserting call of the fixture, in helpers too. None without source."""
    if source_of(test.__code__.co_filename).function(test.__code__) is None:
        return None
    return sorted(_assertions_of(test, seen=set()))


def _assertions_of(function: FunctionType, seen: set[FunctionType]) -> set[str]:
    code = function.__code__
    source = source_of(code.co_filename).function(code)
    if source is None or function in seen:
        return set()
    seen.add(function)
    hashes = set()
    for node in ast.walk(source.node):
        if isinstance(node, ast.Assert):
            hashes.add(_hash_of(node.test, code))
            if predicate := _predicate_in(node.test, function):
                hashes.add(_text_of(predicate))
        elif isinstance(node, ast.Call) and ast.unparse(node.func).startswith(f"{_FIXTURE}.assert_"):
            hashes.add(_hash_of(node, code))
        # What is called for no result is there to check. The system is called for its answer.
        elif isinstance(node, ast.Expr) and (helper := _called_by(node.value, function)):
            hashes |= _assertions_of(helper, seen)
    return hashes


def _text_of(function: FunctionType) -> str:
    source = source_of(function.__code__.co_filename).function(function.__code__)
    return source.text[:6] if source else ""


def _predicate_in(claim: ast.expr, test: FunctionType) -> FunctionType | None:
    """The function of `assert is_polite(reply)`. One from another file may be the system itself."""
    if isinstance(claim, ast.UnaryOp):
        claim = claim.operand
    called = _called_by(claim, test)
    return called if called and called.__globals__ is test.__globals__ else None


def _called_by(call: ast.expr, caller: FunctionType) -> FunctionType | None:
    """Only a function of the project's."""
    if isinstance(call, ast.Await):
        call = call.value
    if not isinstance(call, ast.Call):
        return None
    first, *attributes = ast.unparse(call.func).split(".")
    called = caller.__globals__.get(first)
    for attribute in attributes:
        called = vars(called).get(attribute) if isinstance(called, ModuleType) else None
    if isinstance(called, FunctionType) and is_of_project(called.__globals__, package_of(caller)):
        return called
    return None


def _hash_of(assertion: ast.AST, code: CodeType) -> str:
    """Whatever the test calls its own variables."""
    anonymous = deepcopy(assertion)
    for node in ast.walk(anonymous):
        if isinstance(node, ast.Name) and node.id in (*code.co_varnames, *code.co_cellvars):
            node.id = "_"
    return Passage(anonymous).text[:6]
