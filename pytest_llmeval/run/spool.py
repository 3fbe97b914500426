"""Holds results' lines on disk until their order is known, so that a large run's evidence stays out of memory."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.disk import make_ignored_folder, shown
from pytest_llmeval.formats.report_folder import TABLE_FILE

_TABLE_START = b"\xef\xbb\xbfsuite,id,case,"


class Spool:
    def __init__(self, folder: Path) -> None:
        """`folder` is the report's, so one that cannot be written is found before anything is paid for."""
        self._places: dict[int, tuple[int, int]] = {}
        self._size = 0
        self._write_error: OSError | None = None
        table = folder / TABLE_FILE
        try:
            make_ignored_folder(folder)
            if table.is_file() and not table.read_bytes().startswith(_TABLE_START):
                raise ConfigError(f"The report would overwrite {shown(table)}. Choose another --llmeval-out=DIR.")
            self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        except OSError as error:
            raise ConfigError(
                f"The report cannot be written to {shown(folder)} ({error.strerror}). Choose another --llmeval-out=DIR."
            ) from None

    def add(self, key: int, line: str) -> None:
        data = line.encode()
        try:
            self._file.write(data)
        except OSError as error:  # a full disk is reported once, at the end
            self._write_error = error
        self._places[key] = self._size, len(data)
        self._size += len(data)

    def lines(self, keys: Iterable[int]) -> Iterator[str]:
        if self._write_error:
            raise self._write_error
        for key in keys:
            start, size = self._places[key]
            self._file.seek(start)
            yield self._file.read(size).decode()

    def close(self) -> None:
        with suppress(OSError):
            self._file.close()
