"""The data that a user's check may open when it is called, such as a list of banned words."""

import ast
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from pytest_llmeval.checks.fingerprint.syntax import Passage
from pytest_llmeval.checks.fingerprint.values import Namespace
from pytest_llmeval.core.text import digest
from pytest_llmeval.providers.apps.named_files import files_named, folders_named, short_strings_in, usual_folders
from pytest_llmeval.providers.apps.watching import is_near

_SUFFIXES = (".txt", ".md", ".json", ".jsonl", ".yaml", ".yml", ".toml", ".csv", ".tsv")
_WRITING = {"write", "writelines", "write_text", "write_bytes", "dump", "writerow", "writerows", "to_csv"}
_SEARCHING = {"glob", "rglob", "iglob"}
_LISTING = {"iterdir", "listdir", "scandir"}
_WRITING_MODES = {"w", "w+", "wb", "a", "a+", "ab"}


class NamedFiles:
    def __init__(self) -> None:
        self._names: dict[str, set[str]] = defaultdict(set)
        """By the file of the module that has them."""
        self._patterns: dict[str, set[str]] = defaultdict(set)
        """Likewise, the shapes of the names that it makes up or searches for."""
        self._writes = False

    def note(self, passage: Passage, module: Namespace) -> None:
        names = short_strings_in(passage.node)
        opens = "open" in passage.attributes or ("open",) in passage.reads
        if passage.attributes & _WRITING or (opens and names & _WRITING_MODES):
            self._writes = True
        if file := module.get("__file__"):
            self._names[file] |= names
            self._patterns[file] |= _patterns_in(passage, names)

    def contents(self) -> set[str]:
        """Nothing of a check that writes: any of its files may be its own log, which changes on every run."""
        if self._writes:
            return set()
        hashes = set()
        for module, names in self._names.items():
            whole_names = {name for name in names if not name.startswith(".") or "/" in name}
            files = files_named(whole_names, Path(module), Path.cwd())
            for file in files | _files_like(self._patterns[module], whole_names, Path(module)):
                if file.suffix in _SUFFIXES:
                    hashes.add(digest(file.name, file.read_bytes().splitlines()))  # git may change its line ends
        return hashes


def _patterns_in(passage: Passage, names: set[str]) -> set[str]:
    patterns = {name for name in names if "*" in name} if passage.attributes & _SEARCHING else set()
    if passage.attributes & _LISTING:
        patterns.add("*")
    for node in ast.walk(passage.node):
        if isinstance(node, ast.JoinedStr):
            pattern = "".join(str(part.value) if isinstance(part, ast.Constant) else "*" for part in node.values)
            if pattern.endswith(_SUFFIXES):
                patterns.add(pattern)
    return patterns


def _files_like(patterns: set[str], names: set[str], module: Path) -> set[Path]:
    """In a folder that it names. Its own folder has the suites and the prompts too, so a name fills the gap."""
    files: set[Path] = set()
    for pattern in patterns:
        folders = folders_named(names, module, Path.cwd())
        if "/" in pattern.partition("*")[0]:
            folders |= usual_folders(module, Path.cwd())
        for folder in folders:
            with suppress(OSError, ValueError, NotImplementedError):
                files.update(folder.glob(pattern if "/" in pattern else f"**/{pattern}"))
        files |= files_named({pattern.replace("*", name) for name in names if "*" not in name}, module, Path.cwd())
    return {file for file in files if file.is_file() and (is_near(file, Path.cwd()) or is_near(file, module.parent))}
