"""Replies, stored in SQLite the moment they arrive.

A reply has one row. One that is under its released key is moved to the present key, never copied, so that nothing is
left to come back once it has been replaced or removed.
"""

import json
import sqlite3
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from pytest_llmeval.core.errors import CallError, ConfigError
from pytest_llmeval.core.secrets import mask, unmask
from pytest_llmeval.files.disk import shown, to_json
from pytest_llmeval.formats.cache_file import WRITING_REMEDY, damage_message, open_cache_file
from pytest_llmeval.formats.keys import Key
from pytest_llmeval.formats.records import without_nulls
from pytest_llmeval.model.calls import Json, Reply
from pytest_llmeval.model.notice import Notify, note

FOLDER_NAME = ".llmeval"
FILE_NAME = "calls.sqlite"
SECONDS_A_DAY = 86_400
UNKNOWN_TIME = 0.0
"""When a reply of format 1 was made."""


class Author(Protocol):
    """What the cache needs to know of the service that gives a reply."""

    @property
    def name(self) -> str: ...

    def home(self, cache: Path) -> str | None: ...

    def origin(self, cache: Path, was_watched: bool = True) -> Json | None: ...

    def is_unchanged_since(self, origin: Json) -> bool: ...


class Stored(NamedTuple):
    reply: Reply
    made: float
    origin: Json | None
    """What the service said of itself then, beyond the key."""


class Served(NamedTuple):
    """What is known of the versions behind a model's name."""

    current: list[str]
    former: list[str]
    confirmed: float
    """When a reply last showed one."""


class Holding(NamedTuple):
    """What the cache holds of one model in one role."""

    model: str
    role: str
    calls: int
    last_used: float


class Cache:
    def __init__(self, folder: Path, notify: Notify) -> None:
        self.path = folder / FILE_NAME
        self._folder = folder
        self._notify = notify
        self._used: list[str] = []
        file = open_cache_file(self.path)
        self._database = file.database
        self._columns = file.columns
        self._has_released_keys = file.has_released_keys

    def own_key(self, key: Key, author: Author) -> Key:
        """Applications in two folders can have one key. The first keeps it, and the second gets another."""
        home = author.home(self._folder)
        if not home:
            return key
        stored = self.get(key)
        if stored and stored.origin and stored.origin["home"] != home:
            return key.in_folder(home)
        return key

    def get(self, key: Key) -> Stored | None:
        try:
            stored = _read_row(self._find_row(key))
        except (sqlite3.Error, ValueError, TypeError) as error:
            raise CallError(damage_message(self.path, error)) from None
        if stored:
            self._used.append(key.present)
        return stored

    def get_current(self, key: Key, author: Author, role: str, max_days: float | None) -> Stored | None:
        """None also for a reply that is too old, or whose author has changed since."""
        stored = self.get(key)
        if stored is None:
            return None
        if max_days is not None and time.time() - stored.made > max_days * SECONDS_A_DAY:
            return None
        if stored.origin and not author.is_unchanged_since(stored.origin):
            return None
        if stored.origin and "is_watched" in stored.origin:
            return stored
        # Format 1 kept no origin, and format 2 no file but modules. With today's, a later change is at least noticed.
        origin = author.origin(self._folder, was_watched=False)
        if origin and stored.origin:
            origin["files"] = stored.origin["files"] | origin["files"]
        if origin:
            self._write(key, author, role, stored._replace(origin=origin))
        return stored

    def put(self, key: Key, author: Author, role: str, reply: Reply) -> bool:
        """False if it could not be stored."""
        return self._write(key, author, role, Stored(reply, time.time(), author.origin(self._folder)))

    def forget(self, key: Key) -> None:
        with suppress(sqlite3.Error):  # `put` says that the cache cannot be written
            self._carry_forward(key)
            self._database.execute("DELETE FROM calls WHERE key = ?", (key.present,))

    def served(self, model: str) -> Served | None:
        with suppress(sqlite3.Error):  # the table is made with its first row
            row = self._database.execute("SELECT served FROM versions WHERE model = ?", (model,)).fetchone()
            if row:
                return Served(**json.loads(row[0]))
        return None

    def put_served(self, model: str, served: Served) -> None:
        with suppress(sqlite3.Error):  # `put` says that the cache cannot be written
            self._database.execute("CREATE TABLE IF NOT EXISTS versions (model TEXT PRIMARY KEY, served TEXT NOT NULL)")
            self._database.execute("INSERT OR REPLACE INTO versions VALUES (?, ?)", (model, to_json(served._asdict())))

    def _find_row(self, key: Key) -> Any:
        row = self._database.execute(f"SELECT {self._columns} FROM calls WHERE key = ?", (key.present,)).fetchone()
        if row or not self._has_released_keys:
            return row
        # Under either key, since another run may have moved the row just now.
        query = f"SELECT {self._columns} FROM calls WHERE key IN (?, ?)"
        row = self._database.execute(query, (key.present, key.released)).fetchone()
        if row:
            with suppress(sqlite3.Error):  # a read-only cache serves it from where it is
                self._carry_forward(key)
        return row

    def _carry_forward(self, key: Key) -> None:
        if self._has_released_keys:
            self._database.execute("UPDATE OR REPLACE calls SET key = ? WHERE key = ?", (key.present, key.released))

    def _write(self, key: Key, author: Author, role: str, stored: Stored) -> bool:
        reply = mask(to_json(without_nulls(stored.reply)))
        origin = to_json(stored.origin) if stored.origin else None
        row = (key.present, author.name, role, reply, time.time(), stored.made, origin)
        try:
            self._carry_forward(key)
            self._database.execute("INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        except sqlite3.Error as error:
            text = f"The cache {shown(self.path)} cannot be written ({error}), so new replies will be paid for again."
            self._notify(note("cache-not-written", f"{text} {WRITING_REMEDY}"))
            return False
        return True

    def contents(self) -> list[Holding]:
        rows = self._query("SELECT model, role, count(*), max(used) FROM calls GROUP BY 1, 2 ORDER BY 1, 2")
        return [Holding(*row) for row in rows]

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
            raise ConfigError(damage_message(self.path, error)) from None

    def close(self) -> None:
        try:
            # Pruning goes by days, so a rerun need not rewrite every row that it read.
            self._database.execute(
                "UPDATE calls SET used = ?1 WHERE key IN (SELECT value FROM json_each(?2)) AND used < ?1 - 3600",
                (time.time(), json.dumps(self._used)),
            )
        except sqlite3.Error:
            pass  # a read-only cache still served the run
        finally:
            self._database.close()


def _read_row(row: Any) -> Stored | None:
    """None also for a reply that holds a secret which this process does not have."""
    if row is None:
        return None
    masked, made, origin = row
    text = unmask(masked)
    if not text:
        return None
    return Stored(Reply(**json.loads(text)), made or UNKNOWN_TIME, json.loads(origin) if origin else None)
