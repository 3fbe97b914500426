"""A run on disk: report.json and results.jsonl, from which every other output is rendered."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.secrets import redact
from pytest_llmeval.files.disk import replacing, shown, write_text
from pytest_llmeval.formats.report import FORMAT, report_as_json, report_from_json
from pytest_llmeval.formats.report_folder import REPORT_FILE, RESULTS_FILE
from pytest_llmeval.formats.results import read_line
from pytest_llmeval.formats.versions import check_format
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.report import Report
from pytest_llmeval.model.result import Result

_DAMAGE = (OSError, ValueError, KeyError, TypeError, AttributeError)


@dataclass
class StoredRun:
    folder: Path
    report: Report
    pairs: list[Pair]
    """One for each line of results.jsonl, without its evidence."""

    @cached_property
    def results(self) -> list[Result]:
        return [pair.now for pair in self.pairs]

    def pairs_of(self, suite: str) -> list[Pair]:
        return [pair for pair in self.pairs if pair.now.suite == suite]

    def lines(self) -> Iterator[str]:
        return _lines_of(self.folder / RESULTS_FILE)


def open_run(path: Path) -> StoredRun:
    """`path` is the run's folder, or its report.json."""
    folder = path.parent if path.name == REPORT_FILE else path
    if not (folder / REPORT_FILE).is_file():
        raise ConfigError(f"{shown(folder)} holds no {REPORT_FILE}. Give the folder that a run wrote its report to.")
    report = _read_report(folder / REPORT_FILE)
    pairs = _read_pairs(folder / RESULTS_FILE)
    expected = sum(suite.selected for suite in report.suites)
    if len(pairs) != expected:
        raise ConfigError(
            f"{shown(folder / RESULTS_FILE)} has {len(pairs):,} results, and {REPORT_FILE} counts {expected:,}. "
            "Restore both from one run."
        )
    return StoredRun(folder, report, pairs)


def store_run(folder: Path, report: Report, pairs: list[Pair], lines: Iterable[str]) -> StoredRun:
    text = json.dumps(report_as_json(report), ensure_ascii=False, allow_nan=False, indent=1)
    redacted = redact(text)
    with replacing(folder / RESULTS_FILE) as file:
        file.writelines(f"{line}\n" for line in lines)
    write_text(folder / REPORT_FILE, f"{redacted}\n")
    if redacted != text:  # the views must not show what the file does not
        report = report_from_json(json.loads(redacted))
    return StoredRun(folder, report, pairs)


def _read_report(path: Path) -> Report:
    try:
        record = json.loads(path.read_bytes())
        check_format(record.get("format"), FORMAT, path, "run")
        return report_from_json(record)
    except _DAMAGE:
        raise _damaged(shown(path)) from None


def _read_pairs(path: Path) -> list[Pair]:
    pairs: list[Pair] = []
    try:
        for line in _lines_of(path):
            pairs.append(read_line(line))
    except OSError:
        raise _damaged(shown(path)) from None
    except _DAMAGE:
        raise _damaged(f"{shown(path)}:{len(pairs) + 1}") from None
    return pairs


def _lines_of(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig") as file:
        for line in file:
            if line.strip():
                yield line.rstrip("\n")


def _damaged(where: str) -> ConfigError:
    return ConfigError(f"{where} is missing or damaged. Restore it, or run again from the cache.")
