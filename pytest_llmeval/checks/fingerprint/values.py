"""What can be told of one value by itself, without anything that differs by process, folder or machine."""

import os
import re
import sys
import sysconfig
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MemberDescriptorType
from typing import Any

from pytest_llmeval.core.secrets import is_secret_name

Namespace = Mapping[str, Any]
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_ABSOLUTE_PATH = re.compile(r"((?:[A-Za-z]:)?[/\\][^/\\\n]+)[/\\].*")
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def is_of_project(module: Namespace, own_package: str) -> bool:
    """And not a library's. The check's own package counts, though it be installed."""
    package = str(module.get("__name__")).partition(".")[0]
    file = str(module.get("__file__") or "")
    if "site-packages" in file or "dist-packages" in file:
        return package == own_package
    if package in sys.stdlib_module_names and (not PurePath(file).is_absolute() or file.startswith(_STANDARD_LIBRARY)):
        return False
    return bool(module) and package != "pytest_llmeval"


def package_of(function: Callable[..., Any]) -> str:
    while isinstance(function, partial):
        function = function.func
    return str(getattr(function, "__module__", "")).partition(".")[0]


def home_of(cls: type) -> Namespace:
    """A module that was loaded by its path is known only to its functions."""
    if cls.__module__ in sys.modules:
        return vars(sys.modules[cls.__module__])
    for member in vars(cls).values():
        if isinstance(member, FunctionType) and member.__globals__.get("__name__") == cls.__module__:
            return member.__globals__
    return {}


def attributes_of(value: object) -> dict[str, Any]:
    """Less those that are worked out on first use."""
    attributes = {}
    with suppress(AttributeError):
        attributes.update(object.__getattribute__(value, "__dict__"))
    for cls in type(value).__mro__:
        for name, member in vars(cls).items():
            if isinstance(member, cached_property):
                attributes.pop(name, None)
            elif isinstance(member, MemberDescriptorType) and "__slots__" in vars(cls) and not name.endswith("__"):
                with suppress(AttributeError):
                    attributes[name] = member.__get__(value)
    return attributes


def of_library_object(value: Any) -> object:
    """Plain data that stands for it, where it is a value such as a date or an array, and else None."""
    if isinstance(value, re.Pattern):
        return [value.pattern, value.flags]
    if isinstance(value, PurePath):
        return value.as_posix()
    if value is os.environ:
        return None
    with suppress(Exception):
        if type(value).__module__.partition(".")[0] in ("numpy", "pandas"):  # whose reprs leave out the middle
            return value.to_dict() if hasattr(value, "to_dict") else value.tolist()
        if not repr(value).startswith("<"):
            return _ADDRESS.sub("", repr(value))
    return None


def in_any_order(value: object) -> object:
    """For a list or a pattern that was made from a set, whose order differs in each process."""
    if isinstance(value, re.Pattern):
        value = value.pattern
    if isinstance(value, str | list | tuple | dict):
        return "".join(sorted(_ADDRESS.sub("", repr(value))))
    return value


def without_location(text: str) -> str:
    """Of a path on this machine, only a file's name."""
    match = _ABSOLUTE_PATH.fullmatch(text)
    with suppress(OSError, ValueError):  # it may only look like a path
        if match and Path(match[1]).is_dir():
            path = Path(text)
            return path.name if path.suffix and not path.is_dir() else ""
    return text


def is_key(name: object, value: object) -> bool:
    """One from the environment differs between machines, and may be unset where calls are replayed."""
    if not (isinstance(name, str) and isinstance(value, str | None) and is_secret_name(name)):
        return False
    return not value or value.removeprefix("Bearer ") in os.environ.values()


def bytecode(code: CodeType) -> object:
    """For a function that has no source. It differs between versions of Python."""
    constants = []
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            constants.append(bytecode(constant))
        elif isinstance(constant, frozenset):
            constants.append(sorted(map(repr, constant)))
        else:
            constants.append(repr(constant))
    return [code.co_code.hex(), code.co_names, constants]
