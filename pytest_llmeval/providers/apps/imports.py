"""The project's own modules that an application uses."""

import ast
import sys
import sysconfig
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

_LIBRARIES = tuple(Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib"))
OURS = Path(__file__).resolve().parents[2]


class _Imported(NamedTuple):
    spec: object
    """Kept alive, so that no later spec can have its id."""
    source: bytes


_as_imported: dict[tuple[Path, int], _Imported] = {}
"""By a module's file, and the id of its spec."""


def is_the_projects(path: Path) -> bool:
    if "site-packages" in path.parts:
        return False
    return not any(path.is_relative_to(folder) for folder in (*_LIBRARIES, OURS))


def _loaded_file(name: str) -> Path | None:
    """None unless the module is loaded, and is the project's."""
    # Through `__dict__`, since asking a lazy module for an attribute may import more.
    file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
    if not isinstance(file, str):
        return None
    path = Path(file).resolve()
    return path if is_the_projects(path) else None


def imported_files(module: str) -> set[Path]:
    """By reading the source, since a conftest may have loaded them first, and a function may not have yet."""
    roots = _import_roots()
    found: set[Path] = set()
    seen: set[str] = set()
    pending = [module]
    while pending:
        name = pending.pop()
        if not name or name in seen:
            continue
        seen.add(name)
        parent = name.rpartition(".")[0]
        pending.append(parent)
        file = _loaded_file(name) if name in sys.modules else _find_file(name, roots)
        if file is not None:
            found.add(file)
            package = name if file.stem == "__init__" else parent
            pending += _imports(file, package)
    return found


def _import_roots() -> list[Path]:
    roots = []
    for folder in sys.path:
        root = Path(folder).resolve()
        if is_the_projects(root):
            roots.append(root)
    return roots


def _find_file(name: str, roots: list[Path]) -> Path | None:
    stem = name.replace(".", "/")
    for root in roots:
        for file in (root / f"{stem}.py", root / f"{stem}/__init__.py"):
            if file.is_file():
                return file
    return None


def _imports(file: Path, package: str) -> Iterator[str]:
    """The full name of whatever it imports, which may be a module or something in one."""
    with suppress(OSError, SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    yield alias.name
            elif isinstance(node, ast.ImportFrom):
                source = _source_of(node, package)
                for alias in node.names:
                    yield ".".join([*source, alias.name])


def _source_of(node: ast.ImportFrom, package: str) -> list[str]:
    """The parts of the absolute name after `from`."""
    parts = []
    if node.level and package:
        parts = package.split(".")
        parts = parts[: len(parts) + 1 - node.level]
    if node.module:
        parts.append(node.module)
    return parts


def loaded_modules(files: Collection[Path]) -> Iterator[tuple[Path, ModuleType]]:
    """Those of these files that have been imported."""
    last_names = {file.parent.name if file.stem == "__init__" else file.stem for file in files}
    for name, module in list(sys.modules.items()):
        if name == "__main__" or name.rpartition(".")[2] in last_names:
            file = _loaded_file(name)
            if file is not None and file in files and file.is_file():
                yield file, module


def edited_since_import(files: Collection[Path]) -> Path | None:
    """In a notebook, a module outlives its file. Reloading it gives it a new spec."""
    for file, module in loaded_modules(files):
        source = file.read_bytes()
        first_seen = _as_imported.setdefault((file, id(module.__spec__)), _Imported(module.__spec__, source))
        if first_seen.source != source:
            return file
    return None
