"""A conversation, in which the system's own replies are carried forward."""

import uuid
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from pytest_llmeval.core.errors import NotRecorded, NotStored
from pytest_llmeval.core.text import digest
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.turn import Turn
from pytest_llmeval.model.calls import Message, Reuse
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.providers.base import Application


class Utterance(NamedTuple):
    text: str
    is_last: bool = False
    """The user is done, and may yet have asked for something with these words."""


NextTurn = Callable[[list[Sample]], Awaitable[Utterance | None]]
"""What the user says after these replies, or None to end."""


def scripted(turns: Sequence[str]) -> NextTurn:
    async def next_turn(samples: list[Sample]) -> Utterance | None:
        return Utterance(turns[len(samples)]) if len(samples) < len(turns) else None

    return next_turn


async def converse(
    evaluation: Evaluation, model: str, case: Case, opening: list[Message], user: NextTurn, usual: Callable[[], Turn]
) -> list[Sample]:
    """An application keeps state that we cannot see, so its conversation comes from the cache whole, or not at all."""
    provider = evaluation.models[model]

    async def play(reuse: Reuse) -> list[Sample]:
        conversation = digest(case.id, case.version(), opening)
        every_turn = replace(usual(), conversation=conversation, session=uuid.uuid4().hex, reuse=reuse)
        samples: list[Sample] = []
        messages = list(opening)
        while True:
            said = await user(samples)
            if said is None:
                return samples
            messages.append({"role": "user", "content": said.text})
            turn = replace(every_turn, question=said.text, number=len(samples) + 1)
            evaluation.has_user_left = said.is_last
            try:
                sample = await evaluation.answer(model, case, list(messages), f"t{turn.number}", turn)
            except (NotStored, NotRecorded):
                if said.is_last and evaluation.is_replay:  # a recording of format 2 ends before these words
                    return samples
                raise
            samples.append(sample)
            if said.is_last:
                return samples
            messages += sample.sent_steps or ()
            messages.append({"role": "assistant", "content": sample.text})

    if not isinstance(provider, Application):
        return await play("any")
    try:
        return await play("only")
    except NotStored:
        # In place, since another model may be adding its answers meanwhile.
        answers = evaluation.result.answers
        answers[:] = [answer for answer in answers if answer.model != model or answer.case != case.id]
        return await play("none")


def transcript_of(samples: Sequence[Sample]) -> list[Message]:
    messages = []
    for sample in samples:
        messages += sample.exchange
    return messages
