"""What a system did with one request. Every provider and saved file becomes this, and every check reads it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from pytest_llmeval.core.reasoning import Reasoning
from pytest_llmeval.core.text import digest
from pytest_llmeval.model.calls import Finish, Message, Reply, Request, Source
from pytest_llmeval.model.transcript import ToolCall, calls_in, last_words


@dataclass(slots=True)
class Sample:
    text: str
    """Its final answer."""
    name: str = ""
    """Items that share a sample give it the same name."""
    model: str = ""
    case: str = ""
    finish: Finish = "stop"
    context: list[str] | None = None
    """The passages that it retrieved, best first. None if it does not say."""
    seconds: float | None = None
    first_token: float | None = None
    batch: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    source: Source = "fresh"
    transcript: list[Message] | None = None
    """Every turn, with the answer last. It is there for checks, and is not stored."""
    context_ids: list[str | None] | None = None
    context_scores: list[float | None] | None = None
    context_aliases: list[list[str]] | None = None
    """Each passage's other ids. The one that its case goes by becomes its id, so these are not stored."""
    sent_steps: list[Message] | None = None
    """Of a bare model: its steps as its service wants them back in later turns. They are not stored."""
    asked: str | None = None
    """What the user said, where the case's question does not tell."""
    steps: list[Message] | None = None
    """Its tool calls and their results. None if it does not say."""
    own_delay: float | None = None
    """How much of its times may be our own."""
    withheld: str | None = None
    """Of a baseline's answer that is masked or missing: the fingerprint of the real one, or "" if that is unknown."""

    @property
    def fingerprint(self) -> str:
        """The same for answers that no check could tell apart. Empty if it is not known."""
        if self.withheld is not None:
            return self.withheld
        steps = [[step["role"], step["content"]] for step in self.steps or ()]
        calls = self.tool_calls  # without their ids, which are new each time
        return digest(self.text, self.context, self.context_ids, steps, calls, length=10)

    @property
    def tool_calls(self) -> list[ToolCall]:
        return calls_in(self.steps) if self.steps else []

    @property
    def exchange(self) -> list[Message]:
        """What the user said, what the system did, and its answer."""
        messages: list[Message] = []
        if self.asked:
            messages.append({"role": "user", "content": self.asked})
        if self.steps:
            messages += self.steps
        if not self.steps or last_words(self.steps).strip() != self.text:
            messages.append({"role": "assistant", "content": self.text})
        return messages

    @classmethod
    def of_reply(cls, request: Request, reply: Reply, reasoning: Reasoning | None, **known: Any) -> Self:
        said = reasoning.removed_from(reply.text) if reasoning else reply.text
        text = said.strip()
        return cls(
            text,
            finish=reply.finish,
            context=reply.context,
            context_ids=reply.context_ids,
            context_scores=reply.context_scores,
            context_aliases=reply.context_aliases,
            seconds=reply.seconds,
            first_token=reply.first_token,
            batch=reply.batch,
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
            transcript=[*request.messages, {"role": "assistant", "content": text}],
            **known,
        )


def as_one(samples: Sequence[Sample]) -> Sample:
    """Of a whole conversation: all that the system said, retrieved and called."""
    if len(samples) == 1:
        return samples[0]
    passages = []
    steps = []
    for sample in samples:
        passages += sample.context or []
        steps += sample.steps or []
    text = "\n\n".join(sample.text for sample in samples)
    return replace(samples[-1], text=text, steps=steps, context=passages or samples[-1].context)
