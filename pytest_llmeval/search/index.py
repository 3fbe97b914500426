"""A BM25 index in SQLite FTS5. Scripts that use spaces are indexed by word, and the others by trigram."""

import os
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from pytest_llmeval.core.text import UNSPACED, fold
from pytest_llmeval.search.base import Hit

FORMAT = 1
# A run of a script without spaces, or else a word, with the combining marks that `\w` leaves out.
_RUN = re.compile(f"([{UNSPACED}]+)|((?:[^\\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0dff])+)")
_THAI_DIGITS = str.maketrans("๐๑๒๓๔๕๖๗๘๙", "0123456789")
# Ranking costs time for every passage that matches, and the commonest terms match most and tell least.
_MOST_POSTINGS = 15_000
_MOST_TERMS = 200


def terms(text: str) -> list[str]:
    found: list[str] = []
    for unspaced, word in _RUN.findall(fold(text).translate(_THAI_DIGITS)):
        if word:
            found.append(word)
        else:
            trigrams = max(len(unspaced) - 2, 1)  # a shorter run is kept whole
            found += [unspaced[start : start + 3] for start in range(trigrams)]
    return found


def build_index(path: Path, passages: Iterable[Hit]) -> None:
    """Built aside and renamed, so that other runs see a whole index or none."""
    draft = path.with_suffix(f".{os.getpid()}.tmp")
    try:
        with closing(sqlite3.connect(draft)) as database, database:
            _fill(database, passages)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _fill(database: sqlite3.Connection, passages: Iterable[Hit]) -> None:
    database.executescript(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
        "CREATE TABLE passages (title, url, text);"
        "CREATE TABLE frequencies (term TEXT PRIMARY KEY, passages) WITHOUT ROWID;"
        "CREATE VIRTUAL TABLE words USING fts5(terms, content='', tokenize='porter ascii');"
    )
    frequencies: Counter[str] = Counter()
    seen = set()
    for hit in passages:
        wording = hash((hit.title, hit.text))
        if wording in seen:
            continue
        seen.add(wording)
        found = terms(f"{hit.title} {hit.text}")
        frequencies.update(set(found))
        inserted = database.execute("INSERT INTO passages VALUES (?, ?, ?)", (hit.title, hit.url, hit.text))
        database.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (inserted.lastrowid, " ".join(found)))
    database.executemany("INSERT INTO frequencies VALUES (?, ?)", sorted(frequencies.items()))
    database.execute("INSERT INTO words (words) VALUES ('optimize')")


class Index:
    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True, check_same_thread=False)

    def search(self, query: str, count: int) -> list[Hit]:
        wanted = self._rarest_terms(query)
        if not wanted:
            return []
        any_of_them = " OR ".join(f'"{term}"' for term in wanted)
        rows = self._database.execute(
            "SELECT title, url, text FROM (SELECT rowid AS id, bm25(words) AS score FROM words WHERE words MATCH ? "
            "ORDER BY score, id LIMIT ?) JOIN passages ON passages.rowid = id ORDER BY score, id",
            (any_of_them, count),
        )
        return [Hit(*row) for row in rows]

    def _rarest_terms(self, query: str) -> list[str]:
        """As many as can be ranked quickly."""
        distinct = list(dict.fromkeys(terms(query)))[:_MOST_TERMS]
        marks = ",".join("?" * len(distinct))
        frequencies = dict.fromkeys(distinct, 0)
        frequencies.update(self._database.execute(f"SELECT * FROM frequencies WHERE term IN ({marks})", distinct))
        kept = []
        postings = 0
        for term in sorted(distinct, key=lambda term: frequencies[term]):
            if postings and postings + frequencies[term] > _MOST_POSTINGS:
                break
            kept.append(term)
            postings += frequencies[term]
        return kept

    def close(self) -> None:
        self._database.close()
