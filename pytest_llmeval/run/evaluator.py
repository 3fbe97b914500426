"""Takes a suite's items to their Pairs. Whatever goes wrong, each ends as a result."""

from collections.abc import Sequence
from typing import NamedTuple

from pytest_llmeval.baseline.pair import needs_scoring_again, pair
from pytest_llmeval.calls.broker import Broker
from pytest_llmeval.formats.results import write_line
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.result import Outcome, Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.suite.scoring import score_item
from pytest_llmeval.suite.suite import Suite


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
        self._judge = Judge(broker, suite.judges)
        # Both sides must have the same judge, so a stored verdict of a version that is no longer served will not do.
        self._judge_as_served_now = Judge(broker, suite.judges, as_served_now=True)

    async def evaluate(self, item: Item) -> Evaluated:
        suite = self._suite
        result = await score_item(suite, item, self._judge)
        suite.attach_label(result)
        before = await self._earlier(item, result)
        later_tries = [await self._earlier(later, result) for later in suite.later_rounds(item)]
        paired = pair(result, before, [earlier for earlier in later_tries if earlier])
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
        later = [each.id for each in self._suite.later_rounds(item) if each.id in self._baseline]
        paired = pair(result, self._baseline.get(item.id), [self._baseline[name] for name in later])
        for earlier in paired.earlier:
            self._suite.attach_label(earlier)
        return paired

    async def score_answers(self, item: Item, answers: Sequence[Sample]) -> Result:
        """No model is asked: these answers are held to today's judge and checks."""
        return await score_item(self._suite, item, self._judge_as_served_now, answers)

    async def _earlier(self, item: Item, now: Result) -> Result | None:
        """The baseline's result, as today's judge sees it. Without a rule it is only shown, which is worth no call."""
        before = self._baseline.get(item.id)
        if before is None:
            return None
        if needs_scoring_again(now, before) and self._suite.policy.baseline_rules:
            if not item.model:  # an item that learns its models only as it runs cannot be run again on old answers
                return None
            before = await self._scored_again(item, before)
        self._suite.attach_label(before)
        return before

    async def _scored_again(self, item: Item, before: Result) -> Result:
        result = await self.score_answers(item, before.answers)
        result.drop_evidence()
        result.is_scored_again = True
        result.groups = before.groups
        return result
