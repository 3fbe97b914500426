"""`llmeval merge`: join the shards of a run, and gate the whole."""

import argparse
import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from itertools import chain
from pathlib import Path
from typing import TypeVar

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.disk import make_ignored_folder, shown
from pytest_llmeval.formats.report_folder import DEFAULT_FOLDER, clear_report
from pytest_llmeval.formats.stored_run import StoredRun, open_run, store_run
from pytest_llmeval.gate.gate import decide
from pytest_llmeval.gate.rounds import needs_another_round
from pytest_llmeval.metrics.systems import scores_vary
from pytest_llmeval.model.calls import total_cost
from pytest_llmeval.model.decision import EXIT_CODES, Conditions
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.report import Report, RunInfo, SuiteReport
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.model.usage import Usage
from pytest_llmeval.report.build import build_report
from pytest_llmeval.report.render import add_to_step_summary
from pytest_llmeval.run.conclusion import Conclusion, FinishedSuite, restore_suites
from pytest_llmeval.tools.report import present

T = TypeVar("T")
_ADDED_UP = [field.name for field in fields(Usage) if field.name not in ("model", "role", "spent", "saved", "versions")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shards", nargs="+", type=Path, metavar="DIR", help="each shard's report folder")
    parser.add_argument("-o", "--out", type=Path, default=Path(DEFAULT_FOLDER), metavar="DIR")


def run(options: argparse.Namespace) -> int:
    merged = merge([open_run(folder) for folder in options.shards], options.out)
    present(merged)
    add_to_step_summary(merged)
    return EXIT_CODES[merged.report.status]


def merge(shards: Sequence[StoredRun], folder: Path) -> StoredRun:
    if folder.resolve() in {shard.folder.resolve() for shard in shards}:
        raise ConfigError(f"{shown(folder)} is one of the shards, and would be overwritten. Choose another --out.")
    clear_report(folder)
    _require_one_whole_run(shards)
    reports = [shard.report for shard in shards]
    pairs = sorted(chain.from_iterable(shard.pairs for shard in shards), key=_place)
    suites = restore_suites(StoredRun(folder, reports[0], pairs))
    for position, suite in enumerate(suites):
        suite.run = _joined_run(suite.run, [report.suites[position] for report in reports], shards[0])
    conditions = Conditions(
        updating=all(report.updating for report in reports),
        cut_short=any(report.cut_short for report in reports),
        troubles=_each_once(report.troubles for report in reports),
    )
    _stop_where_settled(suites, conditions)
    report = build_report(Conclusion(suites, conditions, _joined_info(reports)))
    make_ignored_folder(folder)
    pairs = sorted(chain.from_iterable(suite.run.pairs for suite in suites), key=_place)
    return store_run(folder, report, pairs, _joined_lines(shards, set(map(_place, pairs))))


def _joined_run(run: SuiteRun, parts: Sequence[SuiteReport], first: StoredRun) -> SuiteRun:
    """`run` has the pairs of all shards, and what the `first` knows besides."""
    info = run.info
    info.total += _count_further(run.pairs, run) - _count_further(first.pairs_of(info.name), run)
    info.notices = [notice for notice in info.notices if notice.code != "top-up"]
    # A user's own tests seat their judges as they run, so a shard may know of only some.
    info.judges = _each_once(part.judges for part in parts)
    info.contract.still_passing = _each_once(part.contract.still_passing for part in parts)
    info.contract.missed_as_asked_before = _each_once(part.contract.missed_as_asked_before for part in parts)
    rounds = min(part.rounds for part in parts)
    if rounds == 1 and scores_vary(run.results):  # one shard found no cause to ask again, and another did
        info.has_all_its_rounds = False
    return _in_rounds(run, rounds)


def _stop_where_settled(suites: Sequence[FinishedSuite], conditions: Conditions) -> None:
    """Shards ask by a plan. Of their rounds, only those count that one run would have asked for."""
    planned = [suite.run for suite in suites]
    for suite in suites:
        suite.run = _in_rounds(suite.run, 1)
    for position, (suite, whole) in enumerate(zip(suites, planned, strict=True)):
        while suite.run.info.rounds < whole.info.rounds:
            if not needs_another_round(decide([each.run for each in suites], conditions).suites[position]):
                break
            suite.run = _in_rounds(whole, suite.run.info.rounds + 1)


def _in_rounds(run: SuiteRun, rounds: int) -> SuiteRun:
    if run.info.most_rounds == 1:
        return run
    pairs = [pair for pair in run.pairs if pair.now.repeat < rounds * run.policy.repeats]
    total = run.info.total - len(run.pairs) + len(pairs)
    return replace(run, pairs=pairs, info=replace(run.info, rounds=rounds, total=total))


def _count_further(pairs: Sequence[Pair], run: SuiteRun) -> int:
    return sum(run.policy.is_further_try(pair.now.repeat) for pair in pairs)


def _place(pair: Pair) -> tuple[str, int]:
    return pair.now.suite, pair.now.position


def _joined_lines(shards: Sequence[StoredRun], kept: set[tuple[str, int]]) -> Iterator[str]:
    placed = [zip(map(_place, shard.pairs), shard.lines(), strict=True) for shard in shards]
    for place, line in heapq.merge(*placed):
        if place in kept:
            yield line


def _each_once(lists: Iterable[list[T]]) -> list[T]:
    return list(dict.fromkeys(chain.from_iterable(lists)))


def _require_one_whole_run(shards: Sequence[StoredRun]) -> None:
    first = shards[0]
    _, count = _part_of(first)
    for shard in shards:
        _, its_count = _part_of(shard)
        if its_count != count or shard.report.fingerprint != first.report.fingerprint:
            raise ConfigError(
                f"{shown(first.folder)} and {shown(shard.folder)} are shards of different runs. Run every shard on the "
                "same commit, with the same selection and the same N."
            )
    given = Counter(number for number, _ in map(_part_of, shards))
    for number, times in sorted(given.items()):
        if times > 1:
            raise ConfigError(f"shard {number}/{count} is given twice. Give each folder once.")
    if missing := [f"{number}/{count}" for number in range(1, count + 1) if number not in given]:
        raise ConfigError(f"shard {', '.join(missing)} is missing. Run it, and give its folder too.")


def _part_of(shard: StoredRun) -> tuple[int, int]:
    if shard.report.shard is None:
        raise ConfigError(f"{shown(shard.folder)} is not a shard. Run each part with --llmeval-shard=I/N.")
    return shard.report.shard


def _joined_info(reports: Sequence[Report]) -> RunInfo:
    joined = RunInfo(
        seconds=max(report.seconds or 0 for report in reports),
        commit=reports[0].commit,
        fingerprint=reports[0].fingerprint,
        removed_suites=reports[0].removed_suites,
        loads=_each_once(report.loads for report in reports),
        notices=_each_once(report.notices for report in reports),
    )
    usage = defaultdict(list)
    for report in reports:
        joined.replay = joined.replay or report.replay
        joined.stop_messages |= report.stop_messages
        for row in report.usage:
            usage[row.role, row.model].append(row)
    joined.usage = [_summed(usage[key]) for key in sorted(usage)]
    times = [report.oldest_answer for report in reports if report.oldest_answer is not None]
    joined.oldest_answer = min(times, default=None)
    return joined


def _summed(rows: list[Usage]) -> Usage:
    total = Usage(
        rows[0].model,
        rows[0].role,
        spent=total_cost(row.spent for row in rows),
        saved=total_cost(row.saved for row in rows),
        versions=sorted(_each_once(row.versions for row in rows)),
    )
    for name in _ADDED_UP:
        setattr(total, name, sum(getattr(row, name) for row in rows))
    return total
