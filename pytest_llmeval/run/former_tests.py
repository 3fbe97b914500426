"""Has pytest run a user's own test on the cases that were edited or deleted, as the baseline has them."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from itertools import count

from pytest_llmeval.baseline.contract import systems_in
from pytest_llmeval.baseline.exams import is_edited
from pytest_llmeval.formats.results import write_line
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.model.own_tests import OwnTestOutcome
from pytest_llmeval.model.result import Result
from pytest_llmeval.run.evaluator import Evaluator
from pytest_llmeval.run.order import Entry
from pytest_llmeval.run.own_tests import result_of_test
from pytest_llmeval.run.plan import Plan
from pytest_llmeval.run.sittings import Sittings
from pytest_llmeval.run.tally import Tally
from pytest_llmeval.suite.suite import Suite


class FormerTests:
    def __init__(self, plan: Plan, tally: Tally, evaluators: dict[Suite, Evaluator]) -> None:
        self.entries: dict[int, Entry] = {}
        """They are in no figure, and so not in the plan. Their keys are negative."""
        self._plan = plan
        self._tally = tally
        self._evaluators = evaluators
        self._keys = count(-1, -1)
        self._edited: dict[int, Result] = {}
        """By their keys in the plan, today's results for the cases whose own data has changed."""
        self._latest: Result | None = None

    def note(self, key: int, now: Result) -> None:
        """Of each test that pytest has run."""
        entry = self._plan.entries[key]
        was = self._plan.baselines.compared[entry.suite].results.get(now.id)
        if (
            was
            and was.is_scored
            and now.is_scored
            and not entry.is_further
            and is_edited(now, was, entry.suite.metrics)
        ):
            self._edited[key] = now

    def record(self, key: int, outcome: OwnTestOutcome, assertions: list[str] | None) -> None:
        entry = self.entries[key]
        self._latest = result_of_test(entry.suite, entry.item, outcome)
        self._latest.provenance.assertions = assertions

    def tries(self) -> Iterator[int]:
        """Each key must have been recorded before the next is asked for."""
        for key, now in self._edited.items():
            entry = self._plan.entries[key]
            evaluator = self._evaluators[entry.suite]
            was = self._plan.baselines.compared[entry.suite].results[now.id]
            case = evaluator.former_case(was)
            if case and case.as_dict() != entry.item.case.as_dict():
                sittings = yield from self._sit(key, was, case, now)
                self._tally.add(key, write_line(evaluator.pair_of_test(entry.item, now, sittings)))
        for suite, contract in self._plan.contracts.items():
            if suite.is_tests and contract.removed:
                yield from self._try_removed_cases(suite)

    def _try_removed_cases(self, suite: Suite) -> Iterator[int]:
        """The tests of the suite's first case run them, so that only one shard does."""
        selected = [entry.item for entry in self._plan.selected if entry.suite is suite and not entry.is_skipped]
        stand_ins = {}
        for key, entry in enumerate(self._plan.entries):
            is_run = entry.suite is suite and not (entry.is_skipped or entry.is_further)
            if is_run and entry.item.case and entry.item.case is selected[0].case:
                stand_ins[entry.item.model] = key
        evaluator = self._evaluators[suite]
        contract = self._plan.contracts[suite]
        for case, tries in evaluator.tries_of_removed(contract.removed, systems_in(selected)).items():
            formers = []
            for was in tries:
                former = None
                if (as_it_was := evaluator.former_case(was)) and was.model in stand_ins:
                    former = (yield from self._sit(stand_ins[was.model], was, as_it_was)).usual
                # A test's new judge cannot be tried on decoys, so its word is not enough.
                formers.append(former if former and former.provenance.is_judged_like(was.provenance) else None)
            if evaluator.holds_up(tries, formers):
                contract.still_passing.append(case)

    def _sit(self, first: int, was: Result, case: Case, now: Result | None = None) -> Generator[int, None, Sittings]:
        """`first` is the key of the test that is run."""
        entry = self._plan.entries[first]
        sittings = self._evaluators[entry.suite].sittings_of(was, now)
        while (repeat := sittings.next_repeat) is not None:
            key = next(self._keys)
            item = replace(entry.item, id=was.id, case=case, repeat=repeat)
            self.entries[key] = Entry(entry.suite, item, first=first)
            self._latest = None
            yield key
            sittings.add(self._latest)
        return sittings
