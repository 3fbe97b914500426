"""Which of the selected items this run takes, in which order, and under which suite names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.text import digest
from pytest_llmeval.files.disk import shown
from pytest_llmeval.gate.decision import SuiteRun
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.metrics import units_of
from pytest_llmeval.model.result import Result
from pytest_llmeval.run.absent import absent_from
from pytest_llmeval.run.baseline_file import Entries
from pytest_llmeval.run.baselines import find_baselines
from pytest_llmeval.run.options import RunOptions
from pytest_llmeval.run.renames import renamed
from pytest_llmeval.run.rerun import flags_to_repeat
from pytest_llmeval.run.setup import setup_of
from pytest_llmeval.run.suites import Suites
from pytest_llmeval.suite.suite import Suite


@dataclass(slots=True, eq=False)
class Entry:
    suite: Suite
    item: Item
    is_skipped: bool = False

    @property
    def unit(self) -> str:
        return self.item.unit or self.item.id


@dataclass(frozen=True)
class Plan:
    suites: Suites
    entries: list[Entry]
    """In the order in which they run. An entry's place here is its key. Each round of `top_up` adds to them."""
    totals: dict[Suite, int]
    """Items in each suite that takes part, selected or not."""
    baselines: dict[Suite, Entries]
    fingerprint: str
    selected: Sequence[Entry]
    """On this shard or not."""

    def run_of(self, suite: Suite, results: list[Result], rounds: int) -> SuiteRun:
        baseline, total = self.baselines.get(suite, {}), self.totals[suite]
        return SuiteRun(
            suite.name,
            suite.kind,
            results,
            total * rounds,
            [str(notice) for notice in suite.notices],
            {label: model.name for label, model in suite.models.items()},
            [judge.name for judge in suite.judges.members],
            bool(baseline),
            remarks=[service.options.note for service in suite.services if service.options.note],
            audited=suite.audited["counts"] if suite.audited.get("judge") == suite.judges.version else None,
            file=shown(suite.file) if suite.file else None,
            flags=flags_to_repeat(suite, self.suites.options),
            setup=setup_of(suite),
            recorded=suite.recorded,
            **absent_from(suite, [each.item for each in self.selected if each.suite is suite], total, baseline),
        )


def make_plan(suites: Suites, selected: Sequence[Entry], totals: dict[Suite, int]) -> Plan:
    """Every mistake that can be known without an engine is raised here."""
    options, loaded = suites.options, list(suites.loaded.values())
    used = {service.label for suite in loaded for service in suite.services}
    used |= {spec.label for suite in loaded if suite.is_tests for spec in suite.settings.judge_specs()}
    # A test may ask any model for an answer.
    for label in options.overrides.models.keys() - used if loaded and not any(each.is_tests for each in loaded) else ():
        raise ConfigError(
            f"{options.overrides.models[label].place}: nothing runs '{label}'. {nearest(label, used)} "
            f"To run a new label, add it to the suite's `models`, or pass --llmeval-models={label}."
        )
    _name_apart(loaded)
    fingerprint = _fingerprint(selected) if options.shard else ""
    return Plan(
        suites,
        _arranged(selected, options),
        totals,
        {
            suite: _as_named_now(entries, suite, selected)
            for suite, entries in find_baselines(list(totals), options).items()
        },
        fingerprint,
        selected,
    )


def plan_all(suites: Suites) -> Plan:
    loaded = suites.loaded.values()
    entries = [Entry(suite, item) for suite in loaded for item in suite.items]
    return make_plan(suites, entries, {suite: len(suite.items) for suite in loaded})


def _name_apart(suites: Sequence[Suite]) -> None:
    """Suites of one name are told apart by as many of their folders as it takes."""
    stems = {suite: suite.name for suite in suites}
    for depth in range(1, max((len(suite.baseline_path.parts) for suite in suites), default=0)):
        uses = Counter(suite.name for suite in suites)
        for suite in suites:
            if uses[suite.name] > 1:
                suite.name = "/".join([*suite.baseline_path.parts[-depth - 1 : -1], stems[suite]])


def _fingerprint(entries: Sequence[Entry]) -> str:
    """The same on every shard of one run, and on no shard of another."""
    suites = sorted({entry.suite for entry in entries}, key=lambda suite: suite.name)
    settings = [
        [suite.name, suite.kind.stored_config(), suite.judges.version, [case.version() for case in suite.cases]]
        + [[model.name, model.system, model.revision] for model in suite.models.values()]
        for suite in suites
    ]
    return digest(settings, sorted((entry.suite.name, entry.item.id) for entry in entries))


def _arranged(selected: Sequence[Entry], options: RunOptions) -> list[Entry]:
    entries = list(selected)
    if options.shard:
        for suite in {entry.suite for entry in entries if not entry.suite.kind.can_be_sharded}:
            raise ConfigError(
                f"{suite.place}: this suite keeps a file between runs, which shards cannot share. Run it in one job."
            )
        number, count = options.shard
        units = sorted({(entry.suite.name, entry.unit) for entry in entries}, key=lambda each: (each[0], digest(each)))
        own = set(units[number - 1 :: count])
        entries = [entry for entry in entries if (entry.suite.name, entry.unit) in own]
    if options.early_stop or options.early_pass:
        turns = {suite: turn for turn, suite in enumerate(dict.fromkeys(entry.suite for entry in entries))}
        together = read_together(entries)
        first = {
            together[each] for each in entries if options.early_pass and each.item.case and each.item.case.critical
        }
        entries.sort(
            key=lambda each: (
                turns[each.suite],
                together[each] not in first,
                digest(each.suite.config.seed, together[each]),
            )
        )
    return entries


def read_together(entries: Sequence[Entry]) -> dict[Entry, str]:
    """For each, the unit that early stopping reads it in."""
    units: dict[Entry, str] = {}
    for suite in {entry.suite for entry in entries}:
        own = [entry for entry in entries if entry.suite is suite]
        contexts = [entry.item.case._cluster() if entry.item.case else "" for entry in own]
        units |= zip(own, units_of([entry.unit for entry in own], contexts), strict=True)
    return units


def _as_named_now(entries: Entries, suite: Suite, selected: Sequence[Entry]) -> Entries:
    """An old baseline has a test's parameter sets under one name."""
    labels = {each.item.id: each.item.model for each in selected if each.suite is suite and suite.is_tests}
    return renamed(
        {name: replace(each, model=labels[name]) if name in labels else each for name, each in entries.items()}, suite
    )
