"""Asks the judges of a suite: picks the model for the role, builds the prompt, and counts a panel's votes."""

import asyncio
import json
import math
from collections import Counter
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from statistics import median
from typing import Any, TypeVar

from pytest_llmeval.calls.broker import Broker, Role
from pytest_llmeval.core.errors import Unreadable, Unscored
from pytest_llmeval.files.disk import to_json
from pytest_llmeval.judge.judgement import Judgement, Ruling, build_messages, strict_object
from pytest_llmeval.judge.nli.reader import Reader
from pytest_llmeval.judge.nli.roles import ROLES
from pytest_llmeval.judge.panels import Panels
from pytest_llmeval.judge.reading import read_verdict, read_verdicts
from pytest_llmeval.judge.small import SmallJudge, chosen
from pytest_llmeval.model.calls import Inputs, Reply, Request
from pytest_llmeval.providers.base import Provider
from pytest_llmeval.providers.local.nli import Entailment

T = TypeVar("T")
BATCH_SIZE = 8
_BATCH_NOTE = (
    "There are {count} numbered items. Judge each by itself, and give one entry for each, with its number as id."
)


async def settle(work: Iterable[Awaitable[T]]) -> list[T | Unscored]:
    """Run everything to its end: one failure must not throw away calls that are already paid for."""

    async def settled(each: Awaitable[T]) -> T | Unscored:
        try:
            return await each
        except Unscored as failure:
            return failure

    pending = [settled(each) for each in work]
    return [await pending[0]] if len(pending) == 1 else list(await asyncio.gather(*pending))


async def settle_all(work: Iterable[Awaitable[T]]) -> list[T]:
    """As `settle`, then raise the first failure."""
    outcomes = await settle(work)
    for outcome in outcomes:
        if isinstance(outcome, Unscored):
            raise outcome
    return [outcome for outcome in outcomes if not isinstance(outcome, Unscored)]


class Judge:
    def __init__(self, broker: Broker, judges: Panels, as_served_now: bool = False) -> None:
        self._as_served_now = as_served_now
        self.judges = judges
        self.broker = broker
        self._small: dict[Provider[Any], SmallJudge] = {}

    async def ask(self, judgement: Judgement, inputs: Inputs) -> Ruling:
        panel = self.judges.panel(judgement)
        if len(panel) == 1 or judgement.field not in ("verdict", "rating"):
            return await self._ask_one(panel[0], judgement, inputs)
        ballots = await settle(self._ask_one(member, judgement, inputs) for member in panel)
        served = {
            name: version for each in ballots if isinstance(each, Ruling) for name, version in each.served.items()
        }
        return replace(_count_votes(judgement, ballots), served=served)

    async def ask_each(
        self, judgement: Judgement, shared: Inputs, items: Sequence[Inputs], most: int = BATCH_SIZE
    ) -> list[Ruling | Unscored]:
        """One verdict for each item, several to a call where the judge can manage that."""
        first, *others = self.judges.panel(judgement)
        batches = not (others or first.scores_labels or first.roles or judgement.name in self.judges.prompts)
        size = most if batches else 1
        groups = [items[start : start + size] for start in range(0, len(items), size)]
        answered = await asyncio.gather(*(self._ask_batch(first, judgement, shared, group) for group in groups))
        return [verdict for group in answered for verdict in group]

    async def _ask_batch(
        self, member: Provider[Any], judgement: Judgement, shared: Inputs, items: Sequence[Inputs]
    ) -> Sequence[Ruling | Unscored]:
        if len(items) > 1:
            inputs = {
                **shared,
                **{f"{name} {n}": text for n, item in enumerate(items, 1) for name, text in item.items()},
            }
            entry = strict_object({"id": {"type": "integer"}, **judgement.properties()})
            schema = strict_object({"reason": {"type": "string"}, "verdicts": {"type": "array", "items": entry}})
            instructions = f"{judgement.instructions}\n\n{_BATCH_NOTE.format(count=len(items))}"
            stand_in = json.dumps({"verdicts": [{"id": n + 1, **judgement.stand_in()} for n in range(len(items))]})
            request = Request(
                build_messages(instructions, inputs, schema), schema=schema, judging=True, stand_in=stand_in
            )

            def read(reply: Reply) -> list[Ruling]:
                return read_verdicts(reply, judgement, len(items), inputs.values(), member.reasoning)

            def blank_if_unreadable(reply: Reply) -> None:
                """Stored blank, so that a rerun or a replay goes straight to the single items."""
                try:
                    read(reply)
                except Unreadable:
                    reply.text = ""

            try:
                reply, _ = await self.broker.call(member, request, "judge", blank_if_unreadable, self._as_served_now)
                return [_served(each, member, reply) for each in read(reply)]
            except Unreadable:
                pass  # a judge that loses count can still take them one by one
            except Unscored as failure:
                return [failure] * len(items)
        return await settle(self.ask(judgement, {**shared, **item}) for item in items)

    async def _ask_one(self, member: Provider[Any], judgement: Judgement, inputs: Inputs) -> Ruling:
        schema = strict_object(judgement.properties())
        instructions = self.judges.prompts.get(judgement.name)
        if member.scores_labels:
            small = self._small.setdefault(member, SmallJudge(self.broker, member))
            if judgement.small and instructions is None:
                fields = await judgement.small.decide(small, inputs)
                return Ruling(fields.pop(judgement.field), fields.pop("reason", ""), fields)
            if judgement.field in ("verdict", "rating"):
                return await _likeliest(small, judgement, instructions or judgement.instructions, inputs)
        messages = build_messages(instructions or judgement.instructions, inputs, schema)
        request = Request(messages, dict(inputs), schema, judging=True, stand_in=json.dumps(judgement.stand_in()))
        read = partial(read_verdict, judgement=judgement, judged=inputs.values(), tags=member.reasoning)
        if not isinstance(member, Entailment):
            role: Role = "user" if judgement.field == "message" else "judge"
            accepted: list[Ruling] = []
            reply, _ = await self.broker.call(
                member, request, role, lambda reply: accepted.append(read(reply)), self._as_served_now
            )
            return _served(accepted[0] if accepted else read(reply), member, reply)
        # Format 1 stored an NLI judge's whole verdict under the prompt, and such a cache must still answer its suite.
        if stored := self.broker.stored(member, request, "judge"):
            return replace(read(stored), is_of_earlier_method=True)
        fields = await (ROLES.get(judgement.name) or ROLES[judgement.role]).play(Reader(self.broker, member), inputs)
        return read(Reply(to_json(fields)))


