"""Takes a suite's items to their Pairs. Whatever goes wrong, each ends as a result."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from pytest_llmeval.baseline.contract import systems_in
from pytest_llmeval.baseline.exams import has_lost_ground, has_same_answers, is_edited, is_same_exam, passes_as_it_was
from pytest_llmeval.baseline.former import FormerExams
from pytest_llmeval.baseline.levelling import Retakes
from pytest_llmeval.baseline.pair import further_tries_in, pair, pair_of_further_try
from pytest_llmeval.calls.broker import Broker
from pytest_llmeval.formats.results import write_line
from pytest_llmeval.gate.rounds import ROUNDS_TO_BE_IDENTICAL
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.metrics.systems import scores_vary
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.names import first_try_of
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.result import Outcome, Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.suite.scoring import score_item
from pytest_llmeval.suite.suite import Suite

_FURTHER_SITTINGS = 8
_MORE_MISSES_BY_CHANCE = 0.25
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

    def pair_of_test(self, item: Item, result: Result) -> Pair:
        """A test cannot be run again on old answers, so another judge's results stay as they are."""
        return self._pair(item, result, Retakes())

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
                retakes.again[was.id] = await self.score_answers(attempt, was.answers)
                retakes.again[was.id].drop_evidence()
            if retakes.passes_decoys is None and self._is_a_test_for_a_new_judge(now, was):
                retakes.passes_decoys = await self._try_new_judge(item, now, attempt, retakes.again.get(was.id))
            if attempt is item and now.is_scored and is_edited(now, was, self._suite.metrics):
                retakes.former = await self._usual_at_former_exam(was, now)
                retakes.is_looked_at_elsewhere = self._former.is_looked_at_elsewhere(now)
        return retakes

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

    async def _usual_at_former_exam(self, was: Result, now: Result | None = None) -> Result | None:
        """A system whose answers vary may miss by chance. After a miss, it must pass nearly as often as it used to."""
        first = await self._sit_former_exam(was, was.repeat, now)
        tries = [was, *self._further.get(was.id, ())]
        metrics = self._suite.metrics
        if first is None or not has_lost_ground(first, tries, metrics):
            return first
        if not _may_vary(tries) or was.model in self._suite.saved_models:
            return first
        sittings = max(_FURTHER_SITTINGS, len(tries))
        missed_before = fmean(has_lost_ground(earlier, tries, metrics) for earlier in tries)
        misses_left = (missed_before + _MORE_MISSES_BY_CHANCE) * sittings
        usual = first
        for repeat in range(self._policy.repeats, self._policy.repeats + sittings):
            further = await self._sit_former_exam(was, repeat)
            if further and further.is_scored and not has_lost_ground(further, tries, metrics):
                usual = further
            else:
                misses_left -= 1
            if misses_left < 0:
                return first
        return usual

    async def _sit_former_exam(self, was: Result, repeat: int, now: Result | None = None) -> Result | None:
        former = self._former.item_of(was, repeat)
        if former is None:
            return None
        is_same_question = now is not None and now.provenance.is_same_case(was.provenance)
        answers = now.answers if now and is_same_question else None
        result = await score_item(former.suite, former.item, self._judge, answers)
        if result.lacks_paths and (followed := self._former.item_of(was, repeat, moved=result.lacks_paths)):
            return await score_item(followed.suite, followed.item, self._judge, result.answers)
        return result

    async def still_passing(self, removed: Collection[str]) -> list[str]:
        """Those of the baseline's cases that today's system passes."""
        suite = self._suite
        systems = systems_in(suite.items)
        tries = defaultdict(list)
        for was in self._baseline.values():
            is_of_todays_systems = (was.model, was.prompt or "") in systems
            if was.case in removed and is_of_todays_systems and not self._policy.is_further_try(was.repeat):
                tries[was.case].append(was)
        verdicts = await asyncio.gather(*map(self._holds_up, tries.values()))
        return [case for case, holds_up in zip(tries, verdicts, strict=True) if holds_up]

    async def _holds_up(self, tries: list[Result]) -> bool:
        """Under each model and prompt, in most of its tries."""
        balance: Counter[tuple[str, str | None]] = Counter()
        for was in tries:
            former = await self._usual_at_former_exam(was)
            if former:
                self._suite.attach_label(former)
            holds_up = passes_as_it_was(former, was, self._suite.metrics) and not await self._is_let_off(former, was)
            balance[was.model, was.prompt] += 1 if holds_up else -1
        return all(count > 0 for count in balance.values())

    async def _is_let_off(self, former: Result | None, was: Result) -> bool:
        """Whether a deleted case passes only by the word of a new judge that passes decoys too."""
        if former is None or not _rests_on_a_new_judge(former, was):
            return False
        asked = self._former.item_of(was, former.repeat)
        return asked is None or bool(await self._passes_decoys(asked.suite, asked.item, former))


def _rests_on_a_new_judge(now: Result, was: Result) -> bool:
    """It passed, and only another judge says how good its new answer is."""
    return _meets_a_new_judge(now, was) and not has_same_answers(now, was)


def _meets_a_new_judge(now: Result, was: Result) -> bool:
    has_a_pass_to_lose = was.outcome == "good" and not was.bouts and now.is_scored and bool(now.answers)
    return has_a_pass_to_lose and not now.provenance.is_judged_like(was.provenance)


def _may_vary(tries: Sequence[Result]) -> bool:
    """A baseline stops after a few rounds only if the answers are identical."""
    return len(tries) >= ROUNDS_TO_BE_IDENTICAL or scores_vary(tries)
