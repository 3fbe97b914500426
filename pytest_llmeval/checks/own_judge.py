"""The suite's judge, as a Python check of the user's is given it."""

import asyncio
from contextvars import copy_context
from dataclasses import replace
from typing import Self

from pytest_llmeval.checks.base import CaseFields
from pytest_llmeval.checks.judged import inputs_for
from pytest_llmeval.core.errors import Unscored
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts.rubrics import RUBRIC
from pytest_llmeval.model.sample import Sample


class Verdict(int):
    """Counts and compares as a bool does, which cannot be subclassed."""

    passed: bool
    reason: str

    @classmethod
    def of(cls, passed: bool, reason: str) -> Self:
        verdict = cls(passed)
        verdict.passed = passed
        verdict.reason = reason
        return verdict


class OwnJudge:
    """The function runs on a thread of its own, so it can wait there for the engine's loop."""

    def __init__(self, judge: Judging, sample: Sample, case: CaseFields) -> None:
        self.failure: Unscored | None = None
        """A function that catches this has still no verdict to go by."""
        self._judge = judge
        self._sample = sample
        self._case = case
        self._loop = asyncio.get_running_loop()
        self._context = copy_context()

    def __call__(self, rubric: str, text: str | None = None) -> Verdict:
        """Whether the answer, or else `text`, meets the rubric."""
        if not isinstance(rubric, str):
            raise TypeError("`judge` takes one rubric, as a text")
        sample = self._sample if text is None else replace(self._sample, text=str(text))
        if not sample.text.strip():
            return Verdict.of(False, "The reply is empty.")
        asking = self._judge.grade(RUBRIC, **inputs_for(RUBRIC, sample, {**self._case, "rubric": rubric}))
        try:
            ruling = self._context.copy().run(asyncio.run_coroutine_threadsafe, asking, self._loop).result()
        except Unscored as failure:
            self.failure = failure
            raise
        return Verdict.of(ruling.value == "pass", ruling.reason)
