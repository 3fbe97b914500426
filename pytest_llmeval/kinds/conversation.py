"""A conversation, in which the system's own replies are carried forward."""

import uuid
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from pytest_llmeval.core.errors import NotStored
from pytest_llmeval.core.text import digest
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.turn import Turn, as_sent
from pytest_llmeval.model.calls import Message, Reuse
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.providers.base import Application

NextTurn = Callable[[list[Sample]], Awaitable[str | None]]
"""What the user says after these replies, or None to end."""


def scripted(turns: Sequence[str]) -> NextTurn:
    async def next_turn(samples: list[Sample]) -> str | None:
        return turns[len(samples)] if len(samples) < len(turns) else None

    return next_turn


async def converse(
    evaluation: Evaluation, model: str, case: Case, opening: list[Message], user: NextTurn, usual: Callable[[], Turn]
) -> list[Sample]:
    """An application keeps state that we cannot see, so its conversation comes from the cache whole, or not at all."""
    provider, kept = evaluation.models[model], evaluation.result.answers

    async def play(reuse: Reuse) -> list[Sample]:
        samples: list[Sample] = []
        turn = replace(
            usual(), conversation=digest(case.id, case.version(), opening), session=uuid.uuid4().hex, reuse=reuse
        )
        messages = list(opening)
        while (said := await user(samples)) is not None:
            messages.append({"role": "user", "content": said})
            own = replace(turn, question=said, number=len(samples) + 1)
            samples.append(sample := await evaluation.answer(model, case, list(messages), f"t{own.number}", own))
            messages += as_sent(sample.steps or []) if provider.takes_prompts else []
            messages.append({"role": "assistant", "content": sample.text})
        return samples

    if not isinstance(provider, Application):
        return await play("any")
    try:
        return await play("only")
    except NotStored:
        kept[:] = [each for each in kept if (each.model, each.case) != (model, case.id)]
        return await play("none")


def transcript_of(samples: Sequence[Sample]) -> list[Message]:
    return [message for sample in samples for message in sample.exchange]
