"""Adaptive matchmaking: a round's slots are filled once the round before has ended."""

import asyncio
from collections.abc import Awaitable, Callable

import numpy as np

from pytest_llmeval.kinds.arena.schedule import Schedule, Slot
from pytest_llmeval.model.battle import SCORES, Battle
from pytest_llmeval.model.result import Result
from pytest_llmeval.stats.matchmaking import choose_pairs, is_settled

Play = Callable[[Slot], Awaitable[Result]]


def round_size(models: int) -> int:
    return max(4 * models, 16)


class Rounds:
    def __init__(self, schedule: Schedule, models: list[str], seed: int) -> None:
        self._models = models
        self._seed = seed
        self._size = round_size(len(models))
        self._wins = np.zeros((len(models), len(models)))
        self._room = np.zeros(self._wins.shape, dtype=np.intp)
        """How many questions each pair has left."""
        self._questions = {}
        logged = 0
        for place, pair in enumerate(schedule.pairs):
            a, b = map(models.index, pair)
            self._room[a, b] = sum(1 for _ in schedule.questions(pair, place))
            self._questions[a, b] = schedule.questions(pair, place)
            for battle in schedule.logged(pair):
                self._count(battle)
                logged += 1
        budget_left = max(schedule.budget - logged, 0)
        self.slots = min(budget_left, int(self._room.sum()))
        self._rounds: list[list[asyncio.Future[Result]]] = []
        self._planning = asyncio.Lock()

    def name(self, position: int) -> str:
        number, place = divmod(position, self._size)
        return f"round{number + 1}-{place + 1}"

    async def result(self, position: int, play: Play) -> Result | None:
        """None once the order is settled. A round needs all those before it, even if `-k` left them out."""
        number, place = divmod(position, self._size)
        while len(self._rounds) <= number:
            async with self._planning:
                if len(self._rounds) <= number:  # another item may have planned it meanwhile
                    await self._finish_round()
                    self._start_round(play)
        playing = self._rounds[number]
        if place >= len(playing):
            return None
        return await playing[place]

    async def _finish_round(self) -> None:
        if not self._rounds:
            return
        for result in await asyncio.gather(*self._rounds[-1]):
            for bout in result.bouts:
                self._count(bout.battle)

    def _start_round(self, play: Play) -> None:
        number = len(self._rounds)
        slots_left = self.slots - number * self._size
        count = 0 if is_settled(self._wins) else min(self._size, slots_left)
        generator = np.random.default_rng([self._seed, number])
        playing: list[asyncio.Future[Result]] = []
        for a, b in choose_pairs(self._wins, self._room, count, generator):
            self._room[a, b] -= 1
            slot = Slot((self._models[a], self._models[b]), 0, [next(self._questions[a, b])])
            playing.append(asyncio.ensure_future(play(slot)))
        self._rounds.append(playing)

    def _count(self, battle: Battle) -> None:
        if battle.is_valid:
            a = self._models.index(battle.model_a)
            b = self._models.index(battle.model_b)
            self._wins[a, b] += SCORES[battle.winner]
            self._wins[b, a] += 1 - SCORES[battle.winner]
