"""Which of the selected items this run takes, in which order, and under which suite names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import digest
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.suite import Suite
from pytest_llmeval.run.options import RunOptions


@dataclass(slots=True)
class Entry:
    suite: Suite
    item: Item
    nodeid: str
    index: int
    """Its place in pytest's selection."""
    is_skipped: bool

    @property
    def unit(self) -> str:
        return self.item.unit or self.item.id


def name_apart(suites: Sequence[Suite]) -> None:
    """Suites of one name are told apart by as many of their folders as it takes."""
    stems = {suite: suite.name for suite in suites}
    for depth in range(1, max((len(suite.baseline_path.parts) for suite in suites), default=0)):
        uses = Counter(suite.name for suite in suites)
        for suite in suites:
            if uses[suite.name] > 1:
                suite.name = "/".join([*suite.baseline_path.parts[-depth - 1 : -1], stems[suite]])


def fingerprint(entries: Sequence[Entry]) -> str:
    """The same on every shard of one run, and on no shard of another."""
    suites = sorted({entry.suite for entry in entries}, key=lambda suite: suite.name)
    settings = [
        [suite.name, suite.kind.stored_config(), suite.bench.version, [case.version() for case in suite.cases]]
        + [[model.name, model.system, model.revision] for model in suite.models.values()]
        for suite in suites
    ]
    return digest(settings, sorted((entry.suite.name, entry.item.id) for entry in entries))


def arrange(selected: Sequence[Entry], options: RunOptions) -> list[Entry]:
    entries = list({entry.nodeid: entry for entry in selected}.values())
    if options.shard:
        for suite in {entry.suite for entry in entries if not entry.suite.kind.can_be_sharded}:
            raise ConfigError(
                f"{suite.place}: this suite keeps a file between runs, which shards cannot share. Run it in one job."
            )
        number, count = options.shard
        units = sorted({(entry.suite.name, entry.unit) for entry in entries}, key=lambda each: (each[0], digest(each)))
        own = set(units[number - 1 :: count])
        entries = [entry for entry in entries if (entry.suite.name, entry.unit) in own]
    if options.early_stop:
        turns = {suite: turn for turn, suite in enumerate(dict.fromkeys(entry.suite for entry in entries))}
        entries.sort(key=lambda entry: (turns[entry.suite], digest(entry.suite.config.seed, entry.unit)))
    return entries
