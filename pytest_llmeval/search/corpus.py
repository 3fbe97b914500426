"""Cuts a user's documents into passages."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.cells import to_text
from pytest_llmeval.files.columns import Columns
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.records import Reading, find_files, read_records
from pytest_llmeval.files.text import read_text
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.search.base import Hit

_PROSE = (".txt", ".md", ".markdown", ".rst")
_PAGES = (".html", ".htm")
_RECORDS = (".jsonl", ".ndjson", ".json")
SHORTEST_PASSAGE = 200
LONGEST_PASSAGE = 2000
_BLOCK_BREAK = re.compile(r"\n\s*\n|^(#{1,6} .*)$", re.MULTILINE)
_HEADING = re.compile(r"(#{1,6}) (.*)")
_FIELDS = {
    "text": ("content", "contents", "passage", "evidence", "context", "body"),
    "title": (),
    "url": ("link", "source"),
}


class _Section(NamedTuple):
    title: str
    text: str


def find_documents(patterns: list[str], place: Place) -> dict[str, Path]:
    """Files by the name that sources cite, which is the same on every machine."""
    documents = {}
    for position, pattern in enumerate(patterns):
        if place.path(pattern).is_dir():
            pattern = f"{pattern}/**/*"
        for path in find_files(pattern, place / position):
            if path.suffix.lower() in (*_PROSE, *_PAGES, *_RECORDS):
                documents[_cited_name(path, place.folder)] = path
    if not documents:
        raise ConfigError(f"{place}: there is no text, Markdown, HTML or JSON Lines file there. Check the path.")
    return documents


def _cited_name(path: Path, folder: Path) -> str:
    if path.is_relative_to(folder):
        path = path.relative_to(folder)
    return path.as_posix()


def read_passages(name: str, path: Path) -> Iterator[Hit]:
    if path.suffix.lower() in _RECORDS:
        return _passages_of_records(name, path)
    return _passages_of_prose(name, path)


def _passages_of_records(name: str, path: Path) -> Iterator[Hit]:
    columns = Columns(_FIELDS, {})
    for where, row in read_records(path, Reading(columns.recognise)):
        column_of = columns.match(list(row), where)
        fields = {field: to_text(row[column]) for field, column in column_of.items()}
        if "text" not in fields:
            raise ConfigError(
                f"{where}: a record of the corpus needs a `text` field. Add it, or move {shown(path)} out."
            )
        url = fields.get("url")
        if not url:
            position = where.removeprefix(shown(path)).replace(" record ", "#")
            url = name + position
        for piece in _cut(fields["text"]):
            yield Hit(fields.get("title", ""), url, piece)


def _passages_of_prose(name: str, path: Path) -> Iterator[Hit]:
    text = read_text(path)
    if path.suffix.lower() in _PAGES:
        text = page_text(text)
    number = 0
    for section in _sections(text):
        for piece in _cut(section.text):
            number += 1
            yield Hit(section.title or path.stem, f"{name}#{number}", piece)


def _sections(text: str) -> Iterator[_Section]:
    """Paragraphs under their headings. Short ones are joined, so that each can be understood alone."""
    titles: dict[int, str] = {}  # of the headings that it is under, by their level
    pending = ""
    for block in _BLOCK_BREAK.split(text):
        if not block:
            continue
        heading = _HEADING.fullmatch(block)
        if not heading:
            pending = f"{pending}\n{block}".strip()
        if heading or len(pending) >= SHORTEST_PASSAGE:
            yield _Section(": ".join(titles.values()), pending)
            pending = ""
        if heading:
            level = len(heading[1])
            titles = {outer: title for outer, title in titles.items() if outer < level}
            titles[level] = heading[2].strip()
    yield _Section(": ".join(titles.values()), pending)


def _cut(text: str) -> Iterator[str]:
    """Into pieces no longer than a passage. An empty text gives none."""
    start = 0
    while len(text) - start > LONGEST_PASSAGE:
        end = _best_break(text, start + LONGEST_PASSAGE // 2, start + LONGEST_PASSAGE)
        yield text[start:end].strip()
        start = end
    if rest := text[start:].strip():
        yield rest


def _best_break(text: str, earliest: int, latest: int) -> int:
    """After the last line that fits, or else the last sentence, or else the last word."""
    for mark in ("\n", ". ", " "):
        position = text.rfind(mark, earliest, latest)
        if position > 0:
            return position + 1
    return latest


def page_text(html: str) -> str:
    """The visible text of HTML, with its headings as Markdown's."""
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "html.parser")
    for hidden in page.select("template, nav, svg, [hidden]"):
        hidden.decompose()
    for title in page("title"):
        title.name = "h1"
    for raised in page("sup"):
        raised.insert(0, "^")
    for inline in page(["a", "b", "strong", "i", "em", "code", "font", "span", "img", "sup"]):
        inline.unwrap()
    for paragraph in page.select("p p"):  # left unclosed, they nest without end
        paragraph.insert_before("\n", page.new_tag("br"), page.new_tag("br"))
        paragraph.unwrap()
    converter = MarkdownConverter(heading_style="atx", escape_asterisks=False, escape_underscores=False)
    return str(converter.convert_soup(page)).strip()
