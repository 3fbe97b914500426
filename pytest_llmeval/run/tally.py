"""Gathers a run's results as they come, and concludes the run."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from pytest_llmeval.calls.engine import Engine
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.secrets import redact
from pytest_llmeval.formats.report_folder import clear_report
from pytest_llmeval.gate.decision import SuiteRun
from pytest_llmeval.gate.early_pass import EarlyPass, obstacle_to_early_pass
from pytest_llmeval.gate.early_stop import EarlyStop
from pytest_llmeval.gate.gate import Conditions, decide
from pytest_llmeval.model.result import Outcome, Result
from pytest_llmeval.run.evaluator import as_line
from pytest_llmeval.run.own_tests import result_of_test
from pytest_llmeval.run.plan import Entry, Plan, read_together
from pytest_llmeval.run.setup import commit_at
from pytest_llmeval.run.store import Spool, StoredRun
from pytest_llmeval.run.summarise import build_report
from pytest_llmeval.run.update import update_baseline
from pytest_llmeval.suite.suite import Suite


class Tally:
    def __init__(self, plan: Plan, engine: Engine) -> None:
        self.results: dict[int, Result] = {}
        self._plan, self._engine, self._options = plan, engine, plan.suites.options
        self._began = time.monotonic()
        if not self._options.engine.dry_run:
            clear_report(self._options.out)
        self._spool = Spool(self._options.out)
        self.rounds = Counter[Suite]()
        """Of `top_up`, beyond the first."""
        self._early: EarlyStop | None = None
        self._passing: dict[Suite, EarlyPass] = {}
        if self._options.early_stop or self._options.early_pass:
            self._watch_for_early_ends()

    def _watch_for_early_ends(self) -> None:
        due = [entry for entry in self._plan.entries if not entry.is_skipped]
        runs = self._suite_runs([(entry.suite, self._blank(entry)) for entry in due])
        units: dict[str, dict[str, str]] = defaultdict(dict)
        for entry, unit in read_together(self._plan.entries).items():
            units[entry.suite.name] |= {} if entry.is_skipped else {entry.item.id: unit}
        if self._options.early_stop:
            self._early = EarlyStop(list(runs.values()), units, self._options.updating)
        for suite, run in runs.items() if self._options.early_pass else ():
            is_skipping = any(entry.is_skipped for entry in self._plan.entries if entry.suite is suite)
            if obstacle := obstacle_to_early_pass(run) or "some of its items are skipped" * is_skipping:
                suite.notices.append(f"It cannot pass early: {obstacle}.")
            else:
                self._passing[suite] = EarlyPass(run, units[suite.name])

    def unneeded(self, key: int) -> Result | None:
        """What stands for an item that its suite has passed without."""
        entry = self._plan.entries[key]
        passing = self._passing.get(entry.suite)
        if not passing or passing.needed is None or entry.item.id in passing.needed:
            return None
        result = entry.suite.blank_result(entry.item)
        result.outcome, result.reason, result.scores = "skipped", "not needed: the suite passed early", {}
        return result

    def needs_a_round(self, suite: Suite) -> bool:
        """Of `top_up`. All cases go again: to ask only those that flipped would let most real drops pass."""
        config, options = suite.config, self._options
        if self.rounds[suite] + 1 >= config.top_up or options.shard or self._engine.broker.stop_reasons():
            return False
        if options.updating:
            return bool(config.baseline_rules)
        runs = self._runs_so_far()[1]
        own = decide(list(runs.values()), self._conditions()).suites[list(runs).index(suite)]
        return own.status == "inconclusive" and not own.problems and any(gate.is_unsettled for gate in own.gates)

    @property
    def stops_early(self) -> bool:
        return bool(self._early and self._early.established)

    def add(self, key: int, line: str) -> Result:
        entry = self._plan.entries[key]
        if entry.suite.is_tests:
            baseline = self._plan.baselines.get(entry.suite, {})
            line = as_line(result_of_test(entry.suite, entry.item, json.loads(line), baseline))
        return self._keep(key, Result.from_dict(json.loads(line)), line)

    def add_blank(self, key: int, outcome: Outcome, reason: str) -> Result:
        """For an item that was never judged."""
        result = self._blank(self._plan.entries[key])
        result.outcome, result.reason = outcome, redact(reason)
        return self._keep(key, result, as_line(result))

    def _blank(self, entry: Entry) -> Result:
        suite, baseline = entry.suite, self._plan.baselines.get(entry.suite, {})
        result = suite.blank_result(entry.item)
        later = suite.later_rounds(entry.item) if entry.item.repeat < suite.config.repeats else ()
        result.baseline = baseline.get(entry.item.id)
        result.later_baselines = [baseline[each.id] for each in later if each.id in baseline]
        if suite.labels:
            for earlier in result.baselines:
                suite.labels.attach(earlier)
        return result

    def _keep(self, key: int, result: Result, line: str) -> Result:
        self._spool.add(key, line)
        self.results[key] = result._compacted()
        if self._early:
            self._early.add(result)
        if passing := self._passing.get(self._plan.entries[key].suite):
            passing.add(result)
        return result

    def _runs_so_far(self) -> tuple[list[int], dict[Suite, SuiteRun]]:
        """Results that came in after a suite had passed are let go, so that the figures never depend on timing."""
        entries = self._plan.entries
        for key in range(len(entries)) if self._passing else ():
            if spared := self.unneeded(key):
                self._spool.add(key, as_line(spared))
                self.results[key] = spared.slimmed()
        keys = sorted(self.results, key=lambda key: (entries[key].suite.name, self.results[key].position))
        return keys, self._suite_runs([(entries[key].suite, self.results[key]) for key in keys])

    def _conditions(self) -> Conditions:
        options = self._options
        conditions = Conditions(options.updating, options.early_stop, options.shard, early_pass=options.early_pass)
        for suite, passing in self._passing.items():
            if passing.needed is not None:
                due = sum(entry.suite is suite for entry in self._plan.entries)
                conditions.passed_early |= {suite.name: due - len(passing.needed)} if due > len(passing.needed) else {}
        return conditions

    def conclude(self, cut_short: str | None, others: Sequence[str]) -> StoredRun:
        """`cut_short` says why the run ended before its last item."""
        plan, broker = self._plan, self._engine.broker
        early, self._early = self._early, None
        for key, entry in enumerate(plan.entries):
            if key not in self.results:
                self.add_blank(
                    key, "skipped" if entry.is_skipped else "unscored", f"not run: {cut_short or 'no report came'}"
                )
        keys, runs = self._runs_so_far()
        troubles = [*others, *broker.stop_reasons(), *([f"The run is incomplete: {cut_short}."] if cut_short else [])]
        is_whole = (
            not troubles
            and len(runs) == len(plan.suites.loaded)
            and all(len(each.results) == each.total for each in runs.values())
            and not self._passing
        )
        notices = [str(notice) for notice in self._engine.notices]
        for suite, each in runs.items():
            troubles += self._keep_between_runs(suite, each)
        if broker.recorder:
            is_scored = all(result.outcome != "unscored" for result in self.results.values())
            troubles += _attempt(partial(broker.recorder.save, is_whole and is_scored))
        options = self._options
        established = early.established if early else {}
        conditions = replace(self._conditions(), cut_short=bool(cut_short), troubles=troubles, established=established)
        facts = {
            "seconds": round(time.monotonic() - self._began, 3),
            "replay": options.engine.replay and options.engine.replay.name,
            "commit": commit_at(Path.cwd()),
            "fingerprint": plan.fingerprint,
            "oldest_answer": broker.oldest_answer,
            "usage": broker.ledger.rows(),
            "loads": self._engine.resources.model_queue.loads,
            "notices": notices,
        }
        report = build_report(list(runs.values()), conditions, facts)
        return self._spool.store(report, keys, [self.results[key] for key in keys])

    def _suite_runs(self, results: list[tuple[Suite, Result]]) -> dict[Suite, SuiteRun]:
        by_suite = defaultdict(list)
        for suite, result in results:
            by_suite[suite].append(result)
        suites = sorted(self._plan.totals, key=lambda suite: suite.name)
        return {suite: self._plan.run_of(suite, by_suite[suite], 1 + self.rounds[suite]) for suite in suites}

    def _keep_between_runs(self, suite: Suite, run: SuiteRun) -> list[str]:
        troubles = _attempt(lambda: suite.kind.finish(suite, run.results))
        if self._options.updating and (suite.cases or suite.config.gate is not None):
            notices = update_baseline(suite, run, keeps_other_models=bool(self._options.overrides.labels))
            troubles += _attempt(lambda: run.notices.extend(notices))
        return troubles

    def close(self) -> None:
        self._spool.close()


def _attempt(write: Callable[[], object]) -> list[str]:
    """One file that cannot be written must not cost the run its report."""
    try:
        write()
    except (OSError, ConfigError) as error:
        return [f"A file could not be written: {error}"]
    return []
