"""The exam that a user's own test sets. The rest of its code is the system's, and may change freely."""

import ast
from copy import deepcopy
from functools import lru_cache
from types import CodeType

from pytest_llmeval.checks.fingerprint.syntax import Passage, source_of

_FIXTURE = "llmeval"


@lru_cache(maxsize=256)
def assertions_in(code: CodeType) -> list[str] | None:
    """A short hash of each `assert`, and of each call of the fixture that asserts. None without the source."""
    function = source_of(code.co_filename).function(code)
    if function is None:
        return None
    hashes = set()
    for node in ast.walk(function.node):
        if isinstance(node, ast.Assert):
            hashes.add(_hash_of(node.test, code))
        elif isinstance(node, ast.Call) and ast.unparse(node.func).startswith(f"{_FIXTURE}.assert_"):
            hashes.add(_hash_of(node, code))
    return sorted(hashes)


def _hash_of(assertion: ast.AST, code: CodeType) -> str:
    """Whatever the test calls its own variables."""
    anonymous = deepcopy(assertion)
    for node in ast.walk(anonymous):
        if isinstance(node, ast.Name) and node.id in (*code.co_varnames, *code.co_cellvars):
            node.id = "_"
    return Passage(anonymous).text[:6]
