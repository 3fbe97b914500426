"""What a file says of a user's own test, without importing it.

A test's baseline is named after its module, its classes and its function. Each function here takes that stem.
"""

import ast
import re
from enum import IntEnum, auto
from pathlib import Path
from typing import Any


class Test(IntEnum):
    ABSENT = auto()
    UNGATED = auto()
    GATED = auto()


def test_at(stem: Path) -> Test:
    marking = _marking_of(stem)
    if marking is None:
        return Test.ABSENT
    return Test.GATED if "gate=" in marking else Test.UNGATED


def marks_of_test_at(stem: Path) -> set[str]:
    return set(re.findall(r"\bmark\.(\w+)", _marking_of(stem) or ""))


def _marking_of(stem: Path) -> str | None:
    """The code of its decorators, and of the assignments around it, such as `pytestmark`."""
    module, *within = stem.name.split(".")
    if not within:
        return None
    try:
        scope: Any = ast.parse(stem.with_name(f"{module}.py").read_bytes())
    except (OSError, SyntaxError, ValueError):
        return None
    marks: list[ast.AST] = []
    for name in within:
        marks += [statement for statement in scope.body if isinstance(statement, ast.Assign)]
        scope = next((statement for statement in scope.body if getattr(statement, "name", None) == name), None)
        if scope is None:
            return None
        marks += scope.decorator_list
    return "\n".join(map(ast.unparse, marks))
