"""Systems whose cases pass by chance, put through the gate as a run would: rounds, follow-ups and all."""

from dataclasses import dataclass, field, replace

from pytest_llmeval.baseline.pair import pair, pair_of_further_try
from pytest_llmeval.gate import rounds
from pytest_llmeval.gate.gate import decide
from pytest_llmeval.metrics.table import metric_table
from pytest_llmeval.model.decision import Conditions
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.rule import Policy, Rule
from pytest_llmeval.model.suite_run import SuiteInfo, SuiteRun

METRICS = metric_table([Metric("rate", is_rate=True, is_verdict=True)])


@dataclass
class NoisySuite:
    """`before` and `now` have each case's chance to pass. Its answers are as alike as its scores."""

    name: str
    before: list[float]
    now: list[float]
    random: object
    rules: tuple[dict, ...] = ({"regression": True},)
    baseline_rounds: int | None = None
    info: dict = field(default_factory=dict)

    def __post_init__(self):
        self.rounds = 1
        self._tries = [[] for _ in self.now]
        self._followed_up = set()
        self._policy = Policy({"rate": [Rule(**rule) for rule in self.rules]})
        self._baseline = self._record_baseline()
        self._firsts = [pair(self._try(case, 0), tries[0], tries[1:]) for case, tries in enumerate(self._baseline)]

    def _result(self, case, repeat, chance):
        score = float(self.random.random() < chance)
        name = f"c{case}-r{repeat + 1}" if repeat else f"c{case}"
        outcome = "good" if score else "bad"
        return Result(self.name, name, f"c{case}", "m", repeat=repeat, outcome=outcome, scores={"rate": score})

    def _record_baseline(self):
        results = []
        for repeat in range(self.baseline_rounds or rounds.rounds_of_a_baseline(len(self.before), self._policy)):
            if rounds.answers_identically(results) and results:
                break
            results += [self._result(case, repeat, chance) for case, chance in enumerate(self.before)]
        return [results[case :: len(self.before)] for case in range(len(self.before))]

    def _try(self, case, repeat):
        tries = self._tries[case]
        while len(tries) <= repeat:
            tries.append(self._result(case, len(tries), self.now[case]))
        return tries[repeat]

    @property
    def most_rounds(self):
        return rounds.most_rounds(len(self.now), self._policy)

    @property
    def cost_in_rounds(self):
        return sum(map(len, self._tries)) / len(self._tries)

    def follow_up(self, wanted):
        for item, count in wanted.items():
            case = int(item.removeprefix("c"))
            self._try(case, len(self._tries[case]) + count - 1)
            self._followed_up.add(case)

    def run(self):
        pairs = list(self._firsts)
        for case in self._followed_up:
            pairs[case] = replace(pairs[case], follow_ups=tuple(self._tries[case][1:]))
        for repeat in range(1, self.rounds):
            for case, earlier in enumerate(self._baseline):
                pairs.append(pair_of_further_try(self._try(case, repeat), earlier[0]))
        info = {"rounds": self.rounds, "most_rounds": self.most_rounds, "has_baseline": True, **self.info}
        return SuiteRun(SuiteInfo(name=self.name, total=len(pairs), **info), pairs, METRICS, self._policy)


def settled(*suites):
    """The run's verdict, once each suite has been asked as often as it wants."""
    verdict = None
    for position, suite in enumerate(suites):
        while True:
            verdict = verdict or decide([each.run() for each in suites], Conditions())
            own = verdict.suites[position]
            if own.wanted:
                suite.follow_up(own.wanted)
            elif suite.rounds < suite.most_rounds and rounds.needs_another_round(own):
                suite.rounds += 1
            else:
                break
            verdict = None
    return verdict
