"""Cuts a user's documents into passages."""

import re
from collections.abc import Iterator
from pathlib import Path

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
SHORTEST_PASSAGE, LONGEST_PASSAGE = 200, 2000
_FIELDS = {
    "text": ("content", "contents", "passage", "evidence", "context", "body"),
    "title": (),
    "url": ("link", "source"),
}


def find_documents(patterns: list[str], place: Place) -> dict[str, Path]:
    """Files by the name that sources cite, which is the same on every machine."""
    documents = {}
    for position, pattern in enumerate(patterns):
        everything = f"{pattern}/**/*" if place.path(pattern).is_dir() else pattern
        for path in find_files(everything, place / position):
            if path.suffix.lower() in (*_PROSE, *_PAGES, *_RECORDS):
                documents[
                    (path.relative_to(place.folder) if path.is_relative_to(place.folder) else path).as_posix()
                ] = path
    if not documents:
        raise ConfigError(f"{place}: there is no text, Markdown, HTML or JSON Lines file there. Check the path.")
    return documents


def read_passages(name: str, path: Path) -> Iterator[Hit]:
    suffix = path.suffix.lower()
    if suffix in _RECORDS:
        columns = Columns(_FIELDS, {})
        for where, row in read_records(path, Reading(columns.recognise)):
            fields = {field: to_text(row[column]) for field, column in columns.match(list(row), where).items()}
            if "text" not in fields:
                raise ConfigError(
                    f"{where}: a record of the corpus needs a `text` field. Add it, or move {shown(path)} out."
                )
            url = fields.get("url") or name + where.removeprefix(shown(path)).replace(" record ", "#")
            yield from (Hit(fields.get("title", ""), url, piece) for piece in _cut(fields["text"]))
        return
    text = read_text(path)
    for number, (title, passage) in enumerate(_sections(page_text(text) if suffix in _PAGES else text), 1):
        yield Hit(title or path.stem, f"{name}#{number}", passage)


def _sections(text: str) -> Iterator[tuple[str, str]]:
    """Paragraphs under their headings. Short ones are joined, so that each can be understood alone."""
    headings: dict[int, str] = {}
    pending = ""
    for block in [*re.split(r"\n\s*\n|^(#{1,6} .*)$", text, flags=re.MULTILINE), "# "]:
        heading = re.fullmatch(r"(#{1,6}) (.*)", block or "")
        if not heading:
            pending = f"{pending}\n{block or ''}".strip()
        if heading or len(pending) >= SHORTEST_PASSAGE:
            yield from ((": ".join(headings.values()), piece) for piece in _cut(pending))
            pending = ""
        if heading:
            level = len(heading[1])
            headings = {depth: title for depth, title in headings.items() if depth < level} | {
                level: heading[2].strip()
            }


def _cut(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > LONGEST_PASSAGE:
        window = (start + LONGEST_PASSAGE // 2, start + LONGEST_PASSAGE)
        end = next((at + 1 for mark in ("\n", ". ", " ") if (at := text.rfind(mark, *window)) > 0), window[1])
        yield text[start:end].strip()
        start = end
    if text[start:].strip():
        yield text[start:].strip()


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
