"""Notes which of the project's files its own code opens, lists and imports, as Python's audit events tell.

The notes are the process's, and not a run's: a module that read its prompt once holds it for every later run.
This module also runs in xdist workers, so it imports nothing heavy.
"""

import hashlib
import inspect
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from pytest_llmeval.model.function_call import FileUse, How
from pytest_llmeval.providers.apps.imports import OURS, is_the_projects

ANYONE = ""
"""The user of a file that a library opened on a thread of its own, as asynchronous readers do."""

_CALLERS = (str(OURS / "providers" / "apps" / "function.py"), str(OURS / "core" / "threads.py"))
_READERS_OF_SOURCE = ("<frozen importlib._bootstrap_external>", "tokenize.py")
GENERATED = frozenset({".cache", ".git", ".llmeval", "__pycache__", "node_modules"})
_LARGEST_HASHED = 100_000_000


class _Stack(NamedTuple):
    user: str
    importing: str
    in_call: bool


class Watcher:
    def __init__(self) -> None:
        self.changes = 0
        """Grows with each new note."""
        self.seen_imported: set[str] = set()
        self._folders: set[Path] = set()
        self._uses: dict[str, dict[tuple[str, How], FileUse]] = {}
        self._news: list[FileUse] = []
        self._lock = threading.Lock()

    def watch(self, folder: Path) -> None:
        here = Path.cwd()
        if folder in self._folders and here in self._folders:  # as on every call but the first
            return
        with self._lock:
            _start_listening()
            self._folders = self._folders | {folder.resolve(), here}

    def uses_by(self, user: str) -> list[FileUse]:
        with self._lock:
            return list(self._uses.get(user, {}).values())

    def files_read_by_tests(self) -> list[Path]:
        """By anything but an application that we call."""
        with self._lock:
            uses = [use for of_user in self._uses.values() for use in of_user.values()]
        return sorted(Path(use.path) for use in uses if use.how != "write" and not use.in_call)

    def add(self, use: FileUse) -> None:
        with self._lock:
            uses = self._uses.setdefault(use.user, {})
            if uses.get((use.path, use.how)) != use:
                uses[use.path, use.how] = use
                self._news.append(use)
                self.changes += 1

    def take_news(self) -> list[FileUse]:
        """What was noted since this was last called, for another process."""
        with self._lock:
            news = self._news
            self._news = []
        return news

    def note_import(self, module: str) -> None:
        """What an earlier import of it read is gone with that."""
        with self._lock:
            self.seen_imported.add(module)
            for user, uses in self._uses.items():
                self._uses[user] = {key: use for key, use in uses.items() if use.importing != module}
            self.changes += 1

    def note(self, name: object, how: How, frame: FrameType) -> None:
        if not (self._folders and isinstance(name, str | bytes | os.PathLike)):
            return
        stack = _read_stack(frame)
        if stack is None or (stack.user == ANYONE and how == "import"):
            return
        path = Path(os.path.normpath(Path(os.fsdecode(name)).absolute()))
        folders = [Path(stack.user).parent] if stack.user else []
        if any(is_near(path, folder) for folder in (*folders, *self._folders)):
            content = hash_of(path) if how in ("read", "connect") else None
            self.add(FileUse(stack.user, str(path), how, content, stack.importing, stack.in_call))
        elif how == "read" and any(path.is_relative_to(folder / ".cache") for folder in self._folders):
            self.add(FileUse(stack.user, str(path), "cached", None, stack.importing, stack.in_call))


WATCHER = Watcher()


@cache
def _start_listening() -> None:
    _too_wide()  # finding the temporary folder opens files
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS:
        return
    here = inspect.currentframe()
    if here and here.f_back:
        with suppress(OSError, ValueError):  # the program's own call reports a bad path
            _EVENTS[event](arguments, here.f_back)
    del here  # or the frame would keep itself, and its caller's, alive


