"""Replies, stored in SQLite the moment they arrive."""

import json
import sqlite3
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pytest_llmeval.core.errors import CallError, ConfigError
from pytest_llmeval.core.secrets import mask, unmask
from pytest_llmeval.files.disk import make_ignored_folder, shown, to_json
from pytest_llmeval.formats.versions import check_format
from pytest_llmeval.model.calls import Json, Reply
from pytest_llmeval.model.notice import Notify
from pytest_llmeval.model.result import without_nulls

FORMAT = 2
UNKNOWN_TIME = 0.0
"""When a reply of format 1 was made."""
FOLDER_NAME, FILE_NAME = ".llmeval", "calls.sqlite"
_BUSY_SECONDS = 30
_MIGRATIONS = (
    [
        "CREATE TABLE IF NOT EXISTS calls (key TEXT PRIMARY KEY, model TEXT NOT NULL, role TEXT NOT NULL, "
        "reply TEXT NOT NULL, used REAL NOT NULL)"
    ],
    ["ALTER TABLE calls ADD COLUMN made REAL", "ALTER TABLE calls ADD COLUMN origin TEXT"],
)


class Stored(NamedTuple):
    reply: Reply
    made: float
    origin: Json | None
    """What the service said of itself then, beyond the key."""


class Cache:
    def __init__(self, folder: Path, notify: Notify) -> None:
        self.path = folder / FILE_NAME
        self._notify = notify
        self._used: list[str] = []
        self._columns = "reply, made, origin"
        try:
            self._database = self._open()
        except (OSError, sqlite3.OperationalError) as error:
            self._database = self._open_read_only(error)
        except sqlite3.DatabaseError as error:
            raise ConfigError(self._damaged(error)) from None

    def _open(self) -> sqlite3.Connection:
        make_ignored_folder(self.path.parent)
        database = sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            version = self._version(database)
            self._enter_wal_mode(database)
            # A commit then survives a killed process without waiting for the disk.
            database.execute("PRAGMA synchronous = NORMAL")
            if version < FORMAT:
                database.execute("BEGIN IMMEDIATE")  # and ask again, since another run may just have done it
                for statements in _MIGRATIONS[self._version(database) :]:
                    for statement in statements:
                        database.execute(statement)
                database.execute(f"PRAGMA user_version = {FORMAT}")
                database.execute("COMMIT")
        except BaseException:
            database.close()
            raise
        return database

    @staticmethod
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

    def _open_read_only(self, cause: Exception) -> sqlite3.Connection:
        try:
            address = f"{self.path.absolute().as_uri()}?immutable=1"
            database = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False)
            if self._version(database) < FORMAT:
                self._columns = "reply, NULL, NULL"
            database.execute("SELECT 1 FROM calls LIMIT 1")
        except sqlite3.Error:
            raise ConfigError(
                f"The cache {shown(self.path)} cannot be opened ({cause}). "
                "Free some space, or choose a writable folder with --llmeval-cache=DIR."
            ) from None
        return database

    def _version(self, database: sqlite3.Connection) -> int:
        version: int = database.execute("PRAGMA user_version").fetchone()[0]
        check_format(version, FORMAT, self.path, "cache")
        return version

    def _damaged(self, error: Exception) -> str:
        return (
            f"The cache {shown(self.path)} is damaged ({error}), and was left as it is. "
            "Restore it, move it away to start afresh, or choose another with --llmeval-cache=DIR."
        )

    def get(self, key: str) -> Stored | None:
        try:
            row = self._database.execute(f"SELECT {self._columns} FROM calls WHERE key = ?", (key,)).fetchone()
            if not (text := row and unmask(row[0])):
                return None
            stored = Stored(Reply(**json.loads(text)), row[1] or UNKNOWN_TIME, row[2] and json.loads(row[2]))
        except (sqlite3.Error, ValueError, TypeError) as error:
            raise CallError(self._damaged(error)) from None
        self._used.append(key)
        return stored

    def put(self, key: str, model: str, role: str, stored: Stored) -> bool:
        reply, origin = mask(to_json(without_nulls(stored.reply))), stored.origin and to_json(stored.origin)
        try:
            row = (key, model, role, reply, time.time(), stored.made, origin)
            self._database.execute("INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        except sqlite3.Error as error:
            self._notify(
                f"The cache {shown(self.path)} cannot be written ({error}), so new replies will be paid for again. "
                "Free some space, or choose a writable folder with --llmeval-cache=DIR."
            )
            return False
        return True

    def forget(self, key: str) -> None:
        with suppress(sqlite3.Error):  # `put` says that the cache cannot be written
            self._database.execute("DELETE FROM calls WHERE key = ?", (key,))

    def contents(self) -> list[Any]:
        """Model, role, calls and last use, for each model and role."""
        return self._query("SELECT model, role, count(*), max(used) FROM calls GROUP BY 1, 2 ORDER BY 1, 2")

    def prune(self, unused_since: float | None, model: str | None) -> int:
        condition = "(?1 IS NULL OR used < ?1) AND (?2 IS NULL OR model = ?2)"
        removed = self._query(f"DELETE FROM calls WHERE {condition} RETURNING 1", unused_since, model)
        self._query("VACUUM")
        return len(removed)

    def _query(self, statement: str, *values: object) -> list[Any]:
        try:
            return self._database.execute(statement, values).fetchall()
        except sqlite3.OperationalError as error:
            raise ConfigError(f"The cache {shown(self.path)} cannot be changed ({error}).") from None
        except sqlite3.DatabaseError as error:
            raise ConfigError(self._damaged(error)) from None

    def close(self) -> None:
        now = time.time()
        try:
            # Pruning goes by days, so a rerun need not rewrite every row that it read.
            self._database.execute(
                "UPDATE calls SET used = ?1 WHERE key IN (SELECT value FROM json_each(?2)) AND used < ?1 - 3600",
                (now, json.dumps(self._used)),
            )
        except sqlite3.Error:
            pass  # a read-only cache still served the run
        finally:
            self._database.close()
