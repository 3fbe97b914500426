"""Opens the cache's SQLite file, and upgrades it if it can be written."""

import sqlite3
import time
from pathlib import Path
from typing import NamedTuple

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.disk import make_ignored_folder, shown
from pytest_llmeval.formats.versions import check_format

FORMAT = 3
WRITING_REMEDY = "Free some space, or choose a writable folder with --llmeval-cache=DIR."
_BUSY_SECONDS = 30
_MIGRATIONS = (
    [
        "CREATE TABLE IF NOT EXISTS calls (key TEXT PRIMARY KEY, model TEXT NOT NULL, role TEXT NOT NULL, "
        "reply TEXT NOT NULL, used REAL NOT NULL)"
    ],
    ["ALTER TABLE calls ADD COLUMN made REAL", "ALTER TABLE calls ADD COLUMN origin TEXT"],
    # Format 3 has other keys. A row does not hold its request, so it gets its new key only when it is asked for.
    ["CREATE TABLE upgrade AS SELECT EXISTS (SELECT 1 FROM calls) AS has_released_keys"],
)


class CacheFile(NamedTuple):
    database: sqlite3.Connection
    columns: str
    """What to select for a row's reply, the time that it was made, and its origin."""
    has_released_keys: bool
    """False for a cache that began in format 3, where a miss needs no second look."""


def open_cache_file(path: Path) -> CacheFile:
    try:
        return _open_to_write(path)
    except (OSError, sqlite3.OperationalError) as error:
        return _open_to_read(path, error)
    except sqlite3.DatabaseError as error:
        raise ConfigError(damage_message(path, error)) from None


def damage_message(path: Path, error: Exception) -> str:
    return (
        f"The cache {shown(path)} is damaged ({error}), and was left as it is. "
        "Restore it, move it away to start afresh, or choose another with --llmeval-cache=DIR."
    )


def _open_to_write(path: Path) -> CacheFile:
    make_ignored_folder(path.parent)
    database = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        found = _format_of(database, path)
        _enter_wal_mode(database)
        # A commit then survives a killed process without waiting for the disk.
        database.execute("PRAGMA synchronous = NORMAL")
        if found < FORMAT:
            _upgrade(database, path)
        return _described(database, FORMAT)
    except BaseException:
        database.close()
        raise


def _open_to_read(path: Path, cause: Exception) -> CacheFile:
    try:
        address = f"{path.absolute().as_uri()}?immutable=1"
        database = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False)
        found = _format_of(database, path)
        database.execute("SELECT 1 FROM calls LIMIT 1")
        return _described(database, found)
    except sqlite3.Error:
        raise ConfigError(f"The cache {shown(path)} cannot be opened ({cause}). {WRITING_REMEDY}") from None


def _format_of(database: sqlite3.Connection, path: Path) -> int:
    found: int = database.execute("PRAGMA user_version").fetchone()[0]
    check_format(found, FORMAT, path, "cache")
    return found


def _described(database: sqlite3.Connection, found: int) -> CacheFile:
    columns = "reply, NULL, NULL" if found < 2 else "reply, made, origin"
    if found < 3:
        return CacheFile(database, columns, has_released_keys=True)
    row = database.execute("SELECT 1 FROM upgrade WHERE has_released_keys").fetchone()
    return CacheFile(database, columns, has_released_keys=row is not None)


def _upgrade(database: sqlite3.Connection, path: Path) -> None:
    database.execute("BEGIN IMMEDIATE")
    found = _format_of(database, path)  # again, since another run may just have upgraded it
    for statements in _MIGRATIONS[found:]:
        for statement in statements:
            database.execute(statement)
    database.execute(f"PRAGMA user_version = {FORMAT}")
    database.execute("COMMIT")


def _enter_wal_mode(database: sqlite3.Connection) -> None:
    """SQLite does not wait for this lock, which two runs that start together both want."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
