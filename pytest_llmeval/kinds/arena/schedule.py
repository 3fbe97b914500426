"""Who meets whom on which question. Collection is static, so a battle is a slot with its own queue of questions."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from pytest_llmeval.core.text import digest
from pytest_llmeval.kinds.arena.config import DEFAULT_BATTLES_PER_PAIR, ArenaCase, ArenaConfig
from pytest_llmeval.model.battle import Battle, question_key

Pair = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Slot:
    pair: Pair
    number: int
    queue: Sequence[ArenaCase] = ()
    """A tie moves on to the next question. Empty if the pair has met on every one."""
    logged: Battle | None = None
    """The battle from the log that already fills it. The queue then holds its question, if the suite has it."""


class Schedule:
    def __init__(self, config: ArenaConfig, models: list[str], cases: list[ArenaCase], log: list[Battle]) -> None:
        self._config = config
        # A new model adds pairs at the end, so the old pairs keep their questions.
        self.pairs = [(earlier, model) for at, model in enumerate(models) for earlier in models[:at]]
        if config.matchmaking == "baseline":
            self.pairs = [pair for pair in self.pairs if (config.baseline or models[0]) in pair]
        self._ring = sorted(cases, key=lambda case: digest(config.seed, case.id))
        self._keys = {case.id: question_key(case.question) for case in cases} if log else {}
        self._asked: dict[str | None, list[ArenaCase]] = {self._keys[case.id]: [case] for case in cases if log}
        self._logged: dict[frozenset[str], list[Battle]] = defaultdict(list)
        for battle in log:
            if battle.winner != "invalid":
                self._logged[battle.pair].append(battle)
        default = min(DEFAULT_BATTLES_PER_PAIR, len(cases))
        self.target = len(cases) if config.matchmaking == "all_questions" else config.battles_per_pair or default
        self.budget = config.budget or self.target * len(self.pairs)

    def logged(self, pair: Pair) -> list[Battle]:
        return self._logged.get(frozenset(pair), [])

    def questions(self, pair: Pair, place: int) -> Iterator[ArenaCase]:
        """Those that the pair has not met on. Each pair starts where the one before ends, so all are drawn evenly."""
        met = {battle.question for battle in self.logged(pair)}
        start, size = place * self.target, len(self._ring)
        cases = (self._ring[(start + step) % size] for step in range(size))
        return (case for case in cases if self._keys[case.id] not in met) if met else cases

    def slots(self) -> list[Slot]:
        """Every pair's first slot, then every pair's second, so that a stopped run is balanced."""
        to_decide = self._config.matchmaking in ("round_robin", "baseline")
        depth = 1 + self._config.max_rematches if to_decide else 1
        counts = (
            self._random_counts() if self._config.matchmaking == "random" else dict.fromkeys(self.pairs, self.target)
        )
        slots = []
        for place, pair in enumerate(self.pairs):
            wanted = min(counts[pair], len(self._ring) + len(self.logged(pair)))
            done = self._filled(pair, to_decide)[:wanted]
            left = wanted - len(done)
            fresh = list(islice(self.questions(pair, place), left * depth))
            if to_decide and len(self.logged(pair)) >= wanted * depth:
                fresh = []  # the log has used up this pair's rematches
            slots += [
                Slot(pair, number, self._asked.get(battle.question, ()), battle)
                for number, battle in enumerate(done, 1)
            ]
            slots += [Slot(pair, len(done) + 1 + at, fresh[at::left]) for at in range(left)]
        return sorted(slots, key=lambda slot: slot.number)

    def _filled(self, pair: Pair, to_decide: bool) -> list[Battle]:
        if self._config.matchmaking == "all_questions":
            asked = set(self._keys.values())
            return list({battle.question: battle for battle in self.logged(pair) if battle.question in asked}.values())
        return [battle for battle in self.logged(pair) if battle.is_decisive or not to_decide]

    def _random_counts(self) -> Counter[Pair]:
        generator = random.Random(self._config.seed)
        counts: Counter[Pair] = Counter()
        open_pairs = list(self.pairs)
        while open_pairs and counts.total() < self.budget:
            for _ in range(self.budget - counts.total()):
                pair = generator.choice(open_pairs)
                counts[pair] += counts[pair] < len(self._ring)
            open_pairs = [pair for pair in open_pairs if counts[pair] < len(self._ring)]
        return counts
