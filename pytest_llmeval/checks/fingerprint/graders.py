"""Tells the project's functions that grade an answer from those that make one."""

import ast
from collections.abc import Callable, Collection, Iterator
from types import FunctionType, ModuleType

from pytest_llmeval.checks.fingerprint.slices import Body, Place, columns_in, names_in, place_of
from pytest_llmeval.checks.fingerprint.syntax import Passage, source_of
from pytest_llmeval.checks.fingerprint.values import Namespace, is_of_project, package_of

_LABELS = ("reference", "label", "expect", "gold", "want", "truth", "correct", "answer")
_PURE_MODULES = {
    *("builtins", "collections", "dataclasses", "datetime", "decimal", "difflib", "fractions", "functools"),
    *("itertools", "json", "math", "numpy", "re", "statistics", "string", "typing", "unicodedata"),
}
_METHODS_OF_DATA = {*dir(str), *dir(list), *dir(set), *dir(dict)} - {"get"}  # which a client has too


def graders_in(
    body: Body, given: Collection[str], function_of: Callable[[ast.Call], FunctionType | None], module: Namespace
) -> dict[Place, FunctionType]:
    """A grader takes an answer, and either a label too, or does nothing but compute, outside the system's own module.

    So does what works out the value to expect, from labels alone. `given` are the arguments that may hold an answer.
    """
    answers = body.names_of_answers(given)
    graders = {}
    takers = {}
    of_the_system = []
    for call in body.foreign_calls():
        function = function_of(call)
        arguments = [*call.args, *call.keywords]
        if function and _takes_only_labels(call, body):
            graders[place_of(call)] = function
        elif not any(names_in(each, ast.Load) & answers or body.may_ask_the_system(each) for each in arguments):
            of_the_system.append(function.__globals__ if function else None)
        elif function:
            takers[call] = function

    for call, function in takers.items():
        home = function.__globals__
        is_the_systems = home is not module and any(home is each for each in of_the_system)
        if _takes_a_label(call) or (only_computes(function) and not is_the_systems):
            graders[place_of(call)] = function
    return graders


def _takes_a_label(call: ast.Call) -> bool:
    columns = columns_in([*call.args, *call.keywords]) or ()
    return any(map(_is_a_label, columns))


def _takes_only_labels(call: ast.Call, body: Body) -> bool:
    columns = columns_in([part for each in (*call.args, *call.keywords) for part in body.made_of(each)])
    return bool(columns) and all(map(_is_a_label, columns or ())) and len(body.foreign_calls()) > 1


def _is_a_label(column: str) -> bool:
    return any(word in column.lower() for word in _LABELS)


def only_computes(function: FunctionType, seen: frozenset[FunctionType] = frozenset()) -> bool:
    """It reaches no service, and no object that may be a client of one."""
    source = source_of(function.__code__.co_filename).function(function.__code__)
    if source is None or any(each.module.partition(".")[0] not in _PURE_MODULES for each in source.imports):
        return False
    if _calls_an_argument(source.node):
        return False
    for value in _globals_read_by(source, function.__globals__):
        if isinstance(value, FunctionType) and is_of_project(value.__globals__, package_of(function)):
            if value not in seen and not only_computes(value, seen | {function, value}):
                return False
        elif _package_of(value) not in _PURE_MODULES:
            return False
    return True


def _calls_an_argument(function: ast.AST) -> bool:
    arguments = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
    for node in ast.walk(function):
        if not isinstance(node, ast.Call) or getattr(node.func, "attr", None) in _METHODS_OF_DATA:
            continue
        if ast.unparse(node.func).partition(".")[0] in arguments:
            return True
    return False


def _globals_read_by(source: Passage, module: Namespace) -> Iterator[object]:
    for first, *_ in source.reads:
        if first in module:
            yield module[first]


def _package_of(value: object) -> str:
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0]
    owner = value if callable(value) and hasattr(value, "__qualname__") else type(value)
    return str(owner.__module__).partition(".")[0]
