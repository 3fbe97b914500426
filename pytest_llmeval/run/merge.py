"""Joins the shards of a run, and gates the whole."""

import heapq
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.disk import make_ignored_folder, shown
from pytest_llmeval.formats.report_folder import clear_report
from pytest_llmeval.gate.gate import Conditions
from pytest_llmeval.model.calls import total_cost
from pytest_llmeval.model.result import Result
from pytest_llmeval.run.store import StoredRun, store
from pytest_llmeval.run.summarise import build_report, restore_suites


def merge(shards: Sequence[StoredRun], folder: Path) -> StoredRun:
    if folder.resolve() in {shard.folder.resolve() for shard in shards}:
        raise ConfigError(f"{shown(folder)} is one of the shards, and would be overwritten. Choose another --out.")
    clear_report(folder)
    _require_one_whole_run(shards)
    reports = [shard.report for shard in shards]
    results = sorted((result for shard in shards for result in shard.results), key=_place)
    runs = restore_suites(StoredRun(folder, reports[0], results))
    for at, run in enumerate(runs):
        run.judges = list(dict.fromkeys(judge for report in reports for judge in report["suites"][at]["judges"]))
    facts = {
        "seconds": max(report["seconds"] for report in reports),
        "replay": next(filter(None, (report["replay"] for report in reports)), None),
        "commit": reports[0].get("commit"),
        "fingerprint": reports[0]["fingerprint"],
        "oldest_answer": min(
            (made for each in reports if (made := each.get("oldest_answer")) is not None), default=None
        ),
        "usage": _summed([row for report in reports for row in report["usage"]]),
        **{
            name: list(dict.fromkeys(each for report in reports for each in report[name]))
            for name in ("loads", "notices", "troubles")
        },
    }
    conditions = Conditions(
        all(report["updating"] for report in reports),
        cut_short=any(report["cut_short"] for report in reports),
        troubles=facts.pop("troubles"),
    )
    lines = heapq.merge(*(zip(map(_place, shard.results), shard.lines(), strict=True) for shard in shards))
    make_ignored_folder(folder)
    return store(folder, build_report(runs, conditions, facts), (line for _, line in lines), results)


def _place(result: Result) -> tuple[str, int]:
    return result.suite, result.position


def _require_one_whole_run(shards: Sequence[StoredRun]) -> None:
    first = shards[0]
    for shard in shards:
        if not shard.report["shard"]:
            raise ConfigError(f"{shown(shard.folder)} is not a shard. Run each part with --llmeval-shard=I/N.")
        if (shard.report["shard"][1], shard.report["fingerprint"]) != (
            first.report["shard"][1],
            first.report["fingerprint"],
        ):
            raise ConfigError(
                f"{shown(first.folder)} and {shown(shard.folder)} are shards of different runs. Run every shard on the "
                "same commit, with the same selection and the same N."
            )
    count = first.report["shard"][1]
    given = Counter(shard.report["shard"][0] for shard in shards)
    for number in range(1, count + 1):
        if given[number] > 1:
            raise ConfigError(f"shard {number}/{count} is given twice. Give each folder once.")
    if missing := [f"{number}/{count}" for number in range(1, count + 1) if not given[number]]:
        raise ConfigError(f"shard {', '.join(missing)} is missing. Run it, and give its folder too.")


def _summed(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    merged: dict[tuple[str, str], dict[str, Any]] = {}
    for row in rows:
        if (kept := merged.setdefault((row["role"], row["model"]), row)) is row:
            continue
        kept["versions"] = sorted({*kept["versions"], *row["versions"]})
        for name in row.keys() - {"role", "model", "versions"}:
            kept[name] = (
                total_cost((kept[name], row[name])) if name in ("spent", "saved") else kept.get(name, 0) + row[name]
            )
    return [merged[key] for key in sorted(merged)]
