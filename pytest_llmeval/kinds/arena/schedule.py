"""Who meets whom on which question. Collection is static, so a battle is a slot with its own queue of questions."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from pytest_llmeval.core.text import digest
from pytest_llmeval.kinds.arena.config import DEFAULT_BATTLES_PER_PAIR, ArenaCase, ArenaConfig
from pytest_llmeval.model.battle import Battle, question_key

Players = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Slot:
    pair: Players
    number: int
    queue: Sequence[ArenaCase] = ()
    """A tie moves on to the next question. Empty if the pair has met on every one."""
    logged: Battle | None = None
    """The battle from the log that already fills it. The queue then holds its question, if the suite has it."""


class Schedule:
    def __init__(self, config: ArenaConfig, models: list[str], cases: list[ArenaCase], log: list[Battle]) -> None:
        self._config = config
        self.pairs = _pairs(config, models)
        self.target = _target(config, len(cases))
        """Battles for each pair."""
        self.budget = config.budget or self.target * len(self.pairs)
        self._ring = sorted(cases, key=lambda case: digest(config.seed, case.id))

        self._logged: dict[frozenset[str], list[Battle]] = defaultdict(list)
        for battle in log:
            if battle.winner != "invalid":
                self._logged[battle.pair].append(battle)
        # A log knows a question by its key. Without a log, nothing needs them.
        self._key_of: dict[str, str] = {}
        self._case_of: dict[str | None, ArenaCase] = {}
        if log:
            for case in cases:
                key = question_key(case.question)
                self._key_of[case.id] = key
                self._case_of[key] = case

    def logged(self, pair: Players) -> list[Battle]:
        return self._logged.get(frozenset(pair), [])

    def questions(self, pair: Players, place: int) -> Iterator[ArenaCase]:
        """Those that the pair has not met on. Each pair starts where the one before ends, so all are drawn evenly."""
        met = {battle.question for battle in self.logged(pair)}
        start = place * self.target
        size = len(self._ring)
        for position in range(start, start + size):
            case = self._ring[position % size]
            if not met or self._key_of[case.id] not in met:
                yield case

    def slots(self) -> list[Slot]:
        """Every pair's first slot, then every pair's second, so that a stopped run is balanced."""
        counts = self._counts()
        slots = []
        for place, pair in enumerate(self.pairs):
            slots += self._slots_of(pair, place, counts[pair])
        return sorted(slots, key=lambda slot: slot.number)

    def _slots_of(self, pair: Players, place: int, count: int) -> list[Slot]:
        logged = self.logged(pair)
        wanted = min(count, len(self._ring) + len(logged))
        slots = []
        for number, battle in enumerate(self._filling_slots(logged)[:wanted], 1):
            case = self._case_of.get(battle.question)
            slots.append(Slot(pair, number, [case] if case else (), battle))

        left = wanted - len(slots)
        if not self._config.replays_ties:
            needed = left
        elif len(logged) >= wanted * (1 + self._config.max_rematches):
            needed = 0  # the log has used up this pair's rematches
        else:
            needed = left * (1 + self._config.max_rematches)
        questions = list(islice(self.questions(pair, place), needed))
        for turn in range(left):
            slots.append(Slot(pair, len(slots) + 1, questions[turn::left]))  # dealt out like cards
        return slots

    def _filling_slots(self, logged: list[Battle]) -> list[Battle]:
        """Those of a pair's logged battles that count towards its target."""
        if self._config.matchmaking == "all_questions":
            latest = {battle.question: battle for battle in logged if battle.question in self._case_of}
            return list(latest.values())
        if self._config.replays_ties:
            return [battle for battle in logged if battle.is_decisive]
        return logged

    def _counts(self) -> dict[Players, int]:
        """How many battles each pair should have."""
        if self._config.matchmaking != "random":
            return dict.fromkeys(self.pairs, self.target)
        generator = random.Random(self._config.seed)
        counts: Counter[Players] = Counter()
        open_pairs = list(self.pairs)
        while open_pairs and counts.total() < self.budget:
            for _ in range(self.budget - counts.total()):
                pair = generator.choice(open_pairs)
                if counts[pair] < len(self._ring):
                    counts[pair] += 1
            open_pairs = [pair for pair in open_pairs if counts[pair] < len(self._ring)]
        return counts


def _pairs(config: ArenaConfig, models: list[str]) -> list[Players]:
    """A new model adds pairs at the end, so the old pairs keep their questions."""
    pairs = []
    for at, model in enumerate(models):
        for earlier in models[:at]:
            pairs.append((earlier, model))
    if config.matchmaking == "baseline":
        baseline = config.baseline or models[0]
        return [pair for pair in pairs if baseline in pair]
    return pairs


def _target(config: ArenaConfig, questions: int) -> int:
    if config.matchmaking == "all_questions":
        return questions
    return config.battles_per_pair or min(DEFAULT_BATTLES_PER_PAIR, questions)
