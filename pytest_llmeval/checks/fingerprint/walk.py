"""A hash of all that decides what a user's function returns: its code, and the code and values that it reaches.

It is the same in every process and folder, so that only an edit makes a check another check.
"""

import inspect
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import cached_property, partial, partialmethod
from importlib import import_module
from importlib.util import find_spec, resolve_name
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

from pytest_llmeval.checks.fingerprint import values
from pytest_llmeval.checks.fingerprint.data_files import NamedFiles
from pytest_llmeval.checks.fingerprint.syntax import Dotted, Import, Passage, globals_read_by, source_of
from pytest_llmeval.checks.fingerprint.values import Namespace, home_of
from pytest_llmeval.core.text import digest

_SCALARS = (type(None), bool, int, float, complex, bytes)
_DEEPEST = 40


def fingerprint(function: Callable[..., Any]) -> str:
    """What the function changes as it runs, such as a cache or a count of calls, goes by its code and not its value."""
    first = _Walk(function, state=set())
    if not first.changed:
        return first.fingerprint
    return _Walk(function, state=first.changed).fingerprint


class _Walk:
    def __init__(self, function: Callable[..., Any], state: set[str]) -> None:
        self._state = state
        self._package = values.package_of(function)
        self._described: dict[int, tuple[object, str]] = {}
        """By id. The value is held, so that no other takes that id."""
        self._depth = 0
        # Variables and classes may refer to each other in circles, so each is described by itself, in any order.
        self._waiting: deque[Callable[[], object]] = deque()
        self._queued: dict[tuple[int, Dotted], object] = {}
        self._attributes = {"__call__", getattr(function, "__name__", "")}
        self._changed_by_functions: set[str] = set()
        self._changed_by_method: dict[str, set[str]] = {}
        self._files = NamedFiles()
        root = self._value(function)
        reached = set()
        while self._waiting:
            reached.add(digest(self._waiting.popleft()()))
        self.fingerprint = digest(root, sorted(reached | self._files.contents()))

    @cached_property
    def changed(self) -> set[str]:
        """Variables and attributes. A method that the code never calls only sets its object up."""
        changed = set(self._changed_by_functions)
        for method in self._attributes - {"__init__", "__post_init__"}:
            changed |= self._changed_by_method.get(method, set())
        return changed

    def _value(self, value: object) -> object:
        if type(value) in _SCALARS:
            return repr(value)
        if type(value) is str:
            return ["text", values.without_location(value)]
        if id(value) not in self._described:
            self._described[id(value)] = (value, "itself")
            if self._depth < _DEEPEST:
                self._depth += 1
                self._described[id(value)] = (value, digest(self._parts(value)))
                self._depth -= 1
        return self._described[id(value)][1]

    def _named(self, variables: Namespace) -> dict[str, object]:
        described = {}
        for name, value in variables.items():
            if name not in self._state and not values.is_key(name, value):
                described[name] = self._value(value)
        return described

    def _parts(self, value: Any) -> object:
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, MethodType):
            return [self._value(value.__func__), self._value(value.__self__)]
        if isinstance(value, partial | partialmethod):
            return [self._value(value.func), self._value(value.args), self._named(value.keywords)]
        if isinstance(value, property):
            return self._value(value.fget)
        if isinstance(value, cached_property):
            return self._value(value.func)
        if isinstance(value, staticmethod | classmethod):
            return self._value(value.__func__)
        if isinstance(value, ModuleType):
            if self._is_ours(vars(value)):
                self._whole(vars(value))
            return value.__name__
        if isinstance(value, type):
            if self._is_ours(home_of(value)):
                self._later(value, (), partial(self._class, value))
            return value.__name__
        return [self._value(type(value)), self._contents(value), self._attributes_of(value)]

    def _contents(self, value: Any) -> object:
        if isinstance(value, dict | MappingProxyType):
            kept = [key for key in value if not values.is_key(key, value[key])]
            return [[self._value(key), self._value(value[key])] for key in kept]
        if isinstance(value, set | frozenset):
            return sorted(str(self._value(member)) for member in value)
        if isinstance(value, list | tuple | deque):
            return [self._value(member) for member in value]
        if isinstance(value, Enum):
            return [value.name, self._value(value.value)]
        if inspect.isbuiltin(value):
            return [value.__name__, self._value(value.__self__)]
        if self._is_ours(home_of(type(value))) and not isinstance(value, str | int | float):
            return None
        return self._value(values.of_library_object(value))

    def _attributes_of(self, value: object) -> object:
        if isinstance(value, Enum):
            return None
        attributes = values.attributes_of(value)
        if self._is_ours(home_of(type(value))):
            return self._named(attributes)
        # A library's object shows its settings, and the function that it wraps. The rest is its own business.
        settings = {}
        for name, setting in attributes.items():
            is_public = not name.startswith("_") or name == "__wrapped__"
            if is_public and isinstance(setting, str | int | float | FunctionType):
                settings[name] = setting
        return self._named(settings)

    def _function(self, function: FunctionType) -> object:
        code = function.__code__
        enclosed = {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # it is not yet assigned
                enclosed[name] = cell.cell_contents
        if not self._is_ours(function.__globals__):
            return [function.__name__, self._named(enclosed)]
        positional = code.co_varnames[: code.co_argcount]
        defaults = dict(zip(reversed(positional), reversed(function.__defaults__ or ()), strict=False))
        defaults |= function.__kwdefaults__ or {}
        passage = source_of(code.co_filename).function(code)
        if passage:
            self._note_changes(passage, code)
            self._follow(passage, globals_read_by(code), function.__globals__)
        else:
            for name in globals_read_by(code):
                self._reach(function.__globals__, (name,))
        return [passage.text if passage else values.bytecode(code), self._named(enclosed), self._named(defaults)]

    def _note_changes(self, passage: Passage, code: CodeType) -> None:
        arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        own_variables = {*code.co_varnames, *code.co_cellvars} - set(arguments)
        changed = {dotted[-1] for dotted in passage.changes if dotted[0] not in own_variables}
        if arguments[:1] in (("self",), ("cls",)):
            self._changed_by_method.setdefault(code.co_name, set()).update(changed)
        else:
            self._changed_by_functions |= changed

    def _class(self, cls: type) -> object:
        statements = [statement.text for statement in self._definition(home_of(cls), cls.__qualname__)]
        members: dict[str, object] = {}
        for name, member in vars(cls).items():
            # What a library adds, as to a dataclass or a pydantic model, differs by its version.
            if isinstance(member, FunctionType):
                if source_of(member.__code__.co_filename).function(member.__code__) or not name.startswith("_"):
                    members[name] = member
            elif not name.startswith(("_", "model_")):
                members[name] = member
        if not statements:  # as in a notebook
            members["fields"] = getattr(cls, "model_fields", None) or inspect.get_annotations(cls)
        return [cls.__name__, statements, self._value(cls.__bases__), self._named(members)]

    def _follow(self, passage: Passage, global_names: set[str], namespace: Namespace) -> None:
        self._attributes |= passage.attributes
        self._files.note(passage, namespace)
        if "globals" in global_names or "__subclasses__" in passage.attributes:
            self._whole(namespace)
        for dotted in passage.reads:
            if dotted[0] in global_names:
                self._reach(namespace, dotted)
        for statement in passage.imports:
            # An import that fails here fails in the check too, which says so.
            with suppress(Exception):
                self._follow_import(statement, passage, namespace)

    def _follow_import(self, statement: Import, passage: Passage, namespace: Namespace) -> None:
        """One inside a function. A library is left for the function to import."""
        name = resolve_name(statement.module, namespace.get("__package__"))
        top = find_spec(name.partition(".")[0])
        if top is None:
            return
        file = top.origin or next(iter(top.submodule_search_locations or ()), None)
        if not self._is_ours({"__name__": top.name, "__file__": file}):
            return
        module = import_module(name)
        member: Dotted = ()
        if statement.member:
            member = (statement.member,)
            if not hasattr(module, statement.member):
                import_module(f"{name}.{statement.member}")
        size = len(statement.bound_to)
        for dotted in passage.reads:
            if dotted[:size] == statement.bound_to:
                self._reach({name: module}, (name, *member, *dotted[size:]))

    def _reach(self, namespace: Namespace, dotted: Dotted) -> None:
        """A variable of a module, found through any of the project's modules that its name starts with."""
        for size, name in enumerate(dotted, 1):
            if name not in namespace or name.endswith("__"):
                return
            value = namespace[name]
            leads_on = size < len(dotted) and isinstance(value, ModuleType) and self._is_ours(vars(value))
            if not leads_on:
                self._later(namespace, dotted[:size], partial(self._variable, namespace, dotted[:size]))
                return
            namespace = vars(value)

    def _whole(self, namespace: Namespace) -> None:
        """Of a module that is looked into by names which the code does not spell out."""
        for name in list(namespace):
            if name.isidentifier():
                self._reach(namespace, (name,))

    def _later(self, owner: object, dotted: Dotted, describe: Callable[[], object]) -> None:
        if (id(owner), dotted) not in self._queued:
            self._queued[id(owner), dotted] = owner
            self._waiting.append(describe)

    def _variable(self, namespace: Namespace, dotted: Dotted) -> object:
        """Its statements tell what its value cannot: how a library's object was set up, or how a cache began."""
        name = dotted[-1]
        value = namespace[name]
        statements = self._definition(namespace, name)
        if any(statement.reads_a_set(namespace) for statement in statements):
            value = values.in_any_order(value)
        return [dotted, self._named({name: value}), [statement.text for statement in statements]]

    def _definition(self, namespace: Namespace, name: str) -> list[Passage]:
        statements = source_of(namespace.get("__file__") or "").defining(name)
        for statement in statements:
            self._follow(statement, statement.global_names, namespace)
        return statements

    def _is_ours(self, module: Namespace) -> bool:
        return values.is_of_project(module, self._package)
