"""Search over the user's own documents."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import Field

from pytest_llmeval.core.errors import ConfigError, FatalError
from pytest_llmeval.core.text import digest
from pytest_llmeval.core.threads import in_thread
from pytest_llmeval.model.strict import OneOrMore
from pytest_llmeval.providers.service import Resources
from pytest_llmeval.search.base import Hit, SearchEngine, SearchOptions
from pytest_llmeval.search.corpus import find_documents, read_passages
from pytest_llmeval.search.index import FORMAT, Index, build_index


class LocalOptions(SearchOptions):
    corpus: OneOrMore[str] = Field(description="Folders, files or globs.")


class LocalSearch(SearchEngine[LocalOptions]):
    options_type = LocalOptions
    short_form = "corpus"
    free = True

    def configure(self) -> None:
        self._documents = find_documents(self.options.corpus, self.place / "corpus")
        # By content, not by date: a fresh checkout in CI must still find its stored searches.
        hashes = {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in self._documents.items()}
        self._contents = digest(FORMAT, hashes)

    @property
    def name(self) -> str:
        return f"local:{','.join(self.options.corpus)}"

    def settings(self) -> Any:
        return [self._contents, self.options.results]

    async def start(self, resources: Resources) -> None:
        stem = f"index-{digest(self.place.folder.resolve(), self.options.corpus, length=8)}"
        path = resources.folder / f"{stem}-{self._contents}.sqlite"
        if not path.exists():
            try:
                await in_thread(lambda: build_index(path, self._passages()))
            except ConfigError as error:
                raise FatalError(str(error).rstrip(".")) from None
            _remove_outdated(stem, path)
        self._index = Index(path)

    def _passages(self) -> Iterator[Hit]:
        for name, path in self._documents.items():
            yield from read_passages(name, path)

    async def search(self, query: str) -> list[Hit]:
        return self._index.search(query, self.options.results)

    async def close(self) -> None:
        self._index.close()


def _remove_outdated(stem: str, current: Path) -> None:
    """The indexes of what the same corpus held before."""
    for path in list(current.parent.glob(f"{stem}-*.sqlite")):
        if path != current:
            with suppress(OSError):  # another run may have it open
                path.unlink()
