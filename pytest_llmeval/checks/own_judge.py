"""The suite's judge, as a Python check of the user's is given it."""

import asyncio
from contextvars import copy_context
from dataclasses import dataclass, replace

from pytest_llmeval.checks.base import CaseFields
from pytest_llmeval.checks.judged import inputs_for
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts.rubrics import RUBRIC
from pytest_llmeval.model.sample import Sample


@dataclass(frozen=True, eq=False)
class Opinion:
    passed: bool
    reason: str

    def __bool__(self) -> bool:
        return self.passed

    def __eq__(self, other: object) -> bool:
        return self.passed == other


class OwnJudge:
    """The function runs on a thread of its own, so it can wait there for the engine's loop."""

    def __init__(self, judge: Judging, sample: Sample, case: CaseFields) -> None:
        self._judge = judge
        self._sample = sample
        self._case = case
        self._loop = asyncio.get_running_loop()
        self._context = copy_context()

    def __call__(self, rubric: str, text: str | None = None) -> Opinion:
        """Whether the answer, or else `text`, meets the rubric."""
        if not isinstance(rubric, str):
            raise TypeError("`judge` takes one rubric, as a text")
        sample = self._sample if text is None else replace(self._sample, text=str(text))
        if not sample.text.strip():
            return Opinion(False, "The reply is empty.")
        asking = self._judge.grade(RUBRIC, **inputs_for(RUBRIC, sample, {**self._case, "rubric": rubric}))
        ruling = self._context.copy().run(asyncio.run_coroutine_threadsafe, asking, self._loop).result()
        return Opinion(ruling.value == "pass", ruling.reason)
