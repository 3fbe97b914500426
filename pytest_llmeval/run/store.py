"""A run on disk: report.json and results.jsonl, from which every other output is rendered."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.secrets import redact
from pytest_llmeval.files.disk import make_ignored_folder, replacing, shown, write_text
from pytest_llmeval.formats.report_folder import REPORT_FILE, RESULTS_FILE, TABLE_FILE
from pytest_llmeval.formats.versions import check_format
from pytest_llmeval.model.result import Result

FORMAT = 2
_TABLE_START = b"\xef\xbb\xbfsuite,id,case,"


@dataclass
class StoredRun:
    folder: Path
    report: dict[str, Any]
    results: list[Result]
    """One for each line of results.jsonl, without its evidence."""

    @classmethod
    def open(cls, path: Path) -> "StoredRun":
        folder = path.parent if path.name == REPORT_FILE else path
        if not (folder / REPORT_FILE).is_file():
            raise ConfigError(
                f"{shown(folder)} holds no {REPORT_FILE}. Give the folder that a run wrote its report to."
            )
        where = shown(folder / REPORT_FILE)
        try:
            report = json.loads((folder / REPORT_FILE).read_bytes())
            check_format(report.get("format"), FORMAT, folder / REPORT_FILE, "run")
            run, due = cls(folder, report, []), sum(suite["selected"] for suite in report["suites"])
            where = shown(folder / RESULTS_FILE)
            for number, line in enumerate(run.lines(), 1):
                where = f"{shown(folder / RESULTS_FILE)}:{number}"
                run.results.append(Result.from_dict(json.loads(line)).slimmed())
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            raise ConfigError(f"{where} is missing or damaged. Restore it, or run again from the cache.") from None
        if len(run.results) != due:
            raise ConfigError(
                f"{shown(folder / RESULTS_FILE)} has {len(run.results):,} results, and {REPORT_FILE} counts {due:,}. "
                "Restore both from one run."
            )
        return run

    def lines(self) -> Iterator[str]:
        with (self.folder / RESULTS_FILE).open(encoding="utf-8-sig") as file:
            yield from (line.rstrip("\n") for line in file if line.strip())


def store(folder: Path, report: dict[str, Any], lines: Iterable[str], results: list[Result]) -> StoredRun:
    text = redact(json.dumps(report, ensure_ascii=False, allow_nan=False, indent=1))
    with replacing(folder / RESULTS_FILE) as file:
        file.writelines(f"{line}\n" for line in lines)
    write_text(folder / REPORT_FILE, f"{text}\n")
    return StoredRun(folder, json.loads(text), results)


class Spool:
    """Holds results' lines on disk until their order is known, so that a large run's evidence stays out of memory."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._places: dict[int, tuple[int, int]] = {}
        self._size = 0
        self._unwritten: OSError | None = None
        try:
            make_ignored_folder(folder)
            if (table := folder / TABLE_FILE).is_file() and not table.read_bytes().startswith(_TABLE_START):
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
            self._unwritten = error
        self._places[key] = self._size, len(data)
        self._size += len(data)

    def store(self, report: dict[str, Any], keys: list[int], results: list[Result]) -> StoredRun:
        if self._unwritten:
            raise self._unwritten
        return store(self._folder, report, map(self._line, keys), results)

    def _line(self, key: int) -> str:
        start, size = self._places[key]
        self._file.seek(start)
        return self._file.read(size).decode()

    def close(self) -> None:
        with suppress(OSError):
            self._file.close()
