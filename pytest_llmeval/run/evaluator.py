"""Takes a suite's items to their Pairs. Whatever goes wrong, each ends as a result."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from pytest_llmeval.baseline.contract import System, systems_in
from pytest_llmeval.baseline.exams import has_same_answers, is_edited, is_same_exam, may_be_easier, passes_as_it_was
from pytest_llmeval.baseline.former import FormerExams
from pytest_llmeval.baseline.levelling import Retakes
from pytest_llmeval.baseline.pair import further_tries_in, pair, pair_of_further_try
from pytest_llmeval.calls.broker import Broker
from pytest_llmeval.formats.results import write_line
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.metrics.systems import scores_vary
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.names import first_try_of
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.result import Outcome, Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.run.sittings import Sittings, sittings_to_show_a_thin_drop
from pytest_llmeval.suite.scoring import score_item
from pytest_llmeval.suite.suite import Suite

_ITEMS_TO_TRY_A_JUDGE = 20


class Evaluated(NamedTuple):
    result: Result
    """Without its evidence."""
    line: str
    """Of results.jsonl. In this form a Pair travels between processes, and reaches the Tally."""


def evaluated(paired: Pair) -> Evaluated:
    line = write_line(paired)
    paired.now.drop_evidence()
    return Evaluated(paired.now, line)


class Evaluator:
    def __init__(self, suite: Suite, broker: Broker, baseline: Baseline) -> None:
        self._suite = suite
        self._baseline = baseline.results
        self._policy = suite.policy
        self._further = further_tries_in(baseline, self._policy)
        self._former = FormerExams(suite, baseline)
        self._is_bound = (baseline.terms or suite.terms).is_binding
        self._judge = Judge(broker, suite.judges)

    @cached_property
    def _has_varied(self) -> bool:
        return scores_vary(list(self._baseline.values()))

    async def evaluate(self, item: Item) -> Evaluated:
        suite = self._suite
        result = await score_item(suite, item, self._judge)
        suite.attach_label(result)
        paired = self._pair(item, result, await self._retakes(item, result))
        suite.kind.revise(paired)
        try:
            return evaluated(paired)
        except ValueError as error:
            blank = suite.blank_result(item)
            blank.reason = f"its result cannot be stored: {error}"
            return evaluated(pair(blank, None))

    def unevaluated(self, item: Item, outcome: Outcome = "unscored", reason: str = "") -> Pair:
        """For an item that has not been judged, or never will be."""
        result = self._suite.blank_result(item)
        result.end_as(outcome, reason)
        return self._pair(item, result, Retakes())

    def pair_of_test(self, item: Item, result: Result, sittings: Sittings | None = None) -> Pair:
        """A test cannot be run again on old answers, so another judge's results stay as they are."""
        return self._pair(
            item, result, Retakes(former=sittings.usual, former_drop=sittings.drop) if sittings else Retakes()
        )

    def _pair(self, item: Item, now: Result, retakes: Retakes) -> Pair:
        if self._policy.is_further_try(item.repeat):
            return pair_of_further_try(now, self._baseline.get(first_try_of(item.id, item.repeat)))
        before = self._baseline.get(item.id)
        later_tries = self._further.get(item.id, [])
        for earlier in (before, *later_tries, retakes.former, *retakes.again.values()):
            if earlier:
                self._suite.attach_label(earlier)
        return pair(now, before, later_tries, self._suite.metrics, retakes)

    async def score_answers(self, item: Item, answers: Sequence[Sample]) -> Result:
        """No model is asked: these answers are held to today's judge and checks."""
        return await score_item(self._suite, item, self._judge, answers)

    async def _retakes(self, item: Item, now: Result) -> Retakes:
        """Where nothing is demanded, a change is only shown, which is worth no call."""
        retakes = Retakes()
        if not (self._is_bound or self._suite.is_compared) or self._policy.is_further_try(item.repeat):
            return retakes
        further = [self._suite.further_try(item, was.repeat) for was in self._further.get(item.id, ())]
        for attempt in (item, *further):
            was = self._baseline.get(attempt.id)
            if was is None or not was.is_scored or is_same_exam(now, was):
                continue
            if self._is_worth_scoring_again(attempt, now, was):
                retakes.again[was.id] = await self._at_todays_exam(attempt, was, now)
            if retakes.passes_decoys is None and self._is_a_test_for_a_new_judge(now, was):
                retakes.passes_decoys = await self._try_new_judge(item, now, attempt, retakes.again.get(was.id))
            if attempt is item and now.is_scored and is_edited(now, was, self._suite.metrics):
                sittings = await self._sit_as_often_as_needed(was, now)
                retakes.former = sittings.usual
                retakes.former_drop = sittings.drop
                retakes.is_looked_at_elsewhere = self._former.is_looked_at_elsewhere(now)
        return retakes

    async def _at_todays_exam(self, item: Item, was: Result, now: Result) -> Result:
        again = await self.score_answers(item, was.answers)
        could_tell_more = now.scores != was.scores or not now.provenance.is_judged_like(was.provenance)
        if again.lacks_paths and could_tell_more:
            again = await self.score_answers(item, list(map(self._former.with_todays_keys, was.answers)))
        again.drop_evidence()
        return again

    def _is_a_test_for_a_new_judge(self, now: Result, was: Result) -> bool:
        """One that passes anything would wave every later change through, so a few unchanged answers try it too.

        They do not where only its provider has replaced it, which is no fault of the change.
        """
        earlier = was.provenance.served_judges or {}
        has_other_code = any(earlier.get(name, code) != code for name, code in self._suite.judges.code.items())
        is_chosen = has_other_code or now.provenance.judge != was.provenance.judge
        if is_chosen and now.position < _ITEMS_TO_TRY_A_JUDGE:
            return _meets_a_new_judge(now, was)
        return _rests_on_a_new_judge(now, was)

    async def _try_new_judge(self, item: Item, now: Result, old_item: Item, again: Result | None) -> bool | None:
        """Decoys are made from the old answer where that can be, since today's may be wrong already."""
        if again and again.outcome == "good":
            return await self._passes_decoys(self._suite, old_item, again)
        return await self._passes_decoys(self._suite, item, now)

    async def _passes_decoys(self, suite: Suite, item: Item, good: Result) -> bool | None:
        from pytest_llmeval.run.decoys import passes_decoys  # few runs need it, and it is slow to import

        return await passes_decoys(suite, item, good, self._judge)

    def _is_worth_scoring_again(self, item: Item, now: Result, was: Result) -> bool:
        if not item.model:  # an item that learns its models only as it runs cannot be run again on old answers
            return False
        if not (was.has_its_answers and now.provenance.is_same_case(was.provenance)):
            return False
        if was.bouts:
            return self._suite.is_compared
        # One verdict of a judge that wavers cannot stand for all the tries of the same answer.
        if (
            self._has_varied
            and self._policy.is_further_try(item.repeat)
            and not now.provenance.is_judged_like(was.provenance)
        ):
            return True
        return not (now.is_scored and has_same_answers(now, was))

    def former_case(self, was: Result) -> Case | None:
        return self._former.case_of(was)

    def sittings_of(self, was: Result, now: Result | None = None) -> Sittings:
        """`now` is None for a case that was deleted."""
        suite = self._suite
        tries = [was, *self._further.get(was.id, ())]
        can_be_asked_again = was.model not in suite.saved_models
        fewest = 0
        if now and may_be_easier(now, was, suite.metrics):
            fewest = sittings_to_show_a_thin_drop(max(len(suite.cases), 1), self._has_varied)
        return Sittings(tries, suite.metrics, self._policy.repeats if can_be_asked_again else None, fewest)

    async def _sit_as_often_as_needed(self, was: Result, now: Result | None = None) -> Sittings:
        sittings = self.sittings_of(was, now)
        sittings.add(await self._sit_former_exam(was, was.repeat, now))
        while (repeat := sittings.next_repeat) is not None:
            sittings.add(await self._sit_former_exam(was, repeat))
        return sittings

    async def _sit_former_exam(self, was: Result, repeat: int, now: Result | None = None) -> Result | None:
        former = self._former.item_of(was, repeat)
        if former is None:
            return None
        is_same_question = now is not None and now.provenance.is_same_case(was.provenance)
        answers = now.answers if now and is_same_question else None
        result = await score_item(former.suite, former.item, self._judge, answers)
        if not result.answers and was.model in self._suite.saved_models:
            return None  # the file has no row for it
        if result.lacks_paths and (followed := self._former.item_of(was, repeat, moved=result.lacks_paths)):
            return await score_item(followed.suite, followed.item, self._judge, result.answers)
        return result

    async def still_passing(self, removed: Collection[str]) -> list[str]:
        """Those of the baseline's cases that today's system passes."""
        by_case = self.tries_of_removed(removed, systems_in(self._suite.items))
        formers = await asyncio.gather(*map(self._at_former_exams, by_case.values()))
        return [case for case, sat in zip(by_case, formers, strict=True) if self.holds_up(by_case[case], sat)]

    def tries_of_removed(self, removed: Collection[str], systems: Collection[System]) -> dict[str, list[Result]]:
        """By case, the baseline's first round."""
        tries = defaultdict(list)
        for was in self._baseline.values():
            is_of_todays_systems = (was.model, was.prompt or "") in systems
            if was.case in removed and is_of_todays_systems and not self._policy.is_further_try(was.repeat):
                tries[was.case].append(was)
        return tries

    async def _at_former_exams(self, tries: list[Result]) -> list[Result | None]:
        formers = []
        for was in tries:
            former = (await self._sit_as_often_as_needed(was)).usual
            if former:
                self._suite.attach_label(former)
            formers.append(None if await self._is_let_off(former, was) else former)
        return formers

    def holds_up(self, tries: Sequence[Result], formers: Sequence[Result | None]) -> bool:
        """Under each model and prompt, in most of its tries."""
        balance: Counter[tuple[str, str | None]] = Counter()
        for was, former in zip(tries, formers, strict=True):
            balance[was.model, was.prompt] += 1 if passes_as_it_was(former, was, self._suite.metrics) else -1
        return all(count > 0 for count in balance.values())

    async def _is_let_off(self, former: Result | None, was: Result) -> bool:
        """Whether a deleted case passes only by the word of a new judge that passes decoys too."""
        if former is None or former.outcome != "good" or not _rests_on_a_new_judge(former, was):
            return False
        asked = self._former.item_of(was, former.repeat)
        return asked is None or bool(await self._passes_decoys(asked.suite, asked.item, former))


def _rests_on_a_new_judge(now: Result, was: Result) -> bool:
    """It passed, and only another judge says how good its new answer is."""
    return _meets_a_new_judge(now, was) and not has_same_answers(now, was)


def _meets_a_new_judge(now: Result, was: Result) -> bool:
    has_a_pass_to_lose = was.outcome == "good" and not was.bouts and now.is_scored and bool(now.answers)
    return has_a_pass_to_lose and not now.provenance.has_same_judges(was.provenance)