def _on_open(arguments: tuple[Any, ...], frame: FrameType) -> None:
    name, _, flags = arguments
    if not frame.f_code.co_filename.endswith(_READERS_OF_SOURCE):
        may_write = flags & (os.O_WRONLY | os.O_RDWR)
        WATCHER.note(name, "write" if may_write else "read", frame)
        if flags & os.O_RDWR and not flags & (os.O_TRUNC | os.O_EXCL):  # it may read too, as with a database
            WATCHER.note(name, "connect", frame)


def _on_list(arguments: tuple[Any, ...], frame: FrameType) -> None:
    if not frame.f_code.co_filename.endswith(_READERS_OF_SOURCE):
        WATCHER.note(arguments[0] or ".", "list", frame)


def _on_exec(arguments: tuple[Any, ...], frame: FrameType) -> None:
    code = arguments[0]
    if isinstance(code, CodeType) and (module := _project_source(code.co_filename)):
        WATCHER.note_import(module)
        WATCHER.note(module, "import", frame)


def _on_subprocess(arguments: tuple[Any, ...], frame: FrameType) -> None:
    """What another program reads cannot be seen, but the files on its command line can."""
    _, command, folder, _ = arguments
    parts = command if isinstance(command, list | tuple) else [command]
    for part in parts:
        for word in os.fsdecode(part).split():
            path = Path(os.fsdecode(folder or ""), word)
            if is_file(path):
                WATCHER.note(path, "connect", frame)
            elif os.path.isdir(path):  # noqa: PTH112 (a word may be too long to be a path)
                WATCHER.note(path, "list", frame)


def _on_database(arguments: tuple[Any, ...], frame: FrameType) -> None:
    name = arguments[0]
    if isinstance(name, str) and name.startswith("file:"):
        name = unquote(urlsplit(name).path)
    WATCHER.note(name, "connect", frame)


_EVENTS: dict[str, Callable[[tuple[Any, ...], FrameType], None]] = {
    "open": _on_open,
    "os.listdir": _on_list,
    "os.scandir": _on_list,
    "exec": _on_exec,
    "subprocess.Popen": _on_subprocess,
    "os.rename": lambda arguments, frame: WATCHER.note(arguments[1], "write", frame),
    "sqlite3.connect": _on_database,
}


def _read_stack(frame: FrameType | None) -> _Stack | None:
    """None for what we or pytest do ourselves."""
    user = ANYONE
    in_call = threading.current_thread() is not threading.main_thread()
    while frame:
        file = frame.f_code.co_filename
        if file in _CALLERS:
            return _Stack(user, "", in_call=True)
        if file.startswith(str(OURS) + os.sep):
            return _Stack(user, "", in_call) if user else None
        if source := _project_source(file):
            user = user or source
            if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__":
                return _Stack(user, source, in_call)
        frame = frame.f_back
    return _Stack(user, "", in_call) if user or in_call else None


@lru_cache(maxsize=10_000)
def _project_source(file: str) -> str | None:
    if not file.endswith(".py"):
        return None
    path = Path(file).resolve()
    return str(path) if is_the_projects(path) else None


@lru_cache(maxsize=1)
def _too_wide() -> set[Path]:
    """Folders that hold more than one project."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home raises where there is none)
    temporary = Path(tempfile.gettempdir()).resolve()
    return {home, *home.parents, temporary, *temporary.parents}


@lru_cache(maxsize=10_000)
def is_near(path: Path, folder: Path) -> bool:
    """Whether it is in one project with the folder, and was neither installed nor generated."""
    shared = next((each for each in (folder, *folder.parents) if path.is_relative_to(each)), None)
    if shared is None:
        return False
    is_inside = shared == path.parent or (shared == folder and folder != folder.parent)
    if not is_inside and shared in _too_wide():
        return False
    return GENERATED.isdisjoint(path.relative_to(shared).parts) and is_the_projects(path)


def is_file(path: Path) -> bool:
    """For any text at all, which may be too long to be a path."""
    return os.path.isfile(path)  # noqa: PTH113


def hash_of(path: Path) -> str | None:
    """None if it is no file."""
    if not is_file(path):
        return None
    try:
        status = path.stat()
        if status.st_size > _LARGEST_HASHED:
            return f"{status.st_size} bytes at {status.st_mtime_ns}"
        with path.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()[:16]
    except OSError:
        return None
