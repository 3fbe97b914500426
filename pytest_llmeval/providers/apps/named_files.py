"""The project's files that a piece of Python source names, and so may read."""

import ast
import os
from contextlib import suppress
from pathlib import Path

from pytest_llmeval.providers.apps.watching import is_file, is_near

_LONGEST_NAME = 200


def usual_folders(module: Path, folder: Path) -> set[Path]:
    return {module.parent, folder, Path.cwd()}


def folders_named(names: set[str], module: Path, folder: Path) -> set[Path]:
    named = set()
    for base in {*usual_folders(module, folder), module.parent.parent}:
        named |= {base / name for name in names if name.strip("./") and os.path.isdir(base / name)}  # noqa: PTH112
    return named


def files_named_in(module: Path, folder: Path) -> set[Path]:
    return files_named(short_strings(module), module, folder)


def files_named(names: set[str], module: Path, folder: Path) -> set[Path]:
    """By a name, a pattern or a suffix, in a usual folder or in one that is named too."""
    homes = usual_folders(module, folder)
    usual = {*homes, module.parent.parent}
    named = folders_named(names, module, folder)

    files: set[Path] = set()
    for name in names:
        for base in usual | named:
            files.add(base / name)
        if name.startswith((".", "*")):
            for base in named:
                with suppress(OSError, ValueError):
                    files.update(base.glob(f"*{name.lstrip('*/')}"))
    found = {Path(os.path.normpath(file)) for file in files if is_file(file)}
    return {file for file in found if file.suffix != ".log" and any(is_near(file, each) for each in homes)}


def short_strings(module: Path) -> set[str]:
    try:
        return short_strings_in(ast.parse(module.read_bytes()))
    except (OSError, SyntaxError, ValueError):
        return set()


def short_strings_in(code: ast.AST) -> set[str]:
    strings = set()
    for node in ast.walk(code):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) < _LONGEST_NAME:
            strings.add(node.value)
    return strings
