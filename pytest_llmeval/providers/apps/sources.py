"""The project's files that a Python application is made of: its modules, and whatever they read."""

import fnmatch
import os
from functools import cached_property
from pathlib import Path

from pytest_llmeval.core.text import digest
from pytest_llmeval.model.function_call import FileUse
from pytest_llmeval.providers.apps.imports import edited_since_import, imported_files, loaded_modules
from pytest_llmeval.providers.apps.named_files import files_named_in, folders_named, short_strings, usual_folders
from pytest_llmeval.providers.apps.watching import ANYONE, GENERATED, WATCHER, hash_of, is_file

Hashes = dict[str, str | None]
"""By a file's path from the application's folder. A name such as `docs/*.md` stands for which such files there are,
at any depth."""

_PROMPT_SUFFIXES = (".txt", ".md", ".j2", ".jinja", ".jinja2", ".prompt")
_DATA_SUFFIXES = (*_PROMPT_SUFFIXES, ".json", ".jsonl", ".yaml", ".yml", ".toml", ".csv")


class Sources:
    def __init__(self, module: str, folder: Path, is_passed_in: bool, is_declared: bool) -> None:
        """`is_declared` says that it has `depends_on`."""
        self._module = module
        self._folder = folder.resolve()
        self._is_passed_in = is_passed_in
        self._is_declared = is_declared
        self._today: Hashes = {}
        self._known: Hashes = {}
        self._known_at = -1
        self._written: set[str] = set()
        WATCHER.watch(folder)

    def so_far(self) -> Hashes:
        """With the content that it got, which a later edit does not change."""
        if self._known_at != WATCHER.changes:
            self._known_at = WATCHER.changes
            self._known = self._hashes(self._uses())
        return self._known

    def files(self) -> list[Path]:
        """The files and folders that it has read, and those that its stored replies were checked against."""
        paths = [Path(os.path.normpath(self._folder / name)) for name in {*self.so_far(), *self._today}]
        used = [Path(use.path) for use in self._all_uses() if use.how != "write"]
        return sorted([*filter(is_file, paths), *used])

    def on_import(self) -> Hashes:
        """What is the same before any call as after it."""
        return self._hashes([use for use in self._uses() if use.importing and use.how == "read"])

    def modules(self) -> Hashes:
        return self._hashes([])

    @cached_property
    def named(self) -> Hashes:
        hashes: Hashes = {}
        for module in self._own_modules:
            for name in map(self._name_of, files_named_in(module, self._folder)):
                hashes[name] = self.today(name)
        return hashes

    def awaited(self) -> Hashes:
        """Files that its source names, and that are not there. Python does not tell when it looks for one."""
        self.so_far()
        return dict.fromkeys(self._missing - self._written)

    @cached_property
    def _missing(self) -> set[str]:
        missing = set()
        for module in self._own_modules - self._scripts:
            names = short_strings(module)
            for base in usual_folders(module, self._folder) | folders_named(names, module, self._folder):
                for name in names:
                    if name.endswith(_DATA_SUFFIXES) and "*" not in name and not is_file(base / name):
                        missing.add(self._name_of(base / name))
        return missing

    def today(self, name: str) -> str | None:
        if name not in self._today:
            path = self._folder / name
            self._today[name] = _hash_of_listing(path) if path.name.startswith("*") else hash_of(path)
        return self._today[name]

    def edited_since_import(self) -> Path | None:
        """In a notebook, a module and what it read outlive their files."""
        for use in self._uses():
            if use.importing and use.how == "read" and use.hash != self.today(self._name_of(use.path)):
                return Path(use.path)
        return edited_since_import(self._own_modules)

    @cached_property
    def _imported(self) -> set[Path]:
        return imported_files(self._module)

    @cached_property
    def _scripts(self) -> set[Path]:
        """A file that passes its own function to `evaluate()` also holds the cases and flags, and reads reports."""
        if not self._is_passed_in:
            return set()
        return {file for file in self._imported if file.is_file() and b"pytest_llmeval" in file.read_bytes()}

    @cached_property
    def _own_modules(self) -> set[Path]:
        return self._imported if self._is_declared else self._imported - self._scripts

    def _uses(self) -> list[FileUse]:
        """What it writes is its log or its state, and no part of it."""
        uses = self._all_uses()
        written = {use.path for use in uses if _has_written(use)}
        self._written = set(map(self._name_of, written))
        return [use for use in uses if use.path not in written]

    def _all_uses(self) -> list[FileUse]:
        self._note_named_files()
        scripts = set(map(str, self._scripts))
        pending = [ANYONE, *map(str, self._imported)]
        users = set(pending)
        uses = []
        while pending:
            for use in WATCHER.uses_by(pending.pop()):
                if use.user in scripts and not use.in_call and not use.importing:
                    continue
                uses.append(use)
                if use.how == "import" and use.path not in users:
                    users.add(use.path)
                    pending.append(use.path)
        return uses

    def _note_named_files(self) -> None:
        """A module that was imported before we watched is taken to have read the files that its source names."""
        unseen = {module for module in self._imported if str(module) not in WATCHER.seen_imported}
        if not unseen:
            return
        for module, _ in loaded_modules(unseen):
            user = str(module)
            WATCHER.seen_imported.add(user)
            for file in files_named_in(module, self._folder):
                if module not in self._scripts or file.suffix in _PROMPT_SUFFIXES:
                    WATCHER.add(FileUse(user, str(file), "read", hash_of(file), importing=user, in_call=False))

    def _hashes(self, uses: list[FileUse]) -> Hashes:
        hashes: Hashes = {}
        loaded = {Path(use.path) for use in uses if use.how == "import"}
        for name in map(self._name_of, self._own_modules | loaded):
            hashes[name] = self.today(name)
        listed = {Path(use.path) for use in uses if use.how == "list"}
        for use in uses:
            if use.how not in ("read", "connect"):
                continue
            path = Path(use.path)
            hashes[self._name_of(path)] = use.hash
            if searched := [folder for folder in path.parents if folder in listed]:
                pattern = self._name_of(searched[-1] / f"*{path.suffix}")  # a new file like this would be read too
                hashes[pattern] = self.today(pattern)
        return hashes

    def _name_of(self, path: Path | str) -> str:
        return Path(os.path.relpath(path, self._folder)).as_posix()


def _has_written(use: FileUse) -> bool:
    if use.how == "connect":
        return use.hash != hash_of(Path(use.path))
    return use.how == "write"


def _hash_of_listing(pattern: Path) -> str | None:
    found = []
    for folder, subfolders, names in os.walk(pattern.parent):
        subfolders[:] = [name for name in subfolders if _may_be_searched(Path(folder, name))]
        for name in fnmatch.filter(names, pattern.name):
            found.append(Path(folder, name).relative_to(pattern.parent).as_posix())
    return digest(sorted(found)) if found else None


def _may_be_searched(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name in GENERATED:
        return False
    return not any((folder / mark).exists() for mark in ("pyvenv.cfg", "results.jsonl"))
