"""A reply under a released key is served and carried forward, and never comes back once it is gone."""

import json
import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass

import pytest

from pytest_llmeval.formats import cache_file
from pytest_llmeval.formats.cache import FILE_NAME, UNKNOWN_TIME, Cache
from pytest_llmeval.formats.keys import Key
from pytest_llmeval.model.calls import Reply

KEY = Key("present", lambda: "released")
TWO_DAYS_AGO = time.time() - 2 * 86_400


@dataclass
class Author:
    folder: str | None = None
    version: int = 1
    name = "model"

    def home(self, cache):
        return self.folder

    def origin(self, cache, was_watched=True):
        return {"home": self.folder, "version": self.version, "files": {}} if self.folder else None

    def is_unchanged_since(self, origin):
        return origin["version"] == self.version


def write_released(folder, number, key="released", text="old", origin=None):
    """Adds a row to a cache of format 1 or 2."""
    columns = "key TEXT PRIMARY KEY, model TEXT, role TEXT, reply TEXT, used REAL"
    row = [key, "model", "answer", json.dumps({"text": text}), TWO_DAYS_AGO]
    if number == 2:
        columns += ", made REAL, origin TEXT"
        row += [TWO_DAYS_AGO, json.dumps(origin) if origin else None]
    with closing(sqlite3.connect(folder / FILE_NAME)) as database, database:
        database.execute(f"PRAGMA user_version = {number}")
        database.execute(f"CREATE TABLE IF NOT EXISTS calls ({columns})")
        database.execute(f"INSERT INTO calls VALUES ({', '.join('?' * len(row))})", row)


def opened(folder):
    return closing(Cache(folder, lambda notice: None))


def column(folder, query):
    with closing(sqlite3.connect(folder / FILE_NAME)) as database:
        return [row[0] for row in database.execute(query)]


def key_with_no_second_look(present):
    return Key(present, lambda: pytest.fail("the released key was worked out"))


@pytest.fixture(params=[1, 2])
def released(request, tmp_path):
    write_released(tmp_path, request.param)
    return tmp_path


@pytest.mark.parametrize(("number", "made"), [(1, UNKNOWN_TIME), (2, TWO_DAYS_AGO)], ids=["1", "2"])
def test_a_row_is_moved_and_keeps_its_age(tmp_path, number, made):
    write_released(tmp_path, number)
    with opened(tmp_path) as cache:
        assert cache.get(KEY).reply == Reply("old")
    assert column(tmp_path, "SELECT key FROM calls") == ["present"]
    assert column(tmp_path, "PRAGMA user_version") == [3]
    with opened(tmp_path) as cache:
        assert cache.get(key_with_no_second_look("present")).made == made


def test_a_row_waits_for_the_run_that_asks_for_it(released):
    with opened(released):
        pass
    with opened(released) as cache:
        assert cache.get(KEY).reply.text == "old"


def test_a_new_cache_never_looks_twice(tmp_path):
    key = key_with_no_second_look("present")
    with opened(tmp_path) as cache:
        assert cache.get(key) is None
        assert cache.put(key, Author(), "answer", Reply("new"))


def test_a_read_only_cache_is_served_as_it_is(released, monkeypatch):
    def refuse(folder):
        raise PermissionError("read-only")

    monkeypatch.setattr(cache_file, "make_ignored_folder", refuse)  # a file's mode would not stop root
    before = (released / FILE_NAME).read_bytes()
    with opened(released) as cache:
        assert cache.get(KEY).reply.text == "old"
        assert not cache.put(KEY, Author(), "answer", Reply("new"))
        assert cache.get(KEY).reply.text == "old"
    assert (released / FILE_NAME).read_bytes() == before


def test_a_refreshed_reply_leaves_no_old_one(released):
    with opened(released) as cache:
        cache.put(KEY, Author(), "answer", Reply("new"))
        assert cache.get(KEY).reply.text == "new"
    assert column(released, "SELECT key FROM calls") == ["present"]


@pytest.mark.parametrize("was_read", [False, True])
@pytest.mark.parametrize("remove", [lambda cache: cache.forget(KEY), lambda cache: cache.prune(None, "model")])
def test_a_removed_reply_stays_away(released, was_read, remove):
    with opened(released) as cache:
        if was_read:
            cache.get(KEY)
        remove(cache)
        assert cache.get(KEY) is None


def test_a_carried_row_counts_as_used(released):
    with opened(released) as cache:
        cache.get(KEY)
    with opened(released) as cache:
        assert cache.prune(time.time() - 86_400, None) == 0


@pytest.mark.parametrize(("number", "max_days", "is_served"), [(2, 3, True), (2, 1, False), (1, 3, False)])
def test_max_age_holds_for_a_released_row(tmp_path, number, max_days, is_served):
    write_released(tmp_path, number)
    for _ in range(2):
        with opened(tmp_path) as cache:
            assert (cache.get_current(KEY, Author(), "answer", max_days) is not None) == is_served


def test_a_row_without_an_origin_takes_its_first_readers(tmp_path):
    write_released(tmp_path, 1)
    with opened(tmp_path) as cache:
        assert cache.get_current(KEY, Author("a"), "answer", None).reply.text == "old"
        assert cache.get_current(KEY, Author("a", version=2), "answer", None) is None


@pytest.mark.parametrize("order", ["abab", "baba"])
def test_applications_in_two_folders_keep_their_own_replies(tmp_path, order):
    write_released(tmp_path, 2, text="a", origin={"home": "a"})
    write_released(tmp_path, 2, KEY.in_folder("b").released, text="b", origin={"home": "b"})
    for folder in order:
        with opened(tmp_path) as cache:
            assert cache.get(cache.own_key(KEY, Author(folder))).reply.text == folder
    with opened(tmp_path) as cache:
        assert cache.get(cache.own_key(KEY, Author("c"))) is None
