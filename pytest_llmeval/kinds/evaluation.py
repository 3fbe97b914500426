"""What a kind can do while it evaluates one item: get an answer, ask the judge, search."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import Any

from pytest_llmeval.calls.ledger import cost_of
from pytest_llmeval.core.errors import ApplicationRaised, TookTooLong, Unscored
from pytest_llmeval.core.reasoning import Reasoning
from pytest_llmeval.judge import editions
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.judge.judgement import Ruling
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.turn import Taken, Turn, take_steps
from pytest_llmeval.metrics.table import CHEAP_JUDGE_SHARE, PANEL_AGREEMENT, STRONG_JUDGE_SHARE
from pytest_llmeval.model.calls import Json, Message, Reply, Request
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
        self.given_answers = None if given is None else {answer.name: answer for answer in given}
        self.has_user_left = False
        """A simulated user has said its last words."""
        self.is_unanswered = False
        """A model spent all its tokens before it wrote an answer, so there is nothing to check."""

    @property
    def evidence(self) -> Json:
        return self.result.evidence

    @property
    def is_replay(self) -> bool:
        return self._judge.broker.options.replay is not None

    @property
    def edition(self) -> editions.Edition:
        """Of the words that its judges are sent."""
        return editions.load(self._judge.judges.edition)

    def for_result(self, result: Result) -> "Evaluation":
        """The same services, for work that belongs to another item."""
        return Evaluation(result, self._judge, self.models, self._search)

    async def answer(
        self, model: str, case: Case, messages: list[Message], part: str = "", turn: Turn = _PLAIN
    ) -> Sample:
        """`part` tells apart several answers of one model to one case."""
        name = self._name_of_answer(model, case, part)
        if self.given_answers is None:
            provider = self.models[model]
            request = request_for(provider, case, messages, self.result.repeat, turn)
            self.evidence.setdefault("messages", request.messages)
            answer = _sample_of(await self._ask(provider, request, turn), provider, request, turn)
            answer.name = name
            answer.case = case.id
        elif name in self.given_answers and self.given_answers[name].withheld is None:
            answer = self.given_answers[name]
        else:
            raise Unscored("the baseline holds no such answer")
        self.result.answers.append(answer)
        if answer.finish == "length" and not answer.text:
            self.is_unanswered = True
            spent = f" of {answer.output_tokens:,} tokens" if answer.output_tokens else ""
            raise Unscored(f"'{model}' was truncated at its cap{spent} before it wrote any answer. Raise `max_tokens`")
        return answer

    def _name_of_answer(self, model: str, case: Case, part: str) -> str:
        pieces = [model, self.result.prompt, case.id, part]
        if self.result.repeat:
            pieces.append(str(self.result.repeat))
        return "/".join(piece for piece in pieces if piece)

    async def _ask(self, provider: Provider[Any], request: Request, turn: Turn) -> Taken:
        try:
            taken = await take_steps(request, turn, partial(self._judge.broker.call, provider, role="answer"))
        except TookTooLong:
            self.result.timeouts = (self.result.timeouts or {}) | {provider.label: provider.options.timeout}
            raise
        except ApplicationRaised:
            self.result.has_raised = True
            raise
        if taken.replies[-1].tool_calls and not turn.keeps_steps:
            raise Unscored(f"'{provider.label}' called a tool instead of answering. Use `kind: checks` for an agent")
        return taken

    def _noted(self, ruling: Ruling) -> Ruling:
        super()._noted(ruling)
        self.result.provenance.judge = self.judge_version
        if self.served:
            self.result.provenance.served_judges = self.served
        if self._agreements:
            self.result.scores[PANEL_AGREEMENT.name] = fmean(self._agreements)
        if self._handed_on:
            self.result.scores[STRONG_JUDGE_SHARE.name] = fmean(self._handed_on)
            self.result.scores[CHEAP_JUDGE_SHARE.name] = 1 - fmean(self._handed_on)
        return ruling


def request_for(
    provider: Provider[Any], case: Case, messages: list[Message], repeat: int = 0, turn: Turn = _PLAIN
) -> Request:
    messages = _with_system(provider.system, messages)
    # Only some kinds' cases have a context or a history.
    inputs = {
        "question": case.question,
        "context": "\n\n".join(getattr(case, "context", ())),
        "history": getattr(case, "history", []),
        "messages": messages,
        "case": None if provider.takes_prompts else case.as_dict(),
    }
    if turn.question is not None:
        inputs["question"] = turn.question
        inputs["history"] = [message for message in messages[:-1] if message["role"] != "system"]
    conversation = "" if provider.takes_prompts else turn.conversation
    return Request(
        messages,
        inputs,
        repeat=repeat,
        conversation=conversation,
        turn=turn.number,
        session=turn.session,
        reuse=turn.reuse,
        case_alias=case.loaded_row.alias.id if case.loaded_row.alias else "",
    )


def _with_system(system: str | None, messages: list[Message]) -> list[Message]:
    if not system:
        return messages
    if messages[0]["role"] == "system":
        return [{"role": "system", "content": f"{system}\n\n{messages[0]['content']}"}, *messages[1:]]
    return [{"role": "system", "content": system}, *messages]


def _sample_of(taken: Taken, provider: Provider[Any], request: Request, turn: Turn) -> Sample:
    """The last reply is the answer."""
    last = taken.replies[-1]
    answer = Sample.of_reply(request, last, _reasoning_of(provider), model=provider.label, source=taken.source)
    answer.asked = turn.question
    _add_up(answer, taken.replies, provider)
    if provider.takes_prompts and turn.keeps_steps:
        answer.steps = taken.steps
        answer.sent_steps = taken.sent_steps
        if last.tool_calls and turn.results:  # it was still calling tools when its steps ran out
            answer.finish = "steps"
    elif provider.stored and last.steps is not None:
        answer.steps = after_question(last.steps, request.inputs["question"], request.messages)
    else:
        answer.steps = last.steps
    return answer


def _reasoning_of(provider: Provider[Any]) -> Reasoning | None:
    """An application's users get all that it returns, unless its settings say which tags are taken out on the way."""
    if provider.takes_prompts or "reasoning_tags" in provider.options.model_fields_set:
        return provider.reasoning
    return None


def _add_up(answer: Sample, replies: list[Reply], provider: Provider[Any]) -> None:
    """An answer's cost and time are those of all its steps."""
    answer.cost = _total([cost_of(provider, reply) if provider.stored else reply.list_price for reply in replies])
    answer.own_delay = sum(reply.own_delay or 0 for reply in replies) or None
    if len(replies) > 1:
        answer.seconds = _total([reply.seconds for reply in replies])
        answer.input_tokens = _total([reply.input_tokens for reply in replies])
        answer.output_tokens = _total([reply.output_tokens for reply in replies])


def _total(amounts: list[Any]) -> Any:
    """Unknown if any is."""
    return None if None in amounts else sum(amounts)