def _served(ruling: Ruling, member: Provider[Any], reply: Reply) -> Ruling:
    return replace(ruling, served={member.name: reply.model_version}) if reply.model_version else ruling


async def _likeliest(small: SmallJudge, judgement: Judgement, instructions: str, inputs: Inputs) -> Ruling:
    """For prompts that come with no examples to measure the model's lean on."""
    labels = judgement.labels or tuple(str(rating) for rating in range(1, 11))
    schema = strict_object({judgement.field: judgement.properties()[judgement.field]})
    begun = {"role": "assistant", "content": f'{{"{judgement.field}": ' + ('"' if judgement.labels else "")}
    scores = await small.likelihoods([*build_messages(instructions, inputs, schema), begun], labels)
    best = max(scores)
    label = labels[scores.index(best)]
    reason = chosen(label, 1 / sum(math.exp(score - best) for score in scores))["reason"]
    return Ruling(label if judgement.labels else float(label), reason)


def _count_votes(judgement: Judgement, ballots: list[Ruling | Unscored]) -> Ruling:
    """A strict majority of the whole panel decides, so that a member's outage cannot change a verdict."""
    cast = [ballot for ballot in ballots if isinstance(ballot, Ruling)]
    votes = tuple(ballot.value if isinstance(ballot, Ruling) else None for ballot in ballots)
    needed = len(ballots) // 2 + 1
    if judgement.field == "rating" and len(cast) >= needed:
        value = median(ballot.value for ballot in cast)
        parts = {
            name: median(given)
            for name in judgement.sub_ratings
            if (given := [ballot.details[name] for ballot in cast if name in ballot.details])
        }
        return Ruling(value, min(cast, key=lambda ballot: abs(ballot.value - value)).reason, parts, votes)
    counts = Counter(ballot.value for ballot in cast)
    for ballot in cast:
        if counts[ballot.value] >= needed:
            return Ruling(ballot.value, ballot.reason, ballot.details, votes)
    if judgement.undecided and len(cast) == len(ballots):
        return Ruling(judgement.undecided, "The panel had no majority.", votes=votes)
    failures = "".join(f"; {ballot}" for ballot in ballots if isinstance(ballot, Unscored))
    raise Unscored(f"the panel reached no majority ({', '.join(str(vote or 'failed') for vote in votes)}){failures}")
