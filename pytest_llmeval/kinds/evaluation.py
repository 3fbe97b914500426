"""What a kind can do while it evaluates one item: get an answer, ask the judge, search."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import Any

from pytest_llmeval.calls.ledger import cost_of
from pytest_llmeval.core.errors import TookTooLong, Unscored
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.judge.judgement import Ruling
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.turn import Turn, take_steps
from pytest_llmeval.metrics.table import PANEL_AGREEMENT
from pytest_llmeval.model.calls import Json, Message, Request
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.model.transcript import after_question
from pytest_llmeval.providers.base import Provider
from pytest_llmeval.search.base import SearchEngine

_PLAIN = Turn()


class Evaluation(Judging):
    def __init__(
        self,
        result: Result,
        judge: Judge,
        models: dict[str, Provider[Any]],
        search: SearchEngine[Any] | None = None,
        given: Sequence[Sample] | None = None,
    ) -> None:
        """With `given`, no model is asked: those answers are judged again."""
        super().__init__(judge, search)
        self.result = result
        self.models = models
        self.is_unanswered = False
        self.given_answers = None if given is None else {answer.name: answer for answer in given}

    @property
    def evidence(self) -> Json:
        return self.result.evidence

    def for_result(self, result: Result) -> "Evaluation":
        """The same services, for work that belongs to another item."""
        return Evaluation(result, self._judge, self.models, self._search)

    async def _ask(self, provider: Provider[Any], request: Request, turn: Turn, **known: Any) -> Sample:
        try:
            replies, steps = await take_steps(request, turn, partial(self._judge.broker.call, provider, role="answer"))
        except TookTooLong:
            self.result.timeouts = (self.result.timeouts or {}) | {provider.label: provider.options.timeout}
            raise
        last, source = replies[-1]
        if last.tool_calls and not turn.keeps_steps:
            raise Unscored(f"'{provider.label}' called a tool instead of answering. Use `kind: checks` for an agent")
        costs = [cost_of(provider, reply) if provider.stored else last.list_price for reply, _ in replies]
        answer = Sample.of_reply(request, last, provider.reasoning, model=provider.label, source=source, **known)
        answer.cost, answer.asked = _sum(costs), turn.question
        for name in ("seconds", "input_tokens", "output_tokens") if len(replies) > 1 else ():
            setattr(answer, name, _sum([getattr(reply, name) for reply, _ in replies]))
        answer.own_delay = sum(reply.own_delay or 0 for reply, _ in replies) or None
        if provider.takes_prompts and turn.keeps_steps:
            answer.steps = steps
            answer.finish = "steps" if last.tool_calls and turn.results else answer.finish
        elif last.steps is not None:
            question = request.inputs["question"]
            answer.steps = after_question(last.steps, question, request.messages) if provider.stored else last.steps
        return answer

    async def answer(
        self, model: str, case: Case, messages: list[Message], part: str = "", turn: Turn = _PLAIN
    ) -> Sample:
        """`part` tells apart several answers of one model to one case."""
        result = self.result
        name = "/".join(filter(None, (model, result.prompt, case.id, part, str(result.repeat or ""))))
        if self.given_answers is None:
            provider = self.models[model]
            request = request_for(provider, case, messages, result.repeat, turn)
            result.evidence.setdefault("messages", request.messages)
            answer = await self._ask(provider, request, turn, name=name, case=case.id)
        elif name in self.given_answers and "[redacted]" not in self.given_answers[name].text:
            answer = self.given_answers[name]
        else:
            raise Unscored("the baseline holds no such answer")
        result.answers.append(answer)
        if answer.finish == "length" and not answer.text:
            self.is_unanswered = True
            spent = f" of {answer.output_tokens:,} tokens" if answer.output_tokens else ""
            raise Unscored(f"'{model}' was truncated at its cap{spent} before it wrote any answer. Raise `max_tokens`")
        return answer

    def _noted(self, ruling: Ruling) -> Ruling:
        super()._noted(ruling)
        self.result.provenance.judge = self.judge_version
        if self.served:
            self.result.provenance.served_judges = self.served
        if self._agreements:
            self.result.scores[PANEL_AGREEMENT.name] = fmean(self._agreements)
        return ruling


def request_for(
    provider: Provider[Any], case: Case, messages: list[Message], repeat: int = 0, turn: Turn = _PLAIN
) -> Request:
    messages = _with_system(provider.system, messages)
    inputs = {
        "question": case.question,
        "context": "\n\n".join(getattr(case, "context", ())),
        "history": getattr(case, "history", []),
        "messages": messages,
        "case": None if provider.takes_prompts else case.as_dict(),
    }
    if turn.question is not None:
        inputs |= {"question": turn.question, "history": [each for each in messages[:-1] if each["role"] != "system"]}
    conversation = "" if provider.takes_prompts else turn.conversation
    return Request(
        messages,
        inputs,
        repeat=repeat,
        conversation=conversation,
        turn=turn.number,
        session=turn.session,
        reuse=turn.reuse,
    )


def _sum(values: list[Any]) -> Any:
    return None if None in values else sum(values)


def _with_system(system: str | None, messages: list[Message]) -> list[Message]:
    if not system:
        return messages
    if messages[0]["role"] == "system":
        return [{"role": "system", "content": f"{system}\n\n{messages[0]['content']}"}, *messages[1:]]
    return [{"role": "system", "content": system}, *messages]
