"""Evaluates a suite's items. Whatever goes wrong, each ends as a result."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from pytest_llmeval.calls.broker import Broker
from pytest_llmeval.checks.listing import run_checks
from pytest_llmeval.core.errors import Unscored, with_place
from pytest_llmeval.core.secrets import redact
from pytest_llmeval.core.text import encodable
from pytest_llmeval.files.disk import to_compact_json
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.checking import fields_for_checks, record
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.model.result import Result
from pytest_llmeval.run.baseline_file import Entries
from pytest_llmeval.suite.suite import Suite


class Evaluator:
    def __init__(self, suite: Suite, broker: Broker, baseline: Entries) -> None:
        self._suite = suite
        self._baseline = baseline
        self._judge, self._judge_again = Judge(broker, suite.judges), Judge(broker, suite.judges, as_served_now=True)

    async def evaluate(self, item: Item) -> tuple[Result, str]:
        """The result, and its line of results.jsonl."""
        result = await self.judged(item, None)
        if self._suite.labels:
            self._suite.labels.attach(result)
        result.baseline = await self._earlier(item, result)
        self._suite.kind._compared(result)
        if item.repeat < self._suite.config.repeats:
            later = [await self._earlier(each, result) for each in self._suite.later_rounds(item)]
            result.later_baselines = [each for each in later if each]
        try:
            return result, as_line(result)
        except ValueError as error:
            result = self._suite.blank_result(item)
            result.reason = f"its result cannot be stored: {error}"
            return result, as_line(result)

    async def _earlier(self, item: Item, now: Result) -> Result | None:
        """The baseline's result, as the present judge sees it."""
        if (earlier := self._baseline.get(item.id)) is None:
            return None
        if any(
            earlier.data.get("inputs", {}).get(name, own) != own for name, own in now.data.get("inputs", {}).items()
        ):
            earlier = replace(earlier, case_version="another input")
        if (
            earlier.outcome != "unscored"
            and earlier.case_version == now.case_version
            and not now.is_judged_like(earlier)
        ):
            if not self._suite.config.baseline_rules:  # it is only shown, which is worth no call
                return replace(earlier, case_version="another judge")
            if not item.model:  # an item that learns its models only as it runs cannot be run again on old answers
                return None
            earlier = await self._judged_again(item, earlier)
        if self._suite.labels:
            self._suite.labels.attach(earlier)
        return earlier

    async def _judged_again(self, item: Item, earlier: Result) -> Result:
        result = (await self.judged(item, earlier)).slimmed()
        result.data["rejudged"], result.groups = True, earlier.groups
        return result

    async def judged(self, item: Item, earlier: Result | None) -> Result:
        """With `earlier`, no model is asked: its answers are judged."""
        suite = self._suite
        result = suite.blank_result(item)
        given = earlier.answers if earlier else None
        evaluation = Evaluation(
            result, self._judge_again if earlier else self._judge, suite.models, suite.search, given
        )
        checks = suite.kind._checks
        if has_checks := bool(item.case and item.case.id in checks.of_case):
            result.data["checks"] = checks.version(item.case)
        with _ending_as(result):
            await suite.kind.evaluate(item, evaluation)
        if has_checks and not suite.kind._runs_checks and result.answers and not evaluation._is_unanswered:
            with _ending_as(result):
                fields = fields_for_checks(item.case)
                record(
                    result, await run_checks(checks.of_case[item.case.id], result.answers[0], fields, evaluation), False
                )
        return result


@contextmanager
def _ending_as(result: Result) -> Iterator[None]:
    try:
        yield
    except Unscored as failure:
        result.outcome, result.reason = "unscored", str(failure)
    except Exception as error:
        result.outcome, result.reason = "unscored", with_place(error)


def as_line(result: Result) -> str:
    if result.outcome == "skipped" and result.scores:  # it is in no figure, and the gate must know what it lacks
        result.data["due"], result.scores = list(result.scores), {}
    return encodable(redact(to_compact_json(result.to_dict())))
