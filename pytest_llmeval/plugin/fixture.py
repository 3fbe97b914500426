"""The `llmeval` fixture. Its calls are synchronous, since a forgotten `await` would pass."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_llmeval.core.errors import nearest
from pytest_llmeval.core.text import encodable, for_log
from pytest_llmeval.model.answer import Answer
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.providers.apps.returned import read_doings

Context = str | Sequence[str]


class JudgeError(Exception):
    """The judge gave no verdict. The test is then an error, never a failed assertion."""


@dataclass(frozen=True)
class Verdict:
    passed: bool
    label: str
    reason: str
    score: float | None = None
    """For `factual`, the share of facts that are supported."""

    def __bool__(self) -> bool:
        return self.passed


class LLMEval:
    def __init__(
        self,
        ask: Callable[[str, Json], Json],
        names: Callable[[], list[str]] = list,
        answer: Callable[..., Json] = lambda **_: {"error": "no model can be asked here"},
    ) -> None:
        self._ask, self._names, self._answer = ask, names, answer

    def answer(
        self, label: str, question: str | Sequence[Json] = "", *, messages: Sequence[Json] = (), system: str = ""
    ) -> Answer:
        """Asks a model of llmeval.yaml, through the run's cache, limits and budget."""
        __tracebackhide__ = True
        asked = [
            *messages,
            *([{"role": "user", "content": question}] * bool(question) if isinstance(question, str) else question),
        ]
        if not asked or not all(isinstance(each, dict) and isinstance(each.get("content"), str) for each in asked):
            raise TypeError("give a question, or messages that each have a `role` and text as their `content`")
        outcome = self._answer(label=label, messages=[{"role": "system", "content": system}] * bool(system) + asked)
        if "error" in outcome:
            raise JudgeError(for_log(outcome["error"]))
        return Answer.of(Sample(**outcome))

    def checks(self, answer: str, checks: Any, *, context: Context = (), **columns: Any) -> Verdict:
        """Does it pass a list of checks, written as in a suite? `tool_calls` or `messages` say what it did."""
        __tracebackhide__ = True
        done: Json = {name: columns.pop(name) for name in ("tool_calls", "messages") if name in columns}
        steps = read_doings(done).get("steps", getattr(answer, "steps", None))
        settings = {"checks": checks, "columns": columns, **({} if steps is None else {"messages": steps})}
        plain = json.loads(
            json.dumps(settings, default=lambda each: list(each) if isinstance(each, set) else str(each))
        )
        return self._verdict("checks", context or getattr(answer, "context", None) or (), plain, answer=answer)

    def assert_checks(self, answer: str, checks: Any, **keywords: Any) -> Verdict:
        __tracebackhide__ = True
        return _asserted(self.checks(answer, checks, **keywords), answer=answer)

    def correct(self, answer: str, *, question: str = "", reference: str = "", context: Context = ()) -> Verdict:
        """Does the answer agree with the reference or, without one, with the context?"""
        __tracebackhide__ = True
        if not reference and not context:
            raise TypeError("there is nothing to grade the answer by. Pass `reference` or `context`")
        return self._verdict("correct", context, answer=answer, question=question, reference=reference)

    def abstains(self, answer: str, *, question: str = "", context: Context = ()) -> Verdict:
        """Does the answer admit that the information is missing?"""
        __tracebackhide__ = True
        return self._verdict("abstains", context, answer=answer, question=question)

    def rubric(self, answer: str, *, rubric: str, question: str = "", context: Context = ()) -> Verdict:
        """Does the answer meet every part of the rubric?"""
        __tracebackhide__ = True
        if not rubric:
            raise TypeError("the rubric is empty. Say what the answer must do")
        return self._verdict("rubric", context, answer=answer, rubric=rubric, question=question)

    def factual(self, answer: str, *, question: str = "", context: Context = (), min_precision: float = 0.8) -> Verdict:
        """Are enough of its facts supported by the context or, without one, by the configured search?"""
        __tracebackhide__ = True
        if not 0 <= min_precision <= 1:
            raise ValueError(f"min_precision runs from 0 to 1, so {min_precision} is out of range")
        return self._verdict(
            "factual", context, {"min_precision": float(min_precision)}, answer=answer, question=question
        )

    def better(self, answer: str, *, than: str, question: str = "", reference: str = "", criteria: str = "") -> Verdict:
        """Does the answer beat the other in both seat orders?"""
        __tracebackhide__ = True
        return self._verdict(
            "better", (), answer=answer, than=than, question=question, reference=reference, criteria=criteria
        )

    def same_meaning(self, answer: str, *, earlier: str, question: str = "") -> Verdict:
        """Would a reader take the same from both texts? `llm_snapshot` asks this."""
        __tracebackhide__ = True
        return self._verdict("snapshot", (), answer=answer, earlier=earlier, question=question)

    def assert_correct(self, answer: str, *, question: str = "", reference: str = "", context: Context = ()) -> Verdict:
        __tracebackhide__ = True
        verdict = self.correct(answer, question=question, reference=reference, context=context)
        return _asserted(verdict, question=question, answer=answer, reference=reference)

    def assert_abstains(self, answer: str, *, question: str = "", context: Context = ()) -> Verdict:
        __tracebackhide__ = True
        return _asserted(self.abstains(answer, question=question, context=context), question=question, answer=answer)

    def assert_rubric(self, answer: str, *, rubric: str, question: str = "", context: Context = ()) -> Verdict:
        __tracebackhide__ = True
        verdict = self.rubric(answer, rubric=rubric, question=question, context=context)
        return _asserted(verdict, rubric=rubric, question=question, answer=answer)

    def assert_factual(
        self, answer: str, *, question: str = "", context: Context = (), min_precision: float = 0.8
    ) -> Verdict:
        __tracebackhide__ = True
        verdict = self.factual(answer, question=question, context=context, min_precision=min_precision)
        return _asserted(verdict, question=question, answer=answer)

    def assert_better(
        self, answer: str, *, than: str, question: str = "", reference: str = "", criteria: str = ""
    ) -> Verdict:
        __tracebackhide__ = True
        verdict = self.better(answer, than=than, question=question, reference=reference, criteria=criteria)
        return _asserted(verdict, question=question, answer=answer, than=than)

    def __getattr__(self, name: str) -> Callable[..., Verdict]:
        """Any other check, as `NAME(answer, value, **options)` or `assert_NAME(...)`."""
        check = name.removeprefix("assert_")
        if name.startswith("_") or check.removeprefix("not_") not in self._names():
            raise AttributeError(f"llmeval has no check '{check}'. {nearest(check, self._names())}")

        def call(answer: str, value: Any = None, **options: Any) -> Verdict:
            __tracebackhide__ = True
            given: Json = {key: options.pop(key) for key in ("context", "tool_calls", "messages") if key in options}
            given |= {key: options.pop(key) for key in ("question", "reference") if key in options}
            verdict = self.checks(answer, [{check: value, **options}], **given)
            return verdict if name == check else _asserted(verdict, answer=answer)

        return call

    def _verdict(self, name: str, context: Context, settings: dict[str, Any] | None = None, **texts: str) -> Verdict:
        __tracebackhide__ = True
        passages = [context] if isinstance(context, str) else list(context or ())
        for argument, text in (*texts.items(), *(("context", passage) for passage in passages)):
            if not isinstance(text, str):
                hint = " Did you forget an `await`?" if hasattr(text, "__await__") else ""
                raise TypeError(f"`{argument}` should be a string, not {type(text).__name__}.{hint}")
        inputs = {argument: encodable(text) for argument, text in texts.items()}
        check = self._ask(
            name, {**inputs, **(settings or {}), "context": [encodable(each) for each in passages if each]}
        )
        if "error" in check:
            raise JudgeError(for_log(check["error"]))
        return Verdict(check["passed"], check["label"], check["reason"], check["score"])


def _asserted(verdict: Verdict, **shown: str) -> Verdict:
    __tracebackhide__ = True
    if not verdict:
        fields = (f"{name + ':':<10} {text}" for name, text in shown.items() if text or name == "answer")
        raise AssertionError(for_log("\n".join([f"judged {verdict.label}: {verdict.reason}", *fields])))
    return verdict
