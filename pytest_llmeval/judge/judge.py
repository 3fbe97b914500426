"""Asks the judges of a suite: picks the models for the role, and puts the judgement to each in its own way."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any, TypeVar

from pytest_llmeval.calls.broker import Accept, Broker, Role
from pytest_llmeval.core.errors import CannotTell, Unreadable, Unscored
from pytest_llmeval.formats import whole_verdicts
from pytest_llmeval.judge import admission, editions
from pytest_llmeval.judge.judgement import Judgement, Ruling
from pytest_llmeval.judge.nli.reader import Reader
from pytest_llmeval.judge.panels import Panels
from pytest_llmeval.judge.reading import checked, read_verdict, read_verdicts
from pytest_llmeval.judge.requests import bare_request, batch_request, numbered, single_request
from pytest_llmeval.judge.votes import count_votes
from pytest_llmeval.model.calls import Inputs, Reply, Request, Source
from pytest_llmeval.providers.base import Provider
from pytest_llmeval.providers.local.hf import HuggingFace
from pytest_llmeval.providers.local.nli import Entailment

T = TypeVar("T")
BATCH_SIZE = 8


async def settle(work: Iterable[Awaitable[T]]) -> list[T | Unscored]:
    """Run everything to its end: one failure must not throw away calls that are already paid for."""

    async def settled(task: Awaitable[T]) -> T | Unscored:
        try:
            return await task
        except Unscored as failure:
            return failure

    pending = [settled(task) for task in work]
    if len(pending) == 1:  # the usual case, for which `gather` would only cost time
        return [await pending[0]]
    return list(await asyncio.gather(*pending))


async def settle_all(work: Iterable[Awaitable[T]]) -> list[T]:
    """As `settle`, then raise the first failure."""
    results = []
    for outcome in await settle(work):
        if isinstance(outcome, Unscored):
            raise outcome
        results.append(outcome)
    return results


class Judge:
    def __init__(self, broker: Broker, judges: Panels, repeat: int = 0) -> None:
        self.judges = judges
        self._repeat = repeat
        self.broker = broker
        self._edition = editions.load(judges.edition)
        self._admitted: set[Provider[Any]] = set()

    def afresh(self, repeat: int) -> "Judge":
        """For a further try. If an answer that came again got its stored verdict, one error would count as many."""
        return Judge(self.broker, self.judges, repeat)

    async def ask(self, judgement: Judgement, inputs: Inputs) -> Ruling:
        cheap = self.judges.cheap.get(judgement.role)
        if cheap is None:
            return await self._ask_panel(judgement, inputs)
        # Where the cheap one is down, the other would give verdicts of another standard, at another price.
        with suppress(CannotTell, Unreadable):
            ruling = await self._ask_member(cheap, judgement, inputs)
            if ruling.is_sure:
                return replace(ruling, was_handed_on=False)
        return replace(await self._ask_panel(judgement, inputs), was_handed_on=True)

    async def _ask_panel(self, judgement: Judgement, inputs: Inputs) -> Ruling:
        panel = self.judges.panel(judgement)
        if len(panel) == 1 or not judgement.is_grade:
            return await self._ask_member(panel[0], judgement, inputs)
        ballots = await settle(self._ask_member(member, judgement, inputs) for member in panel)
        return count_votes(judgement, ballots)

    async def ask_each(
        self, judgement: Judgement, shared: Inputs, items: Sequence[Inputs], batch_size: int = BATCH_SIZE
    ) -> list[Ruling | Unscored]:
        """One verdict for each item, several to a call where the judge can manage that."""
        size = batch_size if self._takes_batches(judgement) else 1
        groups = [items[start : start + size] for start in range(0, len(items), size)]
        answered = await asyncio.gather(*(self._ask_group(judgement, shared, group) for group in groups))
        return list(chain.from_iterable(answered))

    def _takes_batches(self, judgement: Judgement) -> bool:
        """Only a lone, served judge that writes does. A prompt from `judge_prompts` is for one item."""
        panel = self.judges.panel(judgement)
        if len(panel) > 1 or judgement.name in self.judges.prompts or judgement.role in self.judges.cheap:
            return False
        return not (isinstance(panel[0], HuggingFace) or panel[0].roles)

    async def _ask_group(
        self, judgement: Judgement, shared: Inputs, items: Sequence[Inputs]
    ) -> Sequence[Ruling | Unscored]:
        if len(items) > 1:
            try:
                return await self._ask_batch(judgement, shared, items)
            except Unreadable:
                pass  # a judge that loses count can still take them one by one
            except Unscored as failure:
                return [failure] * len(items)
        return await settle(self.ask(judgement, {**shared, **item}) for item in items)

    async def _ask_batch(self, judgement: Judgement, shared: Inputs, items: Sequence[Inputs]) -> list[Ruling]:
        [member] = self.judges.panel(judgement)
        inputs = numbered(shared, items)
        request = batch_request(self._edition, judgement, self._instructions(judgement), inputs, len(items))

        def read(reply: Reply) -> list[Ruling]:
            return read_verdicts(reply, judgement, len(items), inputs.values(), member.reasoning)

        def blank_if_unreadable(reply: Reply) -> None:
            """Stored blank, so that a rerun or a replay goes straight to the single items."""
            try:
                read(reply)
            except Unreadable:
                reply.text = ""

        reply, _ = await self._call(member, request, "judge", blank_if_unreadable)
        return [self._with_served(ruling, member, reply) for ruling in read(reply)]

    async def _ask_member(self, member: Provider[Any], judgement: Judgement, inputs: Inputs) -> Ruling:
        if isinstance(member, Entailment):
            return self._stored_whole(member, judgement, inputs) or await self._ask_nli(member, judgement, inputs)
        inputs = {name: text for name, text in inputs.items() if name not in judgement.nli_inputs}
        if isinstance(member, HuggingFace) and judgement.is_grade:
            if stored := self._stored_by_likelihood(member, judgement, inputs):
                return stored
            if member not in self._admitted:
                await self._admit(member)
        return await self._ask_writer(member, judgement, self._instructions(judgement), inputs)

    async def _admit(self, member: Provider[Any]) -> None:
        rulings = await settle(
            self._ask_writer(
                member, example.judgement, example.judgement.instructions_in(self._edition), example.inputs
            )
            for example in admission.examples()
        )
        cause = None if self.broker.options.dry_run else admission.cause_to_refuse(rulings)
        if cause:
            raise self.broker.stop(member, cause)
        self._admitted.add(member)

    async def _ask_writer(
        self, member: Provider[Any], judgement: Judgement, instructions: str, inputs: Inputs
    ) -> Ruling:
        request = single_request(self._edition, judgement, instructions, inputs)
        role: Role = "user" if judgement.field == "message" else "judge"
        ruling: Ruling | None = None

        def read(reply: Reply) -> Ruling:
            nonlocal ruling
            ruling = read_verdict(reply, judgement, inputs.values(), member.reasoning)
            return ruling

        # The broker has a fresh reply read before it stores it. Any other is still to be read.
        reply, _ = await self._call(member, request, role, read)
        return self._with_served(ruling or read(reply), member, reply)

    def _with_served(self, ruling: Ruling, member: Provider[Any], reply: Reply) -> Ruling:
        version = self.judges.code.get(member.name) or reply.model_version
        return replace(ruling, served={member.name: version}) if version else ruling

    async def _call(self, member: Provider[Any], request: Request, role: Role, accept: Accept) -> tuple[Reply, Source]:
        if role == "judge" and not member.takes_turns:  # a local model would only repeat itself
            request.repeat = self._repeat
        return await self.broker.call(member, request, role, accept)

    async def _ask_nli(self, member: Entailment, judgement: Judgement, inputs: Inputs) -> Ruling:
        from pytest_llmeval.judge.nli.roles import ROLES

        role = ROLES.get(judgement.name) or ROLES[judgement.role]
        ruling = await role.play(Reader(self.broker, member, self._edition.number), inputs)
        return replace(checked(ruling, judgement), is_sure=ruling.is_sure)

    def _stored_whole(self, member: Entailment, judgement: Judgement, inputs: Inputs) -> Ruling | None:
        stored = self.broker.stored(member, self._as_first_asked(single_request, judgement, inputs), "judge")
        return _of_an_earlier_release(stored, judgement, inputs) if stored else None

    def _stored_by_likelihood(self, member: HuggingFace, judgement: Judgement, inputs: Inputs) -> Ruling | None:
        bare = self._as_first_asked(bare_request, judgement, inputs)
        request = whole_verdicts.for_likelihoods(bare, judgement.field, judgement.labels)
        likelihoods = self.broker.stored(member, request, "judge")
        if likelihoods is None:
            return None
        written = whole_verdicts.as_written(likelihoods, judgement.field, judgement.labels)
        return _of_an_earlier_release(written, judgement, inputs)

    def _as_first_asked(self, make: Callable[..., Request], judgement: Judgement, inputs: Inputs) -> Request:
        """A cache or a recording may hold a local judge's verdict under the first edition's prompt."""
        first = editions.load(editions.FIRST)
        instructions = self.judges.prompts.get(judgement.name) or judgement.instructions_in(first)
        request = make(first, judgement, instructions, inputs)
        request.edition = self._edition.number  # a recording names the one edition that replays it
        return request

    def _instructions(self, judgement: Judgement) -> str:
        return self.judges.prompts.get(judgement.name) or judgement.instructions_in(self._edition)


def _of_an_earlier_release(stored: Reply, judgement: Judgement, inputs: Inputs) -> Ruling:
    return replace(read_verdict(stored, judgement, inputs.values()), was_stored_whole=True, is_sure=False)
