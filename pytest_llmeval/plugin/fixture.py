"""The `llmeval` fixture. Its calls are synchronous, since a forgotten `await` would pass."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from pytest_llmeval.core.errors import nearest
from pytest_llmeval.core.text import encodable, for_log
from pytest_llmeval.model.answer import Answer
from pytest_llmeval.model.calls import Json, Message
from pytest_llmeval.model.own_tests import LISTED_CHECKS, AnswerOutcome, CheckOutcome
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.providers.apps.returned import read_steps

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


class OwnTestLink(Protocol):
    """How one test reaches the run."""

    def check(self, name: str, inputs: Json) -> CheckOutcome: ...

    def answer(self, label: str, messages: list[Message]) -> AnswerOutcome: ...

    def check_names(self) -> list[str]: ...


class LLMEval:
    def __init__(self, link: OwnTestLink) -> None:
        self._link = link

    def answer(
        self, label: str, question: str | Sequence[Json] = "", *, messages: Sequence[Json] = (), system: str = ""
    ) -> Answer:
        """Asks a model of llmeval.yaml, through the run's cache, limits and budget."""
        __tracebackhide__ = True
        asked = list(messages)
        if not isinstance(question, str):
            asked += question
        elif question:
            asked.append({"role": "user", "content": question})
        if not asked or not all(map(_is_message, asked)):
            raise TypeError("give a question, or messages that each have a `role` and text as their `content`")
        if system:
            asked.insert(0, {"role": "system", "content": system})
        outcome = self._link.answer(label, asked)
        if outcome.error is not None:
            raise JudgeError(for_log(outcome.error))
        return Answer.of(Sample(outcome.text, context=outcome.context, steps=outcome.steps))

    def checks(self, answer: str, checks: Any, *, context: Context = (), **columns: Any) -> Verdict:
        """Does it pass a list of checks, written as in a suite? `tool_calls` or `messages` say what it did."""
        __tracebackhide__ = True
        steps = read_steps(_take(columns, "tool_calls", "messages"))
        # An answer that came from `llmeval.answer` knows its own steps and context.
        if steps is None:
            steps = getattr(answer, "steps", None)
        context = context or getattr(answer, "context", None) or ()
        settings = {"checks": checks, "columns": columns}
        if steps is not None:
            settings["messages"] = steps
        return self._verdict(LISTED_CHECKS, context, _as_json_would_hold(settings), answer=answer)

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
        known = self._link.check_names()
        if name.startswith("_") or check.removeprefix("not_") not in known:
            raise AttributeError(f"llmeval has no check '{check}'. {nearest(check, known)}")

        def call(answer: str, value: Any = None, **options: Any) -> Verdict:
            __tracebackhide__ = True
            about_answer = _take(options, "context", "tool_calls", "messages", "question", "reference")
            verdict = self.checks(answer, [{check: value, **options}], **about_answer)
            if name.startswith("assert_"):
                return _asserted(verdict, answer=answer)
            return verdict

        return call

    def _verdict(self, name: str, context: Context, settings: Json | None = None, **texts: str) -> Verdict:
        __tracebackhide__ = True
        passages = [context] if isinstance(context, str) else list(context or ())
        inputs: Json = {}
        for argument, text in texts.items():
            _require_text(argument, text)
            inputs[argument] = encodable(text)
        for passage in passages:
            _require_text("context", passage)
        inputs.update(settings or {})
        inputs["context"] = [encodable(passage) for passage in passages if passage]
        outcome = self._link.check(name, inputs)
        if outcome.error is not None:
            raise JudgeError(for_log(outcome.error))
        return Verdict(outcome.passed, outcome.label, outcome.reason, outcome.score)


def _asserted(verdict: Verdict, **shown: str) -> Verdict:
    __tracebackhide__ = True
    if verdict.passed:
        return verdict
    lines = [f"judged {verdict.label}: {verdict.reason}"]
    for name, text in shown.items():
        if text or name == "answer":
            lines.append(f"{name + ':':<10} {text}")
    raise AssertionError(for_log("\n".join(lines)))


def _require_text(argument: str, value: object) -> None:
    __tracebackhide__ = True
    if not isinstance(value, str):
        hint = " Did you forget an `await`?" if hasattr(value, "__await__") else ""
        raise TypeError(f"`{argument}` should be a string, not {type(value).__name__}.{hint}")


def _is_message(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("content"), str)


def _take(keywords: dict[str, Any], *names: str) -> dict[str, Any]:
    """Moves those of the names that were given out of the keywords."""
    return {name: keywords.pop(name) for name in names if name in keywords}


def _as_json_would_hold(settings: Json) -> Json:
    """So that a check sees the same values in a serial run as it does from a worker."""
    plain: Json = json.loads(json.dumps(settings, default=_list_or_text))
    return plain


def _list_or_text(value: object) -> object:
    return list(value) if isinstance(value, set) else str(value)
