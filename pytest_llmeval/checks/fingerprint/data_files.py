"""The data that a user's check may open when it is called, such as a list of banned words."""

from collections import defaultdict
from pathlib import Path

from pytest_llmeval.checks.fingerprint.syntax import Passage
from pytest_llmeval.checks.fingerprint.values import Namespace
from pytest_llmeval.core.text import digest
from pytest_llmeval.providers.apps.named_files import files_named, short_strings_in

_SUFFIXES = (".txt", ".md", ".json", ".jsonl", ".yaml", ".yml", ".toml", ".csv", ".tsv")
_WRITING = {"write", "writelines", "write_text", "write_bytes", "dump", "writerow", "writerows", "to_csv"}
_WRITING_MODES = {"w", "w+", "wb", "a", "a+", "ab"}


class NamedFiles:
    def __init__(self) -> None:
        self._names: dict[str, set[str]] = defaultdict(set)
        """By the file of the module that has them."""
        self._writes = False

    def note(self, passage: Passage, module: Namespace) -> None:
        names = short_strings_in(passage.node)
        opens = "open" in passage.attributes or ("open",) in passage.reads
        if passage.attributes & _WRITING or (opens and names & _WRITING_MODES):
            self._writes = True
        if file := module.get("__file__"):
            self._names[file] |= names

    def contents(self) -> set[str]:
        """Nothing of a check that writes: any of its files may be its own log, which changes on every run."""
        if self._writes:
            return set()
        hashes = set()
        for module, names in self._names.items():
            whole_names = {name for name in names if not name.startswith(".") or "/" in name}
            for file in files_named(whole_names, Path(module), Path.cwd()):
                if file.suffix in _SUFFIXES:
                    hashes.add(digest(file.name, file.read_bytes().splitlines()))  # git may change its line ends
        return hashes
