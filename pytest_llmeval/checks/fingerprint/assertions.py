"""The exam that a user's own test sets. The rest of its code is the system's, and may change freely."""

import ast
from collections.abc import Iterator
from copy import deepcopy
from functools import lru_cache
from types import FunctionType, ModuleType
from typing import NamedTuple

from pytest_llmeval.checks.fingerprint.slices import Body, columns_in
from pytest_llmeval.checks.fingerprint.syntax import Passage, source_of
from pytest_llmeval.checks.fingerprint.values import is_of_project, package_of
from pytest_llmeval.core.text import digest

_FIXTURE = "llmeval"


class Exam(NamedTuple):
    assertions: list[str]
    """A short hash of each, with all that decides whether it is made and what it expects."""
    columns: frozenset[str] | None
    """Those of the case that they read. None if they may read any."""


@lru_cache(maxsize=256)
def exam_in(test: FunctionType) -> Exam | None:
    """None without the source."""
    if _body_of(test) is None:
        return None
    hashes = set()
    columns: frozenset[str] | None = frozenset()
    for short_hash, parts in _assertions_of(test, seen={test}):
        hashes.add(short_hash)
        read = columns_in(parts)
        columns = None if read is None or columns is None else columns | read
    return Exam(sorted(hashes), columns)


def _body_of(function: FunctionType) -> Body | None:
    source = source_of(function.__code__.co_filename).function(function.__code__)
    return Body(source.node, function.__globals__) if source else None


def _assertions_of(function: FunctionType, seen: set[FunctionType]) -> Iterator[tuple[str, list[ast.AST]]]:
    """Each one's hash, and the code that has a part in it."""
    body = _body_of(function)
    if body is None:
        return
    for node in ast.walk(body.node):
        further: list[str] = []
        claim: ast.AST
        if isinstance(node, ast.Assert):
            claim = node.test
            further = _predicate_in(node.test, function)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).startswith(f"{_FIXTURE}.assert_"):
            claim = node
        # What is called for no result is there to check. The system is called for its answer.
        elif isinstance(node, ast.Expr) and (helper := _called_by(node.value, function)) and helper not in seen:
            claim = node.value
            further = sorted(short_hash for short_hash, _ in _assertions_of(helper, seen | {helper}))
            if not further:
                continue
        else:
            continue
        parts = body.deciding(claim)
        texts = [_anonymous(part, function) for part in parts]
        yield digest(texts, body.constants_in(parts), further, length=6), parts


def _predicate_in(claim: ast.expr, test: FunctionType) -> list[str]:
    """The code of `is_polite`, in `assert is_polite(reply)`. A function from another file may be the system itself."""
    if isinstance(claim, ast.UnaryOp):
        claim = claim.operand
    called = _called_by(claim, test)
    body = _body_of(called) if called and called.__globals__ is test.__globals__ else None
    return [Passage(body.node).text] if body else []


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


def _anonymous(part: ast.AST, function: FunctionType) -> str:
    """Its hash, whatever the function calls its own variables."""
    code = function.__code__
    anonymous = deepcopy(part)
    for node in ast.walk(anonymous):
        if isinstance(node, ast.Name) and node.id in (*code.co_varnames, *code.co_cellvars):
            node.id = "_"
    return Passage(anonymous).text
