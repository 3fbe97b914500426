"""Which of the selected items this run takes, and in which order."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import digest
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.metrics.observation import independent_units
from pytest_llmeval.run.options import RunOptions
from pytest_llmeval.suite.suite import Suite


@dataclass(slots=True, eq=False)
class Entry:
    """An item of a run."""

    suite: Suite
    item: Item
    is_skipped: bool = False
    first: int | None = None
    """Of a further try, which is no item of pytest's: the key of its case's first."""

    @property
    def is_further(self) -> bool:
        return self.first is not None

    @property
    def unit(self) -> str:
        return self.item.unit or self.item.id


def arranged(selected: Sequence[Entry], options: RunOptions) -> list[Entry]:
    entries = list(selected)
    if options.shard:
        entries = _of_shard(entries, *options.shard)
    if options.early_stop or options.early_pass:
        entries = _shuffled(entries, critical_first=options.early_pass)
    return entries


def _of_shard(entries: list[Entry], number: int, count: int) -> list[Entry]:
    """Whole units are dealt out in turn, so that the shards are of a size."""
    for suite in dict.fromkeys(entry.suite for entry in entries):
        if not suite.config.can_be_sharded:
            raise ConfigError(
                f"{suite.place}: this suite keeps a file between runs, which shards cannot share. Run it in one job."
            )
    units = sorted({(entry.suite.name, entry.unit) for entry in entries}, key=lambda unit: (unit[0], digest(unit)))
    dealt = set(units[number - 1 :: count])
    return [entry for entry in entries if (entry.suite.name, entry.unit) in dealt]


def _shuffled(entries: list[Entry], critical_first: bool) -> list[Entry]:
    """Suite by suite, and within each, unit by unit in a seeded order."""
    suites = list(dict.fromkeys(entry.suite for entry in entries))
    unit_of = reading_units(entries)
    first = set()
    if critical_first:
        first = {unit_of[entry] for entry in entries if entry.item.case and entry.item.case.critical}

    def place(entry: Entry) -> tuple[int, bool, str]:
        unit = unit_of[entry]
        return suites.index(entry.suite), unit not in first, digest(entry.suite.config.seed, unit)

    return sorted(entries, key=place)


def reading_units(entries: Sequence[Entry]) -> dict[Entry, str]:
    """For each, the unit that an early end reads it in."""
    by_suite = defaultdict(list)
    for entry in entries:
        by_suite[entry.suite].append(entry)
    unit_of: dict[Entry, str] = {}
    for of_suite in by_suite.values():
        units = independent_units([entry.unit for entry in of_suite], [entry.item.cluster for entry in of_suite])
        unit_of.update(zip(of_suite, units, strict=True))
    return unit_of
